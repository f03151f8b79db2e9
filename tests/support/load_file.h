#pragma once

#include "core/explore/load/load.h"
#include "core/readers/input/input.h"

namespace pga::test {

/// The modules alone, without a study. A graph is lowered for trn1.
inline LoadedModule load(Input input, const LoadOptions& options = {})
{
    static const Target trn1 = loadTarget("trn1");
    return loadInput(std::move(input), trn1, options);
}

inline LoadedModule loadText(std::string content, const std::string& name, const LoadOptions& options = {})
{
    return load({name, std::move(content)}, options);
}

inline LoadedModule loadFile(const std::filesystem::path& path, const LoadOptions& options = {})
{
    return load(readInput(path), options);
}

/// Of one that is taken whole.
inline std::shared_ptr<const Module> moduleOf(const LoadedModule& loaded)
{
    return loaded.parts.at(0).module;
}

} // namespace pga::test
