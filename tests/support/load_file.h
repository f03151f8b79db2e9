#pragma once

#include "core/frontend/load/input.h"
#include "core/frontend/load/load.h"

namespace pga::test {

/// The module alone, without a study. A graph is lowered for trn1.
inline LoadedModule loadText(std::string content, const std::string& name, const LoadOptions& options = {},
                             const ReadBeside& readBeside = {})
{
    static const Target trn1 = loadTarget("trn1");
    return loadContent(std::move(content), name, trn1, options, {}, readBeside);
}

inline LoadedModule loadFile(const std::filesystem::path& path, const LoadOptions& options = {})
{
    Input input = readInput(path);
    return loadText(std::move(input.content), input.name, options, filesBeside(input.path));
}

} // namespace pga::test
