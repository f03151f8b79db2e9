#include "core/readers/stablehlo/scanner.h"

#include <fmt/format.h>

namespace pga::stablehlo {

Scanner Scanner::at(std::string_view part) const
{
    Scanner moved = *this;
    static_cast<hlo::Scanner&>(moved) = movedTo(part);
    return moved;
}

std::optional<Scanner> Scanner::takeAlias()
{
    constexpr std::size_t mostBytesRead = std::size_t{32} << 20;
    const std::size_t start = offset();
    Scanner after = *this;
    if (m_aliases->definitions.empty() || (!after.accept("!") && !after.accept("#")) || !after.atName())
        return std::nullopt;
    after.word("an alias");
    const auto found = m_aliases->definitions.find(after.textFrom(start));
    // A definition stands before its uses, so none leads back to itself.
    if (found == m_aliases->definitions.end() || std::to_address(found->second.end()) > after.textFrom(start).data())
        return std::nullopt;
    m_aliases->bytesRead += found->second.size();
    if (m_aliases->bytesRead > mostBytesRead)
        failAt(start, ErrorKind::TooLarge, fmt::format("the aliases stand for more than {} MiB", mostBytesRead >> 20));
    *this = after;
    return at(found->second);
}

} // namespace pga::stablehlo
