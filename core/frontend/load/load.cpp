#include "core/frontend/load/load.h"

#include "core/base/ir/verify_module.h"
#include "core/frontend/load/decode.h"
#include "core/frontend/lower/lower.h"

#include <fmt/core.h>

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

    LoadedModule load(std::string bytes, const Target& target)
    {
        Reader::Content content = read(std::move(bytes));
        if (auto* module = std::get_if<Module>(&content)) {
            m_result.modelName = module->tables->functionName;
            return finish(std::move(*module));
        }
        m_result.graph = std::make_shared<const Graph>(chosenPartOf(std::get<ImportedGraph>(std::move(content))));
        return lowerGraph(target);
    }

    LoadedModule lowerGraph(const Target& target)
    {
        try {
            return finish(lower(withCasts(*m_result.graph), target, {m_options.maxInstructions}, m_stop));
        } catch (const TooManyInstructions& refusal) {
            m_result.choices.fittingOperators = refusal.fitting;
            throw;
        }
    }

    ImportedGraph loadGraph(std::string bytes)
    {
        Reader::Content content = read(std::move(bytes));
        if (!std::holds_alternative<ImportedGraph>(content))
            throw Error(ErrorKind::Unsupported, {}, fmt::format("{} holds tiles, not a graph", m_result.reader->name));
        Graph graph = withCasts(chosenPartOf(std::get<ImportedGraph>(std::move(content))));
        return {std::move(graph), std::move(m_result.warnings)};
    }

private:
    /// The bytes are freed on return, before the lowering needs the memory.
    Reader::Content read(std::string bytes)
    {
        const std::string decoded = decodeContent(std::move(bytes), m_stop);
        const Reader& reader = requireReader(decoded);
        m_result.reader = &reader;
        Reader::Content content = reader.read(decoded, m_options, m_result.choices, m_stop);

        const bool isTiled = std::holds_alternative<Module>(content);
        warnIfIgnored("--function", !m_options.function.empty() && !reader.takesFunction);
        warnIfIgnored("--dim", !m_options.dimensions.empty() && !reader.takesDimensions);
        warnIfIgnored("--dtype", m_options.floatType && isTiled);
        warnIfIgnored("--auto-cast", m_options.autoCast != AutoCast::None && isTiled);
        warnIfIgnored("--ops", m_options.operators && isTiled);
        return content;
    }

    void warnIfIgnored(std::string_view option, bool isIgnored)
    {
        if (isIgnored)
            m_result.warnings.push_back(
                fmt::format("{} does not apply to {}, and is ignored", option, m_result.reader->name));
    }

    Graph chosenPartOf(ImportedGraph imported)
    {
        auto& [graph, warnings, name] = imported;
        m_result.modelName = name;
        m_result.warnings.insert(m_result.warnings.end(), warnings.begin(), warnings.end());
        m_result.choices.operatorCount = graph.sources.size();
        return m_options.operators ? takeOperators(graph, *m_options.operators) : std::move(graph);
    }

    Graph withCasts(Graph graph) const
    {
        if (m_options.floatType)
            graph = castFloats(std::move(graph), *m_options.floatType);
        return m_options.autoCast == AutoCast::None ? std::move(graph) : autoCast(graph, m_options.autoCast, m_stop);
    }

    LoadedModule finish(Module module)
    {
        verifyModule(module);
        m_result.module = std::make_shared<const Module>(std::move(module));
        return std::move(m_result);
    }

    const LoadOptions& m_options;
    std::stop_token m_stop;
    LoadedModule m_result;
};

} // namespace

LoadedModule loadContent(std::string content, const std::string& name, const Target& target, const LoadOptions& options,
                         const std::stop_token& stop)
{
    Loader loader(options, stop);
    try {
        return loader.load(std::move(content), target);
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

ImportedGraph readGraph(std::string content, const LoadOptions& options, const std::stop_token& stop)
{
    return Loader(options, stop).loadGraph(std::move(content));
}

} // namespace pga
