#pragma once

#include "core/explore/record/record.h"
#include "core/explore/suite/suite_result.h"

#include <filesystem>
#include <map>
#include <mutex>
#include <set>

namespace pga {

/// A folder of records that a suite resumes from and adds to. A record is found by what it holds and not by its name,
/// so those of `pga sweep --record` serve too. Any number of threads may use one.
///
/// It replaces only a damaged record, or one that it wrote itself for an earlier content of the same file, with the
/// same settings. It knows those by a hidden list of hashes in the folder.
class RecordShelf {
public:
    /// Makes the folder. With an empty path it has and keeps nothing.
    /// Throws Stopped, or Error if the folder cannot be made or has records of another grid or model version.
    RecordShelf(std::filesystem::path folder, const SuiteResult& suite, const std::stop_token& stop);

    bool exists() const { return !m_folder.empty(); }

    /// The records that sweeping this input would give, where that is known without opening it.
    std::vector<std::filesystem::path> find(const std::string& inputSha256, const SweepSettings& settings) const;
    /// The same for one that is open. Only then are its target and its settings certain, and whether it goes by parts.
    std::vector<std::filesystem::path> find(const Subject& subject) const;

    /// Where a module's record goes, if nothing else is there.
    std::filesystem::path placeFor(const SuiteModule& module, const Variant& variant) const;
    /// Writes it whole or not at all, and gives its path. Throws Error.
    std::filesystem::path keep(const SuiteModule& module, const Variant& variant, const std::string& text);

private:
    struct Entry {
        std::filesystem::path path;
        std::string targetsKey;
        Parting parting;
        bool isLowered;
        std::size_t instructions;
    };

    std::vector<std::filesystem::path> find(const std::string& key,
                                            const std::function<bool(const Entry&)>& fits) const;
    bool mayReplace(const std::filesystem::path& path, const std::string& owner) const;

    std::filesystem::path m_folder;
    std::multimap<std::string, Entry> m_entries; // By sweepKeyOf.
    std::set<std::filesystem::path> m_damaged;
    std::set<std::filesystem::path> m_ofOtherInputs; // No module of this suite can need these.
    std::set<std::string> m_receipts;
    std::mutex m_mutex; // For adding a receipt to the folder's list.
};

} // namespace pga
