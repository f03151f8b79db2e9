#include "core/explore/load/lower_graph.h"

#include "core/base/ir/verify_module.h"
#include "core/lower/parts/graph_io.h"
#include "core/lower/parts/partition.h"
#include "core/lower/tile/lower.h"

#include <fmt/format.h>

#include <algorithm>

namespace pga {
namespace {

constexpr auto waysOut = "; `pga sweep` goes by parts and lists them, and --part NAME takes one. Or take a range of "
                         "operators with --ops FIRST:LAST";

std::size_t sweptInstructionsOf(const LoadOptions& options)
{
    return std::min(options.maxInstructions, options.mostSweptWhole);
}

/// Nothing if the graph is to go by parts.
std::optional<Module> wholeModuleOf(const Graph& graph, const Target& target, const LoadOptions& options,
                                    std::int64_t items, const std::stop_token& stop)
{
    const bool mustBeWhole = options.parting == Parting::Whole;
    if (mustBeWhole && isFolded(graph))
        throw Error(ErrorKind::TooLarge, {},
                    std::string("with its loops unrolled, the model is too large for one module") + waysOut);
    if (options.parting == Parting::Always || isFolded(graph))
        return std::nullopt;
    try {
        return lower(graph, target, {mustBeWhole ? options.maxInstructions : sweptInstructionsOf(options), items},
                     stop);
    } catch (const TooManyInstructions& refusal) {
        if (mustBeWhole)
            throw Error(refusal.kind(), refusal.place(), refusal.cause() + waysOut);
        return std::nullopt;
    }
}

LoadedParts lowerEach(const std::vector<GraphPart>& parts, const Target& target, std::size_t limit, std::int64_t items,
                      const std::stop_token& stop)
{
    LoadedParts loaded;
    std::size_t room = limit;
    for (const auto& [graph, role] : parts) {
        try {
            loaded.parts.push_back({asOnlyPart(lower(graph, target, {room, items}, stop)).parts.front().module, role});
        } catch (const TooManyInstructions&) {
            throw Error(ErrorKind::TooLarge, "part " + role.name,
                        fmt::format("with this, even the distinct parts pass the limit of {} instructions; take one "
                                    "with --part NAME, or a range of operators with --ops FIRST:LAST",
                                    limit));
        }
        room -= loaded.parts.back().module->instructions.size();
    }
    return loaded;
}

} // namespace

LoadedParts asOnlyPart(Module module)
{
    verifyModule(module);
    return {{{std::make_shared<const Module>(std::move(module))}}};
}

LoadedParts lowerGraph(const Graph& graph, const Target& target, const LoadOptions& options, std::int64_t items,
                       const std::stop_token& stop)
{
    if (std::optional<Module> whole =
            options.part.empty() ? wholeModuleOf(graph, target, options, items, stop) : std::nullopt)
        return asOnlyPart(std::move(*whole));
    const PartSizes sizes{static_cast<std::int64_t>(sweptInstructionsOf(options)),
                          static_cast<std::int64_t>(options.maxInstructions)};
    const std::vector<GraphPart> parts = partition(graph, target, sizes, stop);
    if (!options.part.empty()) {
        std::vector<std::string> names(parts.size());
        std::ranges::transform(parts, names.begin(), [](const GraphPart& part) { return part.role.name; });
        return asOnlyPart(
            lower(parts[indexOfPart(names, options.part)].graph, target, {options.maxInstructions, items}, stop));
    }
    LoadedParts loaded = lowerEach(parts, target, options.maxInstructions, items, stop);
    if (parts.size() > 1 || parts.front().role.repeats > 1)
        loaded.totals = {macsOf(graph), touchedBytesOf(graph)};
    return loaded;
}

std::size_t indexOfPart(const std::vector<std::string>& names, const std::string& wanted)
{
    auto found = std::ranges::find(names, wanted);
    // Thin layers are joined, as "layer_0..layer_3", and the first of them finds that part.
    if (found == names.end())
        found = std::ranges::find_if(names, [&](const std::string& name) { return name.starts_with(wanted + ".."); });
    if (found != names.end())
        return static_cast<std::size_t>(found - names.begin());
    throw Error(ErrorKind::BadSetting, "--part",
                wanted.empty() ? "this takes one part at a time, so name one of these:"
                               : fmt::format("no part is named '{}'; name one of these:", wanted),
                {}, names);
}

} // namespace pga
