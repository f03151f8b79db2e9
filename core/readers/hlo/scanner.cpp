#include "core/readers/hlo/scanner.h"

#include <fmt/format.h>

#include <algorithm>
#include <charconv>

namespace pga::hlo {
namespace {

bool isDigit(char c)
{
    return c >= '0' && c <= '9';
}

bool isBlank(char c)
{
    return c == ' ' || (c >= '\t' && c <= '\r');
}

bool startsName(char c)
{
    return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z') || c == '_' || static_cast<unsigned char>(c) >= 0x80;
}

bool continuesName(char c)
{
    return startsName(c) || isDigit(c) || c == '.' || c == '-' || c == '$';
}

bool opens(char c)
{
    return c == '(' || c == '[' || c == '{';
}

bool closes(char c)
{
    return c == ')' || c == ']' || c == '}';
}

/// Takes one escape, without its backslash, off the front of `text`.
char takeEscape(std::string_view& text, Scanner::Escapes escapes)
{
    const std::size_t marks = text.front() == 'x' ? 1 : 0;
    const bool hexadecimal = marks == 1 || escapes == Scanner::Escapes::Hexadecimal;
    const std::string_view digits = text.substr(marks, hexadecimal ? 2 : 3);
    unsigned code = 0;
    const auto [end, error] = std::from_chars(digits.data(), digits.data() + digits.size(), code, hexadecimal ? 16 : 8);
    if (error == std::errc()) {
        text.remove_prefix(static_cast<std::size_t>(end - text.data()));
        return static_cast<char>(code);
    }
    const char letter = text.front();
    text.remove_prefix(1);
    return letter == 'n' || letter == 't' || letter == 'r' ? ' ' : letter;
}

} // namespace

bool Scanner::skipComment()
{
    const std::string_view rest = m_text.substr(m_offset);
    if (rest.starts_with("//")) {
        m_offset += std::min(rest.find('\n'), rest.size());
        return true;
    }
    if (!rest.starts_with("/*"))
        return false;
    const std::size_t end = rest.find("*/", 2);
    if (end == std::string_view::npos)
        failUnclosed(m_offset, "comment");
    m_offset += end + 2;
    return true;
}

void Scanner::skipBlanks()
{
    while (m_offset < m_text.size()) {
        if (isBlank(m_text[m_offset]))
            ++m_offset;
        else if (m_text[m_offset] != '/' || !skipComment())
            return;
    }
}

std::size_t Scanner::offset()
{
    skipBlanks();
    return m_offset;
}

std::size_t Scanner::line()
{
    const std::string_view passed = m_text.substr(m_linesCountedTo, offset() - m_linesCountedTo);
    m_line += static_cast<std::size_t>(std::ranges::count(passed, '\n'));
    m_linesCountedTo = m_offset;
    return m_line;
}

bool Scanner::atEnd()
{
    return offset() == m_text.size();
}

char Scanner::peek()
{
    return atEnd() ? '\0' : m_text[m_offset];
}

bool Scanner::accept(std::string_view token)
{
    if (!m_text.substr(offset()).starts_with(token))
        return false;
    m_offset += token.size();
    return true;
}

bool Scanner::acceptWord(std::string_view word)
{
    const std::size_t end = offset() + word.size();
    return (end >= m_text.size() || !continuesName(m_text[end])) && accept(word);
}

void Scanner::expect(std::string_view token)
{
    if (!accept(token))
        failExpecting(fmt::format("'{}'", token));
}

bool Scanner::atName()
{
    const char next = peek();
    return next == '%' || startsName(next);
}

bool Scanner::atInteger()
{
    const char next = peek();
    return next == '-' || isDigit(next);
}

std::string_view Scanner::name(std::string_view what)
{
    if (!atName())
        failExpecting(what);
    if (touches('%'))
        ++m_offset;
    const std::size_t start = m_offset;
    while (m_offset < m_text.size() && continuesName(m_text[m_offset]))
        ++m_offset;
    // A name at the very end was most likely cut short, and nothing legal ends in one.
    if (m_offset == start || m_offset == m_text.size())
        failExpecting(what);
    return m_text.substr(start, m_offset - start);
}

std::string_view Scanner::word(std::string_view what)
{
    const std::size_t start = offset();
    while (m_offset < m_text.size() && (continuesName(m_text[m_offset]) || m_text[m_offset] == '+'))
        ++m_offset;
    if (m_offset == start)
        failExpecting(what);
    return textFrom(start);
}

std::int64_t Scanner::integer()
{
    std::int64_t value = 0;
    const auto [end, error] = std::from_chars(m_text.data() + offset(), m_text.data() + m_text.size(), value);
    if (error == std::errc::result_out_of_range)
        failAt(m_offset, ErrorKind::TooLarge, "this number does not fit in 64 bits");
    if (error != std::errc())
        failExpecting("a whole number");
    m_offset = static_cast<std::size_t>(end - m_text.data());
    return value;
}

void Scanner::skipQuoted()
{
    const std::size_t start = m_offset;
    for (++m_offset; m_offset < m_text.size(); ++m_offset) {
        if (m_text[m_offset] == '\\') {
            ++m_offset;
        } else if (m_text[m_offset] == '"') {
            ++m_offset;
            return;
        }
    }
    failUnclosed(start, "string");
}

std::string_view Scanner::rawQuoted()
{
    if (peek() != '"')
        failExpecting("a quoted string");
    const std::size_t start = m_offset + 1;
    skipQuoted();
    return m_text.substr(start, m_offset - 1 - start);
}

std::string Scanner::quoted(Escapes escapes)
{
    std::string_view rest = rawQuoted();
    std::string result;
    while (!rest.empty()) {
        const char character = rest.front();
        rest.remove_prefix(1);
        result += character == '\\' && !rest.empty() ? takeEscape(rest, escapes) : character;
    }
    return result;
}

std::string_view Scanner::bracketed()
{
    if (!opens(peek()))
        failExpecting("an opening bracket");
    const std::size_t start = m_offset;
    std::size_t depth = 0;
    while (m_offset < m_text.size()) {
        const char character = m_text[m_offset];
        if (character == '"') {
            skipQuoted();
        } else if (character != '/' || !skipComment()) {
            ++m_offset;
            if (opens(character))
                ++depth;
            else if (closes(character) && --depth == 0)
                return m_text.substr(start, m_offset - start);
        }
    }
    failUnclosed(start, "bracket");
}

std::string_view Scanner::angled()
{
    if (peek() != '<')
        failExpecting("'<'");
    const std::size_t start = m_offset;
    for (std::size_t depth = 0; m_offset < m_text.size();) {
        const char character = m_text[m_offset];
        if (character == '"') {
            skipQuoted();
            continue;
        }
        ++m_offset;
        if (character == '<')
            ++depth;
        else if (character == '>' && m_text[m_offset - 2] != '-' && --depth == 0)
            return textFrom(start);
    }
    failUnclosed(start, "bracket");
}

Scanner Scanner::movedTo(std::string_view part) const
{
    Scanner moved(m_text);
    moved.m_offset = static_cast<std::size_t>(part.data() - m_text.data());
    return moved;
}

void Scanner::skipWord()
{
    while (m_offset < m_text.size()) {
        const char character = m_text[m_offset];
        if (isBlank(character) || character == ',' || closes(character))
            return;
        if (character == '"')
            skipQuoted();
        else if (opens(character))
            bracketed();
        else
            ++m_offset;
    }
}

std::string_view Scanner::rawValue()
{
    const std::size_t start = offset();
    skipWord();
    if (m_offset == start)
        failExpecting("a value");
    // A literal is two words, as in `s32[2] {1, 2}`. No instruction starts as the second does.
    const std::size_t end = m_offset;
    if (peek() == '{' || atInteger() || acceptWord("true") || acceptWord("false"))
        skipWord();
    else
        m_offset = end;
    return m_text.substr(start, m_offset - start);
}

void Scanner::failExpecting(std::string_view what)
{
    const std::string_view rest = m_text.substr(offset());
    if (std::ranges::all_of(rest, continuesName))
        failAt(m_text.size(), ErrorKind::Malformed, fmt::format("the file ends before {}; is it truncated?", what));
    std::string found(rest.substr(0, std::min<std::size_t>(rest.find_first_of(" \r\n"), 24)));
    std::ranges::replace_if(found, [](char c) { return c < ' ' || c > '~'; }, '?');
    failAt(m_offset, ErrorKind::Malformed, fmt::format("expected {}, found '{}'", what, found));
}

void Scanner::failUnclosed(std::size_t start, std::string_view what) const
{
    failAt(start, ErrorKind::Malformed, fmt::format("the file ends before this {} is closed; is it truncated?", what));
}

void Scanner::failAt(std::size_t offset, ErrorKind kind, const std::string& cause) const
{
    throw Error(kind, placeInText(m_text, offset), cause);
}

} // namespace pga::hlo
