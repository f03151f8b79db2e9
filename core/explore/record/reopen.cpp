#include "core/explore/record/reopen.h"

#include "core/explore/evaluate/evaluator.h"

#include <fmt/format.h>

#include <algorithm>

namespace pga {

namespace fs = std::filesystem;

namespace {

void requireAxisTargets(const Record& record, const Grid& grid, const std::vector<std::string>& given)
{
    for (std::size_t index = 0; index < record.axisTargets.size(); ++index) {
        const TargetStamp& stamp = record.axisTargets[index];
        const std::string& value = grid.axisNamed("target")->values[index];
        if (std::ranges::count(given, value) == 0 && !namesBuiltinTarget(value))
            throw Error(ErrorKind::BadSetting, {},
                        fmt::format("the target '{}' on an axis is not built in; give its file with --target", value));
        if (matchOf(stamp, loadTarget(value)) != TargetMatch::Same)
            throw RecordMismatch(RecordMismatch::Of::Target,
                                 fmt::format("the target {} does not have the recorded values", value));
    }
}

void requireImports(const Record& record, const Subject& subject)
{
    const std::map<std::string, std::string> now = importsOf(subject);
    std::vector<std::pair<std::string, std::string>> differing;
    std::ranges::set_symmetric_difference(record.imports, now, std::back_inserter(differing));
    if (!differing.empty())
        throw RecordMismatch(
            RecordMismatch::Of::Input,
            fmt::format("{}, which {} imports, is not the recorded one", differing.front().first, subject.input.name));
}

} // namespace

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

SweepSettings settingsToReopen(const Record& record, const std::vector<std::string>& targets)
{
    SweepSettings settings = record.settings();
    // A record may name what its module lacks, if its engine only warned of that, or made other tensors.
    settings.load.dropsUnknownNames = record.modelVersion != engineModelVersion;
    Axis& axis = settings.grid.rows.name == "target" ? settings.grid.rows : settings.grid.columns;
    for (const std::string& target : targets) {
        bool isOnAxis = false;
        for (std::size_t index = 0; index < record.axisTargets.size(); ++index) {
            if (fs::path(target).filename() == axis.labelAt(index)) {
                axis.values[index] = target;
                isOnAxis = true;
            }
        }
        if (!isOnAxis || stampOf(loadTarget(target)).sha256 == record.target.sha256)
            settings.target = target;
    }
    return settings;
}

RecordMismatch targetMismatchOf(const Record& record, const Target& target)
{
    return {RecordMismatch::Of::Target,
            fmt::format(
                "the target {} does not have the recorded name and values of {}; give the recorded one with --target",
                target.name, record.settings().target)};
}

Reopened reopen(const Record& record, Input input, const std::vector<std::string>& targets, const std::stop_token& stop)
{
    if (!isInputOf(record, input)) {
        throw RecordMismatch(RecordMismatch::Of::Input,
                             fmt::format("the input {} is not the recorded module: its SHA-256 is {}, not {}",
                                         input.name, input.sha256, record.inputSha256));
    }
    // A record's target name is never taken for a path.
    const std::string& recorded = record.settings().target;
    const SweepSettings settings = settingsToReopen(record, targets);
    if (settings.target == recorded && std::ranges::count(targets, recorded) == 0
        && std::ranges::count(builtinTargetNames(), recorded) == 0)
        throw Error(ErrorKind::BadSetting, {},
                    fmt::format("the recorded target '{}' is not built in; give its file with --target", recorded));
    requireAxisTargets(record, settings.grid, targets);
    Subject subject = openSubject(std::move(input), settings, stop);
    requireImports(record, subject);
    const TargetMatch match =
        subject.target().name == recorded ? matchOf(record.target, subject.target()) : TargetMatch::Different;
    if (match == TargetMatch::Different)
        throw targetMismatchOf(record, subject.target());
    return {std::move(subject), match};
}

} // namespace pga
