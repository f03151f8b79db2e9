#pragma once

#include "core/explore/settings/settings.h"

namespace pga {

using VariantId = Id<struct VariantTag>;

/// The settings under which each module of a suite is swept once.
struct Variant {
    std::string label{}; ///< "target=trn2, batch=8"; empty if nothing is varied.
    SweepSettings settings{};
};

/// Every combination of the `--vary` texts, the last changing fastest. Each is "target=trn1,trn2" or the like, with a
/// setting that could be an axis. Throws Error (BadSetting), or one that names a target's file.
IdVector<VariantId, Variant> variantsOf(const SweepSettings& settings, const std::vector<std::string>& varied);

} // namespace pga
