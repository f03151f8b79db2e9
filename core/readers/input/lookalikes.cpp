#include "core/readers/input/lookalikes.h"

#include <algorithm>
#include <array>

namespace pga {
namespace {

/// A kind of file that users may well try, known by `mark` within its first `reach` bytes.
struct Lookalike {
    std::string_view mark;
    std::size_t reach; ///< Zero if the file starts with it.
    std::string_view advice;
};

constexpr std::string_view otherArchive = "only gzip is unpacked here, and this is another archive; unpack it first";
constexpr std::string_view webPage = "this is a web page; download the raw file instead";

constexpr auto lookalikes = std::to_array<Lookalike>({
    {"version https://git-lfs", 0, "this is a Git LFS pointer, not the model; fetch it with 'git lfs pull'"},
    {"\x80\x02\x8A\x0A\x6C\xFC\x9C\x46", 0,
     "this is a checkpoint from an old torch.save, which holds weights but no graph; load the model, and write it "
     "with torch.export.save(torch.export.export(model, example_inputs), 'model.pt2')"},
    {"GGUF", 0, "this is a GGUF file, which holds weights but no graph; export the model as .pt2, ONNX or StableHLO"},
    {"\x1F\x8B", 0, "this is gzip within gzip; unpack it first"},
    {"\x28\xB5\x2F\xFD", 0, otherArchive},
    {"\xFD\x37zXZ", 0, otherArchive},
    {"BZh", 0, otherArchive},
    {"ustar", 262, otherArchive},
    {"ML\xEFR", 0,
     "this is MLIR bytecode, and only text opens; this line of Python gives it: "
     "with jax.interpreters.mlir.make_ir_context(): print(jax.extend.mlir.deserialize_portable_artifact(data))"},
    {"ML\xEFR", 1 << 20,
     "this seems to be what jax.export serialises, and only text opens; this line of Python gives it: "
     "print(jax.export.deserialize(bytearray(data)).mlir_module())"},
    {"func.func", 4096, "other text stands before the MLIR module; delete it, or make it a // comment"},
    {"\x08\x01\x12", 0, "this seems to be a TensorFlow SavedModel; convert it to ONNX, or dump its HLO"},
    {"TFL3", 8, "this is a TensorFlow Lite model; convert it to ONNX"},
    {"ORTM", 8, "this is in ONNX Runtime's own format; give the .onnx file that it was made from"},
    {"entry_computation_name:", 4096, "other text stands before the HLO module; delete it, or make it a # comment"},
    {"ir_version:", 256,
     "this seems to be ONNX's own text syntax; this line of Python gives a file that opens: "
     "onnx.save(onnx.parser.parse_model(text), 'model.onnx')"},
    {"<!DOCTYPE html", 256, webPage},
    {"<!doctype html", 256, webPage},
    {"\nHloModule ", 65536, "other text stands before 'HloModule'; delete it, or make it a // comment"},
});

} // namespace

std::string_view adviceOnLookalike(std::string_view start)
{
    for (const auto& [mark, reach, advice] : lookalikes) {
        if (start.substr(0, std::max(reach, mark.size())).find(mark) != std::string_view::npos)
            return advice;
    }
    return {};
}

} // namespace pga
