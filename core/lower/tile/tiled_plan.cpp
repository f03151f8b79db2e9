// Buffers get their layouts in program order, so a layer knows those of all that it reads. Each layer that touches the
// next buffer is asked which rows it would like, if the buffer were laid out to suit it. Where they differ, each wish
// is priced for all of them, and the cheapest in sum wins.
//
// Say that a matmul is followed by a layer norm. The matmul would like features on the partitions, and the norm tokens.
// With tokens as rows the matmul swaps its operands, which costs little. With features the norm has to transpose.
//
// A layer may also be quickest with accesses that keep a buffer in HBM. It is then charged what the other layers at
// that buffer lose, whose transfers a split could otherwise have removed.

#include "core/lower/tile/tiled_plan.h"

#include "core/base/support/id_set.h"
#include "core/base/support/stop.h"
#include "core/lower/tile/chooser.h"
#include "core/lower/tile/row_choices.h"

#include <cstdlib>
#include <map>
#include <numeric>

namespace pga::lowering {
namespace {

/// A layout that cuts up a layer's loops narrows the choices that are still to come. So each loop is charged one part
/// in this many of its layer's time.
constexpr std::int64_t loopCharge = 32;

constexpr int copiesLookedThrough = 2;
constexpr std::size_t mostCopiesLookedThrough = 4;

/// The digits of an access's position that a tiling lays across the partitions.
Digits rowsWantedBy(const Layer& layer, const Tiling& tiling, const Term& access)
{
    const bool isSummed =
        layer.core == Core::Contraction ? access.isOperand : access.kind != TermKind::Store && tiling.rows == Rows();
    const Rows& rows = isSummed ? tiling.summedRows : tiling.rows;
    std::int64_t steps = layer.sizes()[rows.loop];
    // Bands that do not fill the partitions have to lie side by side, or only the first would start in partition 0.
    if (rows.height * layer.sizes()[rows.nested] != partitionCount && steps > rows.height)
        steps = std::gcd(steps, rows.height);
    Digits digits;
    for (const Pair digit : {Pair{access.position.step[rows.loop], steps},
                             Pair{access.position.step[rows.nested], layer.sizes()[rows.nested]}}) {
        if (digit.step != 0 && digit.count > 1)
            digits.push_back({std::abs(digit.step), digit.count});
    }
    return digits;
}

/// The digits that a tile takes only some of, and that would cut its rows into short runs.
Digits interruptionsOf(const Layer& layer, const Tiling& tiling, const Term& access)
{
    Digits digits;
    const LoopSet others = (layer.summedLoops() | layer.loopsOf(LoopRole::Batch)) - tiling.summedRows.loops();
    for (const Loop loop : access.position.byStep((others & access.position.loops()).filter(layer.order()))) {
        if (tiling.extent[loop] < layer.sizes()[loop])
            digits.push_back({std::abs(access.position.step[loop]), layer.sizes()[loop]});
    }
    return digits;
}

/// A digit that reaches to the end of its axis. One part of a concatenation, or a slice, walks only some of that.
Pair toEndOfAxis(Pair digit, const Dims& dims)
{
    std::int64_t boundary = 1;
    for (std::size_t axis = dims.size(); axis-- > 0 && boundary < digit.step * digit.count;)
        boundary *= dims[axis];
    return {digit.step, boundary / digit.step};
}

/// Joins loops, but not so that the layer would cut a tensor between layers in other places than its neighbours do.
void joinLoops(Layer& layer)
{
    LoopSet rowLoops;
    LoopSet shared;
    for (const Term& term : layer.terms) {
        if (!term.touchesBuffer())
            continue;
        shared = shared | (term.storage.isBetweenLayers() ? term.position.loops() : LoopSet());
        for (const Loop loop : term.position.loops())
            rowLoops.insert(term.position.step[loop] == term.storage.pitch ? loop : Loop::None);
    }
    layer.mergeLoops([&](Loop outer, Loop inner) {
        // Sequences of 349 tokens, say: attention takes them one at a time, so no tile should straddle two.
        const std::int64_t size = layer.sizes()[inner];
        const bool isRagged = size > partitionCount && size % partitionCount != 0 && layer.grainOf(inner) == 1;
        return !rowLoops.contains(outer) && !(isRagged && (shared & layer.resultLoops()).contains(inner));
    });
}

class PlanTiler {
public:
    PlanTiler(const LayerPlan& plan, const Target& target, Router& router, const std::stop_token& stop)
        : m_plan(plan)
        , m_graph(plan.graph)
        , m_chooser(target, router, stop)
        , m_layouts(m_graph.nodes.size())
        , m_losses(m_graph.nodes.size())
        , m_obstructed(m_graph.nodes.size())
    {
        // A compiler lays constants out as it likes, but not inputs.
        for (const NodeId id : m_graph.nodes.ids()) {
            if (plan.buffers[id].isRowMajor || (m_graph[id].is<op::Parameter>() && plan.isGiven(id)))
                m_layouts[id] = Layout();
        }
    }

    Layout layoutOf(NodeId id) const { return m_layouts[id].value_or(Layout()); }

    void chooseLayout(NodeId id)
    {
        if (!m_layouts[id])
            settle(id, wishesFor(id));
    }

    /// All buffers that it touches have their layouts by now, but for constants that it is the first to read.
    std::pair<std::vector<TiledLayer>, Estimate> tile(LayerId id)
    {
        std::map<NodeId, std::vector<Layout>> constants;
        for (const Term& term : m_plan.layers[id].terms) {
            if (term.kind == TermKind::Load && !m_layouts[term.node])
                constants[term.node] = wishesFor(term.node);
        }
        for (const auto& [constant, wishes] : constants)
            settle(constant, wishes);

        std::vector<TiledLayer> tiled;
        Estimate estimate;
        for (std::optional<Layer> layer = placed(id); layer;) {
            const Choice choice = choiceFor(id, *layer);
            for (const TermId access : choice.obstructions)
                m_obstructed.insert(layer->terms[access].node);
            if (tiled.empty())
                estimate = choice.estimate;
            tiled.push_back({inForm(*layer, choice.form), choice.tiling});
            layer = remainderOf(*layer, choice.form);
        }
        return {std::move(tiled), estimate};
    }

private:
    /// How much longer the layers at one buffer take if it stays in HBM.
    struct Losses {
        std::map<LayerId, Cycles> each;
        Cycles total;
    };

    std::vector<Use> accessesOf(NodeId id) const
    {
        std::vector<Use> accesses;
        for (const LayerId writer : m_plan.buffers[id].writers)
            accesses.push_back({writer, Layer::store});
        std::ranges::copy(m_plan.buffers[id].readers, std::back_inserter(accesses));
        return accesses;
    }

    std::vector<LayerId> layersOf(NodeId id) const
    {
        std::vector<LayerId> layers;
        for (const Use use : accessesOf(id))
            layers.push_back(use.layer);
        std::ranges::sort(layers);
        layers.erase(std::ranges::unique(layers).begin(), layers.end());
        return layers;
    }

    Choice choiceFor(LayerId id, const Layer& layer)
    {
        return m_chooser.choose(layer, [&](TermId access) { return lossOf(layer.terms[access].node, id); });
    }

    /// What the other layers at a buffer lose if `culprit` keeps it in HBM.
    Cycles lossOf(NodeId buffer, LayerId culprit)
    {
        std::optional<Losses>& losses = m_losses[buffer];
        if (!losses)
            losses = lossesOf(buffer);
        return losses->total - losses->each[culprit];
    }

    Losses lossesOf(NodeId buffer)
    {
        Losses losses;
        for (const LayerId id : layersOf(buffer)) {
            std::optional<Layer> layer = placed(id);
            if (!layer)
                continue;
            const Cycles before = m_chooser.choose(*layer).estimate.time;
            for (Term& term : layer->terms)
                term.storage.isFixed = term.storage.isFixed || (term.touchesBuffer() && term.node == buffer);
            losses.each[id] = std::max(m_chooser.choose(*layer).estimate.time - before, Cycles());
            losses.total = Cycles(saturatingSum(losses.total.value, losses.each[id].value));
        }
        return losses;
    }

    /// Gives a buffer the cheapest of `wishes`. It stays row-major if none can be addressed.
    void settle(NodeId id, const std::vector<Layout>& wishes)
    {
        const std::optional<PricedLayout> best = cheapestOf(id, wishes, wishes.size() > 1 ? copiesLookedThrough : -1);
        layOut(id, best ? best->layout : Layout());
    }

    struct PricedLayout {
        Layout layout;
        std::int64_t time = 0;
    };

    /// A copy has no wishes of its own, so what counts is the best that the layers beyond it can then do.
    std::optional<PricedLayout> cheapestOf(NodeId id, const std::vector<Layout>& wishes, int depth)
    {
        std::vector<LayerId> layers = layersOf(id);
        std::set<NodeId> copies;
        std::erase_if(layers, [&](LayerId layer) {
            const NodeId written = m_plan.layers[layer].terms[Layer::store].node;
            const bool leadsOn = depth > 0 && written != id && m_plan.layers[layer].onlyCopies() && !m_layouts[written]
                && m_plan.buffers[written].writers.size() <= mostCopiesLookedThrough;
            if (leadsOn)
                copies.insert(written);
            return leadsOn;
        });
        std::optional<PricedLayout> best;
        for (const Layout& wish : wishes) {
            layOut(id, wish);
            std::optional<std::int64_t> time = totalTimeOf(layers, depth >= 0);
            time = totalTimeOf(layersOf(id), false) ? time : std::nullopt;
            for (const NodeId copy : copies) {
                const auto beyond = time ? cheapestOf(copy, wishesFor(copy), depth - 1) : std::nullopt;
                time = beyond ? std::optional(saturatingSum(*time, beyond->time)) : std::nullopt;
            }
            if (time && (!best || *time < best->time))
                best = {wish, *time};
        }
        m_layouts[id].reset();
        m_losses[id].reset();
        return best;
    }

    void layOut(NodeId id, const Layout& layout)
    {
        m_layouts[id] = layout;
        m_losses[id].reset();
    }

    std::vector<Layout> wishesFor(NodeId id)
    {
        const Shape& shape = m_graph[id].shape;
        std::vector<Layout> wishes;
        const auto add = [&](const Digits& rows, const Digits& leading = {}) {
            const std::optional<Layout> layout = rows.empty() ? Layout() : layoutWith(rows, shape.elements(), leading);
            if (layout && std::ranges::count(wishes, *layout) == 0)
                wishes.push_back(*layout);
        };
        for (const Use use : accessesOf(id)) {
            const Layer open = placed(use.layer).value();
            const Choice choice = choiceFor(use.layer, open);
            const Layer layer = inForm(open, choice.form);
            const Digits rows = rowsWantedBy(layer, choice.tiling, layer.terms[use.term]);
            const bool isWeights = m_plan.isGiven(id) && layer.core == Core::Contraction;
            add(rows, isWeights ? interruptionsOf(layer, choice.tiling, layer.terms[use.term]) : Digits());
            if (m_plan.isGiven(id) || rows.empty())
                continue;
            add({toEndOfAxis(rows.back(), shape.dims)});
            // One DMA can serve nested rows from a row-major buffer, and a cut that leaves a remainder fits no other.
            // A window over a few rows may well be quicker nested, once their layout has to be paid for.
            if (remainderOf(open, choice.form) || choice.tiling.rows.nested != Loop::None
                || choice.tiling.summedRows.nested != Loop::None
                || (!layer.windowLoops().empty() && featuresOf(layer) <= enoughRows))
                add({});
        }
        // A copy is at ease with the rows of any axis that it leaves alone.
        const auto isCopy = [&](Use use) { return m_plan.layers[use.layer].onlyCopies(); };
        if (!m_plan.isGiven(id) && std::ranges::any_of(m_plan.buffers[id].readers, isCopy)) {
            for (std::size_t axis = 0; axis < shape.rank(); ++axis) {
                if (shape.dims[axis] >= enoughRows)
                    add({{stridesOf(shape.dims)[axis], shape.dims[axis]}});
            }
        }
        return wishes;
    }

    /// Nothing if one of the layers cannot address its buffers.
    std::optional<std::int64_t> totalTimeOf(const std::vector<LayerId>& layers, bool needsPrices)
    {
        std::int64_t total = 0;
        for (const LayerId id : layers) {
            const std::optional<Layer> layer = placed(id);
            if (!layer)
                return std::nullopt;
            const std::int64_t time = needsPrices ? choiceFor(id, *layer).cost().value : 0;
            total = saturatingSum(total, saturatingSum(time, time / loopCharge * std::ssize(layer->order())));
        }
        return total;
    }

    /// The layer with the layouts so far; nothing if they cannot all be addressed.
    std::optional<Layer> placed(LayerId id) const
    {
        Layer layer = m_plan.layers[id];
        for (const TermId access : layer.terms.ids()) {
            Term& term = layer.terms[access];
            if (!term.touchesBuffer())
                continue;
            const std::optional<Layout>& layout = m_layouts[term.node];
            term.storage = {.dtype = m_graph[term.node].shape.dtype,
                            .isGiven = m_plan.isGiven(term.node),
                            .isFixed = m_plan.isGiven(term.node) || m_plan.buffers[term.node].mustBeStored(),
                            .isOpen = !layout,
                            .access = access};
            if (!term.storage.isFixed)
                layer.indicesOf(term.position, m_graph[term.node].shape.dims);
            term.storage.isFixed = term.storage.isFixed || m_obstructed.contains(term.node);
            if (layout && !applyLayout(layer, access, *layout))
                return std::nullopt;
        }
        joinLoops(layer);
        layer.followStore();
        layer.finish();
        return layer;
    }

    const LayerPlan& m_plan;
    const Graph& m_graph;
    Chooser m_chooser;
    IdVector<NodeId, std::optional<Layout>> m_layouts; // Nothing while it is open.
    IdVector<NodeId, std::optional<Losses>> m_losses; // With its present layout, once they are asked for.
    IdSet<NodeId> m_obstructed; // By a layer that is tiled already.
};

} // namespace

TiledPlan tilePlan(LayerPlan plan, const Target& target, Router& router, const std::stop_token& stop)
{
    PlanTiler tiler(plan, target, router, stop);
    IdVector<LayerId, std::vector<TiledLayer>> layers(plan.layers.size());
    IdVector<LayerId, Estimate> estimates(plan.layers.size());
    for (const NodeId id : plan.graph.nodes.ids()) {
        throwIfStopped(stop);
        if (plan.buffers[id].writers.empty() && (!plan.isExternal(id) || plan.isGiven(id)))
            continue;
        tiler.chooseLayout(id);
        for (const LayerId writer : plan.buffers[id].writers)
            std::tie(layers[writer], estimates[writer]) = tiler.tile(writer);
    }
    IdVector<NodeId, Layout> layouts;
    for (const NodeId id : plan.graph.nodes.ids())
        layouts.add(tiler.layoutOf(id));
    return {std::move(plan), std::move(layouts), std::move(layers), std::move(estimates)};
}

} // namespace pga::lowering
