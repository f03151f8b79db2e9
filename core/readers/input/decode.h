#pragma once

#include <stop_token>
#include <string>
#include <string_view>

namespace pga {

/// The most that gzip may unpack to, or that may come through a pipe.
constexpr std::size_t maxStreamBytes = std::size_t{512} << 20;

/// Whether it is gzip or UTF-16.
bool needsDecoding(std::string_view content);

/// Undoes what saving a file can add: gzip, a byte-order mark, and the UTF-16 that one announces. Throws Error or
/// Stopped.
std::string decodeContent(std::string content, const std::stop_token& stop = {});

/// As much of the decoded content as the first bytes of a file give, up to about `maxBytes`. It throws no Error.
std::string decodeStart(std::string_view start, std::size_t maxBytes);

} // namespace pga
