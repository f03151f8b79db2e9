#include "core/base/support/invariant.h"

#include <fmt/format.h>

#include <filesystem>

namespace pga {

BrokenInvariant::BrokenInvariant(const char* claim, std::source_location place)
    : std::logic_error(fmt::format("{}:{} relies on this, but it does not hold: {}",
                                   std::filesystem::path(place.file_name()).filename().string(), place.line(), claim))
{
}

} // namespace pga
