#pragma once

#include <string_view>

namespace pga {

/// For content that no reader takes: what it seems to be, and what to do instead. Empty if there is no telling.
std::string_view adviceOnLookalike(std::string_view start);

} // namespace pga
