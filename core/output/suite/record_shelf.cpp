#include "core/output/suite/record_shelf.h"

#include "core/base/support/sha256.h"
#include "core/base/support/stop.h"
#include "core/explore/sweep/settings_text.h"
#include "core/output/record/record_file.h"
#include "core/output/suite/suite_plan.h"

#include <algorithm>
#include <set>

namespace pga {
namespace {

std::string shelfKeyOf(const std::string& inputSha256, SweepSettings settings)
{
    settings.load.parting = Parting::Whole;
    std::string text = inputSha256;
    for (const SettingText& setting : textsOf(settings))
        text += '\n' + setting.value;
    return sha256Of(text);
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

RecordShelf::RecordShelf(std::filesystem::path folder, const Grid& grid, const std::stop_token& stop)
    : m_folder(std::move(folder))
{
    if (!exists())
        return;
    makeFolder(m_folder);
    std::set<std::filesystem::path> paths;
    std::error_code unreadable;
    using Walk = std::filesystem::recursive_directory_iterator;
    for (Walk next(m_folder, std::filesystem::directory_options::skip_permission_denied, unreadable); next != Walk();
         next.increment(unreadable)) {
        throwIfStopped(stop);
        if (next->path().extension() == ".json" && isRecordFile(next->path()))
            paths.insert(next->path());
    }
    RecordKinds kinds;
    for (const std::filesystem::path& path : paths) {
        throwIfStopped(stop);
        try {
            const Record record = readRecord(path);
            const Overview& overview = record.overview;
            kinds.emplace_back(path, RecordKind{record.result.grid, record.modelVersion});
            m_entries.emplace(shelfKeyOf(record.inputSha256, record.settings),
                              Entry{path, record.target.sha256, overview.isLowered, overview.isByParts(),
                                    overview.stats.instructions > mostInstructionsSweptWhole});
        } catch (const Error& error) {
            // A damaged record is made again, but one from a newer program is not ours to replace.
            if (error.kind() == ErrorKind::Unsupported)
                throw;
        }
    }
    refuseOtherKinds(kinds, {grid});
}

std::optional<Record> RecordShelf::find(const std::string& inputSha256, const SweepSettings& settings) const
{
    return find(inputSha256, settings, [&](const Entry& entry) {
        const Parting parting = settings.load.parting;
        const bool goesByParts = parting == Parting::Always || (parting == Parting::IfLarge && entry.isLarge);
        // BIR names its own target.
        if (entry.isByParts != (goesByParts && entry.isLowered) || (settings.target.empty() && !entry.isLowered))
            return false;
        return entry.targetSha256
            == stampOf(settings.target.empty() ? targetForArch({}) : loadTarget(settings.target)).sha256;
    });
}

std::optional<Record> RecordShelf::find(const Subject& subject) const
{
    return find(subject.sha256, subject.settings, [&](const Entry& entry) {
        return entry.isByParts == subject.overview.isByParts()
            && entry.targetSha256 == stampOf(subject.target()).sha256;
    });
}

std::optional<Record> RecordShelf::find(const std::string& inputSha256, const SweepSettings& settings,
                                        const std::function<bool(const Entry&)>& fits) const
{
    const std::string key = shelfKeyOf(inputSha256, settings);
    for (auto [entry, last] = m_entries.equal_range(key); entry != last; ++entry) {
        if (!fits(entry->second))
            continue;
        try {
            // This run may have put another record in its place since.
            Record record = readRecord(entry->second.path);
            if (shelfKeyOf(record.inputSha256, record.settings) == key
                && record.target.sha256 == entry->second.targetSha256
                && record.overview.isByParts() == entry->second.isByParts)
                return record;
        } catch (const Error&) {
            continue;
        }
    }
    return std::nullopt;
}

void RecordShelf::keep(const std::string& file, const std::string& variant, const std::string& text) const
{
    const std::filesystem::path path = m_folder / (file + suffixOf(variant) + std::string(recordEnding));
    if (std::error_code missing; std::filesystem::file_size(path, missing) == text.size() && readFile(path) == text)
        return;
    makeFolder(path.parent_path());
    writeFile(path, text);
}

} // namespace pga
