#include "core/frontend/lower/partition.h"

#include "core/frontend/lower/tiling.h"

#include <cstdlib>

namespace pga::lowering {
namespace {

/// A reduction with fewer results than this, each over more elements than the next, lays its input across the
/// partitions instead of its results.
constexpr std::int64_t fewResults = 16;
constexpr std::int64_t longReduction = 1024;

/// The passes over the partitions that each step of a loop takes, were it to lie across them.
double passesPerStep(std::int64_t size)
{
    return static_cast<double>(ceilDiv(size, partitionCount)) / static_cast<double>(size);
}

/// Weighs a layer's accesses by their size, to tell what share of its traffic a choice of loop would transpose.
class Votes {
public:
    Votes(const LayerPlan& plan, const Layer& layer)
        : m_plan(plan)
        , m_layer(layer)
    {
    }

    void add(const Term& access)
    {
        const LoopSet loops = access.position.loops();
        const Loop row = rowLoopOf(m_plan, access);
        LoopSet against;
        for (const Loop loop : loops) {
            const bool isContiguous = std::abs(access.position.step[loop]) == 1 && loops != LoopSet::of(loop);
            if (row == Loop::None ? isContiguous : loop != row)
                against.insert(loop);
        }
        add(loops, against, access.kind == TermKind::Store ? row : Loop::None);
    }

    /// `storedRows` is the loop that a store would have to transpose onto the partitions, if any.
    void add(LoopSet loops, LoopSet against, Loop storedRows = Loop::None)
    {
        const double passes = storedRows == Loop::None ? 0 : passesPerStep(m_layer.sizes()[storedRows]);
        m_votes.push_back({static_cast<double>(m_layer.sizes().product(loops)), against, passes});
    }

    /// A transpose onto few rows is as slow as working on those rows, so it counts several times.
    double shareAgainst(Loop loop) const
    {
        double total = 1;
        double against = 0;
        for (const Vote& vote : m_votes) {
            total += vote.weight;
            if (vote.against.contains(loop))
                against += vote.weight * std::max(vote.passes / passesPerStep(m_layer.sizes()[loop]), 1.0);
        }
        return against / total;
    }

private:
    struct Vote {
        double weight;
        LoopSet against;
        double passes; ///< For each step of the stored rows; 0 for a load.
    };

    const LayerPlan& m_plan;
    const Layer& m_layer;
    std::vector<Vote> m_votes;
};

template <typename Cost>
Loop cheapest(const LoopList& loops, const Cost& cost)
{
    return loops.empty() ? Loop::None : std::ranges::min(loops, {}, cost);
}

const Term& contractionOf(const Layer& layer)
{
    return *std::ranges::find(layer.terms, TermKind::Contraction, &Term::kind);
}

/// The operand that stays in the Tensor engine when nothing else decides: the weights, or for two computed operands
/// the left one, whose rows a softmax then finds on partitions.
LoopRole usualStationarySide(const LayerPlan& plan, const Layer& layer)
{
    const Node& node = plan.graph[contractionOf(layer).node];
    return plan.facts[node.operands[1]].isGiven && layer.loopsOf(LoopRole::Batch).empty() ? LoopRole::Right
                                                                                          : LoopRole::Left;
}

Loop chooseStationary(const LayerPlan& plan, const Layer& layer, const Votes& votes)
{
    const bool isConvolution = plan.graph[contractionOf(layer).node].is<op::Convolution>();
    const LoopSet left = layer.loopsOf(LoopRole::Left);
    const LoopSet right = layer.loopsOf(LoopRole::Right);
    const LoopRole usual = usualStationarySide(plan, layer);
    return cheapest((isConvolution ? right : left | right).filter(layer.order()), [&](Loop loop) {
        // A matmul takes as long as its moving operand is wide, but no less than loading the stationary one.
        const std::int64_t size = layer.sizes()[loop];
        const std::int64_t width = std::min(layer.sizes().product(left.contains(loop) ? right : left), movingLimit);
        const double cycles =
            static_cast<double>(std::max(width, std::min<std::int64_t>(size, 64))) / static_cast<double>(width);
        return cycles * passesPerStep(size) * (1 + votes.shareAgainst(loop)) * (layer.roleOf(loop) == usual ? 1 : 1.1);
    });
}

/// Data that every access walks as one long run has no loop worth putting on partitions, so this cuts it into rows.
void cutIntoRows(const LayerPlan& plan, Layer& layer, LoopSet candidates)
{
    const LoopList loops = candidates.filter(layer.order());
    const bool followsLayout = std::ranges::any_of(layer.terms, [&](const Term& term) {
        return term.kind == TermKind::Load && candidates.contains(rowLoopOf(plan, term))
            && (candidates - term.position.loops()).empty();
    });
    if (loops.empty() || followsLayout
        || std::any_of(loops.begin(), loops.end() - 1, [&](Loop loop) { return layer.sizes()[loop] >= enoughRows; }))
        return;
    const Loop run = loops.back();
    const std::int64_t size = layer.sizes()[run];
    const bool isInnermost = std::ranges::any_of(
        layer.terms, [&](const Term& term) { return term.touchesBuffer() && term.position.step[run] == 1; });
    if (!isInnermost || size < 32 * partitionCount)
        return;
    // The result's own rows are the likeliest to suit its readers.
    const Dims& dims = plan.graph[layer.terms[Layer::store].node].shape.dims;
    if (!dims.empty() && dims.back() >= enoughRows && size / dims.back() >= enoughRows
        && layer.split(run, dims.back()) != Loop::None)
        return;
    for (std::int64_t width = std::min(size / partitionCount, wideTile); width >= 8; --width) {
        if (layer.split(run, width) != Loop::None)
            return;
    }
}

bool reducesToFew(const Layer& layer)
{
    const std::int64_t results = layer.sizes().product(layer.resultLoops());
    const std::int64_t length = layer.sizes().product(layer.loopsOf(LoopRole::Summed));
    // A reduction whose result is used beneath another one has to keep its rows on partitions.
    const bool isNested = std::ranges::count(layer.terms, TermKind::Reduce, &Term::kind) > 1;
    return layer.core == Core::Reduction && !isNested && results < fewResults && length >= longReduction;
}

} // namespace

Loop rowLoopOf(const LayerPlan& plan, const Term& access)
{
    const std::int64_t pitch = plan.pitchOf(access);
    for (const Loop loop : access.position.loops()) {
        if (access.position.step[loop] == pitch)
            return loop;
    }
    return Loop::None;
}

Loop choosePartition(const LayerPlan& plan, Layer& layer, Loop wantedRow, bool storeHasLayout)
{
    const auto candidates = [&] { return layer.resultLoops() - layer.fixedLoops() - sharedRowLoops(layer); };
    if (reducesToFew(layer)) {
        cutIntoRows(plan, layer, layer.loopsOf(LoopRole::Summed));
        return Loop::None;
    }
    if (layer.core == Core::None && wantedRow == Loop::None && plan.pitchOf(layer.terms[Layer::store]) == 0)
        cutIntoRows(plan, layer, candidates());
    layer.finish();

    Votes votes(plan, layer);
    LoopSet indexLoops;
    for (const Term& term : layer.terms) {
        const bool isContracted = layer.core == Core::Contraction && term.isOperand;
        if (term.touchesBuffer() && !isContracted && (term.kind != TermKind::Store || storeHasLayout))
            votes.add(term);
        indexLoops = indexLoops | indexLoopsOf(layer, term);
    }
    if (wantedRow != Loop::None)
        votes.add(layer.resultLoops(), layer.resultLoops() - LoopSet::of(wantedRow), wantedRow);
    if (layer.core == Core::Contraction)
        return chooseStationary(plan, layer, votes);
    // An indirect DMA takes one index for each partition.
    return cheapest((indexLoops.empty() ? candidates() : indexLoops).filter(layer.order()),
                    [&](Loop loop) { return passesPerStep(layer.sizes()[loop]) * (1 + 4 * votes.shareAgainst(loop)); });
}

Loop chooseSummedPartition(const LayerPlan& plan, const Layer& layer)
{
    Votes votes(plan, layer);
    for (const Term& term : layer.terms) {
        if (term.kind == TermKind::Load)
            votes.add(term);
    }
    return cheapest((layer.loopsOf(LoopRole::Summed) - sharedRowLoops(layer)).filter(layer.order()),
                    [&](Loop loop) { return passesPerStep(layer.sizes()[loop]) * (1 + 2 * votes.shareAgainst(loop)); });
}

LoopSet sharedRowLoops(const Layer& layer)
{
    LoopSet used = layer.resultLoops();
    LoopSet shared;
    for (const Term& term : layer.terms) {
        if (term.kind == TermKind::Reduce) {
            shared = shared | (used & term.position.loops());
            used = used | term.position.loops();
        }
    }
    return shared;
}

LoopSet indexLoopsOf(const Layer& layer, const Term& access)
{
    LoopSet loops;
    for (const TermId index : std::span(access.operands).last(access.indexed.size()))
        loops = loops | layer.terms[index].loops;
    return loops;
}

} // namespace pga::lowering
