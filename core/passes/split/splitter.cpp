#include "core/passes/split/splitter.h"

#include "core/base/support/fingerprint.h"
#include "core/base/support/stop.h"

namespace pga {

std::uint64_t Plan::key() const
{
    std::uint64_t hash = 0;
    for (const TensorId id : groupings.ids()) {
        if (groupings[id])
            hash += mixInto(groupings[id]->fingerprint, id.value); // No term waits for the one before.
    }
    return hash;
}

Splitter::Splitter(const Analysis& analysis, const SplitLimits& limits, const std::stop_token& stop)
    : m_analysis(analysis)
    , m_budget(limits.budget)
    , m_eligibility(eligibilityOf(analysis, limits.skip, stop))
{
}

Plan Splitter::plan(Knobs knobs, const std::stop_token& stop) const
{
    Plan plan{levelOf(knobs.level, stop).groupings};
    for (const Grouping*& grouping : plan.groupings) {
        const Verdict verdict = grouping ? verdictOf(*grouping, knobs.threshold) : Verdict::NotConsidered;
        plan.refusedForDuplication += verdict == Verdict::TooMuchDuplication ? 1 : 0;
        if (verdict != Verdict::Split)
            grouping = nullptr;
    }
    return plan;
}

std::vector<Decision> Splitter::decisions(Knobs knobs, const std::stop_token& stop) const
{
    const Level& level = levelOf(knobs.level, stop);
    std::vector<Decision> decisions;
    for (const TensorId id : m_eligibility.ids()) {
        if (const Grouping* grouping = level.groupings[id])
            decisions.push_back(
                {.tensor = id, .verdict = verdictOf(*grouping, knobs.threshold), .figures = grouping->figures});
        else if (m_eligibility[id].verdict != Verdict::NotConsidered)
            decisions.push_back(
                {.tensor = id, .verdict = m_eligibility[id].verdict, .culprit = m_eligibility[id].culprit});
    }
    return decisions;
}

Verdict Splitter::verdictOf(const Grouping& grouping, Threshold threshold) const
{
    // These come first: no threshold would help such a tensor.
    if (grouping.figures.largestPiece > m_budget)
        return Verdict::OverBudget;
    if (grouping.figures.multipliesTransfers())
        return Verdict::TooManyCopies;
    return grouping.figures.duplication.neededThreshold() > threshold ? Verdict::TooMuchDuplication : Verdict::Split;
}

const Splitter::Level& Splitter::levelOf(Bytes level, const std::stop_token& stop) const
{
    std::unique_lock mapLock(m_mutex);
    Level& result = m_levels[level];
    mapLock.unlock();

    const std::scoped_lock levelLock(result.mutex);
    if (!result.isDone) {
        groupAll(result, level, stop);
        mapLock.lock();
        result.isDone = true;
        mapLock.unlock();
    }
    return result;
}

std::vector<const Splitter::Level*> Splitter::finishedNeighboursOf(Bytes level) const
{
    const std::scoped_lock lock(m_mutex);
    const Level* below = nullptr;
    const Level* above = nullptr;
    for (const auto& [other, entry] : m_levels) {
        if (entry.isDone && (other < level || !above))
            (other < level ? below : above) = &entry;
    }
    std::vector<const Level*> neighbours{below, above};
    std::erase(neighbours, nullptr);
    return neighbours;
}

/// Most tensors are such tiles. They are their own single piece at any level.
bool Splitter::isFilledOnce(TensorId id) const
{
    const Module& module = m_analysis.module;
    const std::span<const OperandId> accesses = m_analysis.accesses.of(id);
    const auto isWrite = [&](OperandId access) { return m_analysis.accesses.isWrite(access); };
    return module.tensors[id].onChip() && accesses.size() > 1 && std::ranges::none_of(accesses.subspan(1), isWrite)
        && fillsTensor(module, module.operands[accesses[0]])
        && !isConstantMemset(module, m_analysis.instructionOf(accesses[0]));
}

void Splitter::groupAll(Level& result, Bytes level, const std::stop_token& stop) const
{
    const Module& module = m_analysis.module;
    const std::vector<const Level*> neighbours = finishedNeighboursOf(level);
    Grouper grouper(m_analysis, m_budget, stop);
    std::map<Bytes, const Grouping*> renamings;
    const auto groupingOf = [&](TensorId id) -> const Grouping* {
        for (const Level* neighbour : neighbours) {
            if (neighbour->groupings[id]->levels.contains({level.value, level.value + 1}))
                return neighbour->groupings[id];
        }
        if (!isFilledOnce(id))
            return &result.owned.emplace_back(grouper.group(id, level));
        const Bytes size = module.tensors[id].bytesPerPartition();
        const Grouping*& renaming = renamings[size];
        if (!renaming)
            renaming = &result.owned.emplace_back(
                Grouping{.figures = {.pieces = 1, .largestPiece = size}, .onlyRenames = true});
        return renaming;
    };

    result.owned.clear();
    result.groupings = IdVector<TensorId, const Grouping*>(module.tensors.size());
    for (const TensorId id : module.tensors.ids()) {
        throwIfStopped(stop);
        if (m_eligibility[id].verdict == Verdict::Split)
            result.groupings[id] = groupingOf(id);
    }
}

} // namespace pga
