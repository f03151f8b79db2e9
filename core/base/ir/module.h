#pragma once

#include "core/base/ir/dtype.h"
#include "core/base/ir/operation.h"
#include "core/base/ir/pattern.h"
#include "core/base/support/ids.h"
#include "core/base/support/units.h"

#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>

namespace pga {

using TensorId = Id<struct TensorTag>;
using InstructionId = Id<struct InstructionTag>;
using OperandId = Id<struct OperandTag>;
using OperationId = Id<struct OperationTag>;
using ModelOperatorId = Id<struct ModelOperatorTag>;
using TensorSetId = Id<struct TensorSetTag>;
using TextId = Id<struct TextTag>;

/// SBUF and PSUM have this many partitions on every Trainium.
constexpr std::int64_t partitionCount = 128;

/// Readers and the lowering refuse to make more instructions than this.
constexpr std::size_t maxModuleInstructions = 4'000'000;
constexpr std::int64_t maxTensorBytes = std::int64_t{1} << 46;

enum class Memory : std::uint8_t { Hbm, Sbuf, Psum };
enum class TensorKind : std::uint8_t { Internal, Input, Output, Constant };

/// "HBM", "SBUF" or "PSUM".
std::string_view nameOf(Memory memory);

/// What BIR calls a memory location.
struct Tensor {
    static constexpr std::uint32_t whole = TensorId::none;

    TextId name{}; ///< Of the tensor as it was loaded. See Module::nameOf.
    std::uint32_t piece = whole; ///< k in NAME_VN_k.
    TensorId origin{}; ///< The tensor of the loaded module that this is, or is a piece of.
    TensorId aliasOf{}; ///< An HBM tensor whose bytes this one shares. That tensor is no alias itself.
    ModelOperatorId modelOperator{};
    TensorSetId set{}; ///< Only for tensors that were read from BIR.
    TextId keptKeys{}; ///< JSON members that mean nothing here, to be written back.
    TextId birType{}; ///< The location's `type`, if it is none of DRAM, SB and PSUM.
    Memory memory = Memory::Hbm;
    TensorKind kind = TensorKind::Internal;
    DType dtype = DType::Float32;
    std::int64_t rows = 1; ///< Partitions, on chip. In HBM only the product with rowBytes matters.
    Bytes rowBytes{};

    Bytes bytes() const { return rowBytes * rows; }
    bool onChip() const { return memory != Memory::Hbm; }
    /// Rows past the last partition lie beside the others.
    Bytes bytesPerPartition() const { return rowBytes * ceilDiv(rows, partitionCount); }
};

/// An access to a tensor or, with no tensor, an immediate or a register that only `keptKeys` describes.
struct Operand {
    TensorId tensor{};
    PatternId pattern{};
    std::int64_t offset = 0; ///< In elements of `dtype`.
    TextId keptKeys{};
    DType dtype = DType::Float32;
    bool isDynamic = false; ///< The address is known only at run time, so it may be anywhere in the tensor.

    bool isAccess() const { return tensor.valid(); }
};

/// Its operands lie together in Module::operands: inputs, then index inputs, then outputs.
struct Instruction {
    OperationId operation{};
    OperandId firstOperand{};
    TextId name{}; ///< May be absent, or shared with clones; the BIR writer makes names unique.
    TextId dependencies{}; ///< BIR's dependency lists as JSON members. Order comes from the accesses, not from these.
    ModelOperatorId modelOperator{};
    std::uint16_t inputCount = 0;
    std::uint16_t indexCount = 0;
    std::uint16_t outputCount = 0;
    Engine engine = Engine::Unassigned;

    std::size_t readCount() const { return std::size_t{inputCount} + indexCount; }
    std::size_t operandCount() const { return readCount() + outputCount; }
    OperandId firstOutput() const { return OperandId(firstOperand.value + readCount()); }
    auto operandIds() const { return idRange<OperandId>(firstOperand.value, firstOperand.value + operandCount()); }
    auto readIds() const { return idRange<OperandId>(firstOperand.value, firstOutput().value); }
    auto outputIds() const { return idRange<OperandId>(firstOutput().value, firstOperand.value + operandCount()); }
};

/// The operator of the user's model that an instruction or a tensor comes from.
struct ModelOperator {
    std::string name{}; ///< "conv2_block1/conv"
    std::string type{}; ///< "convolution"; empty if unknown.
    bool approximated = false; ///< It has no lowering of its own, so its cost is a guess.
    std::string debugJson{}; ///< BIR's `debug` object, if it was read from one.
    std::string scope{}; ///< "encoder/layers/0", where the file says that apart from the name.
    std::string sourceLine{}; ///< "src/model.py:175"; empty if the file does not say.
    std::vector<std::string> mergedNames{}; ///< The operators whose work it does too, such as the steps of a GELU.

    /// Without the folders.
    std::string_view briefSourceLine() const { return std::string_view(sourceLine).substr(sourceLine.rfind('/') + 1); }
};

/// An operator as its graph had it, before any tiling.
struct OperatorOutline {
    struct Input {
        ModelOperatorId producer{}; ///< Not valid for an input or a constant of the model.
        TensorId tensor{}; ///< What carries the value. Not valid if the two operators were merged into one loop.
        TextId shape{}; ///< "f32[1,197,768]"
    };

    std::vector<Input> inputs{};
    TextId resultShape{};
    std::int64_t macs = 0;
    Cycles peakMacTime{};
    Bytes bytes{}; ///< What it would read and write if it ran alone.
};

/// What BIR calls an allocation. The engine works on its locations, and keeps this for writing back.
struct TensorSet {
    TextId name{};
    TextId keptKeys{};
    TextId shapeKeys{}; ///< Kept members that would be wrong for a piece.
    bool hasLocations = true;
};

/// Many short strings in one buffer.
class TextPool {
public:
    TextId add(std::string_view text);
    /// Empty for an id that refers to nothing.
    std::string_view operator[](TextId id) const;

private:
    std::string m_characters;
    std::vector<std::size_t> m_starts{0};
};

/// The most items that one run may count as, so that a chip's worth of them cannot overflow.
constexpr std::int64_t maxItems = std::int64_t{1} << 40;

/// Of a module that the real compiler has scheduled and given addresses. It can be replayed, but not split.
struct CompiledBy {
    std::string version; ///< The compiler's; empty if the file does not say.
    std::string uuid; ///< A device's trace of it has the same.
};

/// A file of a kernel's, as it was run.
struct SourceText {
    std::string name; ///< As ModelOperator::sourceLine has it.
    std::string text;
};

/// The parts of a module that no pass changes, and that all modules made from it share.
struct ModuleTables {
    /// Every module has these, so that passes can add copies.
    static constexpr OperationId engineCopy{0};
    static constexpr OperationId dmaCopy{1};

    TextPool texts;
    IdVector<OperationId, Operation> operations;
    IdVector<ModelOperatorId, ModelOperator> modelOperators;
    IdVector<TensorSetId, TensorSet> sets;

    std::string arch; ///< "sunda", "gen3"...; empty if the file names none.
    std::string functionName = "sg0000";
    std::string blockName = "Block1";
    /// Set by the lowering: the multiply-accumulates of the graph's dots and convolutions.
    std::optional<std::int64_t> modelMacs;
    /// Set by the lowering: how many items one run does, which is the batch.
    std::int64_t items = 1;
    /// Set by the lowering, and not written to BIR: the time of those at the target's peak rate.
    std::optional<Cycles> peakMacTime;
    /// Set by the lowering, and not written to BIR.
    IdVector<ModelOperatorId, OperatorOutline> outlines;

    std::optional<CompiledBy> compiledBy;
    /// Why a kernel gave no instructions with these settings: "at line 12, an assertion fails: ...".
    std::string fault;
    std::vector<SourceText> sources; ///< Of a kernel: the files that its operators lie in. Not written to BIR.

    // JSON text, to be written back.
    std::string keptModuleKeys;
    std::string keptFunctionKeys;
    std::string keptBlockKeys;
    std::string keptFunctions; ///< The file's other functions, with commas between them.
};

/// A straight line of tile-sized instructions over named tensors.
struct Module {
    std::shared_ptr<const ModuleTables> tables;
    PatternTable patterns;
    IdVector<TensorId, Tensor> tensors;
    IdVector<OperandId, Operand> operands;
    IdVector<InstructionId, Instruction> instructions; ///< In program order.

    const Operation& operationOf(const Instruction& instruction) const
    {
        return tables->operations[instruction.operation];
    }
    const Pattern& patternOf(const Operand& operand) const { return patterns[operand.pattern]; }

    std::span<const Operand> operandsOf(const Instruction& instruction) const
    {
        return {operands.data() + instruction.firstOperand.value, instruction.operandCount()};
    }
    std::span<const Operand> inputsOf(const Instruction& instruction) const
    {
        return operandsOf(instruction).first(instruction.inputCount);
    }
    std::span<const Operand> outputsOf(const Instruction& instruction) const
    {
        return operandsOf(instruction).last(instruction.outputCount);
    }

    /// The tensor that owns the bytes: `id` itself unless it is an alias.
    TensorId storageOf(TensorId id) const { return tensors[id].aliasOf.valid() ? tensors[id].aliasOf : id; }

    std::string nameOf(TensorId id) const;
    std::string nameOf(InstructionId id) const;
    /// The name of a model operator; empty for none.
    std::string_view nameOf(ModelOperatorId id) const;
};

/// Removes the internal tensors that no instruction touches. Each of the others is then its own origin.
void dropUnusedTensors(Module& module);

/// Its addresses depend on data.
inline bool isIndirect(const Module& module, const Instruction& instruction)
{
    const Operation& operation = module.operationOf(instruction);
    return operation.isIndirect || instruction.indexCount > 0
        || (operation.opClass == OpClass::Dma && instruction.inputCount > 1);
}

/// The indexed side of an indirect DMA names all that it might touch. The other side says how much moves.
std::int64_t elementsMovedBy(const Module& module, const Instruction& instruction, const Operand& access);

} // namespace pga
