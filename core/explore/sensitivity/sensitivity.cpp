#include "core/explore/sensitivity/sensitivity.h"

#include "core/base/support/error.h"
#include "core/explore/sweep/summary.h"
#include "core/passes/profile/profile.h"

#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <mutex>

namespace pga {
namespace {

/// One distinct plan's scores, the first under schedule 1.
struct Trial {
    const Cell* cell = nullptr;
    std::vector<Score> scores{};
};

using Trials = std::map<PlanKey, Trial>;

Trials trialsOf(const SweepResult& result, std::size_t schedules)
{
    Trials trials;
    const auto add = [&](const Cell& cell) {
        // An infeasible plan keeps these scores, since no schedule makes it fit.
        if (!trials.contains(cell.plan))
            trials[cell.plan] = {&cell, std::vector(schedules, cell.score)};
    };
    for (const std::optional<Cell>& cell : result.cells)
        add(*cell);
    add(*result.stock);
    return trials;
}

void run(Trial& trial, Studies studies, const std::function<void()>& advance, const std::stop_token& stop)
{
    std::vector cells(trial.scores.size(), IdVector<PartId, Cell>(studies.size()));
    for (const PartId part : studies.ids()) {
        const Study& study = studies[part];
        const Plan plan = study.splitter().plan(trial.cell->knobs, stop);
        const SplitModule pieces = split(study.analysis(), plan, stop);
        Target target = study.target();
        target.scheduleSeed = 0;
        for (IdVector<PartId, Cell>& ofSchedule : cells) {
            ++target.scheduleSeed;
            ofSchedule[part].score = profile(*fuse(pieces, target, stop).analysis, target, stop);
            advance();
        }
    }
    std::ranges::transform(cells, trial.scores.begin(),
                           [&](const auto& parts) { return studies.combine(parts).score; });
}

Spread spreadOf(std::vector<Score> scores)
{
    std::ranges::sort(scores, {}, &Score::cycles);
    return {scores.front().cycles, scores[(scores.size() - 1) / 2].cycles, scores.back().cycles};
}

Sensitivity tally(const Trials& trials, const SweepResult& result, std::size_t schedules)
{
    Sensitivity sensitivity{.schedules = schedules};
    for (const std::optional<Cell>& cell : result.cells)
        sensitivity.cells.add(spreadOf(trials.at(cell->plan).scores));
    const CellId winner = winnerOf(result);
    if (!winner.valid())
        return sensitivity;

    SweepResult varied = result;
    for (std::size_t schedule = 0; schedule < schedules; ++schedule) {
        for (std::optional<Cell>& cell : varied.cells)
            cell->score = trials.at(cell->plan).scores[schedule];
        if (const CellId best = winnerOf(varied); best.valid())
            ++sensitivity.cells[best].wins;
        if (beats(varied.cells[winner]->score, trials.at(result.stock->plan).scores[schedule], result.objective))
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

Sensitivity testSensitivity(Studies studies, const SweepResult& result, std::size_t schedules, Executor& executor,
                            const SensitivityProgress& progress, const std::stop_token& stop)
{
    requireFinished(result);
    if (schedules < 1 || schedules > maxSchedules)
        throw Error(ErrorKind::BadSetting, "schedules", fmt::format("there must be from 1 to {}", maxSchedules));

    Trials trials = trialsOf(result, schedules);
    std::vector<Trial*> feasible;
    for (auto& [plan, trial] : trials) {
        if (trial.cell->score.feasible())
            feasible.push_back(&trial);
    }

    std::mutex mutex;
    std::size_t done = 0;
    const auto advance = [&] {
        const std::scoped_lock lock(mutex);
        if (progress)
            progress(++done, feasible.size() * schedules * studies.size());
    };
    const auto runTrial = [&](std::size_t index, const std::stop_token& halt) {
        run(*feasible[index], studies, advance, halt);
    };
    executor.forEach(feasible.size(), runTrial, stop);
    return tally(trials, result, schedules);
}

std::vector<std::string> sensitivityNotes(const Sensitivity& sensitivity, const SweepResult& result)
{
    std::vector<std::string> notes;
    if (const CellId winner = winnerOf(result); winner.valid()) {
        const Spread& spread = sensitivity.cells[winner];
        notes.push_back(fmt::format("The winner {} wins under {} of {} schedules, with {} to {} cycles.",
                                    pairText(result.grid.knobsOf(winner)), spread.wins, sensitivity.schedules,
                                    spread.least.value, spread.most.value));
        const auto rival = std::ranges::max_element(sensitivity.cells, {}, &Spread::wins);
        if (rival->wins > spread.wins) {
            const CellId id(static_cast<std::size_t>(rival - sensitivity.cells.begin()));
            notes.push_back(
                fmt::format("Cell {} wins more often, under {}: the winner may owe its place to one schedule.",
                            pairText(result.grid.knobsOf(id)), rival->wins));
        }
        notes.push_back(result.stock && result.stock->plan == result.cells[winner]->plan
                            ? "The stock cell has the winner's plan, so no schedule separates them."
                            : fmt::format("The winner beats the stock cell under {} of {}.", sensitivity.winsOverStock,
                                          sensitivity.schedules));
    }
    notes.emplace_back(sensitivityCaveat);
    return notes;
}

} // namespace pga
