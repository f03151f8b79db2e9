#pragma once

#include "core/base/support/error.h"
#include "core/readers/input/readers.h"

namespace pga {

/// What the user can choose for this input, as far as loading came.
struct LoadChoices : Offers {
    /// A graph's operators as `--ops` counts them, as far as they were read.
    std::shared_ptr<const IdVector<SourceId, SourceOperator>> operators{};
    std::shared_ptr<const nki::Kernel> kernel{}; ///< Its functions and their parameters.
    bool needsLeave = false; ///< It is a kernel, and nobody has asked for it to run.
    bool isFolder = false; ///< It is one, and does not hold just one module. So it may be a suite.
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
