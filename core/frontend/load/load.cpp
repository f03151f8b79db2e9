#include "core/frontend/load/load.h"

#include "core/base/ir/verify_module.h"
#include "core/frontend/load/decode.h"
#include "core/frontend/lower/lower.h"
#include "core/frontend/parts/graph_io.h"
#include "core/frontend/parts/partition.h"

#include <fmt/core.h>

#include <algorithm>

namespace pga {
namespace {

/// One input on its way to a module. It gathers the warnings and the choices, which outlast a failure.
class Loader {
public:
    Loader(const LoadOptions& options, std::stop_token stop, LoadedModule start = {})
        : m_options(options)
        , m_stop(std::move(stop))
        , m_result(std::move(start))
    {
    }

    const LoadChoices& choices() const { return m_result.choices; }

    LoadedModule load(std::string bytes, const ReadBeside& readBeside, const Target& target)
    {
        Reader::Content content = read(std::move(bytes), readBeside);
        if (auto* module = std::get_if<Module>(&content)) {
            m_result.modelName = module->tables->functionName;
            return finish(std::move(*module));
        }
        m_result.graph = std::make_shared<const Graph>(chosenRangeOf(std::get<ImportedGraph>(std::move(content))));
        m_result.choices.operators = {m_result.graph, &m_result.graph->sources};
        return lowerGraph(target);
    }

    LoadedModule lowerGraph(const Target& target)
    {
        const bool casts = m_options.floatType || m_options.autoCast != AutoCast::None;
        const Graph cast = casts ? withCasts(*m_result.graph) : Graph();
        const Graph& graph = casts ? cast : *m_result.graph;
        m_result.module = nullptr;
        m_result.byParts = {};
        if (!m_options.part.empty())
            return finish(lower(chosenPartOf(graph, target), target, {m_options.maxInstructions}, m_stop));
        if (std::optional<Module> whole = wholeOf(graph, target))
            return finish(std::move(*whole));
        m_result.byParts = lowerByParts(graph, target);
        return std::move(m_result);
    }

    ImportedGraph loadGraph(std::string bytes)
    {
        Reader::Content content = read(std::move(bytes));
        if (!std::holds_alternative<ImportedGraph>(content))
            throw Error(ErrorKind::Unsupported, {}, fmt::format("{} holds tiles, not a graph", m_result.reader->name));
        Graph graph = withCasts(chosenRangeOf(std::get<ImportedGraph>(std::move(content))));
        return {std::move(graph), std::move(m_result.warnings)};
    }

private:
    /// The bytes are freed on return, before the lowering needs the memory.
    Reader::Content read(std::string bytes, const ReadBeside& readBeside = {})
    {
        const std::string decoded = decodeContent(std::move(bytes), m_stop);
        const Reader& reader = requireReader(decoded);
        m_result.reader = &reader;
        Reader::Content content = reader.read({decoded, m_options, m_result.choices, readBeside, m_stop});

        const bool isTiled = std::holds_alternative<Module>(content);
        warnIfIgnored("--function", !m_options.function.empty() && !reader.takesFunction);
        warnIfIgnored("--dim", !m_options.dimensions.empty() && !reader.takesDimensions);
        warnIfIgnored("--dtype", m_options.floatType && isTiled);
        warnIfIgnored("--auto-cast", m_options.autoCast != AutoCast::None && isTiled);
        warnIfIgnored("--ops", m_options.operators && isTiled);
        warnIfIgnored("--parts", m_options.parting == Parting::Always && isTiled);
        warnIfIgnored("--part", !m_options.part.empty() && isTiled);
        return content;
    }

    void warnIfIgnored(std::string_view option, bool isIgnored)
    {
        if (isIgnored)
            m_result.warnings.push_back(
                fmt::format("{} does not apply to {}, and is ignored", option, m_result.reader->name));
    }

    Graph chosenRangeOf(ImportedGraph imported)
    {
        auto& [graph, warnings, name] = imported;
        m_result.modelName = name;
        m_result.warnings.insert(m_result.warnings.end(), warnings.begin(), warnings.end());
        return m_options.operators ? takeOperators(graph, *m_options.operators) : std::move(graph);
    }

    Graph withCasts(Graph graph) const
    {
        if (m_options.floatType)
            graph = castFloats(std::move(graph), *m_options.floatType);
        return m_options.autoCast == AutoCast::None ? std::move(graph) : autoCast(graph, m_options.autoCast, m_stop);
    }

    /// Nothing if the graph is to go by parts.
    std::optional<Module> wholeOf(const Graph& graph, const Target& target) const
    {
        if (m_options.parting == Parting::Always || isFolded(graph))
            return std::nullopt;
        const bool mustBeWhole = m_options.parting == Parting::Whole;
        try {
            return lower(graph, target, {mustBeWhole ? m_options.maxInstructions : sweptInstructions()}, m_stop);
        } catch (const TooManyInstructions& refusal) {
            if (!mustBeWhole)
                return std::nullopt;
            throw Error(refusal.kind(), refusal.place(),
                        refusal.cause()
                            + "; `pga sweep` goes by parts and lists them, and --part NAME takes one. Or take a range "
                              "of operators with --ops FIRST:LAST");
        }
    }

    std::size_t sweptInstructions() const { return std::min(m_options.maxInstructions, mostInstructionsSweptWhole); }

    std::vector<GraphPart> partsOf(const Graph& graph, const Target& target) const
    {
        const auto together = static_cast<std::int64_t>(sweptInstructions());
        return partition(graph, target, {.each = together / 4, .together = together}, m_stop);
    }

    Graph chosenPartOf(const Graph& graph, const Target& target) const
    {
        std::vector<GraphPart> parts = partsOf(graph, target);
        std::vector<std::string> names(parts.size());
        std::ranges::transform(parts, names.begin(), &GraphPart::name);
        return std::move(parts[indexOfPart(names, m_options.part)].graph);
    }

    LoadedParts lowerByParts(const Graph& graph, const Target& target) const
    {
        LoadedParts loaded{.macs = macsOf(graph), .ioBytes = touchedBytesOf(graph)};
        std::size_t room = m_options.maxInstructions;
        for (const GraphPart& part : partsOf(graph, target)) {
            try {
                loaded.parts.push_back(
                    {verified(lower(part.graph, target, {room}, m_stop)), part.name, part.repeats, part.isSlice});
            } catch (const TooManyInstructions&) {
                throw Error(
                    ErrorKind::TooLarge, "part " + part.name,
                    fmt::format("with this, even the distinct parts pass the limit of {} instructions; take one "
                                "with --part NAME, or a range of operators with --ops FIRST:LAST",
                                m_options.maxInstructions));
            }
            room -= loaded.parts.back().module->instructions.size();
        }
        return loaded;
    }

    static std::shared_ptr<const Module> verified(Module module)
    {
        verifyModule(module);
        return std::make_shared<const Module>(std::move(module));
    }

    LoadedModule finish(Module module)
    {
        m_result.module = verified(std::move(module));
        return std::move(m_result);
    }

    const LoadOptions& m_options;
    std::stop_token m_stop;
    LoadedModule m_result;
};

} // namespace

LoadedModule loadContent(std::string content, const std::string& name, const Target& target, const LoadOptions& options,
                         const std::stop_token& stop, const ReadBeside& readBeside)
{
    Loader loader(options, stop);
    try {
        return loader.load(std::move(content), readBeside, target);
    } catch (const Error& error) {
        throw LoadError(error.inFile(name), loader.choices());
    }
}

LoadedModule lowerAgain(LoadedModule before, const std::string& name, const Target& target, const LoadOptions& options,
                        const std::stop_token& stop)
{
    Loader loader(options, stop, std::move(before));
    try {
        return loader.lowerGraph(target);
    } catch (const Error& error) {
        throw LoadError(error.inFile(name), loader.choices());
    }
}

std::size_t indexOfPart(const std::vector<std::string>& names, const std::string& wanted)
{
    if (const auto found = std::ranges::find(names, wanted); found != names.end())
        return static_cast<std::size_t>(found - names.begin());
    throw Error(ErrorKind::BadSetting, "--part",
                wanted.empty() ? "this takes one part at a time, so name one of these:"
                               : fmt::format("no part is named '{}'; name one of these:", wanted),
                {}, names);
}

ImportedGraph readGraph(std::string content, const LoadOptions& options, const std::stop_token& stop)
{
    return Loader(options, stop).loadGraph(std::move(content));
}

} // namespace pga
