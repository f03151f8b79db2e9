#include "core/readers/hlo/caveats.h"

namespace pga::hlo {
namespace {

/// The partitioner leaves the shardings on the parameters, and marks the entry's name.
bool awaitsPartitioning(const Program& program)
{
    return program.hasShardings && program.computations[program.entry].name.find("_spmd") == std::string::npos;
}

bool isWidenedFromBfloat16(const Graph& graph, NodeId id)
{
    while (isView(graph[id]))
        id = graph[id].operands[0];
    return graph[id].is<op::Convert>() && graph[id].shape.dtype == DType::Float32
        && graph.operandShape(graph[id], 0).dtype == DType::BFloat16;
}

bool widensEveryMatmul(const Graph& graph)
{
    bool hasOne = false;
    for (const Node& node : graph.nodes) {
        if (!node.is<op::Dot>() && !node.is<op::Convolution>())
            continue;
        if (graph.operandShape(node, 0).dtype == DType::BFloat16)
            return false;
        hasOne = hasOne
            || (isWidenedFromBfloat16(graph, node.operands[0]) && isWidenedFromBfloat16(graph, node.operands[1]));
    }
    return hasOne;
}

} // namespace

void warnOfStage(const Program& program, Composer& graph)
{
    if (awaitsPartitioning(program)) {
        graph.warn(
            "the module is sharded but not yet partitioned, so outside a shard_map this shows all devices' work; "
            "for one device's share, open the dump from after SPMD partitioning");
    }
    if (widensEveryMatmul(graph.graph())) {
        graph.warn("bfloat16 matmuls are widened to float32 here, as XLA's CPU back end does; if that made this file, "
                   "open the module from before optimisation (before_optimizations.txt, or lower().as_text() in JAX)");
    }
}

} // namespace pga::hlo
