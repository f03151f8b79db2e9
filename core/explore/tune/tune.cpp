#include "core/explore/tune/tune.h"

#include "core/base/support/figures.h"
#include "core/explore/evaluate/evaluate.h"
#include "core/explore/inspect/breakpoints.h"
#include "core/explore/settings/axes.h"
#include "core/explore/sweep/summary.h"
#include "core/explore/tune/moves.h"

#include <fmt/format.h>
#include <set>

namespace pga {
namespace {

/// Plans that are tried side by side. It is fixed, so that the number of threads cannot change the search.
constexpr std::size_t batchSize = 8;

/// Levels closer than this are not told apart.
constexpr std::int64_t finestLevelStep = 128;

/// A local search that keeps a step only if it ranks strictly higher. Each stage gets the count of evaluations at
/// which it must end, so what one stage leaves goes to the next.
class Tuner {
public:
    Tuner(const Study& study, const SweepResult& swept, const Cell& winner, Executor& executor,
          const TuneProgress& progress, const std::stop_token& stop)
        : m_study(study)
        , m_grid(swept.grid)
        , m_executor(executor)
        , m_progress(progress)
        , m_stop(stop)
        , m_catalogue(study, stop)
        , m_result{.best = winner,
                   .knobs = winner.knobs,
                   .limits = study.limits(),
                   .score = winner.score,
                   .objective = swept.goal.objective}
        , m_choices(m_catalogue.choicesOf(winner.knobs))
    {
        for (const std::optional<Cell>& cell : swept.cells) {
            if (cell)
                m_tried.insert(cell->plan);
        }
    }

    TuneResult run(const TuneSettings& settings) &&
    {
        const std::size_t limit = settings.limit();
        const std::size_t forFlags = settings.perTensor ? (limit + 1) / 2 : limit;
        m_limit = (forFlags + 2) / 3;
        refineKnobs();
        m_limit = forFlags;
        climb({std::nullopt, m_result.knobs.level});
        m_limit = limit;
        if (settings.perTensor)
            climb(levelOptions());

        m_result.evaluationLimit = limit;
        m_result.plan = m_catalogue.planOf(m_choices);
        expressAsFlags();
        return std::move(m_result);
    }

private:
    bool isSpent() const { return m_result.evaluations >= m_limit; }

    bool ranksHigher(const Score& a, const Score& b) const
    {
        return a.feasible() && isBetter({.score = a}, {.score = b}, m_result.objective);
    }

    /// A plan that was scored before is free. One that is beyond the limit counts as infeasible.
    std::vector<Score> evaluate(const std::vector<Choices>& candidates)
    {
        const std::size_t before = m_result.evaluations;
        std::vector<Plan> plans;
        std::map<PlanKey, std::size_t> places;
        std::vector<PlanKey> keys;
        for (const Choices& choices : candidates) {
            Plan plan = m_catalogue.planOf(choices);
            const PlanKey key = keys.emplace_back(plan.key());
            if (!isSpent() && m_tried.insert(key).second)
                ++m_result.evaluations;
            if (m_tried.contains(key) && places.try_emplace(key, plans.size()).second)
                plans.push_back(std::move(plan));
        }
        const std::vector<Score> distinct = scoresOf(m_study, plans, m_executor, m_stop);
        if (m_progress && m_result.evaluations > before)
            m_progress(m_result.evaluations);

        std::vector<Score> scores;
        scores.reserve(keys.size());
        for (const PlanKey key : keys)
            scores.push_back(places.contains(key) ? distinct[places[key]] : Score{.reason = "not scored"});
        return scores;
    }

    bool adopt(Choices choices, const Score& score)
    {
        if (!ranksHigher(score, m_result.score))
            return false;
        m_choices = std::move(choices);
        m_result.score = score;
        return true;
    }

    bool tryKnobs(const std::vector<Knobs>& settings)
    {
        std::vector<Choices> candidates;
        candidates.reserve(settings.size());
        for (const Knobs knobs : settings)
            candidates.push_back(m_catalogue.choicesOf(knobs));
        const std::vector<Score> scores = evaluate(candidates);
        bool hasImproved = false;
        for (std::size_t index = 0; index < settings.size(); ++index) {
            if (adopt(std::move(candidates[index]), scores[index])) {
                m_result.knobs = settings[index];
                hasImproved = true;
            }
        }
        return hasImproved;
    }

    /// A compass search. Its first steps double and halve the level, and so leave the grid if the winner is on its
    /// edge.
    void refineKnobs()
    {
        std::int64_t divisor = 1;
        while (!isSpent() && m_result.knobs.level.value / divisor >= finestLevelStep) {
            const auto [level, threshold] = m_result.knobs;
            std::vector<Knobs> settings;
            for (const Bytes other : {level - level / (2 * divisor), level + level / divisor}) {
                if (const Bytes rounded(roundUp(other.value, finestLevelStep)); rounded != level)
                    settings.push_back({std::min(rounded, std::max(level, m_result.limits.budget)), threshold});
            }
            for (const Threshold other : neighboursOf(m_result.knobs))
                settings.push_back({level, other});
            if (!tryKnobs(settings))
                divisor *= 2;
        }
    }

    /// The nearest thresholds on either side that give other plans, and the one that refuses nothing.
    std::vector<Threshold> neighboursOf(Knobs knobs) const
    {
        std::vector<Threshold> steps{Threshold()};
        for (const Breakpoint& breakpoint : breakpointsOf(m_study, knobs.level, m_stop))
            steps.push_back(breakpoint.threshold);
        const auto above = std::ranges::upper_bound(steps, knobs.threshold);
        std::vector<Threshold> neighbours;
        if (above - steps.begin() >= 2)
            neighbours.push_back(*std::prev(above, 2));
        if (above != steps.end()) {
            neighbours.push_back(*above);
            neighbours.push_back(steps.back());
        }
        return neighbours;
    }

    /// Half and twice the level, since pieces change in such steps; then the grid's, nearest first; then no split.
    std::vector<std::optional<Bytes>> levelOptions() const
    {
        const Bytes level = m_result.knobs.level;
        std::vector<Bytes> swept = levelsOf(m_grid);
        std::ranges::stable_sort(swept, {}, [&](Bytes other) { return std::abs((other - level).value); });
        std::vector<std::optional<Bytes>> options{level, std::max(level / 2, Bytes(1)), level * 2};
        options.insert(options.end(), swept.begin(), swept.end());
        options.emplace_back();
        return options;
    }

    /// Takes turns between moving like tensors together and moving single ones, until no single move helps.
    void climb(const std::vector<std::optional<Bytes>>& options)
    {
        for (bool singly = false; !isSpent();) {
            const std::vector<Move> moves = m_catalogue.movesFrom(m_choices, options, singly);
            bool hasImproved = false;
            for (std::size_t first = 0; first < moves.size() && !isSpent(); first += batchSize)
                hasImproved =
                    tryMoves(std::span(moves).subspan(first, std::min(batchSize, moves.size() - first))) || hasImproved;
            if (singly && !hasImproved)
                return;
            singly = !singly;
        }
    }

    /// Takes the best of the moves, or all that help if they are better together.
    bool tryMoves(std::span<const Move> moves)
    {
        std::vector<Choices> candidates(moves.size(), m_choices);
        for (std::size_t index = 0; index < moves.size(); ++index)
            moves[index].applyTo(candidates[index]);
        const std::vector<Score> scores = evaluate(candidates);
        std::vector<std::size_t> helpful;
        for (std::size_t index = 0; index < moves.size(); ++index) {
            if (ranksHigher(scores[index], m_result.score))
                helpful.push_back(index);
        }
        if (helpful.empty())
            return false;

        // The best goes last, so that it prevails where two moves share a tensor.
        std::ranges::stable_sort(helpful,
                                 [&](std::size_t a, std::size_t b) { return ranksHigher(scores[b], scores[a]); });
        Choices together = m_choices;
        for (const std::size_t index : helpful)
            moves[index].applyTo(together);
        adopt(std::move(candidates[helpful.back()]), scores[helpful.back()]);
        adopt(together, evaluate({together}).front());
        return true;
    }

    /// Raises the threshold until it accepts each tensor that takes the level's pieces, and skips the others that it
    /// would then accept.
    void expressAsFlags()
    {
        Knobs& knobs = m_result.knobs;
        const auto& groupings = m_result.plan.groupings;
        for (const TensorId id : groupings.ids()) {
            if (!groupings[id])
                continue;
            const Grouping* common = m_catalogue.groupingOf(id, knobs.level);
            if (common && common->fingerprint == groupings[id]->fingerprint)
                knobs.threshold = std::max(knobs.threshold, common->figures.duplication.neededThreshold());
            else
                m_result.tensorLevels.push_back({id, *m_choices[id]});
        }
        const Choices accepted = m_catalogue.choicesOf(knobs);
        for (const TensorId id : groupings.ids()) {
            if (accepted[id] && !groupings[id])
                m_result.limits.skip.push_back(m_study.module().nameOf(id));
        }
    }

    const Study& m_study;
    const Grid& m_grid;
    Executor& m_executor;
    const TuneProgress& m_progress;
    std::stop_token m_stop;
    Catalogue m_catalogue;
    TuneResult m_result; // Its score is that of m_choices.
    Choices m_choices;
    std::set<PlanKey> m_tried;
    std::size_t m_limit = 0;
};

std::string gainText(const Score& tuned, const Score& best, Objective objective)
{
    if (tuned.memeff() > best.memeff() && (objective == Objective::Memeff || tuned.cycles == best.cycles))
        return fmt::format("memeff {:.4f} against {:.4f} for", tuned.memeff(), best.memeff());
    if (objective == Objective::Spill && tuned.spillBytes < best.spillBytes)
        return fmt::format("{} of spills against {} for", figure::size(tuned.spillBytes),
                           figure::size(best.spillBytes));
    return fmt::format("{} ({}) less than", figure::duration(best.cycles - tuned.cycles),
                       figure::percent(ratio(best.cycles - tuned.cycles, best.cycles)));
}

} // namespace

std::string TuneResult::headline() const
{
    const std::string effort = fmt::format("in {} of at most {} evaluations", evaluations, evaluationLimit);
    if (score == best.score)
        return fmt::format("Nothing better than the winner {} was found, {}.", pairText(best.knobs), effort);
    std::string setting = pairText(knobs);
    if (!limits.skip.empty())
        setting += fmt::format(", {} skipped", limits.skip.size());
    if (!tensorLevels.empty())
        setting += fmt::format(", {} at other levels", tensorLevels.size());
    const bool isNearTie = standingOf(best.score, objective).keepsUpWith(standingOf(score, objective));
    return fmt::format("Tuned {}: {} the winner {}, {}.{}", setting, gainText(score, best.score, objective),
                       pairText(best.knobs), effort, isNearTie ? " That is a near-tie." : "");
}

Query TuneResult::queryOf(const Subject& subject) const
{
    Query query{queryAt(subject, {}).settings, knobs};
    query.settings.limits = limits;
    return query;
}

SweepResult startForTuning(const Subject& module, const SweepResult& swept, Executor& executor,
                           const std::stop_token& stop)
{
    const CellId winner = winnerOf(swept);
    if (!winner.valid() || !swept.cells[winner]->overview->isByParts())
        return swept;
    const Knobs knobs = swept.cells[winner]->knobs;
    SweepResult whole(Grid::ofKnobs({knobs.level}, {knobs.threshold}), swept.goal);
    sweep(module, whole, executor, {}, stop);
    throwIfStopped(stop);
    return whole;
}

std::optional<TuneResult> tune(const Study& study, const SweepResult& swept, const TuneSettings& settings,
                               Executor& executor, const TuneProgress& progress, const std::stop_token& stop)
{
    const CellId winner = winnerOf(swept);
    if (!winner.valid())
        return std::nullopt;
    return Tuner(study, swept, *swept.cells[winner], executor, progress, stop).run(settings);
}

} // namespace pga
