#pragma once

#include <exception>
#include <stop_token>

namespace pga {

/// Thrown out of any stage whose stop token was triggered.
class Stopped : public std::exception {
public:
    const char* what() const noexcept override { return "stopped"; }
};

inline void throwIfStopped(const std::stop_token& stop)
{
    if (stop.stop_requested())
        throw Stopped();
}

} // namespace pga
