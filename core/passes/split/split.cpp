#include "core/passes/split/split.h"

#include "core/base/support/invariant.h"
#include "core/base/support/stop.h"
#include "core/passes/split/piece_writer.h"

namespace pga {
namespace {

using Placements = std::span<const Grouping::Placement>;

class Rewriter {
public:
    Rewriter(const Analysis& analysis, const Plan& plan)
        : m_analysis(analysis)
        , m_input(analysis.module)
        , m_plan(plan)
        , m_result{.module = {.tables = m_input.tables, .patterns = m_input.patterns}}
        , m_writer(m_result.module)
        , m_states(m_input.tensors.size())
    {
    }

    SplitModule run(const std::stop_token& stop) &&
    {
        ensure(m_plan.groupings.size() == m_input.tensors.size(), "the plan was made for this module");
        Module& output = m_result.module;
        output.instructions.reserve(m_input.instructions.size() * 5 / 4);
        output.operands.reserve(m_input.operands.size() * 5 / 4);
        output.tensors.reserve(m_input.tensors.size() * 5 / 4);
        for (const TensorId id : m_input.tensors.ids())
            addTensors(id);
        for (Tensor& tensor : output.tensors) {
            if (tensor.aliasOf.valid())
                tensor.aliasOf = m_states[tensor.aliasOf].first;
        }
        for (const Instruction& instruction : m_input.instructions) {
            throwIfStopped(stop);
            rewrite(instruction);
            m_result.exempt.extend(output.instructions.size(), isUnread(instruction));
        }
        return std::move(m_result);
    }

private:
    struct TensorState {
        TensorId first; ///< In the new module: the tensor itself, or its first piece.
        std::uint32_t accessesSeen = 0;
        std::uint32_t pieceCount = 0;
        bool isRegrouped = false; ///< Its accesses change, and not only its name.
    };

    void addTensors(TensorId id)
    {
        const Grouping* grouping = m_plan.groupings[id];
        m_states[id] = {.first = m_result.module.tensors.nextId(),
                        .isRegrouped = grouping != nullptr && !grouping->onlyRenames};
        if (m_states[id].isRegrouped) {
            const TensorRole onChipRole = grouping->pieces.size() > 1 ? TensorRole::SbufPiece : TensorRole::Tile;
            for (const Extent& piece : grouping->pieces)
                addPiece(id, piece, m_input.tensors[id].onChip() ? onChipRole : TensorRole::HbmPiece);
            return;
        }
        Tensor tensor = m_input.tensors[id];
        if (grouping)
            tensor.piece = 0;
        m_result.module.tensors.add(tensor);
        m_result.roles.add(grouping ? TensorRole::Tile : TensorRole::Kept);
    }

    PieceLayout layoutOf(TensorId id, const Extent& extent) const
    {
        return {extent, m_input.tensors[id], m_analysis.dataflow.pitchOf(id)};
    }

    TensorId addPiece(TensorId id, const Extent& extent, TensorRole role)
    {
        const PieceLayout layout = layoutOf(id, extent);
        Tensor piece = m_input.tensors[id];
        piece.piece = m_states[id].pieceCount++;
        piece.memory = Memory::Sbuf;
        piece.rows = layout.rows();
        piece.rowBytes = layout.rowBytes();
        if (role == TensorRole::HbmPiece && piece.set.valid())
            piece.keptKeys = withoutHbmAddress(piece.keptKeys);
        m_result.roles.add(role);
        return m_result.module.tensors.add(piece);
    }

    /// An address in HBM would read as one in SBUF.
    TextId withoutHbmAddress(TextId keys) const
    {
        return m_input.tables->texts[keys].find(R"("allocated":true)") == std::string_view::npos ? keys : TextId();
    }

    bool isUnread(const Instruction& instruction) const
    {
        bool isRead = false;
        for (const OperandId output : instruction.outputIds())
            isRead = isRead || m_analysis.dataflow.isRead(output);
        return !isRead;
    }

    bool isRegrouped(const Operand& operand) const
    {
        return operand.isAccess() && m_states[operand.tensor].isRegrouped;
    }

    Redirect redirect(const Operand& access, PieceId piece) const
    {
        const TensorId first = m_states[access.tensor].first;
        if (!piece.valid())
            return {access, first, std::nullopt};
        return {access, TensorId(std::size_t{first.value} + piece.value),
                layoutOf(access.tensor, m_plan.groupings[access.tensor]->pieces[piece])};
    }

    /// To the piece of a read, or the first piece of a write.
    Redirect redirect(const Operand& access, Placements placements) const
    {
        return redirect(access, placements.empty() ? PieceId() : placements[0].piece);
    }

    void rewrite(const Instruction& instruction)
    {
        const std::span<const Operand> operands = m_input.operandsOf(instruction);
        m_operands.assign(operands.begin(), operands.end());
        if (std::ranges::none_of(operands, [&](const Operand& operand) { return isRegrouped(operand); })) {
            for (Operand& operand : m_operands)
                operand.tensor = operand.isAccess() ? m_states[operand.tensor].first : TensorId();
            m_writer.add(instruction, m_operands);
            return;
        }

        m_placements.assign(operands.size(), {});
        for (std::size_t index = 0; index < operands.size(); ++index) {
            if (const TensorId id = operands[index].tensor; isRegrouped(operands[index]))
                m_placements[index] = m_plan.groupings[id]->placements[AccessRank(m_states[id].accessesSeen++)];
        }
        const auto leavesHbm = [&](const Operand& operand) {
            return isRegrouped(operand) && !m_input.tensors[operand.tensor].onChip();
        };
        if (isConstantMemset(m_input, instruction))
            rewriteFill(instruction, operands[0]);
        else if (std::ranges::any_of(operands, leavesHbm))
            rewriteTransfer(instruction, operands[0], operands[1]);
        else
            rewriteOnChip(instruction, operands);
    }

    void rewriteFill(const Instruction& instruction, const Operand& output)
    {
        const Bytes pitch = m_analysis.dataflow.pitchOf(output.tensor);
        m_footprint.assign(m_input, output, pitch);
        Instruction fill = instruction;
        if (!m_input.tensors[output.tensor].onChip())
            fill.engine = Engine::Unassigned;
        for (const Grouping::Placement& placement : m_placements[0])
            m_writer.addFill(fill, redirect(output, placement.piece), pitch,
                             m_plan.groupings[output.tensor]->clips[placement.clip], m_footprint);
    }

    void rewriteTransfer(const Instruction& instruction, const Operand& from, const Operand& to)
    {
        ensure(isPlainCopy(m_input, instruction), "a tensor leaves HBM only if plain copies move it");
        const Redirect source = redirect(from, m_placements[0]);
        if (!isRegrouped(to))
            addCopy(instruction, source, redirect(to, PieceId()));
        // The piece that is being read goes last, since writing it may change what the others should get.
        for (const bool isSource : {false, true}) {
            for (const Grouping::Placement& placement : m_placements[1]) {
                if (const Redirect target = redirect(to, placement.piece); (target.tensor == source.tensor) == isSource)
                    addCopy(instruction, source, target);
            }
        }
    }

    /// Dropping only some parts of a copy would save work for a reason that has nothing to do with the knobs.
    void addCopy(const Instruction& instruction, const Redirect& from, const Redirect& to)
    {
        const std::size_t before = m_result.module.instructions.size();
        m_writer.addCopy(instruction, from, to);
        const std::size_t after = m_result.module.instructions.size();
        m_result.exempt.extend(after, after > before + 1 || isUnread(instruction));
    }

    void rewriteOnChip(const Instruction& instruction, std::span<const Operand> operands)
    {
        const bool repeatable = isRepeatable(m_input, instruction);
        if (repeatable && isRegrouped(operands.back()) && m_placements.back().empty())
            return;
        for (std::size_t index = 0; index < operands.size(); ++index) {
            if (isRegrouped(operands[index]) && m_placements[index].empty())
                m_operands[index] = m_writer.moved(scratchFor(operands[index]));
            else if (operands[index].isAccess())
                m_operands[index] = m_writer.moved(redirect(operands[index], m_placements[index]));
        }
        m_writer.add(instruction, m_operands);

        // A clone of an update in place could read what the first run has changed.
        const bool clones = repeatable && std::ranges::count(operands, operands.back().tensor, &Operand::tensor) == 1;
        for (std::size_t index = instruction.readCount(); index < operands.size(); ++index) {
            const Operand made = m_operands[index];
            for (std::size_t copy = 1; copy < m_placements[index].size(); ++copy) {
                m_operands[index] = m_writer.moved(redirect(operands[index], m_placements[index][copy].piece));
                if (clones)
                    m_writer.add(instruction, m_operands);
                else
                    m_writer.add(resultCopyOf(instruction), std::array{made, m_operands[index]});
            }
        }
    }

    static Instruction resultCopyOf(const Instruction& instruction)
    {
        return {.operation = ModuleTables::engineCopy,
                .name = instruction.name,
                .modelOperator = instruction.modelOperator,
                .inputCount = 1,
                .outputCount = 1};
    }

    /// An instruction that must run needs a place even for a result that nobody reads.
    Redirect scratchFor(const Operand& output)
    {
        const Bytes pitch = m_analysis.dataflow.pitchOf(output.tensor);
        m_footprint.assign(m_input, output, pitch);
        const Extent extent = Extent::of(m_input, output, m_footprint, pitch);
        return {output, addPiece(output.tensor, extent, TensorRole::Tile), layoutOf(output.tensor, extent)};
    }

    const Analysis& m_analysis;
    const Module& m_input;
    const Plan& m_plan;
    SplitModule m_result;
    PieceWriter m_writer;
    IdVector<TensorId, TensorState> m_states;
    // Of the instruction being rewritten.
    std::vector<Operand> m_operands;
    std::vector<Placements> m_placements;
    Footprint m_footprint;
};

} // namespace

SplitModule split(const Analysis& analysis, const Plan& plan, const std::stop_token& stop)
{
    return Rewriter(analysis, plan).run(stop);
}

} // namespace pga
