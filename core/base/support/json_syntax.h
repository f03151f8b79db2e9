#pragma once

#include <optional>
#include <string>
#include <string_view>

namespace pga {

/// Throws Error (Malformed) at the first fault in `text`. Otherwise returns it as strict JSON, in which NaN and
/// Infinity have become marked strings.
std::string checkedJson(std::string_view text);

/// The bare word that such a marked string stands for.
std::optional<std::string_view> unquotedNonFinite(std::string_view content);

} // namespace pga
