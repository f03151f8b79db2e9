// The plan is read as a row of stages, one for each buffer that it computes. Each gets a hash of what it does, and a
// run is a part of the row that repeats with some period.
//
// Say that the row is E A M A M A M A M H: an embedding, four layers of attention and MLP, and a head. The run has
// period 2. If a barrier costs too much for one layer, but not for two, the sections are E | A M A M | A M A M | H.

#include "core/lower/tile/sectioning.h"

#include "core/base/support/fingerprint.h"
#include "core/lower/tile/chooser.h"
#include "core/machine/cost/peak_rates.h"

namespace pga::lowering {
namespace {

/// Below this many instructions saved, a sweep is quick enough as it is.
constexpr std::int64_t leastSaving = 20'000;
/// In stages. It bounds the search.
constexpr std::size_t longestPeriod = 2048;
/// What a barrier may add to a section's traffic, and to its time, in percent.
constexpr std::int64_t mostAddedTraffic = 3;
constexpr std::int64_t mostAddedTime = 2;
/// The engines run dry before a barrier and fill again after it. That takes about so many latencies of a trigger.
constexpr std::int64_t drainLatencies = 8;

/// What the plan has come to before some stage. Differences of two say what lies between them.
struct Totals {
    std::int64_t instructions = 0;
    std::int64_t certainTraffic = 0; ///< In bytes.
    std::int64_t cycles = 0;
};

struct Stage {
    NodeId node{};
    Totals before{};
    std::uint64_t hash = 0;
    Bytes handedOver{}; ///< The traffic of the buffers that are written before it, and read from it on.
};

class StageLister {
public:
    explicit StageLister(const TiledPlan& tiled)
        : m_tiled(tiled)
        , m_plan(tiled.plan)
        , m_lastReaders(m_plan.graph.nodes.size())
    {
    }

    /// The last one is empty, and stands for the end.
    std::vector<Stage> run() &&
    {
        for (const NodeId id : m_plan.graph.nodes.ids()) {
            if (m_plan.buffers[id].isUsed() && !m_plan.isExternal(id))
                add(id);
        }
        m_stages.push_back({.before = m_totals});
        addHandovers();
        return std::move(m_stages);
    }

private:
    void add(NodeId id)
    {
        Stage stage{id, m_totals, static_cast<std::uint64_t>(bytesOf(m_plan.graph[id].shape).value)};
        for (const LayerId writer : m_plan.buffers[id].writers) {
            const Estimate& estimate = m_tiled.estimates[writer];
            m_totals = {saturatingSum(m_totals.instructions, estimate.price.instructions()),
                        saturatingSum(m_totals.certainTraffic, estimate.price.certainTraffic().value),
                        saturatingSum(m_totals.cycles, estimate.time.value)};
            for (const auto& [layer, tiling] : m_tiled.layers[writer]) {
                stage.hash = mixInto(stage.hash ^ signatureOf(layer),
                                     static_cast<std::uint64_t>(tiling.extent.product(LoopSet(layer.order()))));
                for (const Term& term : layer.terms) {
                    if (term.users == 0 || !term.touchesBuffer())
                        continue;
                    stage.hash = mixInto(stage.hash, static_cast<std::uint64_t>(term.position.offset));
                    m_lastReaders[term.node] = m_stages.size();
                }
            }
        }
        m_stages.push_back(stage);
    }

    /// A buffer that could have stayed on chip is saved once and loaded once, at the least.
    void addHandovers()
    {
        for (std::size_t index = 0; index + 1 < m_stages.size(); ++index) {
            const NodeId id = m_stages[index].node;
            if (m_plan.buffers[id].mustBeStored() || m_lastReaders[id] <= index)
                continue;
            // No module could hold a larger one, and sums of these stay in range.
            const Bytes traffic = std::min(bytesOf(m_plan.graph[id].shape), Bytes(std::int64_t{1} << 38)) * 2;
            m_stages[index + 1].handedOver += traffic;
            m_stages[m_lastReaders[id] + 1].handedOver -= traffic;
        }
        for (std::size_t index = 1; index < m_stages.size(); ++index)
            m_stages[index].handedOver += m_stages[index - 1].handedOver;
    }

    const TiledPlan& m_tiled;
    const LayerPlan& m_plan;
    std::vector<Stage> m_stages;
    Totals m_totals;
    IdVector<NodeId, std::size_t> m_lastReaders; // The number of a stage.
};

/// Sections of `length` stages each, from `first` on.
struct Run {
    std::size_t first = 0;
    std::size_t length = 0;
    std::size_t count = 0;
    std::int64_t saving = 0; ///< In instructions.
};

class RunFinder {
public:
    RunFinder(std::vector<Stage> stages, const Target& target)
        : m_target(target)
        , m_stages(std::move(stages))
    {
    }

    std::vector<NodeId> starts() const
    {
        std::vector<NodeId> nodes;
        addStarts(0, m_stages.size() - 1, nodes);
        std::erase(nodes, m_stages.front().node);
        std::erase(nodes, m_stages.back().node);
        nodes.erase(std::ranges::unique(nodes).begin(), nodes.end());
        return nodes;
    }

private:
    /// A training step has two runs, forwards and backwards.
    void addStarts(std::size_t begin, std::size_t end, std::vector<NodeId>& nodes) const
    {
        const Run run = bestRunIn(begin, end);
        if (run.saving < leastSaving)
            return;
        addStarts(begin, run.first, nodes);
        for (std::size_t index = 0; index <= run.count; ++index)
            nodes.push_back(m_stages[run.first + index * run.length].node);
        addStarts(run.first + run.count * run.length, end, nodes);
    }

    std::int64_t instructionsIn(std::size_t begin, std::size_t end) const
    {
        return m_stages[end].before.instructions - m_stages[begin].before.instructions;
    }

    Run bestRunIn(std::size_t begin, std::size_t end) const
    {
        Run best;
        const std::size_t longest = instructionsIn(begin, end) > leastSaving ? (end - begin) / 2 : 0;
        for (std::size_t period = 1; period <= std::min(longest, longestPeriod); ++period) {
            for (std::size_t first = begin, last = begin; first + period < end; first = ++last) {
                while (last + period < end && m_stages[last].hash == m_stages[last + period].hash)
                    ++last;
                if (instructionsIn(first, last) > std::max(best.saving, leastSaving))
                    best = std::ranges::max(best, bestPhaseOf(first, last + period, period), {}, &Run::saving);
            }
        }
        return best;
    }

    /// For sections of just this length. Longer ones are found under the multiples of the period.
    Run bestPhaseOf(std::size_t begin, std::size_t end, std::size_t length) const
    {
        Run best;
        for (std::size_t first = begin; first < begin + length && first + 2 * length <= end; ++first) {
            const std::size_t count = (end - first) / length;
            const Run run{first, length, count, instructionsIn(first, first + (count - 1) * length)};
            const bool isBetter = run.saving > best.saving
                || (run.saving == best.saving
                    && m_stages[first + length].handedOver < m_stages[best.first + length].handedOver);
            if (isBetter && isCheap(run))
                best = run;
        }
        return best;
    }

    bool isCheap(const Run& run) const
    {
        const Totals& before = m_stages[run.first].before;
        const Totals& after = m_stages[run.first + run.length].before;
        const Bytes traffic(after.certainTraffic - before.certainTraffic);
        const Cycles time(after.cycles - before.cycles);
        // What is live at the last barrier includes all that the sections hand on to what follows them.
        Bytes handedOver;
        for (std::size_t index = 0; index <= run.count; ++index)
            handedOver = std::max(handedOver, m_stages[run.first + index * run.length].handedOver);
        // Layers that move this much cannot be run tile by tile together, so no more than fits could have stayed.
        handedOver = std::min(handedOver, m_target.sbufBytes * partitionCount * 2);
        return handedOver <= traffic / 100 * mostAddedTraffic
            && m_target.dmaLatency * drainLatencies + timeToMove(handedOver, m_target) <= time / 100 * mostAddedTime;
    }

    const Target& m_target;
    std::vector<Stage> m_stages;
};

/// Adds the elements that a layer reads of each buffer. A matmul keeps its operands on chip between their uses.
void countReads(const Layer& layer, std::map<NodeId, std::int64_t>& elementsRead)
{
    for (const Term& term : layer.terms) {
        if (term.users == 0 || term.kind != TermKind::Load)
            continue;
        const LoopSet loops = term.isOperand ? term.position.loops() : LoopSet(layer.order());
        elementsRead[term.node] = saturatingSum(elementsRead[term.node], layer.sizes().product(loops));
    }
}

/// The buffers from before `first` that are worth a copy to the nodes from there up to `end`.
std::vector<NodeId> muchReadBy(NodeId first, NodeId end, const TiledPlan& tiled, const Target& target)
{
    constexpr std::int64_t manyTimes = 4;
    const LayerPlan& plan = tiled.plan;
    std::map<NodeId, std::int64_t> elementsRead;
    for (const NodeId id : idRange<NodeId>(first.value, end.value)) {
        for (const LayerId writer : plan.buffers[id].writers) {
            for (const TiledLayer& part : tiled.layers[writer])
                countReads(part.layer, elementsRead);
        }
    }
    std::vector<NodeId> nodes;
    for (const auto& [id, elements] : elementsRead) {
        const Buffer& buffer = plan.buffers[id];
        const Shape& shape = plan.graph[id].shape;
        const bool couldStay = !plan.isExternal(id) && !buffer.mustBeStored() && !buffer.sharedWith.valid()
            && tiled.layouts[id].pitch != 0 && bytesOf(shape) <= target.sbufBytes * partitionCount;
        if (id < first && couldStay && elements / manyTimes >= shape.elements())
            nodes.push_back(id);
    }
    return nodes;
}

} // namespace

std::vector<NodeId> sectionCutsOf(const TiledPlan& tiled, const Target& target)
{
    return RunFinder(StageLister(tiled).run(), target).starts();
}

std::vector<SectionStart> sectionsFrom(std::span<const NodeId> nodes, const TiledPlan& tiled, const Target& target)
{
    std::vector<SectionStart> starts;
    for (std::size_t index = 0; index < nodes.size(); ++index) {
        const NodeId end = index + 1 < nodes.size() ? nodes[index + 1] : tiled.plan.graph.nodes.nextId();
        starts.push_back({nodes[index], muchReadBy(nodes[index], end, tiled, target)});
    }
    return starts;
}

} // namespace pga::lowering
