#pragma once

#include "core/base/support/files.h"

namespace pga {

/// 64 lower-case hexadecimal digits, as `sha256sum` prints them.
std::string sha256Of(std::string_view bytes);
/// Of all the text that `produce` hands to its sink.
std::string sha256OfParts(const std::function<void(const TextSink&)>& produce);

} // namespace pga
