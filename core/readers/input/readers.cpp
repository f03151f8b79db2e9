#include "core/readers/input/readers.h"

#include "core/base/support/error.h"
#include "core/readers/bir/bir_reader.h"
#include "core/readers/hlo/import_program.h"
#include "core/readers/hlo/proto_parser.h"
#include "core/readers/hlo/text_parser.h"
#include "core/readers/import/loops.h"
#include "core/readers/input/decode.h"
#include "core/readers/input/lookalikes.h"
#include "core/readers/input/pasted_text.h"
#include "core/readers/neff/archive.h"
#include "core/readers/neff/ntff.h"
#include "core/readers/onnx/dimensions.h"
#include "core/readers/onnx/import_model.h"
#include "core/readers/onnx/proto_parser.h"
#include "core/readers/stablehlo/dimensions.h"
#include "core/readers/stablehlo/parser.h"
#include "core/readers/stablehlo/translate.h"
#include "core/readers/torch/archive.h"
#include "core/readers/torch/dimensions.h"
#include "core/readers/torch/import_program.h"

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

/// `--ops` counts the operators of every trip, so under it no loop is folded.
ImportedGraph imported(const Reading& reading, const std::function<ImportedGraph(const ImportOptions&)>& import)
{
    const LoadOptions& load = reading.options;
    ImportOptions options{load.dimensions};
    options.maxNodes = std::min(load.maxNodes, load.maxInstructions);
    if (load.operators)
        options.lastOperator = load.operators->last;
    ImportedGraph result =
        load.operators ? import(options) : foldedOnlyIfTooLong(options, load.maxInstructions, import);
    for (const auto& [name, trips] : result.assumedTrips) {
        reading.offers.dimensions.push_back(name);
        reading.offers.exampleSizes[name] = trips;
    }
    return result;
}

ImportedGraph importedHlo(const Reading& reading, const hlo::Program& program)
{
    return imported(reading,
                    [&](const ImportOptions& options) { return hlo::importProgram(program, options, reading.stop); });
}

Reader::Content readBirJson(const Reading& reading)
{
    const auto& [content, options, offers, readBeside, stop] = reading;
    return readBir(content, {options.function, options.maxInstructions}, stop, &offers.functions);
}

/// A constant's values lie in a .npy file beside the JSON, and are never read.
void visitConstantsOfBir(std::string_view content, const ReadBeside& readBeside, const std::stop_token& /*stop*/)
{
    constexpr std::string_view ending = ".npy\"";
    for (std::size_t at = content.find(ending); at != std::string_view::npos; at = content.find(ending, at + 1)) {
        const std::size_t start = content.rfind('"', at) + 1;
        readBeside(std::string(content.substr(start, at + ending.size() - 1 - start)), 0, 0);
    }
}

template <auto Parse>
Reader::Content readHlo(const Reading& reading)
{
    return importedHlo(reading, Parse(reading.content, reading.stop));
}

Reader::Content readStableHlo(const Reading& reading)
{
    const auto& [content, options, offers, readBeside, stop] = reading;
    const stablehlo::Module module = stablehlo::parseText(content, stop);
    const stablehlo::Operation& entry = stablehlo::entryFunction(module, options.function);
    const stablehlo::OpenDimensions open(entry.regions.front());
    offers.dimensions = open.symbols();
    return importedHlo(reading, stablehlo::translate(module, entry, open.bound(options.dimensions), stop));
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
    return imported(reading,
                    [&](const ImportOptions& chosen) { return onnx::importModel(model, chosen, reading.stop); });
}

void visitExternalData(std::string_view content, const ReadBeside& readBeside, const std::stop_token& stop)
{
    if (content.find("location") != std::string_view::npos)
        onnx::parseModel(content, readBeside, stop);
}

Reader::Content readOnnxText(const Reading& reading)
{
    const auto& [content, options, offers, readBeside, stop] = reading;
    return readOnnx({onnx::binaryFormOf(content), options, offers, readBeside, stop});
}

void visitExternalDataOfText(std::string_view content, const ReadBeside& readBeside, const std::stop_token& stop)
{
    if (content.find("location") != std::string_view::npos)
        visitExternalData(onnx::binaryFormOf(content), readBeside, stop);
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
    return imported(reading,
                    [&](const ImportOptions& chosen) { return torch::importProgram(program, chosen, reading.stop); });
}

Reader::Content readNeff(const Reading& reading)
{
    return neff::read(reading.content, reading.options.maxInstructions, reading.stop);
}

constexpr std::string_view jaxExport =
    R"(jax.export.export(jax.jit(f))(jax.ShapeDtypeStruct(jax.export.symbolic_shape("{before}{name}, ...", like=x.shape), x.dtype)).mlir_module())";

constexpr std::string_view onnxExport =
    R"(torch.onnx.export(model, (x,), "model.onnx", dynamo=True, dynamic_shapes=({{{axis}: torch.export.Dim("{name}")}},)))";

constexpr auto readerTable = std::to_array<Reader>({
    {.name = "BIR JSON",
     .filePatterns = "*.json *.json.gz",
     .takesFunction = true,
     .recognises = isJsonObject,
     .isModule = hasKeysOfBir,
     .read = readBirJson,
     .visitOtherFiles = visitConstantsOfBir},
    {.name = "StableHLO text",
     .filePatterns = "*.mlir *.mlir.gz",

     .namesDimensions = true,
     .takesFunction = true,
     .dynamicExport = jaxExport,
     .recognises = recognisesPasted<stablehlo::looksLikeText>,
     .read = readPasted<readStableHlo>},
    {.name = "HLO text",
     .filePatterns = "*.hlo *.txt *.hlo.gz *.txt.gz",
     .dynamicExport = jaxExport,
     .recognises = recognisesPasted<hlo::looksLikeText>,
     .read = readPasted<readHlo<hlo::parseText>>},
    {.name = "binary HLO",
     .filePatterns = "*.pb *.pb.gz",
     .isBinary = true,
     .dynamicExport = jaxExport,
     .recognises = hlo::looksLikeProto,
     .read = readHlo<hlo::parseProto>},
    {.name = "HLO as a text protobuf",
     .filePatterns = "*.textproto *.pbtxt *.txtpb",
     .dynamicExport = jaxExport,
     .recognises = hlo::looksLikeTextProto,
     .read = readHlo<hlo::parseTextProto>},
    {.name = "ONNX",
     .filePatterns = "*.onnx *.onnx.gz",
     .isBinary = true,
     .namesDimensions = true,
     .dynamicExport = onnxExport,
     .recognises = onnx::looksLikeModel,
     .read = readOnnx,
     .visitOtherFiles = visitExternalData},
    {.name = "ONNX as a text protobuf",
     .filePatterns = "*.textproto *.pbtxt *.txtpb",
     .namesDimensions = true,
     .dynamicExport = onnxExport,
     .recognises = onnx::looksLikeTextModel,
     .read = readOnnxText,
     .visitOtherFiles = visitExternalDataOfText},
    {.name = "PyTorch .pt2",
     .filePatterns = "*.pt2 *.pt2.gz",
     .isBinary = true,
     .namesDimensions = true,
     .dynamicExport =
         R"(torch.export.save(torch.export.export(model, (x,), dynamic_shapes=({{{axis}: torch.export.Dim("{name}")}},)), "model.pt2"))",
     .recognises =
         [](std::string_view start) { return torch::looksLikeArchive(start) || torch::looksLikeProgram(start); },
     .isModule = torch::looksLikeExport,
     .read = readExportedProgram},
    {.name = "NEFF",
     .filePatterns = "*.neff *.neff.gz",
     .isBinary = true,
     .isCompiled = true,
     .recognises = neff::looksLikeNeff,
     .read = readNeff},
    {.name = "an NKI kernel in Python",
     .filePatterns = "*.py",
     .isCode = true,
     .namesDimensions = true,
     .takesFunction = true,
     .recognises = nki::looksLikeScript,
     .read = [](const Reading& reading) -> Reader::Content {
         return nki::Script{std::string(reading.content), reading.options.interpreter};
     }},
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
    if (neff::looksLikeTrace(start))
        throw Error(
            ErrorKind::UnknownFormat, {},
            "this is a device's trace, and no program; `pga profile`, `inspect` and `trace` show it from a file, and "
            "`pga compare FILE --measured` sets it beside one");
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
