#include "core/lower/emit/tiling.h"

#include <cstdlib>
#include <numeric>

namespace pga::lowering {

std::int64_t spacingOf(const Layer& layer, const Term& window, const WindowAxis& axis, const LoopBox& box)
{
    if (axis.place.step[box.rows.loop] == 0)
        return 1;
    std::int64_t spacing = 0;
    for (const Loop loop : axis.place.loops() & box.freeLoops())
        spacing = std::gcd(spacing, axis.place.step[loop]);
    // Along the innermost axis, a DMA is quicker with short gaps than without them.
    constexpr std::int64_t shortGap = 8;
    const Term& input = layer.terms[window.operands.front()];
    const Term& load = input.kind == TermKind::Convert ? layer.terms[input.operands.front()] : input;
    return spacing == 0 || (spacing <= shortGap && std::abs(load.position.step[axis.halo]) <= 1) ? 1 : spacing;
}

Bytes spanOf(const Affine& address, const Storage& storage, const LoopBox& box)
{
    std::int64_t span = 1;
    for (const Loop loop : box.freeLoops())
        span += std::abs(address.step[loop]) % storage.pitch * (box.count[loop] - 1);
    return Bytes(span * sizeOf(storage.dtype));
}

bool isScattered(const Affine& address, const Storage& storage, const LoopBox& box)
{
    constexpr std::int64_t sparseness = 4;
    constexpr Bytes smallPiece{2048};
    const Bytes touched(box.count.product(box.freeLoops() & address.loops()) * sizeOf(storage.dtype));
    return spanOf(address, storage, box) > std::max(touched * sparseness, smallPiece);
}

std::int64_t widthOf(const Layer& layer, const LoopBox& box, LoopSet loops)
{
    LoopSet plain = loops & box.freeLoops();
    std::int64_t width = box.bands();
    for (const Term& term : layer.terms) {
        for (const WindowAxis& axis : term.window) {
            if (!(axis.place.loops() - loops).empty())
                continue;
            std::int64_t reach = 0;
            for (const Loop loop : axis.place.loops() & plain)
                reach += std::abs(axis.place.step[loop]) * (box.count[loop] - 1);
            width = saturatingProduct(width, reach / spacingOf(layer, term, axis, box) + 1);
            plain = plain - axis.place.loops();
        }
    }
    return saturatingProduct(width, box.count.product(plain));
}

} // namespace pga::lowering
