#include "core/base/support/json_writer.h"

#include "core/base/support/utf8.h"

#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>
#include <utility>

namespace pga {
namespace {

template <typename Number, typename... Format>
JsonWriter& writeNumber(JsonWriter& writer, Number number, Format... format)
{
    std::array<char, 32> digits{};
    const char* end = std::to_chars(digits.data(), digits.data() + digits.size(), number, format...).ptr;
    return writer.raw({digits.data(), end});
}

} // namespace

void appendJsonString(std::string& out, std::string_view text)
{
    const auto isPlain = [](unsigned char c) { return c >= 0x20 && c < 0x80 && c != '"' && c != '\\'; };
    out += '"';
    while (true) {
        const auto plain = static_cast<std::size_t>(std::ranges::find_if_not(text, isPlain) - text.begin());
        out += text.substr(0, plain);
        text.remove_prefix(plain);
        if (text.empty())
            break;
        const auto c = static_cast<unsigned char>(text.front());
        const std::size_t length = utf8Length(text);
        if (c == '"' || c == '\\') {
            out += {'\\', text.front()};
        } else if (c < 0x20) {
            constexpr std::string_view digits = "0123456789abcdef";
            out += {'\\', 'u', '0', '0', digits[c / 16], digits[c % 16]};
        } else {
            out += length > 0 ? text.substr(0, length) : "\\ufffd";
        }
        text.remove_prefix(std::max<std::size_t>(length, 1));
    }
    out += '"';
}

std::string jsonString(std::string_view text)
{
    std::string quoted;
    appendJsonString(quoted, text);
    return quoted;
}

JsonWriter& JsonWriter::key(std::string_view name)
{
    value(name);
    m_text += m_depth <= m_brokenDepth ? ": " : ":";
    m_afterKey = true;
    return *this;
}

JsonWriter& JsonWriter::raw(std::string_view json)
{
    if (!json.empty()) {
        separate();
        m_text += json;
    }
    return *this;
}

JsonWriter& JsonWriter::value(std::string_view text)
{
    separate();
    appendJsonString(m_text, text);
    return *this;
}

JsonWriter& JsonWriter::value(double number)
{
    if (!std::isfinite(number))
        return null();
    // Written out in full, this would be a whole number too long for a parser's 64 bits.
    return std::abs(number) >= 0x1p63 ? writeNumber(*this, number, std::chars_format::scientific)
                                      : writeNumber(*this, number);
}

std::string JsonWriter::take()
{
    return std::exchange(m_text, {});
}

JsonWriter& JsonWriter::open(char bracket)
{
    separate();
    m_text += bracket;
    ++m_depth;
    m_containerIsEmpty = true;
    return *this;
}

JsonWriter& JsonWriter::close(char bracket)
{
    const bool wasBroken = m_depth-- <= m_brokenDepth;
    if (wasBroken && !m_containerIsEmpty)
        breakLine();
    m_text += bracket;
    m_containerIsEmpty = false;
    if (wasBroken && m_depth == 0)
        m_text += '\n';
    return *this;
}

JsonWriter& JsonWriter::integer(std::int64_t number)
{
    return writeNumber(*this, number);
}

void JsonWriter::separate()
{
    if (std::exchange(m_afterKey, false))
        return;
    if (!std::exchange(m_containerIsEmpty, false))
        m_text += ',';
    if (m_depth > 0 && m_depth <= m_brokenDepth)
        breakLine();
}

void JsonWriter::breakLine()
{
    m_text += '\n';
    m_text.append(static_cast<std::size_t>(m_depth), ' ');
}

} // namespace pga
