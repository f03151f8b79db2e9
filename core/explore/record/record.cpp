#include "core/explore/record/record.h"

#include "core/base/support/printable.h"
#include "core/base/support/sha256.h"
#include "core/base/support/stop.h"
#include "core/readers/bir/bir_writer.h"

#include <algorithm>
#include <numeric>

namespace pga {
namespace {

using CutsByPlan = IdVector<PlanId, CutId>;

/// Replaces each cell's key, which means nothing to another engine, by a number. Gives a cell's knobs for each.
IdVector<PlanId, Knobs> numberPlans(SweepResult& result)
{
    IdVector<PlanId, Knobs> plans;
    std::map<PlanKey, PlanId> ids;
    const auto number = [&](Cell& cell) {
        PlanId& id = ids[cell.plan];
        if (!id.valid())
            id = plans.add(cell.knobs);
        cell.plan = id.value;
    };
    for (std::optional<Cell>& cell : result.cells)
        number(*cell);
    number(*result.stock);
    return plans;
}

void addGroups(std::vector<TensorGroup>& groups, const IdVector<TensorId, CutsByPlan>& rows, const Module& module,
               const std::string& prefix)
{
    const auto isLess = [](const CutsByPlan* a, const CutsByPlan* b) {
        return std::ranges::lexicographical_compare(*a, *b);
    };
    std::map<const CutsByPlan*, std::size_t, decltype(isLess)> places;
    for (const TensorId id : rows.ids()) {
        if (rows[id].empty())
            continue;
        const auto [place, isNew] = places.try_emplace(&rows[id], groups.size());
        if (isNew)
            groups.push_back({.cuts = rows[id]});
        groups[place->second].names.push_back(prefix + module.nameOf(id));
    }
}

void tabulate(PlanTable& table, const IdVector<PlanId, Knobs>& plans, const Study& study, const std::string& prefix,
              const std::stop_token& stop)
{
    std::map<Cut, CutId> cutIds;
    for (const CutId id : table.cuts.ids())
        cutIds[table.cuts[id]] = id;
    IdVector<TensorId, CutsByPlan> rows(study.module().tensors.size());
    for (const PlanId planId : plans.ids()) {
        throwIfStopped(stop);
        const Plan plan = study.splitter().plan(plans[planId], stop);
        for (const TensorId tensor : rows.ids()) {
            const Grouping* grouping = plan.groupings[tensor];
            if (!grouping || grouping->onlyRenames)
                continue;
            const GroupingFigures& figures = grouping->figures;
            const Cut cut{figures.pieces, figures.duplication.factor(), figures.largestPiece};
            CutId& cutId = cutIds[cut];
            if (!cutId.valid())
                cutId = table.cuts.add(cut);
            rows[tensor].resize(plans.size());
            rows[tensor][planId] = cutId;
        }
    }
    addGroups(table.groups, rows, study.module(), prefix);
}

RecordedWinner hashedWinner(const Subject& subject, const SweepResult& result, const std::stop_token& stop)
{
    RecordedWinner winner{*knobsFor(Advice::Winner, result), appliedOf(result)};
    for (const Study& study : subject.studies)
        winner.partSha256.add(
            appliedSha256(*study.moduleOf(knobsFor(winner.applied, result), stop), study.target(), stop));
    return winner;
}

} // namespace

std::string RecordedWinner::moduleSha256() const
{
    const std::string inARow = std::accumulate(partSha256.begin(), partSha256.end(), std::string());
    return partSha256.size() == 1 ? inARow : sha256Of(inARow);
}

std::vector<const Measure*> recordedMeasures(Measure::Part part)
{
    std::vector<const Measure*> measures = measuresFor(Measure::Record);
    std::erase_if(measures, [&](const Measure* measure) { return measure->source.part != part; });
    return measures;
}

Record makeRecord(const Subject& subject, const SweepResult& result, const std::stop_token& stop)
{
    requireFinished(result);
    Record record{.inputSha256 = subject.input.sha256,
                  .modelName = printable(subject.loaded.modelName),
                  .target = stampOf(subject.target()),
                  .overview = subject.overview,
                  .result = result};
    record.overview.premises = subject.overview.premises.of(result);
    record.overview.lowerBound.reset();
    record.overview.roofline.reset();

    const IdVector<PlanId, Knobs> plans = numberPlans(record.result);
    record.plans.planCount = plans.size();
    for (const PartId id : subject.studies.ids()) {
        const std::string& part = subject.overview.parts[id].name;
        tabulate(record.plans, plans, subject.studies[id], part.empty() ? part : part + ": ", stop);
    }
    if (winnerOf(result).valid())
        record.winner = hashedWinner(subject, result, stop);
    return record;
}

std::string appliedSha256(const Module& module, const Target& target, const std::stop_token& stop)
{
    return sha256OfParts([&](const TextSink& sink) {
        const auto stoppable = [&](std::string_view part) {
            throwIfStopped(stop);
            sink(part);
        };
        writeBir(module, stoppable, target.arch);
    });
}

const Cell* findCell(const SweepResult& result, Knobs knobs)
{
    const CellId id = cellWith(result.grid, knobs);
    const std::optional<Cell>& cell = id.valid() ? result.cells[id] : result.stock;
    return cell && cell->knobs == knobs ? &*cell : nullptr;
}

} // namespace pga
