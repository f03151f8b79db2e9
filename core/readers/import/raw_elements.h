#pragma once

#include "core/base/ir/dtype.h"

#include <optional>
#include <string_view>

namespace pga {

/// One element from the little-endian bytes that `bytes` starts with. Nothing for an 8-bit float.
std::optional<double> decodeElement(std::string_view bytes, DType type);
std::optional<double> decodeDouble(std::string_view bytes);

} // namespace pga
