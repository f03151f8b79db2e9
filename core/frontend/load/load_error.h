#pragma once

#include "core/base/support/error.h"
#include "core/frontend/load/folder.h"

namespace pga {

/// What the user can choose for this input, as far as loading came.
struct LoadChoices : Offers {
    std::size_t operatorCount = 0;
    std::optional<OperatorRange> fittingOperators{}; ///< After a refusal for size: a range to try instead.
    std::vector<FoundModule> modules{}; ///< For a folder.
};

/// Every failure to load. Its choices let a dialog ask for what is missing.
class LoadError : public Error {
public:
    explicit LoadError(const Error& error, LoadChoices choices = {})
        : Error(error)
        , m_choices(std::move(choices))
    {
    }

    const LoadChoices& choices() const { return m_choices; }

private:
    LoadChoices m_choices;
};

} // namespace pga
