#include "core/passes/verify/verify_rules.h"

#include <algorithm>

namespace pga {
namespace {

constexpr std::int64_t quadrant = 32;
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
        if (m_operation.opClass == OpClass::Opaque || m_operation.opClass == OpClass::Collective
            || m_operation.opClass == OpClass::RegisterLoad)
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
        if (tensor.memory == Memory::Psum
            && (isTransfer() || m_operation.needsGpSimd || m_operation.opClass == OpClass::Indexed
                || m_instruction.engine == Engine::GpSimd))
            return "neither a DMA nor GpSimd can reach PSUM";
        const std::int64_t shift =
            firstPartitionOf(access) - firstPartitionOf(m_module.outputsOf(m_instruction).front());
        const bool mayCross = isTransfer() || m_operation.opClass == OpClass::Matmul || m_operation.isIndirect
            || m_operation.opClass == OpClass::Stream || (shift % quadrant == 0 && heightOf(access) <= 2 * quadrant);
        return mayCross || shift == 0 ? "" : "an engine moves data between partitions";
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
        // NeuronCore-v4, which has the MX formats, also writes bfloat16, and to all of PSUM at once.
        const bool isNewest = m_target.matmulMxRows > 1;
        const auto isTaken = [&](DType type) {
            return isFloat8(type) || isHalfFloat(type) || type == DType::Float32 || type == DType::Float32R
                || m_operation.isMicroscaled || m_operation.isTranspose;
        };
        const auto isWide = [&](const Operand& input) {
            return !m_operation.isMicroscaled && sizeOf(input.dtype) == 4;
        };
        const bool isWritten =
            result.dtype == DType::Float32 || (isNewest && result.dtype == DType::BFloat16) || m_operation.isTranspose;
        if (m_operation.isMicroscaled && !isNewest)
            return "the target's Tensor engine has no such mode";
        if (!isTaken(moving.dtype) || !isTaken(stationary.dtype))
            return "the Tensor engine takes only floats";
        if (isWide(moving) != isWide(stationary))
            return "the Tensor engine cannot multiply float32 by a narrower type";
        if (!isWritten)
            return "the Tensor engine cannot write a product in this type";

        const std::int64_t rows = widthOf(moving) / widthOf(result);
        if (rows > mostRowsOfMatmul(moving.dtype, stationary.dtype))
            return "the target's Tensor engine has no such mode";
        if (heightOf(moving) != heightOf(stationary) || heightOf(result) * rows != widthOf(stationary)
            || widthOf(result) * rows != widthOf(moving))
            return "a matmul's shapes disagree";
        const Bytes widest = m_target.psumBankBytes * (isNewest ? m_target.psumBanks : 1);
        return Bytes(widthOf(result) * (isNewest ? sizeOf(result.dtype) : 4)) <= widest
            ? ""
            : "a matmul's moving operand is too wide for the Tensor engine";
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

std::optional<BrokenRule> brokenRuleOf(const Module& module, const Target& target)
{
    for (const InstructionId id : module.instructions.ids()) {
        const Instruction& instruction = module.instructions[id];
        const std::string_view rule =
            instruction.outputCount == 0 ? "" : RuleVerifier(module, instruction, target).brokenRule();
        if (!rule.empty())
            return BrokenRule{id, rule};
    }
    return std::nullopt;
}

} // namespace pga
