#pragma once

#include <stop_token>
#include <string>

namespace pga::nki {

/// Runs the tracer in that Python, or in the one that PGA_PYTHON names, and gives its answer. Whatever it
/// prints is dropped, and whatever it started ends with it. Throws Error, or Stopped.
std::string runTracer(const std::string& python, const std::string& request, const std::stop_token& stop);

} // namespace pga::nki
