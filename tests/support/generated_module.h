#pragma once

#include "core/base/ir/module.h"

namespace pga::test {

/// A stack of one-dimensional convolutions with about this many instructions, and a third as many tensors, as in the
/// compiler's logs. Tiles and halos differ from layer to layer, so most cells of the standard grid differ too.
std::shared_ptr<const Module> generatedModule(std::size_t instructions);

} // namespace pga::test
