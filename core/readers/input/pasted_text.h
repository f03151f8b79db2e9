#pragma once

#include <optional>
#include <string>
#include <string_view>

namespace pga {

/// Blanks what a log or a web page has added to a module's text: the prefixes of a log's lines and its other messages,
/// colours, code fences, and spaces that are not ASCII. Lines keep their numbers. Nothing if the text is clean.
std::optional<std::string> withoutPasteMarks(std::string_view text);

} // namespace pga
