#pragma once

#include "core/base/support/error.h"

#include <cstdint>
#include <string>
#include <string_view>

namespace pga::hlo {

/// A cursor over HLO text. Whatever takes a token first passes over blanks and comments.
/// Failures throw Error with the line and column.
class Scanner {
public:
    explicit Scanner(std::string_view text)
        : m_text(text)
    {
    }

    /// The next character, or zero at the end.
    char peek();
    bool atEnd();
    bool accept(std::string_view token);
    /// As accept(), but not where `word` is only the start of a name.
    bool acceptWord(std::string_view word);
    void expect(std::string_view token);

    bool atName();
    bool atInteger();
    /// Without any leading %. `what` is for the message: "an operand".
    std::string_view name(std::string_view what);
    /// Whether the very next character, with no blank before it, is `character`.
    bool touches(char character) const { return m_offset < m_text.size() && m_text[m_offset] == character; }
    std::int64_t integer();
    /// With its escapes resolved.
    std::string quoted();
    /// From an opening bracket to its partner, both included.
    std::string_view bracketed();
    /// An attribute's value of any form, as it is written.
    std::string_view rawValue();

    /// Where the next token starts.
    std::size_t offset();
    std::size_t line();

    [[noreturn]] void failExpecting(std::string_view what);
    [[noreturn]] void failAt(std::size_t offset, ErrorKind kind, const std::string& cause) const;

private:
    void skipBlanks();
    bool skipComment();
    void skipQuoted();
    void skipWord();
    [[noreturn]] void failUnclosed(std::size_t start, std::string_view what) const;

    std::string_view m_text;
    std::size_t m_offset = 0;
    std::size_t m_line = 1;
    std::size_t m_linesCountedTo = 0;
};

} // namespace pga::hlo
