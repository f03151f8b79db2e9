// Say that a loop over 32 bands of rows loads the same 32 tiles of weights for each. Those are 1024 tensors, but only
// 32 values. If the 32 fit in SBUF, every read goes to the first tensor of its value, and the other 992 loads are
// dropped.
//
// Measured traffic shows this for weights of up to 128 KiB a partition. It does not show it where only a part of a
// large input would have to be kept at a time, as for the left operand of a tiled matmul. So all that a line loads must
// fit. Other work moves only out of the innermost loops: the Scalar engine's measured time shows that a transpose is
// made again when other tiles have come between.

#include "core/base/analysis/accesses.h"
#include "core/base/support/fingerprint.h"
#include "core/base/support/stop.h"
#include "core/machine/cost/space.h"
#include "core/passes/kernel/rewrites.h"
#include "core/passes/kernel/uses.h"

#include <map>
#include <unordered_map>

namespace pga {
namespace {

/// Equal for tensors that the same instructions fill from the same values. Nothing for one that is read before it is
/// complete, or that comes from such a one.
using Values = IdVector<TensorId, std::optional<std::uint64_t>>;

Values valuesOf(const Module& module, const Uses& uses, const std::stop_token& stop)
{
    Values values(module.tensors.size());
    for (const TensorId id : module.tensors.ids()) {
        const Tensor& tensor = module.tensors[id];
        const auto size = static_cast<std::uint64_t>(tensor.rowBytes.value * partitionCount + tensor.rows);
        values[id] = mixInto(mixInto(0, static_cast<std::uint64_t>(tensor.memory)), tensor.onChip() ? size : id.value);
    }
    for (const InstructionId id : module.instructions.ids()) {
        throwIfStopped(stop);
        const Instruction& instruction = module.instructions[id];
        bool isKnown = instruction.outputCount == 1 && !hasHiddenEffects(module, instruction);
        std::uint64_t value = mixInto(0, instruction.operation.value);
        for (const OperandId each : instruction.operandIds()) {
            const Operand& operand = module.operands[each];
            if (!operand.isAccess()) {
                value = mixInto(value, operand.keptKeys.value);
                continue;
            }
            const InstructionId lastWrite = uses[operand.tensor].lastWrite;
            if (each < instruction.firstOutput() && lastWrite.valid() && lastWrite >= id)
                values[operand.tensor].reset();
            isKnown = isKnown && values[operand.tensor];
            value =
                mixInto(mixInto(value, values[operand.tensor].value_or(0)), static_cast<std::uint64_t>(operand.offset));
            value = mixInto(mixInto(value, operand.pattern.value), static_cast<std::uint64_t>(operand.dtype));
        }
        for (const Operand& output : module.outputsOf(instruction))
            values[output.tensor] = isKnown ? std::optional(value) : std::nullopt;
    }
    return values;
}

/// The tiles in SBUF that one call of the kernel writes and that have one value, in order.
using Repeats = std::vector<TensorId>;
using Call = std::pair<ModelOperatorId, OperationId>;

bool isLoad(const Module& module, const Instruction& instruction)
{
    const Operand& source = module.inputsOf(instruction).front();
    return source.isAccess() && !module.tensors[source.tensor].onChip();
}

std::map<Call, std::vector<Repeats>> repeatsByCall(const Module& module, const Uses& uses, const Values& values)
{
    std::map<Call, std::vector<Repeats>> calls;
    std::unordered_map<std::uint64_t, std::size_t> places;
    for (const InstructionId id : module.instructions.ids()) {
        const Instruction& writer = module.instructions[id];
        const TensorId tile = writer.outputCount == 1 ? module.outputsOf(writer)[0].tensor : TensorId();
        if (!tile.valid() || uses[tile].lastWrite != id || !values[tile] || writer.inputCount == 0
            || module.tensors[tile].memory != Memory::Sbuf)
            continue;
        std::vector<Repeats>& call = calls[{writer.modelOperator, writer.operation}];
        std::size_t& place =
            places.try_emplace(mixInto(*values[tile], writer.modelOperator.value), call.size()).first->second;
        if (place + 1 != call.size() && !isLoad(module, writer))
            place = call.size();
        (place == call.size() ? call.emplace_back() : call[place]).push_back(tile);
    }
    return calls;
}

/// The bytes of SBUF that are live at each instruction, as the steps from one to the next.
class Pressure {
public:
    Pressure(const Module& module, const Uses& uses, const Target& target)
        : m_module(module)
        , m_uses(uses)
        , m_target(target)
        , m_steps(module.instructions.size() + 1)
    {
        for (const TensorId id : module.tensors.ids()) {
            if (module.tensors[id].memory == Memory::Sbuf && uses[id].firstWrite.valid())
                hold(m_steps, id, uses[id].last, 1);
        }
    }

    Bytes sizeOf(TensorId tile) const { return allocatedSizeOf(m_module.tensors[tile], m_target); }

    /// Keeps the first of each, if that fits.
    bool tryToKeep(const std::vector<Repeats>& call)
    {
        std::vector<Bytes> steps = m_steps;
        for (const Repeats& repeats : call) {
            InstructionId last(0);
            for (const TensorId tile : repeats) {
                hold(steps, tile, m_uses[tile].last, -1);
                last = std::max(last, m_uses[tile].last);
            }
            hold(steps, repeats.front(), last, 1);
        }
        Bytes live;
        if (std::ranges::any_of(steps, [&](Bytes step) { return (live += step) > m_target.sbufBytes; }))
            return false;
        m_steps = std::move(steps);
        return true;
    }

private:
    void hold(std::vector<Bytes>& steps, TensorId tile, InstructionId last, std::int64_t sign) const
    {
        steps[m_uses[tile].firstWrite.value] += sizeOf(tile) * sign;
        steps[last.value + 1] -= sizeOf(tile) * sign;
    }

    const Module& m_module;
    const Uses& m_uses;
    const Target& m_target;
    std::vector<Bytes> m_steps;
};

/// For each tile that need not be made, the one that has its value.
IdVector<TensorId, TensorId> standInsFor(const Module& module, const Uses& uses, const Target& target,
                                         const std::stop_token& stop)
{
    IdVector<TensorId, TensorId> standIns(module.tensors.size());
    Pressure pressure(module, uses, target);
    for (const auto& [site, call] : repeatsByCall(module, uses, valuesOf(module, uses, stop))) {
        throwIfStopped(stop);
        Bytes distinct;
        for (const Repeats& repeats : call)
            distinct += pressure.sizeOf(repeats.front());
        const bool isTooMuch =
            distinct > target.sbufBytes && isLoad(module, module.instructions[uses[call.front().front()].lastWrite]);
        if (std::ranges::all_of(call, [](const Repeats& repeats) { return repeats.size() == 1; }) || isTooMuch
            || !pressure.tryToKeep(call))
            continue;
        for (const Repeats& repeats : call) {
            for (const TensorId tile : std::span(repeats).subspan(1))
                standIns[tile] = repeats.front();
        }
    }
    return standIns;
}

} // namespace

void hoistRepeatedWork(Module& module, const Target& target, const std::stop_token& stop)
{
    const Uses uses = usesOf(module);
    const IdVector<TensorId, TensorId> standIns = standInsFor(module, uses, target, stop);
    if (std::ranges::none_of(standIns, &TensorId::valid))
        return;
    for (const Instruction& instruction : module.instructions) {
        for (const OperandId id : instruction.readIds()) {
            if (TensorId& tensor = module.operands[id].tensor; tensor.valid() && standIns[tensor].valid())
                tensor = standIns[tensor];
        }
    }
    dropWhatLostItsReaders(module, uses);
}

} // namespace pga
