#pragma once

#include <string>
#include <string_view>

namespace pga {

/// The length of the character that `text` starts with, or 0 if that is not well-formed UTF-8.
constexpr std::size_t utf8Length(std::string_view text)
{
    const auto byte = [&](std::size_t index) { return static_cast<unsigned char>(text[index]); };
    const unsigned lead = byte(0);
    if (lead < 0x80)
        return 1;
    const std::size_t length = 2 + static_cast<std::size_t>(lead >= 0xE0) + static_cast<std::size_t>(lead >= 0xF0);
    if (lead < 0xC2 || lead > 0xF4 || text.size() < length)
        return 0;
    for (std::size_t index = 1; index < length; ++index) {
        if ((byte(index) & 0xC0U) != 0x80)
            return 0;
    }
    const bool overlong = (lead == 0xE0 && byte(1) < 0xA0) || (lead == 0xF0 && byte(1) < 0x90);
    const bool noCharacter = (lead == 0xED && byte(1) > 0x9F) || (lead == 0xF4 && byte(1) > 0x8F);
    return overlong || noCharacter ? 0 : length;
}

/// With U+FFFD for each byte that is not UTF-8, as JSON will have it.
inline std::string wellFormed(std::string_view text)
{
    std::string result;
    while (!text.empty()) {
        const std::size_t length = utf8Length(text);
        result += length == 0 ? "\uFFFD" : text.substr(0, length);
        text.remove_prefix(length == 0 ? 1 : length);
    }
    return result;
}

} // namespace pga
