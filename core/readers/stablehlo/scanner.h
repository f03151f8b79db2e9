#pragma once

#include "core/readers/hlo/scanner.h"

#include <optional>
#include <unordered_map>

namespace pga::stablehlo {

/// The definitions of `!type` and `#attribute`, by those names. Each is a view of the text.
struct Aliases {
    std::unordered_map<std::string_view, std::string_view> definitions{};
    std::size_t bytesRead = 0; ///< Through all their uses. Aliases of aliases could make a short file endless.
};

/// A cursor over MLIR text, which knows its aliases.
class Scanner : public hlo::Scanner {
public:
    Scanner(std::string_view text, Aliases& aliases)
        : hlo::Scanner(text)
        , m_aliases(&aliases)
    {
    }

    /// A scanner that stands before `part`, which is a view of the same text.
    Scanner at(std::string_view part) const;
    /// If an alias comes next, this takes it, and gives a scanner that stands before its definition.
    std::optional<Scanner> takeAlias();

private:
    Aliases* m_aliases;
};

} // namespace pga::stablehlo
