#include "core/output/record/replay.h"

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

TargetMatch targetMatchOf(const Record& record, const Target& target)
{
    return target.name == record.settings.target ? matchOf(record.target, target) : TargetMatch::Different;
}

Check targetMismatchOf(const Record& record, const Target& target)
{
    return {Agreement::TargetDiffers,
            fmt::format(
                "the target {} does not have the recorded name and values of {}; give the recorded one with --target",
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

/// Why the results are not the recorded ones, where the input is and the target may be.
Check causeOfDifference(const Record& record, const Target& target, TargetMatch match)
{
    const bool isSameEngine = record.modelVersion == engineModelVersion;
    if (match == TargetMatch::Same)
        return {isSameEngine ? Agreement::NotReproducible : Agreement::EngineChanged, engineText(record)};
    if (isSameEngine)
        return targetMismatchOf(record, target);
    return {Agreement::EngineChanged,
            engineText(record) + "; the target's file has changed too, though perhaps only in its prose"};
}

/// Takes over what may differ although every result is the same: versions, the target's stamp, and the wording of why a
/// cell is infeasible.
void adoptWording(Record& now, const Record& recorded)
{
    now.formatVersion = recorded.formatVersion;
    now.modelVersion = recorded.modelVersion;
    now.target = recorded.target;
    const auto adoptReason = [](Score& score, const Score& earlier) {
        if (!score.feasible() && !earlier.feasible())
            score.reason = earlier.reason;
    };
    adoptReason(*now.result.baseline, *recorded.result.baseline);
    adoptReason(now.result.stock->score, recorded.result.stock->score);
    for (const CellId id : now.result.grid.cells())
        adoptReason(now.result.cells[id]->score, recorded.result.cells[id]->score);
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

    void add(std::string line) { m_lines.push_back(std::move(line)); }
    std::vector<std::string> take() { return std::move(m_lines); }

private:
    const Record& m_recorded;
    std::vector<std::string> m_pending;
    std::vector<std::string> m_lines;
};

std::vector<std::string> differencesBetween(const Record& recorded, const Record& now)
{
    Differences differences(recorded);
    differences.compare("instructions", recorded.overview.stats.instructions, now.overview.stats.instructions);
    differences.compare("tensors", recorded.overview.stats.tensors, now.overview.stats.tensors);
    differences.compare("macs", recorded.overview.stats.macs, now.overview.stats.macs);
    differences.compare("io_bytes", recorded.overview.stats.ioBytes.value, now.overview.stats.ioBytes.value);
    differences.compare("parts", recorded.overview.parts.size(), now.overview.parts.size());
    differences.endPart("module");
    for (const std::string& change : partChanges(recorded.overview, now.overview))
        differences.add(change);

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
    const TargetMatch match = targetMatchOf(record, subject.target());
    if (match == TargetMatch::Different)
        return targetMismatchOf(record, subject.target());

    SweepResult result = record.settings.emptyResult();
    sweep(subject, result, executor);
    Record now = makeRecord(subject, result);
    adoptWording(now, record);
    if (record.sensitivity)
        now.sensitivity = testSensitivity(subject, result, record.sensitivity->schedules, executor);

    // The bytes decide, so that nothing can differ unseen. The list only explains.
    const std::string text = recordText(now);
    if (text == recordText(record)) {
        std::string note = record.modelVersion == engineModelVersion ? "" : ", although " + engineText(record);
        if (match == TargetMatch::Unknown)
            note += "; the target's file has changed, but in nothing that matters here";
        return {Agreement::Agrees, "every score, every decision and the winner agree with the record" + note,
                subject.warnings()};
    }
    Check check = causeOfDifference(record, subject.target(), match);
    check.warnings = subject.warnings();
    check.differences = differencesBetween(record, parseRecord(text));
    if (check.differences.empty())
        check.differences.emplace_back("no score or decision differs, but another part does; record again to compare");
    return check;
}

AppliedRecord applyRecord(const Record& record, Input input, const std::string& target, const std::string& part)
{
    const auto refuse = [](const std::optional<Check>& mismatch) {
        if (mismatch)
            throw Error(ErrorKind::Invalid, {}, mismatch->headline);
    };
    refuse(inputMismatchOf(record, input));
    const bool isByParts = record.overview.isByParts();
    const std::string& recordedSha256 =
        isByParts ? record.winner->partSha256[partNamed(record.overview, part)] : record.winner->moduleSha256;
    Subject subject = reopen(record, std::move(input), target);
    if (isByParts)
        subject = subject.partOf(partNamed(subject.overview, part));
    const Study& study = subject.study();
    const TargetMatch match = targetMatchOf(record, study.target());
    if (match == TargetMatch::Different)
        refuse(targetMismatchOf(record, study.target()));
    Module module = study.apply(record.winner->knobs);
    if (const std::string sha256 = appliedSha256(module, study.target()); sha256 != recordedSha256)
        throw Error(ErrorKind::Invalid, {},
                    fmt::format("the resulting module's hash is not the recorded one: its SHA-256 is {}, not {}; {}",
                                sha256, recordedSha256, causeOfDifference(record, study.target(), match).headline));
    // Other values may give the same module, but not the recorded score, which is what is reported of it.
    const Cell& recorded = *findCell(record.result, record.winner->knobs);
    const bool isInDoubt = match == TargetMatch::Unknown && record.modelVersion == engineModelVersion;
    if (isInDoubt && study.evaluate(recorded.knobs).score != recorded.score)
        refuse(targetMismatchOf(record, study.target()));
    Cell cell = isByParts ? study.evaluate(recorded.knobs) : recorded;
    return {std::move(subject), std::move(module), std::move(cell)};
}

} // namespace pga
