#include "core/output/record/replay.h"

#include "core/base/support/sha256.h"
#include "core/explore/sweep/summary.h"
#include "core/explore/sweep/sweep.h"
#include "core/output/record/diff.h"
#include "core/output/record/record_file.h"

#include <fmt/format.h>

#include <algorithm>

namespace pga {
namespace {

std::optional<Check> inputMismatchOf(const Record& record, const Input& input)
{
    if (input.sha256 == record.inputSha256)
        return std::nullopt;
    return Check{Agreement::InputDiffers,
                 fmt::format("the input {} is not the recorded module: its SHA-256 is {}, not {}", input.name,
                             input.sha256, record.inputSha256)};
}

std::optional<Check> targetMismatchOf(const Record& record, const Target& target)
{
    if (sha256Of(target.description) == record.targetSha256)
        return std::nullopt;
    return Check{Agreement::TargetDiffers,
                 fmt::format("the target {} is not the recorded description of {}; give the recorded one with --target",
                             target.name, record.settings.target)};
}

Subject reopen(const Record& record, Input input, const std::string& target)
{
    SweepSettings settings = record.settings;
    // A record's target name is never taken for a path.
    if (!target.empty())
        settings.target = target;
    else if (std::ranges::count(builtinTargetNames(), settings.target) == 0)
        throw Error(
            ErrorKind::BadSetting, {},
            fmt::format("the recorded target '{}' is not built in; give its file with --target", settings.target));
    return openSubject(std::move(input), settings);
}

std::string engineText(const Record& record)
{
    return record.modelVersion == engineModelVersion
        ? fmt::format("not reproducible: the input, the target and the engine (model version {}) are the recorded ones",
                      engineModelVersion)
        : fmt::format("the engine changed: the record is from model version {}, and this is {}", record.modelVersion,
                      engineModelVersion);
}

/// Gathers, for each part of a record, a line with the values that differ.
class Differences {
public:
    explicit Differences(const Record& recorded)
        : m_recorded(recorded)
    {
    }

    template <typename Value>
    void compare(std::string_view key, const Value& recorded, const Value& now)
    {
        if (recorded != now)
            m_pending.push_back(fmt::format("{} {} -> {}", key, recorded, now));
    }

    void compare(const Cell& recorded, const Cell& now)
    {
        for (const Measure::Part part : {Measure::Part::Score, Measure::Part::Cell}) {
            for (const Measure* measure : recordedMeasures(m_recorded, part))
                compare(measure->key, measure->textIn(recorded), measure->textIn(now));
        }
        compare("reason", "'" + recorded.score.reason + "'", "'" + now.score.reason + "'");
    }

    void compare(const Spread& recorded, const Spread& now)
    {
        compare("min_cycles", recorded.least.value, now.least.value);
        compare("median_cycles", recorded.median.value, now.median.value);
        compare("max_cycles", recorded.most.value, now.most.value);
        compare("wins", recorded.wins, now.wins);
    }

    void endPart(std::string_view label)
    {
        if (!m_pending.empty())
            m_lines.push_back(fmt::format("{}: {}", label, fmt::join(m_pending, ", ")));
        m_pending.clear();
    }

    std::vector<std::string> take() { return std::move(m_lines); }

private:
    const Record& m_recorded;
    std::vector<std::string> m_pending;
    std::vector<std::string> m_lines;
};

std::vector<std::string> differencesBetween(const Record& recorded, const Record& now)
{
    Differences differences(recorded);
    differences.compare("instructions", recorded.stats.instructions, now.stats.instructions);
    differences.compare("tensors", recorded.stats.tensors, now.stats.tensors);
    differences.compare("macs", recorded.stats.macs, now.stats.macs);
    differences.compare("io_bytes", recorded.stats.ioBytes.value, now.stats.ioBytes.value);
    differences.endPart("module");

    const auto knobsText = [](const Record& record) { return record.winner ? pairText(record.winner->knobs) : "none"; };
    differences.compare("cell", knobsText(recorded), knobsText(now));
    if (recorded.winner && now.winner)
        differences.compare("module_sha256", recorded.winner->moduleSha256, now.winner->moduleSha256);
    differences.endPart("winner");

    differences.compare(Cell{.score = *recorded.result.baseline}, Cell{.score = *now.result.baseline});
    differences.endPart("baseline");
    differences.compare(*recorded.result.stock, *now.result.stock);
    differences.endPart("stock");
    for (const CellId id : now.result.grid.cells()) {
        differences.compare(*recorded.result.cells[id], *now.result.cells[id]);
        if (now.sensitivity)
            differences.compare(recorded.sensitivity->cells[id], now.sensitivity->cells[id]);
        differences.endPart(labelOf(now.result.grid.knobsOf(id)));
    }
    for (const CutChange& change : diffRecords(recorded, now).tensors) {
        differences.compare("in " + labelOf(change.firstCell) + ",", cutText(change.before), cutText(change.after));
        differences.endPart("tensor " + change.name);
    }
    return differences.take();
}

} // namespace

Check checkRecord(const Record& record, Input input, const std::string& target, Executor& executor)
{
    if (std::optional<Check> mismatch = inputMismatchOf(record, input))
        return *std::move(mismatch);
    const Subject subject = reopen(record, std::move(input), target);
    const Study& study = subject.study;
    if (std::optional<Check> mismatch = targetMismatchOf(record, study.target()))
        return *std::move(mismatch);

    SweepResult result = record.settings.emptyResult();
    sweep(study, result, executor);
    Record now = makeRecord(subject, result);
    now.formatVersion = record.formatVersion;
    now.modelVersion = record.modelVersion;
    if (record.sensitivity)
        now.sensitivity = testSensitivity(study, result, record.sensitivity->schedules, executor);

    // The bytes decide, so that nothing can differ unseen. The list only explains.
    const std::string text = recordText(now);
    if (text == recordText(record)) {
        const std::string note = record.modelVersion == engineModelVersion ? "" : ", although " + engineText(record);
        return {Agreement::Agrees, "every score, every decision and the winner agree with the record" + note};
    }
    Check check{record.modelVersion == engineModelVersion ? Agreement::NotReproducible : Agreement::EngineChanged,
                engineText(record), differencesBetween(record, parseRecord(text))};
    if (check.differences.empty())
        check.differences.emplace_back("no score or decision differs, but another part does; record again to compare");
    return check;
}

AppliedRecord applyRecord(const Record& record, Input input, const std::string& target)
{
    const auto refuse = [](const std::optional<Check>& mismatch) {
        if (mismatch)
            throw Error(ErrorKind::Invalid, {}, mismatch->headline);
    };
    refuse(inputMismatchOf(record, input));
    Subject subject = reopen(record, std::move(input), target);
    const Study& study = subject.study;
    refuse(targetMismatchOf(record, study.target()));
    Module module = study.apply(record.winner->knobs);
    if (const std::string sha256 = appliedSha256(module, study.target()); sha256 != record.winner->moduleSha256)
        throw Error(ErrorKind::Invalid, {},
                    fmt::format("the resulting module's hash is not the recorded one: its SHA-256 is {}, not {}; {}",
                                sha256, record.winner->moduleSha256, engineText(record)));
    return {std::move(subject), std::move(module)};
}

} // namespace pga
