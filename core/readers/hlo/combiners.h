#pragma once

#include "core/readers/hlo/syntax.h"
#include "core/readers/import/composer.h"

/// What the computation of a reduction or a scatter does with two values.
namespace pga::hlo {

/// The instruction that gives result `index`, behind any casts.
const Instruction& resultOf(const Computation& computation, std::size_t index);
/// The function that gives result `index`, if that amounts to one function of two parameters.
std::optional<Function> combinerOf(Composer& graph, const Computation& computation, std::size_t index);

} // namespace pga::hlo
