#include "core/explore/suite/record_shelf.h"

#include "core/base/support/sha256.h"
#include "core/base/support/stop.h"
#include "core/explore/record/record_file.h"
#include "core/explore/settings/settings_text.h"
#include "core/explore/suite/suite_files.h"
#include "core/explore/suite/suite_plan.h"

#include <algorithm>
#include <fstream>
#include <set>

#include <fmt/format.h>

namespace pga {
namespace {

namespace fs = std::filesystem;

constexpr std::string_view receiptsName = ".pga-receipts";

std::string targetsKeyOf(const TargetStamp& own, const std::vector<TargetStamp>& onAxis)
{
    std::string key = own.sha256;
    for (const TargetStamp& stamp : onAxis)
        key += stamp.sha256;
    return key;
}

void makeFolder(const std::filesystem::path& folder)
{
    if (std::error_code failure; !std::filesystem::create_directories(folder, failure) && failure)
        throw Error(ErrorKind::Unwritable, {}, "cannot be made a folder: " + failure.message(), folder.string());
}

/// "@target=trn2,batch=8". A target's path has slashes, which are escaped as in a URL.
std::string suffixOf(const std::string& variant)
{
    std::string suffix = variant.empty() ? "" : "@";
    for (const char c : variant) {
        if (c == '/' || c == '%')
            suffix += c == '/' ? "%2F" : "%25";
        else if (c != ' ' || suffix.back() != ',')
            suffix += c;
    }
    return suffix;
}

} // namespace

RecordShelf::RecordShelf(fs::path folder, const SuiteResult& suite, const std::stop_token& stop)
    : m_folder(std::move(folder))
{
    if (!exists())
        return;
    makeFolder(m_folder);
    std::set<fs::path> paths;
    std::error_code unreadable;
    using Walk = fs::recursive_directory_iterator;
    for (Walk next(m_folder, fs::directory_options::skip_permission_denied, unreadable); next != Walk();
         next.increment(unreadable)) {
        throwIfStopped(stop);
        std::error_code ignored;
        if (next->path().extension() == ".json" && isRecordFile(next->path()))
            paths.insert(next->path());
        else if (next->is_regular_file(ignored) && next->file_size(ignored) == 0)
            m_damaged.insert(next->path());
    }
    std::set<std::string> inputs;
    for (const SuiteModule& module : suite.modules)
        inputs.insert(module.input.sha256);

    RecordKinds kinds;
    for (const fs::path& path : paths) {
        throwIfStopped(stop);
        try {
            const Record record = readRecord(path);
            kinds.emplace_back(path, RecordKind{record.result.grid, record.modelVersion});
            m_entries.emplace(sweepKeyOf(record.inputSha256, record.settings()),
                              Entry{path, targetsKeyOf(record.target, record.axisTargets),
                                    record.settings().load.parting, record.overview.isLowered,
                                    record.overview.stats.instructions});
            if (!inputs.contains(record.inputSha256))
                m_ofOtherInputs.insert(path);
        } catch (const Error& error) {
            // A damaged record is made again, but one from a newer program is not ours to replace.
            if (error.kind() == ErrorKind::Unsupported)
                throw;
            if (error.kind() == ErrorKind::Malformed)
                m_damaged.insert(path);
        }
    }
    refuseOtherKinds(kinds, {withoutPaths(suite.grid())});

    std::ifstream receipts(m_folder / receiptsName);
    for (std::string receipt; receipts >> receipt;)
        m_receipts.insert(receipt);
}

std::vector<fs::path> RecordShelf::find(const std::string& inputSha256, const SweepSettings& settings) const
{
    return find(sweepKeyOf(inputSha256, settings), [&](const Entry& entry) {
        const bool isLarge = entry.instructions > settings.load.mostSweptWhole;
        const bool goesByParts =
            settings.load.parting == Parting::Always || (settings.load.parting == Parting::IfLarge && isLarge);
        // BIR names its own target.
        if ((entry.parting == Parting::Always) != (goesByParts && entry.isLowered)
            || (settings.target.empty() && !entry.isLowered))
            return false;
        return entry.targetsKey
            == targetsKeyOf(stampOf(settings.target.empty() ? targetForArch({}) : loadTarget(settings.target)),
                            axisTargetsOf(settings.grid));
    });
}

std::vector<fs::path> RecordShelf::find(const Subject& subject) const
{
    const SweepSettings& settings = subject.overview.premises.settings;
    return find(sweepKeyOf(subject.input.sha256, settings), [&](const Entry& entry) {
        return entry.parting == settings.load.parting
            && entry.targetsKey == targetsKeyOf(stampOf(subject.target()), axisTargetsOf(settings.grid));
    });
}

std::vector<fs::path> RecordShelf::find(const std::string& key, const std::function<bool(const Entry&)>& fits) const
{
    std::vector<fs::path> paths;
    for (auto [entry, last] = m_entries.equal_range(key); entry != last; ++entry) {
        if (fits(entry->second))
            paths.push_back(entry->second.path);
    }
    return paths;
}

fs::path RecordShelf::placeFor(const SuiteModule& module, const Variant& variant) const
{
    return m_folder / (module.file + suffixOf(variant.label) + std::string(recordEnding));
}

bool RecordShelf::mayReplace(const fs::path& path, const std::string& owner) const
{
    std::error_code unreadable;
    return !fs::exists(fs::symlink_status(path, unreadable)) || m_damaged.contains(path)
        || (m_ofOtherInputs.contains(path) && m_receipts.contains(sha256Of(owner + readFile(path))));
}

fs::path RecordShelf::keep(const SuiteModule& module, const Variant& variant, const std::string& text)
{
    std::error_code missing;
    const fs::path file = module.source.bytes
        ? fs::path(module.file)
        : fs::canonical(fs::absolute(module.input.path).parent_path(), missing) / module.input.path.filename();
    const std::string owner = file.string() + '\n' + settingsPhrase(variant.settings) + '\n';
    const std::string first = placeFor(module, variant).string();
    fs::path path = first;
    for (int number = 2; !mayReplace(path, owner); ++number)
        path = fmt::format("{}~{}{}", first.substr(0, first.size() - recordEnding.size()), number, recordEnding);
    makeFolder(path.parent_path());
    writeFile(path, text);
    // Without its receipt, a record would only stay when its module changes.
    const std::scoped_lock lock(m_mutex);
    std::ofstream(m_folder / receiptsName, std::ios::app) << sha256Of(owner + text) << '\n';
    return path;
}

} // namespace pga
