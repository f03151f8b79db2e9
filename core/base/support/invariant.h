#pragma once

#include <source_location>
#include <stdexcept>

namespace pga {

/// A fault of the engine itself, which no input should be able to cause.
class BrokenInvariant : public std::logic_error {
public:
    BrokenInvariant(const char* claim, std::source_location place);
};

/// States what the code relies on. It is checked in every build, since a wrong score is worse than none.
inline void ensure(bool holds, const char* claim, std::source_location place = std::source_location::current())
{
    if (!holds) [[unlikely]]
        throw BrokenInvariant(claim, place);
}

} // namespace pga
