#include "core/lower/nest/layer_builder.h"

#include "core/graph/simplify/long_runs.h"

#include <cmath>

namespace pga::lowering {
namespace {

/// Bounds a layer's live tiles, and the depth of every recursion over its terms.
constexpr std::size_t maxTerms = 192;
constexpr std::int64_t smallShare = 8;
/// A gathered slice of this many elements is worth a load of its own, straight into a contraction.
constexpr std::int64_t largeSlice = partitionCount * partitionCount;

/// Whether rows that are reduced and then used again, as in a softmax, may stay in one layer. There each row has one
/// partition, so a few long ones are better off in layers that can cut them up. The rows of a batch norm are images,
/// which have one partition each in the convolutions around it too.
bool canShareRows(std::int64_t rows, std::int64_t length, bool areImages)
{
    return rows > 1
        && (areImages ? rows >= enoughRows || length <= rows * partitionCount * 16 : !areFewAndLong(rows, length));
}

/// The position in a view's operand.
Affine positionBeneath(const Node& node, const Dims& operandDims, const std::vector<Affine>& indices)
{
    if (const auto* view = node.as<op::Strided>()) {
        Affine position{view->offset};
        for (std::size_t axis = 0; axis < indices.size(); ++axis)
            position.add(indices[axis], view->steps[axis]);
        return position;
    }
    std::vector<Affine> result(operandDims.size());
    for (std::size_t axis = 0; axis < result.size(); ++axis) {
        if (const auto* broadcast = node.as<op::Broadcast>()) {
            result[axis] = operandDims[axis] == 1 ? Affine() : indices[broadcast->axes[axis]];
        } else if (const auto* transpose = node.as<op::Transpose>()) {
            result[transpose->permutation[axis]] = indices[axis];
        } else if (const auto* slice = node.as<op::Slice>()) {
            result[axis] = Affine{slice->dims[axis].start}.add(indices[axis], slice->dims[axis].stride);
        } else {
            const bool isReversed = std::ranges::count(node.as<op::Reverse>()->axes, axis) > 0;
            result[axis] = isReversed ? Affine{operandDims[axis] - 1}.add(indices[axis], -1) : indices[axis];
        }
    }
    return positionOf(result, operandDims);
}

} // namespace

LayerBuilder::LayerBuilder(LayerPlan& plan, LayerId id)
    : m_plan(plan)
    , m_graph(plan.graph)
    , m_id(id)
    , m_layer(plan.layers[id])
{
}

TermId LayerBuilder::demand(NodeId node, const Affine& position, SourceId source, bool isOperand)
{
    const NodeId base = m_plan.facts[node].base;
    Term term{.node = base, .source = source, .dtype = m_graph[base].shape.dtype, .isOperand = isOperand};
    if (const std::optional<double> constant = m_plan.facts[base].constant) {
        term.kind = TermKind::Constant;
        term.value = *constant;
        return add(std::move(term));
    }
    for (const TermId id : m_layer.terms.ids()) {
        const Term& other = m_layer.terms[id];
        if (other.kind == TermKind::Pending && other.node == base && other.isOperand == isOperand
            && other.position == position)
            return id;
    }
    term.position = position;
    const TermId id = add(std::move(term));
    m_plan.buffers[base].readers.push_back({m_id, id});
    return id;
}

bool LayerBuilder::expand(TermId id)
{
    const Node& node = nodeOf(id);
    // A view that is refused has to be stored, which for a broadcast is costly. So views get more room.
    if (m_layer.terms.size() > (isView(node) ? 2 * maxTerms : maxTerms))
        return false;
    if (isView(node))
        return expandView(id);
    if (const auto* iota = node.as<op::Iota>())
        return expandIota(id, iota->axis);
    if (const auto* reduce = node.as<op::Reduce>())
        return expandReduce(id, *reduce);
    if (isPointwise(node) || node.is<op::Random>())
        return expandElementwise(id);
    if (node.is<op::Gather>() || node.is<op::DynamicSlice>())
        return expandGather(id);
    if (!canBeCore(id))
        return false;
    if (const auto* dot = node.as<op::Dot>())
        return expandDot(id, *dot);
    if (const auto* convolution = node.as<op::Convolution>())
        return expandConvolution(id, *convolution);
    const auto* reduce = node.as<op::ReduceWindow>();
    return reduce != nullptr && expandReduceWindow(id, *reduce);
}

TermId LayerBuilder::add(Term term)
{
    return m_layer.terms.add(std::move(term));
}

void LayerBuilder::link(TermId id, TermKind kind, NodeId operand, const Affine& position, bool isOperand)
{
    m_layer.terms[id].kind = kind;
    // What a view loads is charged to the operator that wants it.
    if (kind != TermKind::Same && !m_layer.terms[id].touchesBuffer())
        m_layer.terms[id].source = nodeOf(id).source;
    const TermId term = demand(operand, position, m_layer.terms[id].source, isOperand || m_layer.terms[id].isOperand);
    m_layer.terms[id].operands.push_back(term);
}

/// Whether the layer is free to be built around this term, and would compute each of its elements just once.
bool LayerBuilder::canBeCore(TermId id) const
{
    const Term& term = m_layer.terms[id];
    return m_layer.core == Core::None && !term.isOperand && term.position.loops() == m_layer.resultLoops()
        && m_layer.sizes().product(m_layer.resultLoops()) == nodeOf(id).shape.elements();
}

bool LayerBuilder::expandView(TermId id)
{
    const Node& node = nodeOf(id);
    const std::size_t spareLoops = m_layer.spareLoops();
    const auto indices = m_layer.indicesOf(m_layer.terms[id].position, node.shape.dims);
    // A layer of its own rearranges a small value, or one that a window reads many times, for less than it would cost
    // to cut up this layer's loops.
    const bool isSmall = node.shape.elements() <= m_layer.sizes().product(m_layer.resultLoops()) / smallShare;
    const bool isUnderWindow =
        !(m_layer.terms[id].position.loops() & m_layer.loopsOf(LoopRole::Halo)).empty() && node.is<op::Transpose>();
    if (!indices || ((isSmall || isUnderWindow) && m_layer.spareLoops() < spareLoops && !node.is<op::Broadcast>()))
        return false;
    link(id, TermKind::Same, node.operands[0], positionBeneath(node, m_graph.operandShape(node, 0).dims, *indices));
    return true;
}

bool LayerBuilder::expandIota(TermId id, std::size_t axis)
{
    const auto indices = m_layer.indicesOf(m_layer.terms[id].position, nodeOf(id).shape.dims);
    if (!indices)
        return false;
    m_layer.terms[id].kind = TermKind::Iota;
    m_layer.terms[id].position = (*indices)[axis];
    return true;
}

bool LayerBuilder::expandElementwise(TermId id)
{
    const Node& node = nodeOf(id);
    const Term term = m_layer.terms[id];
    if (node.is<op::Random>()) {
        // Every tile is a fresh draw, so no element may be wanted twice.
        if (term.isOperand || term.position.loops() != LoopSet(m_layer.order()))
            return false;
        m_layer.terms[id].kind = TermKind::Random;
        m_layer.terms[id].source = node.source;
        return true;
    }
    // Operands are read more than once, and perhaps transposed, so real work on them gets a layer of its own.
    if (term.isOperand && !m_plan.facts[term.node].isLight)
        return false;
    // A sum has to be copied out of PSUM anyway, and a step of work on the way costs no more than that.
    if (m_plan.facts[term.node].isEpilogue && m_layer.core == Core::Reduction)
        return false;
    const auto* elementwise = node.as<op::Elementwise>();
    if (elementwise)
        m_layer.terms[id].function = elementwise->function;
    for (const NodeId operand : node.operands)
        link(id, elementwise ? TermKind::Elementwise : TermKind::Convert, operand, term.position);
    return true;
}

bool LayerBuilder::expandReduce(TermId id, const op::Reduce& reduce)
{
    const Node& node = nodeOf(id);
    const Dims& operandDims = m_graph.operandShape(node, 0).dims;
    const std::int64_t length = productOf(pick(operandDims, reduce.axes));
    if (m_layer.terms[id].isOperand || (m_layer.core != Core::None && m_layer.core != Core::Reduction))
        return false;

    // Where the result is broadcast back along what it reduced, those same loops serve, and each row is read once.
    const LoopSet used = m_layer.terms[id].position.loops();
    LoopList summed = (LoopSet(m_layer.order()) - used).filter(m_layer.order());
    if (summed.empty()) {
        if (m_layer.core != Core::None || m_layer.spareLoops() < operandDims.size() + 1)
            return false;
        if (!m_layer.indicesOf(m_layer.terms[id].position, node.shape.dims))
            return false;
        summed = {m_layer.addLoop(length, LoopRole::Summed)};
    } else if (m_layer.sizes().product(LoopSet(summed)) != length
               || !canShareRows(m_layer.sizes().product((used & m_layer.resultLoops()) - m_layer.sharedRowLoops()),
                                length, axesAboveOne(pick(operandDims, reduce.axes)).size() > 1)) {
        return false;
    }

    const Axes axes = joined(otherAxes(operandDims.size(), reduce.axes), reduce.axes);
    const auto indices =
        m_layer.indicesOf(m_layer.walk(summed).add(m_layer.terms[id].position, length), pick(operandDims, axes));
    if (!indices)
        return false;
    std::vector<Affine> ordered(axes.size());
    for (std::size_t index = 0; index < axes.size(); ++index)
        ordered[axes[index]] = (*indices)[index];
    Term& term = m_layer.terms[id];
    term.function = reduce.combiner;
    term.position = m_layer.walk((LoopSet(m_layer.order()) - term.position.loops()).filter(m_layer.order()));
    m_layer.core = Core::Reduction;
    link(id, TermKind::Reduce, node.operands[0], positionOf(ordered, operandDims));
    return true;
}

/// Whether a gather gives a contraction one large slice for each step of its batch, as when experts are picked.
bool LayerBuilder::picksWholeMatrices(TermId id, const std::vector<Affine>& indices) const
{
    const Node& node = nodeOf(id);
    const auto* gather = node.as<op::Gather>();
    const Axes picked = gather ? otherAxes(node.shape.rank(), gather->indexing.windowAxes) : Axes();
    const bool followsBatch = std::ranges::all_of(
        picked, [&](std::size_t axis) { return (indices[axis].loops() - m_layer.loopsOf(LoopRole::Batch)).empty(); });
    return m_layer.core == Core::Contraction && m_layer.terms[id].isOperand && m_layer.windowLoops().empty()
        && followsBatch && node.shape.elements() / productOf(pick(node.shape.dims, picked)) >= largeSlice;
}

bool LayerBuilder::expandGather(TermId id)
{
    const Node& node = nodeOf(id);
    const bool isCore = canBeCore(id);
    const auto indices = m_layer.indicesOf(m_layer.terms[id].position, node.shape.dims);
    if (!indices || (!isCore && !picksWholeMatrices(id, *indices)))
        return false;
    m_layer.core = isCore ? Core::Indirect : m_layer.core;
    // A DMA converts as it goes, so a table need not be cast before a few rows are picked from it.
    const NodeId array = node.operands[0];
    const NodeId base = m_plan.facts[array].base;
    const NodeId stored = m_plan.facts[m_graph[base].is<op::Convert>() ? m_graph[base].operands[0] : base].base;
    m_plan.buffers[stored].isRowMajor = true;
    m_plan.buffers[stored].gathers.push_back({m_id, id});
    Term& term = m_layer.terms[id];
    term.kind = TermKind::Gather;
    term.node = stored;
    term.source = node.source;
    if (const auto* gather = node.as<op::Gather>())
        indexByArray(id, *indices, node.shape.dims, gather->indexing, array, node.operands[1]);
    else
        indexByStarts(id, *indices, node.shape.dims, array, std::span(node.operands).subspan(1));
    return true;
}

void LayerBuilder::indexByArray(TermId id, const std::vector<Affine>& own, const Dims& dims,
                                const op::Indexing& indexing, NodeId array, NodeId indices)
{
    const Dims& arrayDims = m_graph[array].shape.dims;
    const Axes spanned = otherAxes(arrayDims.size(), indexing.collapsedAxes);
    std::vector<Affine> inArray(arrayDims.size());
    Dims windowSizes(arrayDims.size(), 1);
    for (std::size_t index = 0; index < spanned.size(); ++index) {
        inArray[spanned[index]] = own[indexing.windowAxes[index]];
        windowSizes[spanned[index]] = dims[indexing.windowAxes[index]];
    }
    const Dims& indexDims = m_graph[indices].shape.dims;
    const Axes batch = otherAxes(dims.size(), indexing.windowAxes);
    const Axes indexBatch = otherAxes(indexDims.size(), {indexing.indexVectorAxis});
    std::vector<Affine> inIndices(indexDims.size() + 1); // The last stands for an index vector that is only implied.
    for (std::size_t index = 0; index < batch.size(); ++index)
        inIndices[indexBatch[index]] = own[batch[index]];
    // A collapsed axis that no index picks along is one of the batch, and stands at the same place in the indices.
    for (const std::size_t axis :
         otherAxes(std::min(arrayDims.size(), indexDims.size()), spanned, indexing.indexedAxes))
        inArray[axis] = indexDims[axis] <= arrayDims[axis] ? inIndices[axis] : Affine();
    m_layer.terms[id].position = positionOf(inArray, arrayDims);
    for (const std::size_t axis : indexing.indexedAxes) {
        addIndex(id, array, axis, windowSizes[axis], indices, positionOf(inIndices, indexDims));
        ++inIndices[indexing.indexVectorAxis].offset;
    }
}

void LayerBuilder::indexByStarts(TermId id, const std::vector<Affine>& own, const Dims& dims, NodeId array,
                                 std::span<const NodeId> starts)
{
    m_layer.terms[id].position = positionOf(own, m_graph[array].shape.dims);
    std::size_t axis = 0;
    for (const NodeId start : starts) {
        for (std::int64_t element = 0; element < m_graph[start].shape.elements(); ++element, ++axis)
            addIndex(id, array, axis, dims[axis], start, Affine{element});
    }
}

void LayerBuilder::addIndex(TermId id, NodeId array, std::size_t axis, std::int64_t windowSize, NodeId index,
                            const Affine& position)
{
    const Dims& dims = m_graph[array].shape.dims;
    const Pair choices{productOf(Dims(dims.begin() + static_cast<std::ptrdiff_t>(axis) + 1, dims.end())),
                       dims[axis] - windowSize + 1};
    Term& term = m_layer.terms[id];
    if (const std::optional<double> constant = m_plan.facts[index].constant) {
        const double start = std::fmin(std::fmax(*constant, 0), static_cast<double>(choices.count - 1));
        term.position.offset += std::min(static_cast<std::int64_t>(start), choices.count - 1) * choices.step;
    } else if (choices.count > 1 || !position.loops().empty()) {
        term.indexed.push_back(choices);
        link(id, term.kind, index, position, true);
    }
}

} // namespace pga::lowering
