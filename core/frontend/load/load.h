#pragma once

#include "core/base/ir/module.h"
#include "core/base/support/error.h"
#include "core/frontend/graph/transforms.h"
#include "core/frontend/import/imported_graph.h"
#include "core/frontend/load/folder.h"
#include "core/frontend/load/format.h"

#include <filesystem>
#include <map>
#include <stop_token>
#include <string>
#include <vector>

namespace pga {

/// An option that does not apply to the file's format gives a warning.
struct LoadOptions {
    std::map<std::string, std::int64_t> dimensions{}; ///< `--dim`: values for a graph's symbolic dimensions.
    std::optional<DType> floatType{}; ///< `--dtype`: what a graph's float32 values become.
    std::optional<OperatorRange> operators{}; ///< `--ops`: the part of a graph to take.
    std::string function{}; ///< `--function`: which function of a BIR file to read.
    std::size_t maxInstructions = maxModuleInstructions;
};

/// What the user can choose for this input, as far as loading came.
struct LoadChoices {
    std::vector<std::string> dimensions{}; ///< Every symbolic dimension that needs a value, bound or not.
    std::vector<std::string> functions{};
    std::size_t operatorCount = 0;
    std::optional<OperatorRange> fittingOperators{}; ///< After a refusal for size: a range to try instead.
    std::vector<FoundModule> modules{}; ///< For a folder.
};

/// Every failure to load. Its choices let a dialog ask for what is missing.
class LoadError : public Error {
public:
    LoadError(const Error& error, LoadChoices choices)
        : Error(error)
        , m_choices(std::move(choices))
    {
    }

    const LoadChoices& choices() const { return m_choices; }

private:
    LoadChoices m_choices;
};

struct LoadedModule {
    std::shared_ptr<const Module> module;
    Format format = Format::Bir;
    std::vector<std::string> warnings{};
    LoadChoices choices{};

    /// Whether the tiling is this tool's own, be it made just now or read back from BIR.
    bool lowered() const { return module->tables->modelMacs.has_value(); }
};

/// Tells the format from the content, reads it, lowers a graph, and verifies the result.
/// Throws LoadError, with `name` as its file, or Stopped.
LoadedModule loadContent(std::string content, const std::string& name, const LoadOptions& options = {},
                         const std::stop_token& stop = {});

/// "-" is standard input. A folder with one module opens that; with more, the error lists them (BadSetting).
LoadedModule loadFile(const std::filesystem::path& path, const LoadOptions& options = {},
                      const std::stop_token& stop = {});

/// The part of loadContent that comes before the lowering. Throws Error, without a file's name, or Stopped.
ImportedGraph readGraph(std::string content, const LoadOptions& options = {}, const std::stop_token& stop = {});

/// The values of `--ops` ("FIRST:LAST", where either may be left out) and `--dtype` ("bf16", "f16", "f32").
/// These throw Error (BadSetting).
OperatorRange parseOperatorRange(std::string_view text);
DType parseFloatType(std::string_view text);

} // namespace pga
