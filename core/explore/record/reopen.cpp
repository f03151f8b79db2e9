#include "core/explore/record/reopen.h"

#include <fmt/core.h>

#include <algorithm>

namespace pga {

namespace fs = std::filesystem;

bool isInputOf(const Record& record, const InputIdentity& input)
{
    // Earlier engines hashed the main file alone.
    constexpr std::int64_t firstToHashAllFiles = 5;
    return record.inputSha256 == (record.modelVersion < firstToHashAllFiles ? input.contentSha256 : input.sha256);
}

std::optional<fs::path> findInputOf(const Record& record, const fs::path& folder, const std::stop_token& stop)
{
    std::vector<std::pair<std::uintmax_t, fs::path>> files;
    std::error_code unreadable;
    for (fs::directory_iterator next(folder, unreadable); next != fs::directory_iterator();
         next.increment(unreadable)) {
        if (std::error_code ignored; next->is_regular_file(ignored))
            files.emplace_back(bytesToReadOf(next->path()), next->path());
    }
    std::ranges::sort(files);
    constexpr std::uintmax_t mostBytes = std::uintmax_t{256} << 20;
    std::uintmax_t bytes = 0;
    for (const auto& [size, path] : files) {
        if (bytes += std::max<std::uintmax_t>(size, 1 << 16); bytes > mostBytes)
            break;
        try {
            if (isInputOf(record, readInput(path, stop)))
                return path;
        } catch (const Error&) {
            continue; // Then it is not the one.
        }
    }
    return std::nullopt;
}

SweepSettings settingsToReopen(const Record& record, const std::string& target)
{
    SweepSettings settings = record.settings();
    // A record may name what its module lacks, if its engine only warned of that, or made other tensors.
    settings.load.dropsUnknownNames = record.modelVersion != engineModelVersion;
    if (!target.empty())
        settings.target = target;
    return settings;
}

RecordMismatch targetMismatchOf(const Record& record, const Target& target)
{
    return {RecordMismatch::Of::Target,
            fmt::format(
                "the target {} does not have the recorded name and values of {}; give the recorded one with --target",
                target.name, record.settings().target)};
}

Reopened reopen(const Record& record, Input input, const std::string& target, const std::stop_token& stop)
{
    if (!isInputOf(record, input)) {
        throw RecordMismatch(RecordMismatch::Of::Input,
                             fmt::format("the input {} is not the recorded module: its SHA-256 is {}, not {}",
                                         input.name, input.sha256, record.inputSha256));
    }
    // A record's target name is never taken for a path.
    const std::string& recorded = record.settings().target;
    if (target.empty() && std::ranges::count(builtinTargetNames(), recorded) == 0)
        throw Error(ErrorKind::BadSetting, {},
                    fmt::format("the recorded target '{}' is not built in; give its file with --target", recorded));
    Subject subject = openSubject(std::move(input), settingsToReopen(record, target), stop);
    const TargetMatch match =
        subject.target().name == recorded ? matchOf(record.target, subject.target()) : TargetMatch::Different;
    if (match == TargetMatch::Different)
        throw targetMismatchOf(record, subject.target());
    return {std::move(subject), match};
}

} // namespace pga
