#include "core/graph/simplify/rules.h"

namespace pga::rules {

NodeId productAsSilu(Rewriter& graph, const Node& node)
{
    for (std::size_t side = 0; computes(node, Function::Multiply) && side < 2; ++side) {
        const Node& gate = graph.graph()[node.operands[side]];
        if (computes(gate, Function::Sigmoid) && gate.operands[0] == node.operands[1 - side])
            return graph.elementwise(Function::Silu, {node.operands[1 - side]});
    }
    return {};
}

} // namespace pga::rules
