#include "core/passes/verify/verify_rules.h"

#include <algorithm>

namespace pga {
namespace {

constexpr std::int64_t widestMoving = 512;
constexpr std::int64_t longestStatistic = 512;

class RuleVerifier {
public:
    RuleVerifier(const Module& module, const Instruction& instruction, const Target& target)
        : m_module(module)
        , m_instruction(instruction)
        , m_operation(module.operationOf(instruction))
        , m_target(target)
    {
    }

    std::string_view brokenRule() const
    {
        // What stands in for other work is no instruction of the hardware's.
        if (m_operation.opClass == OpClass::Opaque || m_operation.opClass == OpClass::Collective)
            return {};
        for (const Operand& operand : m_module.operandsOf(m_instruction)) {
            if (const std::string_view rule = operand.isAccess() ? brokenRuleOf(operand) : ""; !rule.empty())
                return rule;
        }
        if (m_operation.opClass == OpClass::Matmul)
            return brokenRuleOfMatmul();
        const std::span<const Operand> inputs = m_module.inputsOf(m_instruction);
        if (std::ranges::count_if(inputs, [&](const Operand& input) { return liesIn(input, Memory::Psum); }) > 1)
            return "it has two inputs in PSUM";
        if (m_operation.opcode == "BNStats" && !inputs.empty() && widthOf(inputs[0]) > longestStatistic)
            return "BNStats takes at most 512 elements";
        const bool suitsScalar = m_operation.opClass == OpClass::Activation || m_operation.onlyScalesAndAdds;
        return m_instruction.engine == Engine::Scalar && !isTransfer() && !suitsScalar
            ? "the Scalar engine cannot run it"
            : "";
    }

private:
    bool isTransfer() const { return m_operation.opClass == OpClass::Dma; }
    bool liesIn(const Operand& operand, Memory memory) const
    {
        return operand.isAccess() && m_module.tensors[operand.tensor].memory == memory;
    }
    std::int64_t heightOf(const Operand& access) const { return m_module.patternOf(access)[0].count; }
    std::int64_t widthOf(const Operand& access) const
    {
        return m_module.patternOf(access).elements() / heightOf(access);
    }

    std::string_view brokenRuleOf(const Operand& access) const
    {
        const Tensor& tensor = m_module.tensors[access.tensor];
        if (!tensor.onChip()) {
            // A fill of HBM is a transfer from a constant.
            const bool fills = m_operation.opClass == OpClass::Memset && !m_operation.isRandom;
            return isTransfer() || fills ? "" : "an engine touches HBM";
        }
        if (heightOf(access) > partitionCount)
            return "an operand has more than 128 partitions";
        if (tensor.memory == Memory::Psum) {
            if (isTransfer() || m_operation.needsGpSimd || m_operation.opClass == OpClass::Indexed
                || m_instruction.engine == Engine::GpSimd)
                return "neither a DMA nor GpSimd can reach PSUM";
            if (Bytes(widthOf(access) * sizeOf(access.dtype)) > m_target.psumBankBytes)
                return "an operand is wider than a bank of PSUM";
        }
        const bool mayCross = isTransfer() || m_operation.opClass == OpClass::Matmul;
        return mayCross || firstPartitionOf(access) == firstPartitionOf(m_module.outputsOf(m_instruction).front())
            ? ""
            : "an engine moves data between partitions";
    }

    std::int64_t firstPartitionOf(const Operand& access) const
    {
        return access.offset * sizeOf(access.dtype) / m_module.tensors[access.tensor].rowBytes.value % partitionCount;
    }

    std::string_view brokenRuleOfMatmul() const
    {
        const std::span<const Operand> inputs = m_module.inputsOf(m_instruction);
        const Operand& result = m_module.outputsOf(m_instruction).front();
        const auto isInSbuf = [&](const Operand& input) { return liesIn(input, Memory::Sbuf); };
        if (inputs.size() != (m_operation.isMicroscaled ? 4 : 2) || !std::ranges::all_of(inputs, isInSbuf)
            || !liesIn(result, Memory::Psum))
            return "a matmul does not go from SBUF to PSUM";
        const Operand& moving = inputs[0];
        const Operand& stationary = inputs[1];
        const auto isTaken = [](DType type) {
            return isFloat8(type) || isHalfFloat(type) || type == DType::Float32 || type == DType::Float32R;
        };
        if (!isTaken(moving.dtype) || !isTaken(stationary.dtype) || sizeOf(moving.dtype) != sizeOf(stationary.dtype)
            || result.dtype != DType::Float32)
            return "the Tensor engine does not take these types";

        const std::int64_t rows = widthOf(moving) / widthOf(result);
        if (rows > mostRowsOfMatmul(moving.dtype, stationary.dtype)
            || (m_operation.isMicroscaled && m_target.matmulMxRows == 1))
            return "the target's Tensor engine has no such mode";
        if (heightOf(moving) != heightOf(stationary) || heightOf(result) * rows != widthOf(stationary)
            || widthOf(result) * rows != widthOf(moving))
            return "a matmul's shapes disagree";
        const bool fits =
            widthOf(result) <= widestMoving && std::ssize(m_module.patternOf(stationary).freePairs()) <= rows;
        return fits ? "" : "a matmul is too large for the Tensor engine";
    }

    /// In each partition.
    std::int64_t mostRowsOfMatmul(DType moving, DType stationary) const
    {
        if (!isPackable(moving) || !isPackable(stationary))
            return 1;
        if (m_operation.isMicroscaled)
            return m_target.matmulMxRows;
        return m_operation.word("perf_mode") == "DoubleRow" ? m_target.matmulFloat8Rows : 1;
    }

    const Module& m_module;
    const Instruction& m_instruction;
    const Operation& m_operation;
    const Target& m_target;
};

} // namespace

std::string brokenRuleOf(const Module& module, const Target& target)
{
    for (const InstructionId id : module.instructions.ids()) {
        const Instruction& instruction = module.instructions[id];
        const std::string_view rule =
            instruction.outputCount == 0 ? "" : RuleVerifier(module, instruction, target).brokenRule();
        if (!rule.empty())
            return module.nameOf(id) + ": " + std::string(rule);
    }
    return {};
}

} // namespace pga
