#pragma once

#include "core/lower/nest/layer.h"

namespace pga::lowering {

/// Digits of a buffer's row-major position, outermost first: the step of each, and how many values it has.
using Digits = std::vector<Pair>;

/// A buffer as [rows, everything else in its row-major order]. With no digits it is merely row-major.
struct Layout {
    Dims digits{}; ///< The sizes of all digits of the position.
    Dims steps{}; ///< What each adds to the address.
    std::int64_t pitch = 0;

    bool operator==(const Layout&) const = default;
};

/// Nothing if the digits do not divide a buffer of `elements`. Those of `leading` go first in each row.
std::optional<Layout> layoutWith(const Digits& rows, std::int64_t elements, const Digits& leading = {});

/// Turns the position of an access into an address, and may split loops to do so. False if it would not be affine.
bool applyLayout(Layer& layer, TermId access, const Layout& layout);

} // namespace pga::lowering
