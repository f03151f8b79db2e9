#include "core/base/support/printable.h"

#include "core/base/support/utf8.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>

namespace pga {
namespace {

/// `character` is one well-formed character.
std::uint32_t codePointOf(std::string_view character)
{
    const auto lead = static_cast<unsigned char>(character.front());
    std::uint32_t code = character.size() == 1 ? lead : lead & (0x7FU >> character.size());
    for (const char byte : character.substr(1))
        code = code << 6U | (static_cast<unsigned char>(byte) & 0x3FU);
    return code;
}

bool isUnprintable(std::uint32_t code)
{
    // The joiners U+200C and U+200D stay, since Persian and emoji are spelt with them.
    constexpr auto ranges = std::to_array<std::pair<std::uint32_t, std::uint32_t>>({
        {0x0000, 0x001F}, // C0 controls
        {0x007F, 0x009F}, // DEL, and C1 controls
        {0x061C, 0x061C}, // Arabic letter mark
        {0x200B, 0x200B}, // Zero-width space
        {0x200E, 0x200F}, // Direction marks
        {0x2028, 0x202E}, // Line and paragraph separators, embeddings and overrides
        {0x2060, 0x2069}, // Invisible operators, and isolates
        {0xFEFF, 0xFEFF}, // Byte-order mark
    });
    return std::ranges::any_of(ranges, [&](auto range) { return range.first <= code && code <= range.second; });
}

enum class Context : std::uint8_t { Line, Lines, Window, Json };

std::string escaped(std::string_view text, Context context)
{
    std::string result;
    result.reserve(text.size());
    while (!text.empty()) {
        const std::size_t length = utf8Length(text);
        const std::string_view character = text.substr(0, std::max<std::size_t>(length, 1));
        text.remove_prefix(character.size());
        const std::uint32_t code = codePointOf(character);
        const bool isLayout = (context == Context::Lines && code == '\n') || (context >= Context::Window && code < ' ');
        if (length > 0 && (isLayout || !isUnprintable(code)))
            result += character;
        else if (character.size() == 1 && context != Context::Json)
            result += fmt::format("\\x{:02x}", code);
        else
            result += fmt::format("\\u{:04x}", code);
    }
    return result;
}

} // namespace

std::string printable(std::string_view text)
{
    return escaped(text, Context::Line);
}

std::string printableLines(std::string_view text)
{
    return escaped(text, Context::Lines);
}

std::string printableInWindow(std::string_view text)
{
    return escaped(text, Context::Window);
}

std::string printableJson(std::string_view json)
{
    return escaped(json, Context::Json);
}

} // namespace pga
