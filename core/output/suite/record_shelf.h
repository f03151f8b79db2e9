#pragma once

#include "core/output/record/record.h"

namespace pga {

/// A folder of records that a suite resumes from and adds to. A record is found by what it holds and not by its name,
/// so those of `pga sweep --record` serve too. Any number of threads may use one.
class RecordShelf {
public:
    /// Makes the folder. With an empty path it has and keeps nothing.
    /// Throws Stopped, or Error if the folder cannot be made or has records of another grid or model version.
    RecordShelf(std::filesystem::path folder, const Grid& grid, const std::stop_token& stop);

    bool exists() const { return !m_folder.empty(); }

    /// The record that sweeping this input would give, where that is known without opening it.
    std::optional<Record> find(const std::string& inputSha256, const SweepSettings& settings) const;
    /// The same for one that is open. Only then is its target certain, and whether it goes by parts.
    std::optional<Record> find(const Subject& subject) const;

    /// Writes it whole or not at all, unless it is there already. Throws Error.
    void keep(const std::string& file, const std::string& variant, const std::string& text) const;

private:
    struct Entry {
        std::filesystem::path path;
        std::string targetSha256;
        bool isLowered;
        bool isByParts;
        bool isLarge; ///< Too large to be swept whole unasked.
    };

    std::optional<Record> find(const std::string& inputSha256, const SweepSettings& settings,
                               const std::function<bool(const Entry&)>& fits) const;

    std::filesystem::path m_folder;
    std::multimap<std::string, Entry> m_entries; // By input and settings.
};

} // namespace pga
