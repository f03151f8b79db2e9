#include "core/explore/suite/suite_files.h"

#include "core/base/support/stop.h"
#include "core/explore/record/record_file.h"
#include "core/readers/input/folder.h"

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <set>
#include <utility>

namespace pga {
namespace {

namespace fs = std::filesystem;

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
    for (const fs::path& path : listing.unreadable)
        warnings.push_back(path.string() + " cannot be read, and is left out");
    std::vector<fs::path> besideModules;
    std::map<fs::path, bool> found;
    for (const FoundModule& module : listing.modules)
        found[module.path] = false;
    for (const fs::path& other : listing.otherFiles) {
        throwIfStopped(stop);
        const bool isJson = other.native().ends_with(".json") || other.native().ends_with(".json.gz");
        if (isNamedLikeAModule(other))
            found[other] = false;
        else if (isJson && seemsARecord(other))
            besideModules.push_back(other);
    }
    if (listing.modules.empty()) {
        for (const fs::path& record : std::exchange(besideModules, {}))
            found[record] = true;
    }
    if (!besideModules.empty()) {
        warnings.push_back(
            fmt::format("{} holds modules, so its records are left out unless they are named: {}{}", folder.string(),
                        besideModules.front().string(),
                        besideModules.size() > 1 ? fmt::format(" and {} more", besideModules.size() - 1) : ""));
    }
    if (found.empty())
        warnings.push_back(folder.string() + " holds no module and no record");
    for (const auto& [path, isRecord] : found)
        files.push_back({{path}, isRecord});
}

} // namespace

std::vector<SuiteFile> findSuiteFiles(const std::vector<fs::path>& paths, const std::vector<InputSource>& held,
                                      std::vector<std::string>& warnings, const std::stop_token& stop)
{
    std::vector<SuiteFile> files;
    for (const fs::path& path : paths) {
        if (std::error_code missing; fs::is_directory(path, missing))
            addFilesIn(path, files, warnings, stop);
        else
            files.push_back({{path}, seemsARecord(path)});
    }
    // A link to a folder leads to the same files. A link to a file is a module of its own, as in a download cache.
    std::set<fs::path> seen;
    std::erase_if(files, [&](const SuiteFile& file) {
        std::error_code missing;
        const fs::path path = file.source.name;
        const fs::path folder = fs::canonical(absoluteOf(path).parent_path(), missing);
        return !seen.insert(missing ? absoluteOf(path) : folder / path.filename()).second;
    });
    if (files.empty() && held.empty()) {
        throw Error(ErrorKind::Unreadable, {}, fmt::format("there is no record here, and no {}", readableFormats()),
                    paths.empty() ? "" : paths.front().string(), warnings);
    }
    const fs::path root = commonFolderOf(paths);
    for (SuiteFile& file : files)
        file.name = absoluteOf(file.source.name).lexically_relative(root).generic_string();
    for (const InputSource& source : held)
        files.push_back({source, isRecord(source), source.name});
    return files;
}

} // namespace pga
