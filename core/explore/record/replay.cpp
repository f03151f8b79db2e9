#include "core/explore/record/replay.h"

#include "core/explore/record/diff.h"
#include "core/explore/record/reopen.h"
#include "core/explore/sweep/summary.h"
#include "core/explore/sweep/sweep.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

namespace pga {
namespace {

Check verdictOn(const RecordMismatch& mismatch)
{
    return {mismatch.of == RecordMismatch::Of::Input ? Agreement::InputDiffers : Agreement::TargetDiffers,
            mismatch.cause()};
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
        return verdictOn(targetMismatchOf(record, target));
    return {Agreement::EngineChanged,
            engineText(record) + "; the target's file has changed too, though perhaps only in its prose"};
}

/// Takes over what is no result, or none that the record has: the wording of why a cell is infeasible, the use of
/// HBM, and the items.
void adoptFrom(const SweepResult& recorded, SweepResult& now)
{
    const auto adopt = [](Score& score, const Score& earlier) {
        if (!score.feasible() && !earlier.feasible())
            score.reason = earlier.reason;
        if (earlier.hbmCapacity == Bytes())
            score.peakHbm = score.hbmCapacity = Bytes();
        if (earlier.chipItems == 0)
            score.chipItems = 0;
    };
    adopt(*now.baseline, *recorded.baseline);
    adopt(now.stock->score, recorded.stock->score);
    for (const CellId id : now.grid.cells())
        adopt(now.cells[id]->score, recorded.cells[id]->score);
}

bool haveSameResults(const Record& a, const Record& b)
{
    const auto sizesOf = [](const Record& record) {
        const ModuleStats& stats = record.overview.stats;
        return std::tie(stats.instructions, stats.tensors, stats.macs, stats.ioBytes, record.overview.cutBytes,
                        record.overview.isLowered, record.overview.parts);
    };
    const auto resultsOf = [](const Record& record) {
        return std::tie(record.result, record.plans, record.winner, record.operators, record.sensitivity);
    };
    return sizesOf(a) == sizesOf(b) && resultsOf(a) == resultsOf(b);
}

/// Gathers, for each part of a record, a line with the values that differ.
class Differences {
public:
    template <typename Value>
    void compare(std::string_view key, const Value& recorded, const Value& now)
    {
        if (recorded != now)
            m_pending.push_back(fmt::format("{} {} -> {}", key, recorded, now));
    }

    void compare(const Cell& recorded, const Cell& now)
    {
        for (const Measure::Part part : {Measure::Part::Score, Measure::Part::Cell}) {
            for (const Measure* measure : recordedMeasures(part))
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
    std::vector<std::string> m_pending;
    std::vector<std::string> m_lines;
};

std::vector<std::string> differencesBetween(const Record& recorded, const Record& now)
{
    Differences differences;
    differences.compare("instructions", recorded.overview.stats.instructions, now.overview.stats.instructions);
    differences.compare("tensors", recorded.overview.stats.tensors, now.overview.stats.tensors);
    differences.compare("macs", recorded.overview.stats.macs, now.overview.stats.macs);
    differences.compare("io_bytes", recorded.overview.stats.ioBytes.value, now.overview.stats.ioBytes.value);
    differences.compare("parts", recorded.overview.parts.size(), now.overview.parts.size());
    differences.endPart("module");
    for (const std::string& change : partChanges(recorded.overview, now.overview))
        differences.add(change);

    const auto knobsText = [](const Record& record) {
        return record.winner ? record.result.labelOf(record.winner->cell) : "none";
    };
    differences.compare("cell", knobsText(recorded), knobsText(now));
    if (recorded.winner && now.winner) {
        differences.compare("applied", adviceNames[recorded.winner->applied], adviceNames[now.winner->applied]);
        differences.compare("module_sha256", recorded.winner->moduleSha256(), now.winner->moduleSha256());
    }
    differences.endPart("winner");

    differences.compare(Cell{.score = *recorded.result.baseline}, Cell{.score = *now.result.baseline});
    differences.endPart("baseline");
    differences.compare(*recorded.result.stock, *now.result.stock);
    differences.endPart("stock");
    for (const CellId id : now.result.grid.cells()) {
        differences.compare(*recorded.result.cells[id], *now.result.cells[id]);
        if (now.sensitivity)
            differences.compare(recorded.sensitivity->cells[id], now.sensitivity->cells[id]);
        differences.endPart(now.result.labelOf(id, "cell"));
    }
    const RecordDiff diff = diffRecords(recorded, now);
    for (const TimeChange& change : diff.time.operators) {
        differences.compare("cycles", change.before.value, change.after.value);
        differences.endPart("operator " + change.label);
    }
    for (const CutChange& change : diff.tensors) {
        differences.compare("in cell " + change.firstLabel + ",", cutText(change.before), cutText(change.after));
        differences.endPart("tensor " + change.name);
    }
    return differences.take();
}

} // namespace

Check checkRecord(const Record& record, Input input, const std::vector<std::string>& targets, Executor& executor)
{
    std::optional<Reopened> reopened;
    try {
        reopened = reopen(record, std::move(input), targets);
    } catch (const RecordMismatch& mismatch) {
        return verdictOn(mismatch);
    }
    const Subject& subject = reopened->subject;
    const SweepResult result = sweepOf(subject, executor);
    Record now = makeRecord(subject, result);
    adoptFrom(record.result, now.result);
    if (record.operators.empty())
        now.operators.clear();
    if (record.sensitivity)
        now.sensitivity = testSensitivity(subject, result, record.sensitivity->schedules, executor);

    if (haveSameResults(record, now)) {
        std::string note = record.modelVersion == engineModelVersion ? "" : ", although " + engineText(record);
        if (reopened->match == TargetMatch::Unknown)
            note += "; the target's file has changed, but in nothing that matters here";
        return {Agreement::Agrees, "every score, every decision and the winner agree with the record" + note,
                subject.warnings()};
    }
    Check check = causeOfDifference(record, subject.target(), reopened->match);
    check.warnings = subject.warnings();
    check.differences = differencesBetween(record, now);
    if (check.differences.empty())
        check.differences.emplace_back("no score or decision differs, but another part does; record again to compare");
    return check;
}

AppliedRecord applyRecord(const Record& record, Input input, const std::vector<std::string>& targets,
                          const std::string& part)
{
    const std::string& recordedSha256 = record.winner->partSha256[partNamed(record.appliedOverview(), part)];
    const auto [opened, match] = reopen(record, std::move(input), targets);
    const Advice applied = record.winner->applied;
    const Grid& grid = opened.settings.grid;
    const Cell& winner = *record.result.cells[record.winner->cell];
    const bool hasOwnSettings = applied == Advice::Winner && !grid.changesOnlyKnobs();
    const Subject all = hasOwnSettings ? subjectAt(opened, grid.pointOf(record.winner->cell)) : opened;
    Subject subject = all.partOf(partNamed(all.overview, part));
    const Study& study = subject.study();
    const Splitting splitting =
        applied == Advice::Winner ? splittingOf(winner.knobs) : splittingFor(applied, record.result);
    std::shared_ptr<const Module> module = study.moduleOf(splitting);
    if (const std::string sha256 = appliedSha256(*module, study.target()); sha256 != recordedSha256)
        throw Error(ErrorKind::Invalid, {},
                    fmt::format("the resulting module's hash is not the recorded one: its SHA-256 is {}, not {}; {}",
                                sha256, recordedSha256, causeOfDifference(record, study.target(), match).headline));

    // Other values may give the same module, but not the recorded cycles.
    const Score score = study.score(splitting);
    const bool isInDoubt = match == TargetMatch::Unknown && record.modelVersion == engineModelVersion;
    if (isInDoubt && score.timeUs() != scoreFor(applied, record.result).timeUs())
        throw targetMismatchOf(record, study.target());
    return {std::move(subject), std::move(module), splitting, score};
}

} // namespace pga
