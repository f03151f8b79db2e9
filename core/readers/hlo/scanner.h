#pragma once

#include "core/base/support/error.h"

#include <cstdint>
#include <string>
#include <string_view>

namespace pga::hlo {

/// A cursor over HLO or MLIR text. Whatever takes a token first passes over blanks and comments.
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
    /// A name or a number of any kind, as it is written.
    std::string_view word(std::string_view what);
    std::int64_t integer();
    /// How the digits after a backslash are meant: XLA writes bytes past ASCII in octal, and MLIR in hexadecimal.
    enum class Escapes : std::uint8_t { Octal, Hexadecimal };
    /// With its escapes resolved.
    std::string quoted(Escapes escapes = Escapes::Octal);
    /// What stands between the quotes.
    std::string_view rawQuoted();
    /// From an opening bracket to its partner, both included.
    std::string_view bracketed();
    /// The same for angle brackets.
    std::string_view angled();
    /// An attribute's value of any form, as it is written.
    std::string_view rawValue();

    /// Calls `parseItem` at each item of a list with commas, and takes its `closer`.
    template <typename ParseItem>
    void itemsUntil(std::string_view closer, const ParseItem& parseItem)
    {
        if (accept(closer))
            return;
        do
            parseItem();
        while (accept(","));
        expect(closer);
    }

    /// All that was taken from `start` on.
    std::string_view textFrom(std::size_t start) const { return m_text.substr(start, m_offset - start); }
    /// A scanner that stands before `part`, which is a view of the same text.
    Scanner movedTo(std::string_view part) const;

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
