#include "core/explore/load/load.h"

#include "core/graph/simplify/simplify.h"
#include "core/readers/input/decode.h"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

namespace pga {
namespace {

/// One input on its way to a module. It gathers the warnings and the choices, which outlast a failure.
class Loader {
public:
    Loader(const LoadOptions& options, std::stop_token stop, LoadedModule start = {})
        : m_stop(std::move(stop))
        , m_result(std::move(start))
    {
        m_result.options = options;
    }

    const LoadChoices& choices() const { return m_result.choices; }
    const LoadOptions& appliedOptions() const { return m_result.options; }

    LoadedModule load(std::string bytes, const ReadBeside& readBeside, const Target& target)
    {
        Reader::Content content = read(std::move(bytes), readBeside);
        if (auto* module = std::get_if<Module>(&content)) {
            m_result.modelName = module->tables->functionName;
            return finish(asOnlyPart(std::move(*module)));
        }
        m_result.graph =
            std::make_shared<const Graph>(simplify(inRange(std::get<ImportedGraph>(std::move(content))), m_stop));
        m_result.choices.operators = {m_result.graph, &m_result.graph->sources};
        return lowerFor(target);
    }

    LoadedModule lowerFor(const Target& target)
    {
        const LoadOptions& options = m_result.options;
        const bool casts = options.floatType || options.autoCast != AutoCast::None;
        const Graph cast = casts ? withCasts(*m_result.graph) : Graph();
        m_result.parts.clear();
        return finish(lowerGraph(casts ? cast : *m_result.graph, target, options, m_stop));
    }

    ImportedGraph loadGraph(std::string bytes)
    {
        Reader::Content content = read(std::move(bytes));
        if (!std::holds_alternative<ImportedGraph>(content))
            throw Error(ErrorKind::Unsupported, {}, fmt::format("{} holds tiles, not a graph", m_result.reader->name));
        Graph graph = withCasts(inRange(std::get<ImportedGraph>(std::move(content))));
        return {std::move(graph), std::move(m_result.warnings)};
    }

    /// The bytes are freed on return, before the lowering needs the memory.
    Reader::Content read(std::string bytes, const ReadBeside& readBeside = {})
    {
        const std::string decoded = decodeContent(std::move(bytes), m_stop);
        const Reader& reader = requireReader(decoded);
        LoadOptions& options = m_result.options;
        m_result.reader = &reader;
        Reader::Content content = reader.read({decoded, options, m_result.choices, readBeside, m_stop});
        const auto* graph = std::get_if<ImportedGraph>(&content);
        if (!reader.namesDimensions && m_result.choices.dimensions.empty() && !options.dropsUnknownNames)
            ignore("--dim", options.dimensions);
        settleDimensions(graph ? graph->otherDimensions : std::set<std::string>());
        if (!reader.takesFunction)
            ignore("--function", options.function);
        if (!graph) {
            ignore("--dtype", options.floatType);
            ignore("--auto-cast", options.autoCast);
            ignore("--ops", options.operators);
            ignore("--part", options.part);
            if (options.parting == Parting::Always)
                ignore("--parts", options.parting);
        }
        return content;
    }

private:
    template <typename Value>
    void ignore(std::string_view option, Value& value)
    {
        if (std::exchange(value, {}) != Value())
            m_result.warnings.push_back(
                fmt::format("{} does not apply to {}, and is ignored", option, m_result.reader->name));
    }

    void settleDimensions(const std::set<std::string>& alsoKnown)
    {
        const std::vector<std::string>& offered = m_result.choices.dimensions;
        std::erase_if(m_result.options.dimensions, [&](const auto& binding) {
            const bool isUnknown =
                !alsoKnown.contains(binding.first) && std::ranges::count(offered, binding.first) == 0;
            if (isUnknown && !m_result.options.dropsUnknownNames)
                throw noSuchDimension(binding.first, offered);
            return isUnknown;
        });
    }

    Graph inRange(ImportedGraph imported)
    {
        m_result.modelName = imported.name;
        std::ranges::move(imported.warnings, std::back_inserter(m_result.warnings));
        const std::optional<OperatorRange>& range = m_result.options.operators;
        return range ? takeOperators(imported.graph, *range) : std::move(imported.graph);
    }

    Graph withCasts(Graph graph) const
    {
        const LoadOptions& options = m_result.options;
        if (options.floatType)
            graph = castFloats(std::move(graph), *options.floatType);
        return options.autoCast == AutoCast::None ? std::move(graph) : autoCast(graph, options.autoCast, m_stop);
    }

    LoadedModule finish(LoadedParts parts)
    {
        static_cast<LoadedParts&>(m_result) = std::move(parts);
        return std::move(m_result);
    }

    std::stop_token m_stop;
    LoadedModule m_result;
};

} // namespace

LoadedModule loadInput(Input input, const Target& target, const LoadOptions& options, const std::stop_token& stop)
{
    Loader loader(options, stop);
    try {
        return loader.load(std::move(input.content), input.readerOfExcerpts(), target);
    } catch (const Error& error) {
        throw LoadError(error.inFile(input.name), loader.choices());
    }
}

LoadedModule lowerAgain(LoadedModule before, const std::string& name, const Target& target, const LoadOptions& options,
                        const std::stop_token& stop)
{
    const LoadOptions applied = before.options.withLoweringOf(options);
    Loader loader(applied, stop, std::move(before));
    try {
        return loader.lowerFor(target);
    } catch (const Error& error) {
        throw LoadError(error.inFile(name), loader.choices());
    }
}

ImportedGraph readGraph(std::string content, const LoadOptions& options, const std::stop_token& stop)
{
    return Loader(options, stop).loadGraph(std::move(content));
}

std::vector<std::string> dimensionsOf(Input input, LoadOptions options, const std::stop_token& stop)
{
    options.dropsUnknownNames = true;
    Loader loader(options, stop);
    try {
        loader.read(std::move(input.content), input.readerOfExcerpts());
    } catch (const Error&) {
        return loader.choices().dimensions;
    }
    std::vector<std::string> names = loader.choices().dimensions;
    for (const auto& [name, size] : loader.appliedOptions().dimensions)
        names.push_back(name);
    return names;
}

Error noSuchDimension(const std::string& name, const std::vector<std::string>& dimensions)
{
    return {ErrorKind::BadSetting, "--dim",
            dimensions.empty() ? fmt::format("no dimension is named '{}', since all sizes are fixed; leave it out, or "
                                             "export the model with that one dynamic",
                                             name)
                               : fmt::format("no dimension is named '{}'; those that there are: '{}'", name,
                                             fmt::join(dimensions, "', '"))};
}

} // namespace pga
