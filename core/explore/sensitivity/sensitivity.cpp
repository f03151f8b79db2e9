#include "core/explore/sensitivity/sensitivity.h"

#include "core/base/support/error.h"
#include "core/base/support/figures.h"
#include "core/explore/evaluate/evaluate.h"
#include "core/explore/sweep/summary.h"

#include <fmt/format.h>

#include <algorithm>
#include <map>

namespace pga {
namespace {

/// One cell's scores, the first under schedule 1. Cells that have the same module and plan share one.
struct Trial {
    Point point;
    std::vector<Score> scores;
};

struct Trials {
    std::vector<Trial> distinct{};
    IdVector<CellId, std::size_t> ofCell{};
    std::size_t ofStock = 0;
};

Trials trialsOf(const SweepResult& result, std::size_t schedules)
{
    Trials trials;
    std::map<PlanKey, std::size_t> places;
    const auto add = [&](const Cell& cell, Point point) {
        const std::size_t next = trials.distinct.size();
        const std::size_t place =
            result.grid.changesModule() ? next : places.try_emplace(cell.plan, next).first->second;
        // An infeasible plan keeps these scores, since no schedule makes it fit.
        if (place == next)
            trials.distinct.push_back({std::move(point), std::vector(schedules, cell.score)});
        return place;
    };
    for (const CellId id : result.grid.cells())
        trials.ofCell.add(add(*result.cells[id], result.grid.pointOf(id)));
    trials.ofStock = add(*result.stock, pointOf(result.stock->knobs));
    return trials;
}

Spread spreadOf(std::vector<Score> scores)
{
    std::ranges::sort(scores, {}, &Score::cycles);
    return {scores.front().cycles, scores[(scores.size() - 1) / 2].cycles, scores.back().cycles};
}

Sensitivity tally(const Trials& trials, const SweepResult& result, std::size_t schedules)
{
    Sensitivity sensitivity{.schedules = schedules};
    for (const std::size_t trial : trials.ofCell)
        sensitivity.cells.add(spreadOf(trials.distinct[trial].scores));
    const CellId winner = winnerOf(result);
    if (!winner.valid())
        return sensitivity;

    SweepResult varied = result;
    for (std::size_t schedule = 0; schedule < schedules; ++schedule) {
        for (const CellId id : result.grid.cells())
            varied.cells[id]->score = trials.distinct[trials.ofCell[id]].scores[schedule];
        if (const CellId best = winnerOf(varied); best.valid())
            ++sensitivity.cells[best].wins;
        if (beats(varied.cells[winner]->score, trials.distinct[trials.ofStock].scores[schedule], result.goal))
            ++sensitivity.winsOverStock;
    }
    return sensitivity;
}

} // namespace

void requireFinished(const SweepResult& result)
{
    if (!result.isFinished())
        throw Error(ErrorKind::BadSetting, {}, "the sweep is not finished");
}

Sensitivity testSensitivity(const Subject& subject, const SweepResult& result, std::size_t schedules,
                            Executor& executor, const SensitivityProgress& progress, const std::stop_token& stop)
{
    requireFinished(result);
    if (schedules < 1 || schedules > maxSchedules)
        throw Error(ErrorKind::BadSetting, "schedules", fmt::format("there must be from 1 to {}", maxSchedules));

    if (result.grid.axisNamed("schedule") != nullptr)
        throw Error(ErrorKind::BadSetting, "schedules", "the schedule is an axis already");

    Trials trials = trialsOf(result, schedules);
    std::vector<Query> queries;
    std::vector<Score*> answers;
    for (Trial& trial : trials.distinct) {
        for (std::size_t index = 0; index < schedules && trial.scores.front().feasible(); ++index) {
            queries.push_back(queryAt(subject, trial.point));
            queries.back().settings.schedule = index + 1;
            answers.push_back(&trial.scores[index]);
        }
    }
    std::size_t done = 0;
    const auto scored = [&](std::size_t query, const Cell& cell) {
        *answers[query] = cell.score;
        if (progress)
            progress(++done, queries.size());
    };
    evaluate(*subject.evaluator, queries, executor, {.scored = scored}, stop);
    return tally(trials, result, schedules);
}

std::vector<std::string> sensitivityNotes(const Sensitivity& sensitivity, const SweepResult& result)
{
    std::vector<std::string> notes;
    if (const CellId winner = winnerOf(result); winner.valid()) {
        const Spread& spread = sensitivity.cells[winner];
        notes.push_back(fmt::format("The winner {} wins under {} of {} schedules, with {} to {} cycles.",
                                    result.labelOf(winner), spread.wins, sensitivity.schedules,
                                    figure::exact(spread.least.value), figure::exact(spread.most.value)));
        const auto rival = std::ranges::max_element(sensitivity.cells, {}, &Spread::wins);
        if (rival->wins > spread.wins) {
            const CellId id(static_cast<std::size_t>(rival - sensitivity.cells.begin()));
            notes.push_back(
                fmt::format("Cell {} wins more often, under {}: the winner may owe its place to one schedule.",
                            result.labelOf(id), rival->wins));
        }
        const bool isStockPlan =
            result.grid.changesModule() ? winner == result.stockId : result.stock->plan == result.cells[winner]->plan;
        notes.push_back(isStockPlan ? "The stock cell has the winner's plan, so no schedule separates them."
                                    : fmt::format("The winner beats the stock cell under {} of {}.",
                                                  sensitivity.winsOverStock, sensitivity.schedules));
    }
    notes.emplace_back(sensitivityCaveat);
    return notes;
}

} // namespace pga
