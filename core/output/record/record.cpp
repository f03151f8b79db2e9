#include "core/output/record/record.h"

#include "core/base/support/sha256.h"
#include "core/base/support/stop.h"
#include "core/frontend/bir/bir_writer.h"
#include "core/frontend/load/input.h"

#include <algorithm>

namespace pga {
namespace {

namespace fs = std::filesystem;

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

std::vector<TensorGroup> groupsOf(const IdVector<TensorId, CutsByPlan>& rows, const Module& module)
{
    const auto isLess = [](const CutsByPlan* a, const CutsByPlan* b) {
        return std::ranges::lexicographical_compare(*a, *b);
    };
    std::map<const CutsByPlan*, std::size_t, decltype(isLess)> places;
    std::vector<TensorGroup> groups;
    for (const TensorId id : rows.ids()) {
        if (rows[id].empty())
            continue;
        const auto [place, isNew] = places.try_emplace(&rows[id], groups.size());
        if (isNew)
            groups.push_back({.cuts = rows[id]});
        groups[place->second].names.push_back(module.nameOf(id));
    }
    return groups;
}

PlanTable tabulate(const IdVector<PlanId, Knobs>& plans, const Study& study, const std::stop_token& stop)
{
    PlanTable table{.planCount = plans.size()};
    std::map<Cut, CutId> cutIds;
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
    table.groups = groupsOf(rows, study.module());
    return table;
}

} // namespace

HashedInput readHashed(const fs::path& path, const std::stop_token& stop)
{
    if (std::error_code missing; path != "-" && fs::is_directory(path, missing)) {
        const FolderListing listing = findModules(path, stop);
        if (listing.modules.size() == 1 && listing.isComplete)
            return readHashed(listing.modules.front().path, stop);
        // This throws the error that lists the folder's modules.
        loadFile(path, {}, stop);
    }
    HashedInput input{.name = path == "-" ? "standard input" : path.string()};
    try {
        input.content = readInput(path, stop);
    } catch (const Error& error) {
        throw LoadError(error.inFile(input.name), {});
    }
    input.sha256 = sha256Of(input.content);
    return input;
}

Record makeRecord(const std::string& inputSha256, const LoadOptions& load, const Study& study,
                  const SweepResult& result, const std::stop_token& stop)
{
    requireFinished(result);
    const Target& target = study.target();
    Record record{.inputSha256 = inputSha256,
                  .targetName = target.name,
                  .targetSha256 = sha256Of(target.description),
                  .schedule = target.scheduleSeed,
                  .load = load,
                  .limits = study.limits(),
                  .stats = study.stats(),
                  .lowered = study.isLowered(),
                  .result = result};
    std::vector<std::string>& skip = record.limits.skip;
    std::ranges::sort(skip);
    skip.erase(std::ranges::unique(skip).begin(), skip.end());

    record.plans = tabulate(numberPlans(record.result), study, stop);
    if (const CellId winner = winnerOf(result); winner.valid()) {
        const Knobs knobs = result.grid.knobsOf(winner);
        record.winner = {knobs, appliedSha256(study.apply(knobs, stop), target, stop)};
    }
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
    const auto indexOf = [](const auto& values, auto value) {
        return static_cast<std::size_t>(std::ranges::find(values, value) - values.begin());
    };
    const std::size_t level = indexOf(result.grid.levels, knobs.level);
    const std::size_t threshold = indexOf(result.grid.thresholds, knobs.threshold);
    const bool isInGrid = level < result.grid.levels.size() && threshold < result.grid.thresholds.size();
    const std::optional<Cell>& cell = isInGrid ? result.cells[result.grid.cellAt(level, threshold)] : result.stock;
    return cell && cell->knobs == knobs ? &*cell : nullptr;
}

} // namespace pga
