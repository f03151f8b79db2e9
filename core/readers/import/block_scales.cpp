#include "core/readers/import/block_scales.h"

namespace pga {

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

} // namespace pga
