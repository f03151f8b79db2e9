#include "core/frontend/load/load.h"

#include "core/base/ir/verify_module.h"
#include "core/frontend/bir/bir_reader.h"
#include "core/frontend/hlo/import_program.h"
#include "core/frontend/hlo/proto_parser.h"
#include "core/frontend/hlo/text_parser.h"
#include "core/frontend/load/decode.h"
#include "core/frontend/load/input.h"
#include "core/frontend/lower/lower.h"
#include "core/frontend/onnx/dimensions.h"
#include "core/frontend/onnx/import_model.h"
#include "core/frontend/onnx/proto_parser.h"

#include <fmt/core.h>

#include <algorithm>
#include <charconv>
#include <utility>

namespace pga {
namespace {

namespace fs = std::filesystem;

constexpr std::size_t maxListedModules = 40;

/// One input on its way to a module. It gathers the warnings and the choices, which outlast a failure.
class Loader {
public:
    Loader(const LoadOptions& options, std::stop_token stop)
        : m_options(options)
        , m_stop(std::move(stop))
    {
    }

    const LoadChoices& choices() const { return m_result.choices; }

    LoadedModule load(std::string content)
    {
        content = decode(std::move(content));
        Module module =
            m_result.format == Format::Bir ? readModule(content) : lowerGraph(readGraph(std::move(content)));
        verifyModule(module);
        m_result.module = std::make_shared<const Module>(std::move(module));
        return std::move(m_result);
    }

    ImportedGraph loadGraph(std::string content)
    {
        Graph graph = readGraph(decode(std::move(content)));
        return {std::move(graph), std::move(m_result.warnings)};
    }

private:
    std::string decode(std::string content)
    {
        content = decodeContent(std::move(content), m_stop);
        m_result.format = requireFormat(content);
        return content;
    }

    void warnIfGiven(bool isGiven, std::string_view option)
    {
        if (isGiven)
            m_result.warnings.push_back(
                fmt::format("{} does not apply to {}, and is ignored", option, nameOf(m_result.format)));
    }

    Module readModule(std::string_view text)
    {
        warnIfGiven(!m_options.dimensions.empty(), "--dim");
        warnIfGiven(m_options.floatType.has_value(), "--dtype");
        warnIfGiven(m_options.operators.has_value(), "--ops");
        return readBir(text, {m_options.function, m_options.maxInstructions}, m_stop, &m_result.choices.functions);
    }

    ImportedGraph importContent(std::string_view content)
    {
        ImportOptions options{m_options.dimensions};
        options.maxNodes = std::min(options.maxNodes, m_options.maxInstructions);
        if (m_options.operators)
            options.lastOperator = m_options.operators->last;
        if (m_result.format == Format::Bir)
            throw Error(ErrorKind::Unsupported, {}, "BIR holds tiles, not a graph");
        if (m_result.format == Format::Onnx) {
            const onnx::Model model = onnx::parseModel(content, m_stop);
            m_result.choices.dimensions = onnx::symbolicDimensions(model);
            return onnx::importModel(model, options, m_stop);
        }
        warnIfGiven(!m_options.dimensions.empty(), "--dim");
        const bool isText = m_result.format == Format::HloText;
        return hlo::importProgram(isText ? hlo::parseText(content, m_stop) : hlo::parseProto(content, m_stop), options,
                                  m_stop);
    }

    Graph readGraph(std::string&& content)
    {
        warnIfGiven(!m_options.function.empty(), "--function");
        auto [graph, warnings] = importContent(std::exchange(content, {}));
        m_result.warnings.insert(m_result.warnings.end(), warnings.begin(), warnings.end());
        m_result.choices.operatorCount = graph.sources.size();
        if (m_options.operators)
            graph = takeOperators(graph, *m_options.operators);
        return m_options.floatType ? castFloats(std::move(graph), *m_options.floatType) : std::move(graph);
    }

    Module lowerGraph(const Graph& graph)
    {
        try {
            return lower(graph, {m_options.maxInstructions}, m_stop);
        } catch (const TooManyInstructions& refusal) {
            m_result.choices.fittingOperators = refusal.fitting;
            throw;
        }
    }

    const LoadOptions& m_options;
    std::stop_token m_stop;
    LoadedModule m_result;
};

std::string listingText(const FolderListing& listing)
{
    const std::string_view caveat = listing.isComplete ? "" : " (it is too large to search in full)";
    if (listing.modules.empty())
        return fmt::format("this folder holds no BIR, HLO or ONNX file{}", caveat);
    std::string text = fmt::format("this folder holds {} modules{}; open one of them:", listing.modules.size(), caveat);
    for (std::size_t index = 0; index < std::min(listing.modules.size(), maxListedModules); ++index) {
        const auto& [path, format, size] = listing.modules[index];
        text += fmt::format("\n  {}  ({}, {} bytes)", path.string(), nameOf(format), size.value);
    }
    if (listing.modules.size() > maxListedModules)
        text += fmt::format("\n  and {} more", listing.modules.size() - maxListedModules);
    return text;
}

LoadedModule loadFolder(const fs::path& folder, const LoadOptions& options, const std::stop_token& stop)
{
    const FolderListing listing = findModules(folder, stop);
    if (listing.modules.size() != 1 || !listing.isComplete) {
        const ErrorKind kind = listing.modules.empty() ? ErrorKind::UnknownFormat : ErrorKind::BadSetting;
        throw LoadError({kind, {}, listingText(listing), folder.string()}, {.modules = listing.modules});
    }
    LoadedModule loaded = loadFile(listing.modules.front().path, options, stop);
    loaded.warnings.push_back("opened the folder's only module, " + listing.modules.front().path.string());
    loaded.choices.modules = listing.modules;
    return loaded;
}

/// Empty text leaves `position` as it is.
bool parsePosition(std::string_view text, std::size_t& position)
{
    const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), position);
    return text.empty() || (error == std::errc() && end == text.data() + text.size());
}

} // namespace

LoadedModule loadContent(std::string content, const std::string& name, const LoadOptions& options,
                         const std::stop_token& stop)
{
    Loader loader(options, stop);
    try {
        return loader.load(std::move(content));
    } catch (const Error& error) {
        throw LoadError(error.inFile(name), loader.choices());
    }
}

LoadedModule loadFile(const fs::path& path, const LoadOptions& options, const std::stop_token& stop)
{
    const bool isStandardInput = path == "-";
    if (std::error_code missing; !isStandardInput && fs::is_directory(path, missing))
        return loadFolder(path, options, stop);
    const std::string name = isStandardInput ? "standard input" : path.string();
    std::string content;
    try {
        content = readInput(path, stop);
    } catch (const Error& error) {
        throw LoadError(error.inFile(name), {});
    }
    return loadContent(std::move(content), name, options, stop);
}

ImportedGraph readGraph(std::string content, const LoadOptions& options, const std::stop_token& stop)
{
    return Loader(options, stop).loadGraph(std::move(content));
}

OperatorRange parseOperatorRange(std::string_view text)
{
    const std::size_t colon = text.find(':');
    OperatorRange range{0, SourceId::none};
    if (colon == std::string_view::npos || !parsePosition(text.substr(0, colon), range.first)
        || !parsePosition(text.substr(colon + 1), range.last) || range.first > range.last)
        throw Error(ErrorKind::BadSetting, "--ops", fmt::format("'{}' is not a range FIRST:LAST, such as 0:99", text));
    return range;
}

DType parseFloatType(std::string_view text)
{
    if (text == "bf16" || text == "bfloat16")
        return DType::BFloat16;
    if (text == "f16" || text == "fp16" || text == "float16")
        return DType::Float16;
    if (text == "f32" || text == "fp32" || text == "float32")
        return DType::Float32;
    throw Error(ErrorKind::BadSetting, "--dtype", fmt::format("'{}' is not one of bf16, f16 and f32", text));
}

} // namespace pga
