#include "core/output/suite/suite_plan.h"

#include "core/base/support/stop.h"
#include "core/explore/sweep/settings_text.h"
#include "core/frontend/load/folder.h"
#include "core/output/record/record_file.h"

#include <fmt/format.h>

#include <algorithm>
#include <set>

namespace pga {
namespace {

namespace fs = std::filesystem;

struct SuiteFile {
    fs::path path;
    bool isRecord = false;
};

fs::path absoluteOf(const fs::path& path)
{
    const fs::path normal = fs::absolute(path).lexically_normal();
    return normal.has_filename() ? normal : normal.parent_path();
}

/// The innermost folder that holds all of them.
fs::path commonFolderOf(const std::vector<fs::path>& paths)
{
    std::optional<fs::path> common;
    for (const fs::path& path : paths) {
        std::error_code missing;
        const fs::path folder = fs::is_directory(path, missing) ? absoluteOf(path) : absoluteOf(path).parent_path();
        common = common.value_or(folder);
        while (std::ranges::mismatch(*common, folder).in1 != common->end())
            common = common->parent_path();
    }
    return common.value_or(fs::path());
}

/// By its name too, so that a record that was emptied cannot drop out unseen.
bool seemsARecord(const fs::path& path)
{
    return path.native().ends_with(recordEnding) || isRecordFile(path);
}

void addFilesIn(const fs::path& folder, std::vector<SuiteFile>& files, std::vector<std::string>& warnings,
                const std::stop_token& stop)
{
    constexpr std::size_t mostEntries = 1'000'000;
    const FolderListing listing = findModules(folder, stop, mostEntries);
    if (!listing.isComplete)
        warnings.push_back(folder.string() + " is too large or too deep to be searched in full");
    std::map<fs::path, bool> found;
    for (const FoundModule& module : listing.modules)
        found[module.path] = false;
    for (const fs::path& other : listing.otherFiles) {
        throwIfStopped(stop);
        const bool isJson = other.native().ends_with(".json") || other.native().ends_with(".json.gz");
        if (isNamedLikeAModule(other))
            found[other] = false;
        else if (listing.modules.empty() && isJson && seemsARecord(other))
            found[other] = true;
    }
    if (found.empty())
        warnings.push_back(folder.string() + " holds no module and no record");
    for (const auto& [path, isRecord] : found)
        files.push_back({path, isRecord});
}

std::vector<SuiteFile> filesOf(const SuiteRequest& request, std::vector<std::string>& warnings,
                               const std::stop_token& stop)
{
    std::vector<SuiteFile> files;
    for (const fs::path& path : request.paths) {
        if (std::error_code missing; fs::is_directory(path, missing))
            addFilesIn(path, files, warnings, stop);
        else
            files.push_back({path, seemsARecord(path)});
    }
    std::set<fs::path> seen;
    std::erase_if(files, [&](const SuiteFile& file) { return !seen.insert(absoluteOf(file.path)).second; });
    if (files.empty()) {
        throw Error(ErrorKind::Unreadable, {}, fmt::format("there is no record here, and no {}", readableFormats()),
                    request.paths.empty() ? "" : request.paths.front().string());
    }
    return files;
}

/// That of most of the records. Where two are as common, it is this engine's, or else the first.
RecordKind commonestKindOf(const RecordKinds& records)
{
    std::vector<std::pair<RecordKind, std::size_t>> counts{{{Grid::standard()}, 0}};
    for (const auto& [path, kind] : records) {
        const auto known = std::ranges::find(counts, kind, &std::pair<RecordKind, std::size_t>::first);
        ++(known == counts.end() ? counts.emplace_back(kind, 0) : *known).second;
    }
    const auto rank = [](const auto& count) {
        return std::pair(count.second, count.first.modelVersion == engineModelVersion);
    };
    return std::ranges::max_element(counts, {}, rank)->first;
}

SuiteModule recordedModule(std::string name, const fs::path& path, RecordKinds& kinds)
{
    if (name.ends_with(recordEnding) && name.size() > recordEnding.size())
        name.resize(name.size() - recordEnding.size());
    SuiteModule module{.file = std::move(name), .path = path};
    try {
        const Record record = readRecord(path);
        kinds.emplace_back(path, RecordKind{record.result.grid, record.modelVersion});
        module.setOutcome(std::make_shared<const ModuleOutcome>(record.overview, record.result),
                          SuiteModule::Origin::Record);
    } catch (const Error& error) {
        module.failure = reasonOf(error);
    }
    return module;
}

std::string gridText(const Grid& grid)
{
    const std::vector<SettingText> texts = textsOf({.grid = grid});
    return fmt::format("{} {} {} {}", texts[0].option, texts[0].value, texts[1].option, texts[1].value);
}

} // namespace

SuiteResult planSuite(const SuiteRequest& request, const std::stop_token& stop)
{
    SuiteResult result{.variants = variantsOf(request.settings, request.varied)};
    const fs::path root = commonFolderOf(request.paths);
    RecordKinds kinds;
    bool sweeps = false;
    for (const auto& [path, isRecord] : filesOf(request, result.warnings, stop)) {
        throwIfStopped(stop);
        const std::string name = absoluteOf(path).lexically_relative(root).generic_string();
        if (isRecord) {
            result.modules.add(recordedModule(name, path, kinds));
            continue;
        }
        sweeps = true;
        for (const VariantId variant : result.variants.ids())
            result.modules.add({.file = name, .path = path, .variant = variant});
    }
    if (!sweeps && !request.varied.empty())
        result.warnings.emplace_back("--vary does not apply to records, and is ignored");

    RecordKind wanted = sweeps ? RecordKind{request.settings.grid} : commonestKindOf(kinds);
    if (request.settings.grid != Grid::standard())
        wanted.grid = request.settings.grid;
    refuseOtherKinds(kinds, wanted);
    result.grid = wanted.grid;
    return result;
}

void refuseOtherKinds(const RecordKinds& records, const RecordKind& wanted)
{
    std::vector<std::string> lines;
    for (const auto& [path, kind] : records) {
        if (kind.modelVersion != wanted.modelVersion)
            lines.push_back(fmt::format("{}: model version {}", path.string(), kind.modelVersion));
        else if (kind.grid != wanted.grid)
            lines.push_back(fmt::format("{}: another grid, {}", path.string(), gridText(kind.grid)));
    }
    if (!lines.empty()) {
        throw Error(ErrorKind::Invalid, {},
                    fmt::format("the suite has model version {} and the grid {}. Move these records away, or sweep "
                                "their modules again:",
                                wanted.modelVersion, gridText(wanted.grid)),
                    {}, lines);
    }
}

std::string reasonOf(const std::exception& failure)
{
    if (dynamic_cast<const std::bad_alloc*>(&failure) != nullptr)
        return "out of memory; fewer --jobs need less";
    const auto* error = dynamic_cast<const Error*>(&failure);
    return fmt::to_string(fmt::join(error ? error->inFile({}).lines() : linesOf(failure), " "));
}

} // namespace pga
