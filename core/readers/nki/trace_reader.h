#pragma once

#include "core/base/support/json_reader.h"
#include "core/readers/nki/kernel.h"

namespace pga::nki {

/// "line 42" in the kernel's own file, whose name may change, and "helpers.py, line 17" in another.
std::string placeIn(const Kernel& kernel, const std::filesystem::path& file, std::int64_t line);

/// "at line 42, CAUSE", as a score's reason.
std::string reasonAt(const std::string& place, std::string_view cause);

/// `header` has the tables that `words` refer to; see recorder.py. Each line of the kernel is a model operator.
/// Throws Error or Stopped.
Trace readTrace(JsonValue header, std::string_view words, const Kernel& kernel, const Call& call, const Target& target,
                const std::stop_token& stop);

} // namespace pga::nki
