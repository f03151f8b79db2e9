#include "core/base/support/json_syntax.h"

#include "core/base/support/error.h"
#include "core/base/support/utf8.h"

#include <algorithm>
#include <charconv>
#include <cstdint>

namespace pga {
namespace {

constexpr int maxDepth = 1000;

bool isNonFinite(std::string_view word)
{
    return word == "NaN" || word == "Infinity" || word == "-Infinity";
}

template <typename Number>
bool parsesAs(std::string_view word)
{
    Number number{};
    const auto [end, error] = std::from_chars(word.begin(), word.end(), number);
    return error == std::errc() && end == word.end();
}

bool isNumber(std::string_view word)
{
    const auto isDigit = [](char c) { return c >= '0' && c <= '9'; };
    const std::string_view digits = word.substr(word.starts_with('-') ? 1 : 0);
    if (digits.empty() || !isDigit(digits.front()) || !isDigit(digits.back()))
        return false;
    if (digits.size() > 1 && digits[0] == '0' && isDigit(digits[1]))
        return false;
    if (std::ranges::all_of(digits, isDigit))
        return parsesAs<std::int64_t>(word) || parsesAs<std::uint64_t>(word);
    return parsesAs<double>(word);
}

class SyntaxChecker {
public:
    explicit SyntaxChecker(std::string_view text)
        : m_text(text)
    {
    }

    std::string run() &&
    {
        value(0);
        if (m_at = m_text.find_first_not_of(spaces, m_at); m_at != std::string_view::npos)
            fail("there is more text after the end of the JSON");
        return m_strict.append(m_text.substr(m_copied));
    }

private:
    static constexpr std::string_view spaces = " \t\r\n";

    [[noreturn]] void fail(const std::string& cause) const
    {
        throw Error(ErrorKind::Malformed, placeInText(m_text, m_at),
                    m_at < m_text.size() ? cause : "the JSON ends too early; the file may be truncated");
    }

    bool take(char wanted)
    {
        m_at = std::min(m_text.find_first_not_of(spaces, m_at), m_text.size());
        const bool found = m_at < m_text.size() && m_text[m_at] == wanted;
        m_at += found ? 1 : 0;
        return found;
    }

    void value(int depth)
    {
        if (depth > maxDepth)
            fail("the JSON is nested more than " + std::to_string(maxDepth) + " deep");
        if (take('{'))
            items('}', depth);
        else if (take('['))
            items(']', depth);
        else if (take('"'))
            restOfString();
        else
            word();
    }

    void items(char closer, int depth)
    {
        if (take(closer))
            return;
        do {
            if (closer == '}')
                key();
            value(depth + 1);
        } while (take(','));
        if (!take(closer))
            fail(std::string("expected ',' or '") + closer + "'");
    }

    void key()
    {
        if (!take('"'))
            fail("expected a key in double quotes");
        restOfString();
        if (!take(':'))
            fail("expected ':'");
    }

    void restOfString()
    {
        while (m_at >= m_text.size() || m_text[m_at] != '"') {
            if (m_at >= m_text.size() || static_cast<unsigned char>(m_text[m_at]) < 0x20)
                fail("a string is not closed");
            const bool escapes = m_text[m_at] == '\\';
            const std::size_t length = escapes ? 2 : utf8Length(m_text.substr(m_at));
            if (length == 0)
                fail("the text is not UTF-8");
            if (escapes && m_text.find_first_of("\"\\/bfnrtu", m_at + 1) != m_at + 1 && m_at + 1 < m_text.size())
                fail("a backslash in a string must be doubled");
            m_at = std::min(m_at + length, m_text.size());
        }
        ++m_at;
    }

    void word()
    {
        const std::size_t end = std::min(m_text.find_first_of(" \t\r\n,:]}", m_at), m_text.size());
        const std::string_view found = m_text.substr(m_at, end - m_at);
        if (isNonFinite(found)) {
            m_strict.append(m_text.substr(m_copied, m_at - m_copied)).append(R"("\u0000)").append(found) += '"';
            m_copied = end;
        } else if (found != "true" && found != "false" && found != "null" && !isNumber(found)) {
            m_at = end == m_text.size() ? end : m_at;
            fail("expected a value: a string, a number within 64 bits, true, false, null, '[' or '{'");
        }
        m_at = end;
    }

    std::string_view m_text;
    std::size_t m_at = 0;
    std::string m_strict;
    std::size_t m_copied = 0; // How much of m_text is in m_strict.
};

} // namespace

std::string checkedJson(std::string_view text)
{
    return SyntaxChecker(text).run();
}

std::optional<std::string_view> unquotedNonFinite(std::string_view content)
{
    if (content.starts_with('\0') && isNonFinite(content.substr(1)))
        return content.substr(1);
    return std::nullopt;
}

} // namespace pga
