#include "core/base/ir/operation.h"

#include "core/base/support/enum_names.h"
#include "core/base/support/json_writer.h"

#include <algorithm>
#include <charconv>
#include <cmath>

namespace pga {
namespace {

constexpr auto engineNames = enumNames<Engine>("Unassigned", "PE", "Activation", "DVE", "Pool", "SP", "DMA", "ALL");

struct OpcodeGroup {
    OpClass opClass;
    std::string_view opcodes; // Each between spaces.
};

constexpr auto opcodeGroups = std::to_array<OpcodeGroup>({
    {OpClass::Dma,
     " Load Save DMACopy GenericIndirectLoad IndirectLoad GenericIndirectSave IndirectSave IndirectSaveAccumulate "},
    {OpClass::Copy, " GenericCopy TensorCopy AbstractCopy TensorCopyDynamicSrc TensorCopyDynamicDst "},
    {OpClass::Matmul, " Matmult MatmultSparse MatmultMx "},
    {OpClass::Activation,
     " Activation GenericRelu Exponential ReadActivationAccumulator ActivationReadAccumulator LoadActFuncSet "},
    {OpClass::TensorScalar, " TensorScalar TensorScalarPtr TensorScalarCache "},
    {OpClass::TensorTensor, " TensorTensor "},
    {OpClass::Select, " Select CopyPredicated "},
    {OpClass::Reduce, " TensorReduce Pool "},
    {OpClass::Reciprocal, " Reciprocal "},
    {OpClass::Memset, " Memset "},
    {OpClass::Stream,
     " StreamShuffle StreamTranspose Shuffle BNStats BNGradients BNBackprop BNBackprop2 RangeSelect Dropout Max "
     "MaxIndex MatchReplace MaxIndexAndMatchReplace QuantizeMx Rand Rand2 Rng GetRandState SetRandState RandGetState "
     "RandSetState DveReadAccumulator "},
    {OpClass::Aggregate, " BNStatsAggregate "},
    {OpClass::Indexed, " Iota TensorScalarAffineSelect Gather IndirectCopy "},
    {OpClass::Collective, " Collective CollectiveCompute CollectiveSend CollectiveRecv "},
    // These two are our names. A NEFF has such instructions, and BIR spells them in many ways.
    {OpClass::Register, " RegisterOp "},
    {OpClass::RegisterLoad, " RegisterLoad "},
    {OpClass::Control,
     " NoOp EventSemaphore GroupResetSemaphores AllEngineBarrier CoreBarrier Drain Halt Return Exit "},
});

bool contains(std::string_view text, std::string_view part)
{
    return text.find(part) != std::string_view::npos;
}

bool isSet(std::string_view json)
{
    return json == "true" || json == "1";
}

OpClass classOf(const Operation& operation)
{
    if (contains(operation.opcode, " "))
        return OpClass::Opaque;
    const std::string spaced = " " + operation.opcode + " ";
    const auto* group = std::ranges::find_if(opcodeGroups, [&](const auto& g) { return contains(g.opcodes, spaced); });
    if (group == opcodeGroups.end())
        return OpClass::Opaque;
    if (group->opClass == OpClass::TensorScalar && isSet(operation.attribute("is_tensor_tensor_scan")))
        return OpClass::Scan;
    if (group->opClass == OpClass::TensorScalar && isSet(operation.attribute("is_scalar_tensor_tensor")))
        return OpClass::ScalarTensorTensor;
    return group->opClass;
}

/// Bit 0 of accumulation_flag means "overwrite". A flag that is an expression is taken to accumulate.
bool startsAccumulation(const Operation& matmul)
{
    if (const std::string_view start = matmul.attribute("start_tensor_calc"); !start.empty())
        return isSet(start);
    const std::string_view flag = matmul.attribute("accumulation_flag");
    unsigned bits = flag.empty() ? 1 : 0;
    std::from_chars(flag.data(), flag.data() + flag.size(), bits);
    return (bits & 1U) != 0;
}

bool keepsOldOutput(const Operation& operation)
{
    if (operation.opClass == OpClass::Matmul)
        return !startsAccumulation(operation);
    if (operation.opcode == "StreamShuffle")
        return contains(operation.attribute("mask"), "255"); // 255 leaves a partition unwritten.
    return operation.opcode == "CopyPredicated" || contains(operation.opcode, "IndirectSave")
        || operation.opcode == "TensorCopyDynamicDst" || operation.word("mode") == "CCE";
}

bool scalesAndAdds(std::string_view first, std::string_view second, bool isReversed)
{
    const auto isNothing = [](std::string_view op) { return op.empty() || op == "bypass"; };
    const auto isSum = [&](std::string_view op) { return op == "add" || (op == "subtract" && !isReversed); };
    return isNothing(first) || first == "mult" ? isNothing(second) || isSum(second) : isSum(first) && isNothing(second);
}

} // namespace

std::string_view nameOf(Engine engine)
{
    return enumNames<Engine>("unassigned", "Tensor", "Scalar", "Vector", "GpSimd", "Sync", "DMA", "every")[engine];
}

std::string_view birNameOf(Engine engine)
{
    return engineNames[engine];
}

std::optional<Engine> engineWithBirName(std::string_view name)
{
    return engineNames.find(name);
}

Attribute Attribute::text(std::string name, std::string_view value)
{
    return {std::move(name), jsonString(value)};
}

Attribute Attribute::number(std::string name, double value)
{
    // JSON has no numbers for these.
    if (std::isnan(value))
        return text(std::move(name), "nan");
    if (std::isinf(value))
        return text(std::move(name), value < 0 ? "-inf" : "inf");
    return {std::move(name), JsonWriter().value(value).take()};
}

Attribute Attribute::flag(std::string name, bool value)
{
    return {std::move(name), value ? "true" : "false"};
}

Operation::Operation(std::string opcodeName, std::vector<Attribute> attributeList)
    : opcode(std::move(opcodeName))
    , attributes(std::move(attributeList))
{
    const std::string_view mode = word("mode");
    opClass = classOf(*this);
    isIndirect = contains(opcode, "Indirect") || contains(opcode, "Dynamic") || opcode == "Gather" || mode == "Dynamic";
    movesElements =
        (opClass == OpClass::Dma || opClass == OpClass::Copy) && !isIndirect && (mode.empty() || mode == "Copy");
    isTranspose = isSet(attribute("is_transpose")) || mode == "Transpose";
    isMicroscaled = opcode == "MatmultMx";
    isRandom = mode == "Random" || contains(opcode, "Rand") || opcode == "Rng" || opcode == "Dropout";
    readsOutput = keepsOldOutput(*this);
    usesAccumulator = opcode.ends_with("Accumulator") || (!word("acc").empty() && word("acc") != "Idle");
    loadsTable = opcode == "LoadActFuncSet";
    endsSection = opcode == "AllEngineBarrier" && isSet(attribute("ends_section"));
    hasStaticDescriptors = word("dge_type") == "None";
    onlyScalesAndAdds = opClass == OpClass::Copy
        || (opClass == OpClass::TensorScalar
            && scalesAndAdds(word("op0"), word("op1"), isSet(attribute("reverse0")) || isSet(attribute("reverse1"))));
    needsGpSimd = word("op") == "pow" || word("op0") == "pow" || word("op1") == "pow"
        || (opClass == OpClass::Reduce && word("axis").ends_with('C'));
}

std::string_view Operation::attribute(std::string_view key) const
{
    const auto found = std::ranges::find(attributes, key, &Attribute::key);
    return found == attributes.end() ? std::string_view() : found->json;
}

std::string_view Operation::word(std::string_view key) const
{
    const std::string_view json = attribute(key);
    return json.starts_with('"') ? json.substr(1, json.size() - 2) : json;
}

} // namespace pga
