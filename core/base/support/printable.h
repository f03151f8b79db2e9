#pragma once

#include <string>
#include <string_view>

namespace pga {

// Names come from users' files. Controls in them could drive a terminal, and invisible or direction-changing characters
// could make it show another name than the real one.

/// For one line of a terminal: such characters become \xNN or \uNNNN, and so do bytes that are not UTF-8.
std::string printable(std::string_view text);

/// The same for text of several lines, whose breaks stay.
std::string printableLines(std::string_view text);

/// For a window, which ASCII's controls cannot drive, so that those stay.
std::string printableInWindow(std::string_view text);

/// JSON with the same value, in which such characters are escaped.
std::string printableJson(std::string_view json);

} // namespace pga
