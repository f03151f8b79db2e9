#include "core/explore/load/load.h"

#include "core/explore/load/dimensions.h"
#include "core/explore/load/kernel_call.h"
#include "core/graph/ir/roles.h"
#include "core/graph/simplify/simplify.h"
#include "core/readers/input/decode.h"

#include <fmt/format.h>

#include <algorithm>

namespace pga {
namespace {

/// It fills in `model` as it goes, so that the choices outlast a failure.
Reader::Content readContent(Model& model, std::string_view content, LoadOptions options, const ReadBeside& readBeside,
                            const std::stop_token& stop)
{
    model.reader = &requireReader(content);
    options.dimensions = sizesOf(options);
    Reader::Content read = model.reader->read({content, options, model.choices, readBeside, stop});
    if (auto* imported = std::get_if<ImportedGraph>(&read)) {
        model.modelName = imported->name;
        model.warnings = imported->warnings;
        model.otherDimensions = imported->otherDimensions;
        if (options.operators)
            imported->graph = takeOperators(imported->graph, *options.operators);
    }
    return read;
}

void readKernel(Model& model, const nki::Script& script, const Input& input, const LoadOptions& options,
                const std::stop_token& stop)
{
    model.choices.needsLeave = !input.mayRun;
    if (!input.mayRun) {
        throw Error(ErrorKind::Unsupported, {},
                    "this is Python, which runs only where it is the one file that a command names; for a suite of "
                    "kernels, sweep each with --record");
    }
    // One that comes from no file has no helpers beside it. Nothing in the current folder may pass for one.
    const bool hasFolder = std::filesystem::is_regular_file(input.path) && input.path != "/dev/stdin";
    model.kernel = std::make_shared<const nki::Kernel>(nki::outline(
        script, hasFolder ? input.path : std::filesystem::path("/dev/null") / input.name, options.traceLimits, stop));
    model.choices.kernel = model.kernel;
}

std::int64_t itemsOf(const Graph& graph, const LoadOptions& options)
{
    const Sizes sizes = sizesOf(options);
    const auto named = std::ranges::find_if(sizes, isBatchName, &Sizes::value_type::first);
    if (!options.items.empty())
        return std::max<std::int64_t>(sizeByFormula(options.items, sizes, "items"), 1);
    return std::clamp<std::int64_t>(named == sizes.end() ? Roles(graph).batchOf(graph) : named->second, 1, maxItems);
}

/// Nothing if the options ask for none.
std::optional<Graph> withCasts(const Graph& graph, const LoadOptions& options, const std::stop_token& stop)
{
    std::optional<Graph> cast;
    const auto soFar = [&]() -> const Graph& { return cast ? *cast : graph; };
    if (options.floatType)
        cast = castFloats(soFar(), *options.floatType);
    if (options.autoCast != AutoCast::None)
        cast = autoCast(soFar(), options.autoCast, stop);
    if (options.weights != WeightType::AsTheyAre)
        cast = narrowWeights(soFar(), options.weights, stop);
    return cast;
}

} // namespace

Input decoded(Input input, const std::stop_token& stop)
{
    try {
        input.content = decodeContent(std::move(input.content), stop);
    } catch (const Error& error) {
        throw LoadError(error.inFile(input.name));
    }
    return input;
}

Model readModel(const Input& input, const LoadOptions& options, const std::stop_token& stop)
{
    Model model;
    try {
        Reader::Content content = readContent(model, input.content, options, input.readerOfExcerpts(), stop);
        if (auto* module = std::get_if<Module>(&content)) {
            model.modelName = module->tables->functionName;
            model.tiles = asOnlyPart(std::move(*module)).parts.front().module;
        } else if (auto* compiled = std::get_if<neff::Compiled>(&content)) {
            model.warnings = std::move(compiled->warnings);
            model.tiles = asOnlyPart(std::move(compiled->module)).parts.front().module;
            model.program = std::make_shared<const Program>(std::move(compiled->program));
        } else if (const auto* script = std::get_if<nki::Script>(&content)) {
            readKernel(model, *script, input, options, stop);
        } else {
            model.graph =
                std::make_shared<const Graph>(simplify(std::get<ImportedGraph>(std::move(content)).graph, stop));
            model.choices.operators = {model.graph, &model.graph->sources};
        }
    } catch (const Error& error) {
        throw LoadError(error.inFile(input.name), model.choices);
    }
    return model;
}

LoadedParts lowerModel(const Model& model, const std::string& name, const Target& target, const LoadOptions& options,
                       const std::stop_token& stop)
{
    if (model.tiles)
        return {{{model.tiles}}};
    try {
        if (model.kernel)
            return traceKernel(*model.kernel, target, options, stop);
        const std::optional<Graph> cast = withCasts(*model.graph, options, stop);
        return lowerGraph(cast ? *cast : *model.graph, target, options, itemsOf(*model.graph, options), stop);
    } catch (const Error& error) {
        throw LoadError(error.inFile(name), model.choices);
    }
}

ImportedGraph readGraph(std::string content, const LoadOptions& options, const std::stop_token& stop)
{
    Model model;
    Reader::Content read = readContent(model, decodeContent(std::move(content), stop), options, {}, stop);
    auto* imported = std::get_if<ImportedGraph>(&read);
    if (imported == nullptr)
        throw Error(ErrorKind::Unsupported, {}, fmt::format("{} holds tiles, not a graph", model.reader->name));
    LoadOptions applied = options;
    settleDimensions(model, applied, imported->warnings);
    if (std::optional<Graph> cast = withCasts(imported->graph, options, stop))
        imported->graph = *std::move(cast);
    return std::move(*imported);
}

std::vector<std::string> dimensionsOf(Input input, LoadOptions options, const std::stop_token& stop)
{
    Model model;
    try {
        input = decoded(std::move(input), stop);
        readContent(model, input.content, options, input.readerOfExcerpts(), stop);
    } catch (const Error&) {
        return model.choices.dimensions;
    }
    options.dropsUnknownNames = true;
    settleDimensions(model, options, model.warnings);
    std::vector<std::string> names = model.choices.dimensions;
    for (const auto& [name, size] : sizesOf(options))
        names.push_back(name);
    return names;
}

} // namespace pga
