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
    Loader(const LoadOptions& options, std::stop_token stop)
        : m_options(options)
        , m_stop(std::move(stop))
    {
    }

    const LoadChoices& choices() const { return m_result.choices; }

    LoadedModule load(std::string bytes, const Target& target)
    {
        Reader::Content content = read(std::move(bytes));
        auto* imported = std::get_if<ImportedGraph>(&content);
        Module module =
            imported ? lowerGraph(chosenPartOf(std::move(*imported)), target) : std::get<Module>(std::move(content));
        verifyModule(module);
        m_result.module = std::make_shared<const Module>(std::move(module));
        return std::move(m_result);
    }

    ImportedGraph loadGraph(std::string bytes)
    {
        Reader::Content content = read(std::move(bytes));
        if (!std::holds_alternative<ImportedGraph>(content))
            throw Error(ErrorKind::Unsupported, {}, fmt::format("{} holds tiles, not a graph", m_result.reader->name));
        Graph graph = chosenPartOf(std::get<ImportedGraph>(std::move(content)));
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
        auto& [graph, warnings] = imported;
        m_result.warnings.insert(m_result.warnings.end(), warnings.begin(), warnings.end());
        m_result.choices.operatorCount = graph.sources.size();
        if (m_options.operators)
            graph = takeOperators(graph, *m_options.operators);
        if (m_options.floatType)
            graph = castFloats(std::move(graph), *m_options.floatType);
        return m_options.autoCast == AutoCast::None ? std::move(graph) : autoCast(graph, m_options.autoCast, m_stop);
    }

    Module lowerGraph(const Graph& graph, const Target& target)
    {
        try {
            return lower(graph, target, {m_options.maxInstructions}, m_stop);
        } catch (const TooManyInstructions& refusal) {
            m_result.choices.fittingOperators = refusal.fitting;
            throw;
        }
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

ImportedGraph readGraph(std::string content, const LoadOptions& options, const std::stop_token& stop)
{
    return Loader(options, stop).loadGraph(std::move(content));
}

} // namespace pga
