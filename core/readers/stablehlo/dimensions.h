#pragma once

#include "core/readers/stablehlo/syntax.h"

namespace pga::stablehlo {

/// The dimensions that a function's arguments leave open. JAX tells their formulas in the messages of the checks that
/// it puts first in the function. Without those, each is a symbol of its own, called ARGUMENT.AXIS.
class OpenDimensions {
public:
    explicit OpenDimensions(const Region& function);

    /// In order of appearance.
    const std::vector<std::string>& symbols() const { return m_symbols; }

    /// The arguments' types with every size stated. Throws Error (UnboundDimension or BadSetting).
    std::vector<Type> bound(const std::map<std::string, std::int64_t>& values) const;

private:
    struct Open {
        std::size_t argument = 0;
        std::size_t axis = 0;
        std::string formula;
    };

    const Region& m_function;
    std::vector<Open> m_open;
    std::vector<std::string> m_symbols;
};

} // namespace pga::stablehlo
