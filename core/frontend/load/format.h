#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

namespace pga {

enum class Format : std::uint8_t { Bir, HloText, HloProto, Onnx };

/// For users: "BIR JSON", "binary HLO"...
std::string_view nameOf(Format format);

/// Tells the format from the first part of decoded content. Any JSON object counts as BIR.
std::optional<Format> detectFormat(std::string_view start);

/// Why content of no known format cannot be opened: what it seems to be, and what to do instead.
std::string describeForeign(std::string_view start);

} // namespace pga
