// Dots, plain and otherwise.

#include "core/readers/hlo/site.h"

#include "core/readers/import/grouped_dot.h"

namespace pga::hlo {
namespace {

op::Dot dotAxesOf(const Site& site)
{
    return {site.axes(Key::LhsBatch), site.axes(Key::RhsBatch), site.axes(Key::LhsContracting),
            site.axes(Key::RhsContracting)};
}

/// `values` in bfloat16, times a scale for each block of them.
NodeId timesBlockScales(Composer& graph, NodeId values, NodeId scales)
{
    const Dims dims = graph.dimsOf(values);
    const Dims blocks = graph.rankOf(scales) == 0 ? Dims(dims.size(), 1) : graph.dimsOf(scales);
    if (blocks.size() != dims.size() || productOf(blocks) == 0)
        graph.refuse("the scales do not fit their operand");
    Dims byBlock;
    Axes withinBlock;
    for (std::size_t axis = 0; axis < dims.size(); ++axis) {
        byBlock.push_back(blocks[axis]);
        if (blocks[axis] != dims[axis]) {
            withinBlock.push_back(byBlock.size());
            byBlock.push_back(dims[axis] / blocks[axis]);
        }
    }
    const NodeId factors =
        graph.spread(graph.reshape(graph.convert(scales, DType::BFloat16), blocks), byBlock, withinBlock);
    const NodeId widened = graph.convert(graph.reshape(values, byBlock), DType::BFloat16);
    return graph.reshape(graph.apply(Function::Multiply, {widened, factors}), dims);
}

} // namespace

Value importDot(const Site& site)
{
    return site.graph.dot(site.array(0), site.array(1), dotAxesOf(site), site.dtype());
}

/// Operands: left, right, the sizes of the groups.
Value importRaggedDot(const Site& site)
{
    const Axes groupAxes = site.axes(Key::RhsGroup);
    const Dims sizes = site.graph.dimsOf(site.array(2));
    const GroupedDot grouped{dotAxesOf(site), site.axis(Key::LhsRagged),
                             groupAxes.empty() ? std::nullopt : std::optional(groupAxes.front()),
                             sizes.empty() ? 0 : sizes.back()};
    return groupedDot(site.graph, site.array(0), site.array(1), grouped, site.dtype());
}

Value scaledDot(const Site& site, const op::Dot& dot)
{
    const NodeId left = timesBlockScales(site.graph, site.array(0), site.array(2));
    const NodeId right = timesBlockScales(site.graph, site.array(1), site.array(3));
    return site.graph.dot(left, right, dot, site.dtype());
}

Value importScaledDot(const Site& site)
{
    return scaledDot(site, dotAxesOf(site));
}

} // namespace pga::hlo
