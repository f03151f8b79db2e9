#include "core/lower/nest/microscaling.h"

namespace pga::lowering {

std::optional<Microscaling> microscalingOf(const Layer& layer)
{
    if (layer.core != Core::Contraction)
        return std::nullopt;
    const auto beforeWidening = [&](TermId id) {
        const Term& term = layer.terms[id];
        return term.kind == TermKind::Convert && !isFloat8(term.dtype) ? term.operands.front() : id;
    };
    Microscaling found;
    for (std::size_t side = 0; side < 2; ++side) {
        const Term& product = layer.terms[layer.terms[layer.find(TermKind::Contraction)].operands[side]];
        if (product.kind != TermKind::Elementwise || product.function != Function::Multiply)
            return std::nullopt;
        const Term& values = layer.terms[found.values[side] = beforeWidening(product.operands[0])];
        const Term& scales = layer.terms[found.scales[side] = beforeWidening(product.operands[1])];
        const LoopSet blocks = scales.loops & layer.summedLoops();
        const LoopSet within = layer.summedLoops() - scales.loops;
        if (!isPackable(values.dtype) || scales.dtype != DType::Float8E8M0Fnu || blocks.size() != 1
            || within.size() != 1 || layer.sizes().product(within) != microscaleBlock)
            return std::nullopt;
        const Rows rows = Rows::nesting(*blocks.begin(), *within.begin(), microscaleBlock);
        if (side == 1 && rows != found.summedRows)
            return std::nullopt;
        found.summedRows = rows;
    }
    return found;
}

} // namespace pga::lowering
