#include "core/frontend/load/readers.h"

#include "core/base/support/error.h"
#include "core/frontend/bir/bir_reader.h"
#include "core/frontend/hlo/import_program.h"
#include "core/frontend/hlo/proto_parser.h"
#include "core/frontend/hlo/text_parser.h"
#include "core/frontend/import/size_formula.h"
#include "core/frontend/load/decode.h"
#include "core/frontend/load/lookalikes.h"
#include "core/frontend/load/pasted_text.h"
#include "core/frontend/onnx/dimensions.h"
#include "core/frontend/onnx/import_model.h"
#include "core/frontend/onnx/proto_parser.h"
#include "core/frontend/stablehlo/dimensions.h"
#include "core/frontend/stablehlo/parser.h"
#include "core/frontend/stablehlo/translate.h"
#include "core/frontend/torch/archive.h"
#include "core/frontend/torch/dimensions.h"
#include "core/frontend/torch/import_program.h"

#include <algorithm>

namespace pga {
namespace {

constexpr std::string_view blanks = " \t\r\n";

bool isJsonObject(std::string_view start)
{
    return start.substr(std::min(start.find_first_not_of(blanks), start.size())).starts_with('{');
}

/// A compiler's folders hold much other JSON: flags, metrics, tensor maps.
bool hasKeysOfBir(std::string_view start)
{
    const auto has = [&](std::string_view key) { return start.find(key) != std::string_view::npos; };
    return has("\"functions\"") && (has("\"allocations\"") || has("\"blocks\""));
}

ImportOptions importOptionsOf(const LoadOptions& options)
{
    ImportOptions result{options.dimensions};
    result.maxNodes = std::min(result.maxNodes, options.maxInstructions);
    if (options.operators)
        result.lastOperator = options.operators->last;
    if (options.foldsLoops())
        result.longestUnrolling = result.maxNodes / 5;
    return result;
}

Reader::Content readBirJson(const Reading& reading)
{
    const auto& [content, options, offers, readBeside, stop] = reading;
    return readBir(content, {options.function, options.maxInstructions}, stop, &offers.functions);
}

template <auto Parse>
Reader::Content readHlo(const Reading& reading)
{
    const auto& [content, options, offers, readBeside, stop] = reading;
    return hlo::importProgram(Parse(content, stop), importOptionsOf(options), stop);
}

Reader::Content readStableHlo(const Reading& reading)
{
    const auto& [content, options, offers, readBeside, stop] = reading;
    const stablehlo::Module module = stablehlo::parseText(content, stop);
    const stablehlo::Operation& entry = stablehlo::entryFunction(module, options.function);
    const stablehlo::OpenDimensions open(entry.regions.front());
    offers.dimensions = open.symbols();
    const hlo::Program program = stablehlo::translate(module, entry, open.bound(options.dimensions), stop);
    ImportedGraph imported = hlo::importProgram(program, importOptionsOf(options), stop);
    for (const auto& [name, size] : options.dimensions) {
        if (std::ranges::count(open.symbols(), name) == 0)
            imported.warnings.push_back(noSuchDimension(name));
    }
    return imported;
}

/// A text format is also known, and read, as it was pasted from a log or a page.
template <auto Recognises>
bool recognisesPasted(std::string_view start)
{
    constexpr std::size_t reach = std::size_t{64} << 10;
    if (Recognises(start))
        return true;
    const std::optional<std::string> clean = withoutPasteMarks(start.substr(0, reach));
    return clean && Recognises(*clean);
}

template <auto Read>
Reader::Content readPasted(const Reading& reading)
{
    const auto& [content, options, offers, readBeside, stop] = reading;
    const std::optional<std::string> clean = withoutPasteMarks(content);
    return Read({clean ? *clean : content, options, offers, readBeside, stop});
}

Reader::Content readOnnx(const Reading& reading)
{
    const auto& [content, options, offers, readBeside, stop] = reading;
    const onnx::Model model = onnx::parseModel(content, readBeside, stop);
    offers.dimensions = onnx::symbolicDimensions(model);
    return onnx::importModel(model, importOptionsOf(options), stop);
}

Reader::Content readExportedProgram(const Reading& reading)
{
    const auto& [content, options, offers, readBeside, stop] = reading;
    const JsonDocument document(torch::looksLikeArchive(content)
                                    ? torch::programInArchive(content, maxStreamBytes, stop)
                                    : std::string(content));
    const torch::Program program = torch::parseProgram(document.root());
    for (const auto& [name, exampleSize] : torch::dynamicDimensions(program)) {
        offers.dimensions.push_back(name);
        offers.exampleSizes[name] = exampleSize;
    }
    return torch::importProgram(program, importOptionsOf(options), stop);
}

constexpr auto readerTable = std::to_array<Reader>({
    {.name = "BIR JSON",
     .filePatterns = "*.json *.json.gz",
     .takesFunction = true,
     .recognises = isJsonObject,
     .isModule = hasKeysOfBir,
     .read = readBirJson},
    {.name = "StableHLO text",
     .filePatterns = "*.mlir *.mlir.gz",
     .takesDimensions = true,
     .takesFunction = true,
     .recognises = recognisesPasted<stablehlo::looksLikeText>,
     .read = readPasted<readStableHlo>},
    {.name = "HLO text",
     .filePatterns = "*.hlo *.txt *.hlo.gz *.txt.gz",
     .recognises = recognisesPasted<hlo::looksLikeText>,
     .read = readPasted<readHlo<hlo::parseText>>},
    {.name = "binary HLO",
     .filePatterns = "*.pb *.pb.gz",
     .isBinary = true,
     .recognises = hlo::looksLikeProto,
     .read = readHlo<hlo::parseProto>},
    {.name = "ONNX",
     .filePatterns = "*.onnx *.onnx.gz",
     .isBinary = true,
     .takesDimensions = true,
     .recognises = onnx::looksLikeModel,
     .read = readOnnx},
    {.name = "PyTorch .pt2",
     .filePatterns = "*.pt2 *.pt2.gz",
     .isBinary = true,
     .takesDimensions = true,
     .recognises =
         [](std::string_view start) { return torch::looksLikeArchive(start) || torch::looksLikeProgram(start); },
     .isModule = torch::looksLikeExport,
     .read = readExportedProgram},
});

} // namespace

std::span<const Reader> readers()
{
    return readerTable;
}

const Reader* readerFor(std::string_view start)
{
    // The binary forms come first, since one can open with the bytes of a line break and a brace.
    for (const bool isBinary : {true, false}) {
        for (const Reader& reader : readerTable) {
            if (reader.isBinary == isBinary && reader.recognises(start))
                return &reader;
        }
    }
    return nullptr;
}

const Reader& requireReader(std::string_view start)
{
    if (start.find_first_not_of(blanks) == std::string_view::npos)
        throw Error(ErrorKind::Unreadable, {},
                    start.empty() ? "the file is empty" : "the file is empty but for blanks");
    if (const Reader* reader = readerFor(start))
        return *reader;
    const std::string_view advice = adviceOnLookalike(start);
    throw Error(ErrorKind::UnknownFormat, {},
                advice.empty() ? "this is not " + readableFormats() : std::string(advice));
}

std::string readableFormats()
{
    std::string list(readerTable.front().name);
    for (const Reader& reader : readers().subspan(1))
        list.append(&reader == &readerTable.back() ? " or " : ", ").append(reader.name);
    return list;
}

} // namespace pga
