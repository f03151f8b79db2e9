#include "core/passes/fuse/fold.h"

#include "core/base/support/stop.h"
#include "core/machine/cost/space.h"
#include "core/passes/fuse/tile_map.h"

namespace pga {
namespace {

/// These work in float32 whatever their operands' float types, so a cast next to them is free.
bool convertsFreely(const Operation& operation)
{
    constexpr std::array classes{OpClass::Activation,   OpClass::TensorScalar, OpClass::ScalarTensorTensor,
                                 OpClass::TensorTensor, OpClass::Reduce,       OpClass::Reciprocal};
    return std::ranges::find(classes, operation.opClass) != classes.end();
}

/// These see only the order of an operand's elements, and not its pairs.
bool ignoresShape(const Operation& operation)
{
    return (convertsFreely(operation) && operation.opClass != OpClass::Reduce) || operation.movesElements
        || operation.opClass == OpClass::Matmul || operation.opClass == OpClass::Memset
        || operation.opClass == OpClass::Select;
}

class Folder {
public:
    Folder(SplitModule& split, const Analysis& analysis, const Target& target, IdSet<InstructionId>& dropped)
        : m_module(split.module)
        , m_roles(split.roles)
        , m_analysis(analysis)
        , m_target(target)
        , m_dropped(dropped)
        , m_hosts(m_module.tensors.size())
    {
    }

    void fold(TensorId tile)
    {
        if ((m_roles[tile] != TensorRole::Tile && m_roles[tile] != TensorRole::SbufPiece) || m_hosts.contains(tile))
            return;
        m_live.clear();
        for (const OperandId access : m_analysis.accesses.of(tile)) {
            if (!m_dropped.contains(positionOf(access)))
                m_live.push_back(access);
        }
        if (!foldIntoSources(tile))
            foldIntoDestination(tile);
    }

private:
    InstructionId positionOf(OperandId access) const { return m_analysis.accesses.instructionOf(access); }
    bool isWrite(OperandId access) const { return m_analysis.accesses.isWrite(access); }
    const Operation& operationOf(OperandId access) const
    {
        return m_module.operationOf(m_analysis.instructionOf(access));
    }

    /// If `access` is one end of a copy whose other end is a piece that can take the tile in, that other end.
    OperandId pieceEndOf(OperandId access, TensorId tile) const
    {
        const Instruction& copy = m_analysis.instructionOf(access);
        if (!isPlainCopy(m_module, copy) || hasHiddenEffects(m_module, copy))
            return {};
        const OperandId other = isWrite(access) ? copy.firstOperand : copy.firstOutput();
        const TensorId piece = m_module.operands[other].tensor;
        const bool outranksTile = m_roles[piece] == TensorRole::HbmPiece
            || (m_roles[piece] == TensorRole::SbufPiece
                && m_module.tensors[piece].rowBytes > m_module.tensors[tile].rowBytes);
        // An end that an earlier fold put there is not described by the analysis.
        return outranksTile && !m_moved.contains(other) ? other : OperandId();
    }

    bool planMove(OperandId access, const TileMap& map, const Operand& inPiece)
    {
        const Operand& operand = m_module.operands[access];
        const std::optional<Address> address =
            map.map({operand.offset, m_module.patternOf(operand)}, ignoresShape(operationOf(access)));
        // The Tensor engine loads a stationary tile along one pair.
        const bool isStationary = operationOf(access).opClass == OpClass::Matmul
            && access.value == m_analysis.instructionOf(access).firstOperand.value + 1;
        if (!address || (isStationary && address->pattern.size() > m_module.patternOf(operand).size()))
            return false;
        Operand moved = operand;
        moved.tensor = inPiece.tensor;
        moved.dtype = inPiece.dtype;
        moved.offset = address->offset;
        moved.pattern = m_module.patterns.intern(address->pattern);
        m_moves.emplace_back(access, moved);
        return true;
    }

    /// An instruction that fits with its tiles may not with the larger pieces in their place.
    bool fitsOnChip(const Instruction& instruction) const
    {
        return demandOf(m_module, instruction, Memory::Sbuf, m_target) <= capacityOf(Memory::Sbuf, m_target);
    }

    /// Makes all the planned moves, or none.
    bool commitMoves()
    {
        const auto swapAll = [&] {
            for (auto& [access, other] : m_moves)
                std::swap(m_module.operands[access], other);
        };
        swapAll();
        if (!std::ranges::all_of(m_moves,
                                 [&](const auto& move) { return fitsOnChip(m_analysis.instructionOf(move.first)); })) {
            swapAll();
            return false;
        }
        for (const auto& [access, before] : m_moves) {
            m_moved.insert(access);
            m_hosts.insert(m_module.operands[access].tensor);
        }
        return true;
    }

    /// A tile that only holds copies of pieces: its readers can read the pieces.
    bool foldIntoSources(TensorId tile)
    {
        m_moves.clear();
        OperandId mappedWrite;
        OperandId pieceEnd;
        std::optional<TileMap> map;
        for (const OperandId access : m_live) {
            if (isWrite(access)) {
                if (!pieceEndOf(access, tile).valid())
                    return false;
                continue;
            }
            const std::span<const OperandId> sources = m_analysis.dataflow.sourcesOf(access);
            if (sources.size() != 1)
                return false;
            if (mappedWrite != sources[0]) {
                mappedWrite = sources[0];
                pieceEnd = pieceEndOf(mappedWrite, tile);
                map = TileMap::of(m_module, m_module.operands[mappedWrite], m_module.operands[pieceEnd]);
            }
            const Operand& inPiece = m_module.operands[pieceEnd];
            if (!map || !m_analysis.dataflow.overwritersOf(pieceEnd).empty() || !canReadAs(access, inPiece.dtype)
                || !planMove(access, *map, inPiece))
                return false;
        }
        if (!commitMoves())
            return false;
        for (const OperandId access : m_live) {
            if (isWrite(access))
                m_dropped.insert(positionOf(access));
        }
        return true;
    }

    /// Scalars such as a bias must stay float32, so a widening folds only into a data input.
    bool canReadAs(OperandId read, DType stored) const
    {
        const DType wanted = m_module.operands[read].dtype;
        const bool isData =
            read == m_analysis.instructionOf(read).firstOperand || operationOf(read).opClass == OpClass::TensorTensor;
        return stored == wanted
            || (isHalfFloat(stored) && wanted == DType::Float32 && isData && convertsFreely(operationOf(read)));
    }

    /// A tile that is made and then copied to a piece: it can be made there.
    void foldIntoDestination(TensorId tile)
    {
        auto afterWrites = m_live.end();
        while (afterWrites != m_live.begin() && !isWrite(*std::prev(afterWrites)))
            --afterWrites;
        const auto copyRead =
            std::find_if(afterWrites, m_live.end(), [&](OperandId read) { return pieceEndOf(read, tile).valid(); });
        if (copyRead == m_live.end())
            return;
        const OperandId pieceEnd = pieceEndOf(*copyRead, tile);
        const Operand inPiece = m_module.operands[pieceEnd];
        const std::optional<TileMap> map = TileMap::of(m_module, m_module.operands[*copyRead], inPiece);
        if (!map || !map->isOneToOne() || !canWriteAs(inPiece.dtype) || !isFreeForTile(pieceEnd, *copyRead))
            return;
        m_moves.clear();
        for (const OperandId access : m_live) {
            if (isWrite(access) && !isRepeatable(m_module, m_analysis.instructionOf(access)))
                return;
            if (access != *copyRead && !planMove(access, *map, inPiece))
                return;
        }
        if (commitMoves())
            m_dropped.insert(positionOf(*copyRead));
    }

    /// A narrowing folds into the producer if nobody else sees the wide value.
    bool canWriteAs(DType stored) const
    {
        const DType made = m_module.operands[m_live[0]].dtype;
        if (stored == made)
            return true;
        if (made != DType::Float32 || !isHalfFloat(stored) || m_live.size() != 2)
            return false;
        const Instruction& producer = m_analysis.instructionOf(m_live[0]);
        const Operand& input = m_module.operands[producer.firstOperand];
        return convertsFreely(operationOf(m_live[0]))
            || (isPlainCopy(m_module, producer) && m_module.tensors[input.tensor].memory == Memory::Psum
                && input.dtype == made);
    }

    /// Whether that part of the piece is unused for as long as the tile lives.
    bool isFreeForTile(OperandId pieceEnd, OperandId copyRead)
    {
        const Dataflow& dataflow = m_analysis.dataflow;
        if (!dataflow.overwritersOf(pieceEnd).empty() && m_live.back() != copyRead)
            return false;
        if (!dataflow.overwrites(pieceEnd))
            return true;
        if (m_lastDisturbed.empty()) {
            m_lastDisturbed.resize(m_module.operands.size(), InstructionId(0));
            for (const OperandId access : m_module.operands.ids()) {
                for (const OperandId write : dataflow.overwritersOf(access))
                    m_lastDisturbed[write] = std::max(m_lastDisturbed[write], positionOf(access));
            }
        }
        return m_lastDisturbed[pieceEnd] < positionOf(m_live.front());
    }

    Module& m_module;
    const IdVector<TensorId, TensorRole>& m_roles;
    const Analysis& m_analysis;
    const Target& m_target;
    IdSet<InstructionId>& m_dropped;
    IdSet<TensorId> m_hosts; // A piece that has taken a tile in is not folded itself.
    IdSet<OperandId> m_moved{m_module.operands.size()};
    IdVector<OperandId, InstructionId> m_lastDisturbed; // For a write, the latest access that it overwrites.
    // Of the tile being folded.
    std::vector<OperandId> m_live;
    std::vector<std::pair<OperandId, Operand>> m_moves;
};

} // namespace

void foldCopies(SplitModule& split, const Analysis& analysis, const Target& target, IdSet<InstructionId>& dropped,
                const std::stop_token& stop)
{
    Folder folder(split, analysis, target, dropped);
    for (const TensorId id : split.module.tensors.ids()) {
        throwIfStopped(stop);
        folder.fold(id);
    }
}

} // namespace pga
