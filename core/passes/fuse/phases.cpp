#include "core/passes/fuse/phases.h"

namespace pga {
namespace {

using PhaseId = Id<struct PhaseTag>;

bool isPiece(TensorRole role)
{
    return role == TensorRole::HbmPiece || role == TensorRole::SbufPiece;
}

/// Walks the program, and starts a phase where it first reads a split or internal HBM tensor that the current phase
/// wrote. A phase that starts at a tensor in HBM, or at a barrier, is never joined to the one before.
class PhaseFinder {
public:
    PhaseFinder(const Module& module, const IdVector<TensorId, TensorRole>& roles)
        : m_module(module)
        , m_roles(roles)
        , m_piecesWrittenIn(module.tensors.size())
    {
        m_phases.add({});
        m_canJoin.extend(1, false);
    }

    PhaseId add(InstructionId id)
    {
        const Instruction& instruction = m_module.instructions[id];
        if (m_module.operationOf(instruction).opClass == OpClass::Control)
            open(id, false);
        for (const OperandId read : instruction.readIds()) {
            const TensorId tensor = m_module.operands[read].tensor;
            if (!linksPhases(tensor) || writesSameOrigin(instruction, tensor))
                continue;
            if (writtenIn(tensor) == current())
                open(id, isPiece(m_roles[tensor]));
            if (m_canJoin.contains(current()) && m_piecesWrittenIn[tensor] == PhaseId(current().value - 1)) {
                m_phases[current()].handedOver += m_module.tensors[tensor].bytesPerPartition();
                m_piecesWrittenIn[tensor] = {};
            }
        }
        for (const Operand& output : m_module.outputsOf(instruction)) {
            if (linksPhases(output.tensor) && !isConstantMemset(m_module, instruction)) {
                writtenIn(output.tensor) = current();
                m_piecesWrittenIn[output.tensor] = isPiece(m_roles[output.tensor]) ? current() : PhaseId();
            }
        }
        return current();
    }

    std::vector<Phase> phases() const { return {m_phases.begin(), m_phases.end()}; }

private:
    PhaseId current() const { return PhaseId(m_phases.size() - 1); }

    void open(InstructionId at, bool canJoin)
    {
        m_phases.add({.begin = at.value});
        m_canJoin.extend(m_phases.size(), canJoin);
    }

    bool linksPhases(TensorId id) const
    {
        return id.valid() && (isPiece(m_roles[id]) || !m_module.tensors[id].onChip());
    }

    /// Copies between the pieces of one tensor belong to its making.
    bool writesSameOrigin(const Instruction& instruction, TensorId read) const
    {
        return std::ranges::any_of(m_module.outputsOf(instruction), [&](const Operand& output) {
            return output.isAccess() && m_module.tensors[output.tensor].origin == m_module.tensors[read].origin;
        });
    }

    PhaseId& writtenIn(TensorId id)
    {
        const TensorId origin = m_module.tensors[id].origin;
        if (origin.value >= m_originsWrittenIn.size())
            m_originsWrittenIn.resize(std::size_t{origin.value} + 1);
        return m_originsWrittenIn[origin];
    }

    const Module& m_module;
    const IdVector<TensorId, TensorRole>& m_roles;
    IdVector<PhaseId, Phase> m_phases;
    IdSet<PhaseId> m_canJoin;
    IdVector<TensorId, PhaseId> m_originsWrittenIn;
    IdVector<TensorId, PhaseId> m_piecesWrittenIn;
};

bool fillsPiece(const Module& module, const IdVector<TensorId, TensorRole>& roles, const Instruction& instruction)
{
    const TensorId output =
        isConstantMemset(module, instruction) ? module.outputsOf(instruction)[0].tensor : TensorId();
    return output.valid() && isPiece(roles[output]);
}

/// Instructions that belong where they are: they write a piece or HBM, have hidden effects, or follow from such ones.
IdSet<InstructionId> anchoredInstructions(const Module& module, const IdVector<TensorId, TensorRole>& roles,
                                          const Successors& successors)
{
    IdSet<InstructionId> anchored(module.instructions.size());
    const auto isResult = [&](const Operand& output) {
        return isPiece(roles[output.tensor]) || !module.tensors[output.tensor].onChip();
    };
    for (const InstructionId id : module.instructions.ids()) {
        const Instruction& instruction = module.instructions[id];
        if (!anchored.contains(id) && !successors[id].empty() && !hasHiddenEffects(module, instruction)
            && (fillsPiece(module, roles, instruction)
                || std::ranges::none_of(module.outputsOf(instruction), isResult)))
            continue;
        anchored.insert(id);
        for (const InstructionId later : successors[id])
            anchored.insert(later);
    }
    return anchored;
}

} // namespace

Phases findPhases(const Analysis& analysis, const IdVector<TensorId, TensorRole>& roles, const Successors& successors)
{
    const Module& module = analysis.module;
    const std::size_t count = module.instructions.size();
    PhaseFinder finder(module, roles);
    IdVector<InstructionId, PhaseId> phaseOf(count);
    std::vector<InstructionId> original(count);
    for (const InstructionId id : module.instructions.ids()) {
        phaseOf[id] = finder.add(id);
        original[id.value] = id;
    }

    // Each instruction goes just before the one named here, which for most is itself.
    IdVector<InstructionId, InstructionId> goesBefore(count);
    const IdSet<InstructionId> anchored = anchoredInstructions(module, roles, successors);
    for (std::size_t index = count; index-- > 0;) {
        const InstructionId id(index);
        goesBefore[id] = id;
        if (anchored.contains(id))
            continue;
        InstructionId firstUse;
        for (const InstructionId later : successors[id])
            firstUse = std::min(firstUse, goesBefore[later]);
        if (phaseOf[firstUse] != phaseOf[id] || fillsPiece(module, roles, module.instructions[id]))
            goesBefore[id] = firstUse;
    }

    Phases result{sortedByKey(original, count, [&](InstructionId id) { return goesBefore[id].value; }),
                  finder.phases()};
    std::size_t position = 0;
    for (Phase& phase : result.phases) {
        while (position < count && goesBefore[result.order[position]].value < phase.begin)
            ++position;
        phase.begin = position;
    }
    return result;
}

} // namespace pga
