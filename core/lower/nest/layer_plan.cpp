#include "core/lower/nest/layer_plan.h"

#include "core/base/support/error.h"
#include "core/base/support/stop.h"
#include "core/lower/nest/layer_builder.h"

namespace pga::lowering {
namespace {

/// Work on fewer elements than these is mostly start-up, so it is better done once for all parts.
constexpr std::int64_t smallestPart = partitionCount * partitionCount;

/// Bounds the recursion where a loop appends to an array in every trip.
constexpr int deepestParts = 64;

/// A layer that writes a block of some node, and its index along each of the block's axes.
struct Writer {
    LayerId layer;
    std::vector<Affine> indices;
};

/// Visits the nodes from the outputs back, so that every use of a node is known when it is reached. A node merges
/// into the layers that use it if they can take it, and otherwise gets a buffer and a layer of its own.
class Planner {
public:
    explicit Planner(const Graph& graph)
        : m_graph(graph)
        , m_plan{graph, findFacts(graph), IdVector<NodeId, Buffer>(graph.nodes.size())}
        , m_uses(countUses(graph))
        , m_isOutput(graph.nodes.size())
        , m_isReadWhole(graph.nodes.size())
    {
    }

    LayerPlan run(const std::stop_token& stop) &&
    {
        for (const GraphOutput& output : m_graph.outputs) {
            const NodeId base = m_plan.facts[output.node].base;
            if (output.isForACut && m_graph[base].shape.elements() > 0)
                m_plan.buffers[base].crossesACut = m_isReadWhole[base] = true;
            else
                requireRowMajor(base);
            m_isOutput[base] = true;
        }
        for (std::size_t index = m_graph.nodes.size(); index-- > 0;) {
            throwIfStopped(stop);
            visit(NodeId(index));
        }
        for (Layer& layer : m_plan.layers)
            layer.finish();
        for (const auto& [update, copy] : m_copies)
            updateInPlace(update, copy);
        return std::move(m_plan);
    }

private:
    void requireRowMajor(NodeId id)
    {
        if (m_graph[id].shape.elements() > 0)
            m_plan.buffers[m_plan.facts[id].base].isRowMajor = m_isReadWhole[m_plan.facts[id].base] = true;
    }

    NodeId writtenBy(LayerId id) const { return m_plan.layers[id].terms[Layer::store].node; }

    /// Whether merging a node into all its readers repeats no work: it has one, or each takes a part of it.
    bool isWantedOnce(NodeId id) const
    {
        const Buffer& buffer = m_plan.buffers[id];
        if (buffer.mustBeStored() || buffer.readers.size() == 1)
            return !buffer.mustBeStored();
        std::int64_t elements = 0;
        for (const Use use : buffer.readers) {
            const Layer& layer = m_plan.layers[use.layer];
            const std::int64_t part = layer.sizes().product(layer.terms[use.term].position.loops());
            if (layer.terms[use.term].isOperand || part < smallestPart)
                return false;
            elements = saturatingSum(elements, part);
        }
        return isPointwise(m_graph[id]) && elements <= m_graph[id].shape.elements();
    }

    /// Whether merging would put a small read of an array after that array's update, which then could not be in place.
    bool wouldOutliveItsArray(NodeId id, Use use) const
    {
        const Node& node = m_graph[id];
        if (node.operands.empty())
            return false;
        const NodeId update = m_plan.facts[m_plan.facts[node.operands[0]].base].updatedBy;
        return update.valid() && id < update && update <= writtenBy(use.layer)
            && node.shape.elements() < m_graph[update].shape.elements() / 2;
    }

    /// Drops the layer that copies an array for its update, if nothing needs the old contents afterwards.
    /// Later updates come first, so the last one of a chain is known.
    void updateInPlace(NodeId update, LayerId copy)
    {
        const NodeId array = m_plan.facts[m_graph[update].operands[0]].base;
        Buffer& old = m_plan.buffers[array];
        const NodeId last = m_plan.buffers[update].sharedWith.valid() ? m_plan.buffers[update].sharedWith : update;
        const auto* parameter = m_graph[array].as<op::Parameter>();
        const bool isOurs = parameter ? parameter->isDonated && m_isOutput[last] : !old.writers.empty();
        const auto isCopy = [&](Use use) { return use.layer == copy; };
        const auto comesFirst = [&](Use use) { return isCopy(use) || writtenBy(use.layer) < update; };
        if (!isOurs || m_isReadWhole[array] || std::ranges::none_of(old.readers, isCopy) || old.sharedWith.valid()
            || !std::ranges::all_of(old.readers, comesFirst) || !std::ranges::all_of(old.gathers, comesFirst))
            return;
        std::erase_if(old.readers, isCopy);
        std::erase(m_plan.buffers[update].writers, copy);
        old.isRowMajor = true;
        old.sharedWith = last;
    }

    void visit(NodeId id)
    {
        const Node& node = m_graph[id];
        Buffer& buffer = m_plan.buffers[id];
        if (m_plan.facts[id].isRepeatable || isWantedOnce(id)) {
            std::erase_if(buffer.readers, [&](Use use) {
                return !wouldOutliveItsArray(id, use) && LayerBuilder(m_plan, use.layer).expand(use.term);
            });
        }
        if (!buffer.isUsed())
            return;
        for (const Use use : buffer.readers)
            m_plan.layers[use.layer].terms[use.term].kind = TermKind::Load;

        if (node.is<op::ExtraResult>()) {
            buffer.isRowMajor = true;
            m_plan.buffers[node.operands[0]].isRowMajor = true;
        } else if (node.is<op::Opaque>()) {
            buffer.isRowMajor = true;
            std::ranges::for_each(node.operands, [&](NodeId operand) { requireRowMajor(operand); });
        } else if (node.is<op::Concatenate>()) {
            writeBlock(id, id, Dims(node.shape.rank()));
        } else if (const auto* pad = node.as<op::Pad>()) {
            writePadded(id, pad->dims);
        } else if (node.is<op::Scatter>() || node.is<op::DynamicUpdateSlice>()) {
            writeUpdated(id);
        } else if (!m_plan.isExternal(id)) {
            writeComputed(id);
        }
    }

    Writer addWriter(NodeId id, const Dims& dims)
    {
        Writer writer{m_plan.layers.add({}), {}};
        Layer& layer = m_plan.layers[writer.layer];
        for (const std::int64_t size : dims)
            writer.indices.push_back(layer.counter(size > 1 ? layer.addLoop(size, LoopRole::Plain) : Loop::None));
        layer.terms.add(
            {.kind = TermKind::Store, .node = id, .source = m_graph[id].source, .dtype = m_graph[id].shape.dtype});
        m_plan.buffers[id].writers.push_back(writer.layer);
        return writer;
    }

    TermId setValue(LayerId id, const Affine& target, NodeId value, const Affine& position)
    {
        const SourceId source = m_plan.layers[id].terms[Layer::store].source;
        const TermId term = LayerBuilder(m_plan, id).demand(value, position, source, false);
        Term& store = m_plan.layers[id].terms[Layer::store];
        store.position = target;
        store.operands = {term};
        return term;
    }

    /// Writes all of `value`, element for element, into the buffer of `id`.
    Use writeWhole(NodeId id, NodeId value)
    {
        const Writer writer = addWriter(id, {m_graph[id].shape.elements()});
        return {writer.layer, setValue(writer.layer, writer.indices[0], value, writer.indices[0])};
    }

    void writeComputed(NodeId id)
    {
        const Use root = writeWhole(id, id);
        if (m_plan.facts[id].constant)
            return;
        m_plan.buffers[id].readers.pop_back(); // The layer computes the node, and does not read it.
        if (!LayerBuilder(m_plan, root.layer).expand(root.term)) {
            throw Error(ErrorKind::Unsupported, "operator " + m_graph.sources[m_graph[id].source].name,
                        "it has too many dimensions to be tiled");
        }
    }

    /// Writes `value` into the buffer of `id`, from `starts` on. A concatenation that serves only this one goes there
    /// part by part.
    void writeBlock(NodeId id, NodeId value, Dims starts, int depth = 0)
    {
        const Node& node = m_graph[value];
        if (const auto* concatenate = node.as<op::Concatenate>();
            concatenate && (value == id || (m_uses[value] == 1 && depth < deepestParts))) {
            for (const NodeId part : node.operands) {
                writeBlock(id, part, starts, depth + 1);
                starts[concatenate->axis] += m_graph[part].shape.dims[concatenate->axis];
            }
        } else if (node.shape.elements() > 0) {
            Writer writer = addWriter(id, node.shape.dims);
            const Affine position = positionOf(writer.indices, node.shape.dims);
            for (std::size_t axis = 0; axis < starts.size(); ++axis)
                writer.indices[axis].offset = starts[axis];
            setValue(writer.layer, positionOf(writer.indices, m_graph[id].shape.dims), value, position);
        }
    }

    /// With `twinAt`, also the like block that starts so many elements further on.
    void writePadding(NodeId id, const Dims& starts, const Dims& sizes, std::int64_t twinAt = 0)
    {
        if (productOf(sizes) == 0)
            return;
        Writer writer = addWriter(id, sizes);
        for (std::size_t axis = 0; axis < sizes.size(); ++axis)
            writer.indices[axis].offset = starts[axis];
        Affine position = positionOf(writer.indices, m_graph[id].shape.dims);
        if (Layer& layer = m_plan.layers[writer.layer]; twinAt > 0)
            position.add(layer.counter(layer.addLoop(2, LoopRole::Plain)), twinAt);
        setValue(writer.layer, position, m_graph[id].operands[1], {});
    }

    /// Fills the slabs around the block of `sizes` at `starts`.
    void writeBorder(NodeId id, const Dims& starts, const Dims& sizes)
    {
        const Dims& whole = m_graph[id].shape.dims;
        Dims slabStarts(whole.size(), 0);
        Dims slabSizes = whole;
        for (std::size_t axis = 0; axis < whole.size(); ++axis) {
            slabSizes[axis] = starts[axis];
            const std::int64_t end = starts[axis] + sizes[axis];
            // Along the last axis, one instruction fills both ends of each row.
            const bool fillsBoth = axis + 1 == whole.size() && whole[axis] - end == starts[axis];
            writePadding(id, slabStarts, slabSizes, fillsBoth ? end : 0);
            slabStarts[axis] = end;
            slabSizes[axis] = fillsBoth ? 0 : whole[axis] - end;
            writePadding(id, slabStarts, slabSizes);
            slabStarts[axis] = starts[axis];
            slabSizes[axis] = sizes[axis];
        }
    }

    void writePadded(NodeId id, const std::vector<PadDim>& pads)
    {
        const Node& node = m_graph[id];
        const Dims& from = m_graph.operandShape(node, 0).dims;
        // Negative padding drops elements, so only a block of the operand is kept.
        Dims skipped;
        Dims kept;
        Dims starts;
        bool hasGaps = false;
        for (std::size_t axis = 0; axis < pads.size(); ++axis) {
            const std::int64_t spacing = pads[axis].interior + 1;
            const auto countBefore = [&](std::int64_t place) {
                return std::min(ceilDiv(std::max<std::int64_t>(place - pads[axis].low, 0), spacing), from[axis]);
            };
            skipped.push_back(countBefore(0));
            kept.push_back(countBefore(node.shape.dims[axis]) - skipped.back());
            starts.push_back(pads[axis].low + skipped.back() * spacing);
            hasGaps = hasGaps || kept.back() == 0 || (kept.back() > 1 && spacing > 1);
        }
        if (hasGaps)
            writePadding(id, Dims(pads.size(), 0), node.shape.dims);
        else
            writeBorder(id, starts, kept);
        if (productOf(kept) == 0)
            return;

        const Writer writer = addWriter(id, kept);
        std::vector<Affine> source;
        std::vector<Affine> target;
        for (std::size_t axis = 0; axis < pads.size(); ++axis) {
            source.push_back(Affine{skipped[axis]}.add(writer.indices[axis], 1));
            target.push_back(Affine{starts[axis]}.add(writer.indices[axis], pads[axis].interior + 1));
        }
        setValue(writer.layer, positionOf(target, node.shape.dims), node.operands[0], positionOf(source, from));
    }

    /// A copy of the array, and then the updates on top of it.
    void writeUpdated(NodeId id)
    {
        const Node& node = m_graph[id];
        const NodeId array = m_plan.facts[node.operands[0]].base;
        m_plan.buffers[id].isRowMajor = true;
        m_copies.emplace_back(id, writeWhole(id, array).layer);

        const auto* scatter = node.as<op::Scatter>();
        const NodeId updates = node.operands[scatter ? 2 : 1];
        const Shape& shape = m_graph[updates].shape;
        if (shape.elements() == 0)
            return;
        const Writer writer = addWriter(id, shape.dims);
        setValue(writer.layer, {}, updates, positionOf(writer.indices, shape.dims));
        m_plan.layers[writer.layer].core = Core::Indirect;
        LayerBuilder builder(m_plan, writer.layer);
        if (!scatter) {
            builder.indexByStarts(Layer::store, writer.indices, shape.dims, id, std::span(node.operands).subspan(2));
            return;
        }
        builder.indexByArray(Layer::store, writer.indices, shape.dims, scatter->indexing, id, node.operands[1]);
        Term& store = m_plan.layers[writer.layer].terms[Layer::store];
        store.accumulates = scatter->combiner.has_value();
        store.function = scatter->combiner.value_or(Function::Add);
    }

    const Graph& m_graph;
    LayerPlan m_plan;
    IdVector<NodeId, std::int64_t> m_uses;
    IdVector<NodeId, bool> m_isOutput;
    IdVector<NodeId, bool> m_isReadWhole; // By the caller or by an opaque operator, and so not by a layer.
    std::vector<std::pair<NodeId, LayerId>> m_copies; // Each update, and the layer that copies its array.
};

} // namespace

LayerPlan planLayers(const Graph& graph, const std::stop_token& stop)
{
    return Planner(graph).run(stop);
}

} // namespace pga::lowering
