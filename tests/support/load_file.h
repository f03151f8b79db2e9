#pragma once

#include "core/frontend/load/input.h"
#include "core/frontend/load/load.h"

namespace pga::test {

/// The module alone, without a study.
inline LoadedModule loadFile(const std::filesystem::path& path, const LoadOptions& options = {})
{
    Input input = readInput(path);
    return loadContent(std::move(input.content), input.name, options);
}

} // namespace pga::test
