#include "core/readers/torch/storages.h"

#include <ranges>

namespace pga::torch {
namespace {

/// `whole` with `part` in the place of a slice.
NodeId withSlice(Composer& graph, NodeId whole, NodeId part, const std::vector<SliceDim>& ranges)
{
    if (graph.elementsOf(part) == 0)
        return whole;
    if (std::ranges::all_of(ranges, [](const SliceDim& range) { return range.stride == 1; })) {
        std::vector<NodeId> starts(ranges.size());
        std::ranges::transform(ranges, starts.begin(), [&](const SliceDim& range) {
            return graph.scalar(static_cast<double>(range.start), DType::Int32);
        });
        return graph.dynamicUpdateSlice(whole, part, starts);
    }
    std::vector<PadDim> padding;
    for (const auto& [start, limit, stride] : ranges) {
        const std::size_t axis = padding.size();
        padding.push_back(
            {start, graph.dimsOf(whole)[axis] - start - (graph.dimsOf(part)[axis] - 1) * stride - 1, stride - 1});
    }
    const auto spaced = [&](NodeId values) {
        return graph.pad(values, graph.scalar(0, graph.typeOf(values)), padding);
    };
    return graph.apply(Function::Select,
                       {spaced(graph.splat(1, {DType::Bool, graph.dimsOf(part)})), spaced(part), whole});
}

} // namespace

TensorId Storages::fresh(NodeId content)
{
    return m_tensors.add({m_storages.add({content, content}), content, content});
}

TensorId Storages::input(std::function<NodeId()> make)
{
    return m_tensors.add({m_storages.add({.make = std::move(make)})});
}

TensorId Storages::view(NodeId node, TensorId source)
{
    const NodeId from = read(source);
    NodeId reached = node;
    while (reached > from && isView(m_graph.graph()[reached]))
        reached = m_graph.graph()[reached].operands.front();
    return reached == from ? m_tensors.add({m_tensors[source].storage, node, m_tensors[source].base}) : fresh(node);
}

NodeId Storages::read(TensorId id)
{
    Tensor& tensor = m_tensors[id];
    Storage& storage = m_storages[tensor.storage];
    if (!storage.latest.valid())
        storage.first = storage.latest = storage.make();
    if (tensor.base == storage.latest)
        return tensor.node;
    std::vector<Node> views;
    for (NodeId node = tensor.node; node != tensor.base; node = views.back().operands.front())
        views.push_back(m_graph.graph()[node]);
    tensor.node = tensor.base = storage.latest;
    for (Node& view : views | std::views::reverse) {
        view.operands = {tensor.node};
        tensor.node = m_graph.copy(std::move(view));
    }
    return tensor.node;
}

void Storages::write(TensorId id, NodeId value)
{
    for (NodeId node = read(id); node != m_tensors[id].base;) {
        const Node view = m_graph.graph()[node];
        value = writtenThrough(view, value);
        node = view.operands.front();
        m_graph.spend(1);
    }
    m_storages[m_tensors[id].storage].latest = value;
}

std::optional<Storages::Change> Storages::changeOf(TensorId id) const
{
    const Storage& storage = m_storages[m_tensors[id].storage];
    return storage.first == storage.latest ? std::nullopt : std::optional(Change{storage.first, storage.latest});
}

NodeId Storages::writtenThrough(const Node& view, NodeId value)
{
    const NodeId whole = view.operands.front();
    if (const auto* slice = view.as<op::Slice>())
        return withSlice(m_graph, whole, value, slice->dims);
    if (const auto* reverse = view.as<op::Reverse>())
        return m_graph.reverse(value, reverse->axes);
    if (const auto* transpose = view.as<op::Transpose>())
        return m_graph.transpose(value, inverseOf(transpose->permutation));
    if (m_graph.elementsOf(value) != m_graph.elementsOf(whole))
        m_graph.refuse("it writes to an expanded tensor, whose elements share memory");
    return m_graph.reshape(value, m_graph.dimsOf(whole));
}

} // namespace pga::torch
