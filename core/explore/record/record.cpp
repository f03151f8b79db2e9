#include "core/explore/record/record.h"

#include "core/base/support/printable.h"
#include "core/base/support/sha256.h"
#include "core/base/support/stop.h"
#include "core/explore/evaluate/evaluate.h"
#include "core/readers/bir/bir_writer.h"

#include <algorithm>
#include <numeric>

namespace pga {
namespace {

using CutsByPlan = IdVector<PlanId, CutId>;

/// Replaces each cell's key, which means nothing to another engine, by a number. Gives a cell's point for each.
IdVector<PlanId, Point> numberPlans(SweepResult& result)
{
    IdVector<PlanId, Point> plans;
    std::map<PlanKey, PlanId> ids;
    const auto number = [&](Cell& cell, const Point& point) {
        PlanId& id = ids[cell.plan];
        if (!id.valid() || result.grid.changesModule())
            id = plans.add(point);
        cell.plan = id.value;
    };
    for (const CellId id : result.grid.cells())
        number(*result.cells[id], result.grid.pointOf(id));
    number(*result.stock, pointOf(result.stock->knobs));
    return plans;
}

/// A record has no bounds, which another engine may work out otherwise.
Overview recordedOverviewOf(Overview overview)
{
    overview.lowerBound.reset();
    overview.roofline.reset();
    overview.ownTarget.reset();
    return overview;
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

void tabulate(PlanTable& table, const IdVector<PlanId, Point>& plans, const Subject& subject, PartId part,
              const std::stop_token& stop)
{
    const Study& study = subject.studies[part];
    const std::string& name = subject.overview.parts[part].name;
    std::map<Cut, CutId> cutIds;
    for (const CutId id : table.cuts.ids())
        cutIds[table.cuts[id]] = id;
    IdVector<TensorId, CutsByPlan> rows(study.module().tensors.size());
    for (const PlanId planId : plans.ids()) {
        throwIfStopped(stop);
        const SweepSettings settings = settingsAt(subject.settings, plans[planId]);
        if (!settings.knobs().areSet())
            continue;
        const Study own = study.withLimits({settings.limits.budget, study.limits().skip}, stop);
        const Plan plan = own.splitter().plan(settings.knobs(), stop);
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
    addGroups(table.groups, rows, study.module(), name.empty() ? name : name + ": ");
}

RecordedWinner hashedWinner(const Subject& subject, const SweepResult& result, const std::stop_token& stop)
{
    RecordedWinner winner{winnerOf(result), appliedOf(result)};
    const Subject own =
        result.grid.changesOnlyKnobs() ? subject : subjectAt(subject, pointFor(winner.applied, result), stop);
    for (const Study& study : own.studies)
        winner.partSha256.add(
            appliedSha256(*study.moduleOf(splittingFor(winner.applied, result), stop), study.target(), stop));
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
                  .imports = importsOf(subject),
                  .modelName =
                      printable(subject.isKernel() ? subject.settings.load.function : subject.model->modelName),
                  .target = stampOf(subject.target()),
                  .axisTargets = axisTargetsOf(result.grid),
                  .overview = recordedOverviewOf(subject.overview),
                  .result = result};
    const IdVector<PlanId, Point> plans = numberPlans(record.result);
    record.result.grid = withoutPaths(result.grid);
    record.overview.premises = premisesOf(subject.overview, record.result);
    record.plans.planCount = plans.size();
    for (const PartId id : subject.studies.ids()) {
        if (!result.grid.changesModule())
            tabulate(record.plans, plans, subject, id, stop);
    }
    if (winnerOf(result).valid())
        record.winner = hashedWinner(subject, result, stop);
    if (const CellId leading = leadingCellOf(result); winningScoreOf(result).feasible()) {
        const Subject own =
            result.grid.changesOnlyKnobs() ? subject : subjectAt(subject, result.grid.pointOf(leading), stop);
        record.operators = operatorTimesOf(own, splittingOf(result.cells[leading]->knobs), stop);
    }
    return record;
}

std::map<std::string, std::string> importsOf(const Subject& subject)
{
    std::map<std::string, std::string> imports;
    if (subject.isKernel()) {
        for (const nki::SourceFile& file : subject.model->kernel->imports())
            imports[printable(file.name)] = sha256Of(file.text);
    }
    return imports;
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

std::vector<TargetStamp> axisTargetsOf(const Grid& grid)
{
    std::vector<TargetStamp> stamps;
    if (const Axis* axis = grid.axisNamed("target")) {
        for (const std::string& name : axis->values)
            stamps.push_back(stampOf(loadTarget(name)));
    }
    return stamps;
}

} // namespace pga
