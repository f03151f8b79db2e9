#pragma once

#include "core/explore/load/dimensions.h"
#include "core/explore/load/load.h"
#include "core/readers/input/input.h"

namespace pga::test {

/// What an input gives, before any analysis.
struct LoadedModule : Model {
    std::vector<LoadedPart> parts;
    decltype(LoadedParts::totals) totals;
};

/// The modules alone, without a study. A graph is lowered for trn1.
inline LoadedModule load(Input input, const LoadOptions& options = {})
{
    static const Target trn1 = loadTarget("trn1");
    const Input plain = decoded(std::move(input));
    Model model = readModel(plain, options);
    LoadOptions applied = options;
    settleDimensions(model, applied, model.warnings);
    const LoadedParts lowered = lowerModel(model, plain.name, trn1, applied);
    return {model, lowered.parts, lowered.totals};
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
