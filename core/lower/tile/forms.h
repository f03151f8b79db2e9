#pragma once

#include "core/lower/nest/layer.h"

namespace pga::lowering {

/// One way to write a layer's formula and its loops. All forms of a layer compute the same.
struct Form {
    bool multipliesOnVector = false; ///< Its contraction is a product of elements, and then a reduction.
    bool usesStatistics = false; ///< Its sum of squared deviations comes from BNStats.
    /// A loop that is cut into `parts` of `width` steps, so that the parts can lie across the partitions.
    Loop cut = Loop::None;
    std::int64_t parts = 0;
    std::int64_t width = 0; ///< Any steps that are left over make a layer of their own.
};

/// Those that are worth a price. Of two that cost about the same, the earlier is to be taken.
std::vector<Form> formsOf(const Layer& layer);

Layer inForm(Layer layer, const Form& form);
/// The steps that a form's cut leaves over, if any.
std::optional<Layer> remainderOf(const Layer& layer, const Form& form);

} // namespace pga::lowering
