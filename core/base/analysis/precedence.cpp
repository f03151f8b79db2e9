#include "core/base/analysis/precedence.h"

namespace pga {

Successors successorsOf(const Analysis& analysis)
{
    std::vector<std::pair<InstructionId, InstructionId>> edges;
    edges.reserve(analysis.module.operands.size());
    forEachPrecedence(
        analysis, [&](InstructionId earlier, InstructionId later, Precedence) { edges.emplace_back(earlier, later); });
    return Successors::fromPairs(analysis.module.instructions.size(), edges);
}

} // namespace pga
