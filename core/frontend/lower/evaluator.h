#pragma once

#include "core/frontend/lower/alu.h"
#include "core/frontend/lower/tiling.h"
#include "core/frontend/lower/transfers.h"

namespace pga::lowering {

/// What the layers of one module share while they are emitted.
struct EmitContext {
    const LayerPlan& plan;
    Emitter& emitter;
    Transfers& transfers;
    const IdVector<NodeId, TensorId>& tensors;
};

/// Emits the instructions that bring a block of one of a layer's terms on chip. It remembers each term's latest tile,
/// so a value that is used twice, or that does not change from one tile to the next, is made once.
class Evaluator {
public:
    Evaluator(const EmitContext& context, const Layer& layer, const Tiling& tiling);

    /// A tile that holds at least `wanted`.
    Tile tileOf(TermId id, const LoopBox& wanted);
    /// The same in SBUF, and in the term's own type.
    Tile exactTileOf(TermId id, const LoopBox& wanted);
    /// Hands in a tile that was computed elsewhere.
    void provide(TermId id, const LoopBox& box, const Tile& tile);
    /// Computes one tile of the layer's result, and writes it to HBM.
    void store(const LoopBox& box);

private:
    struct Held {
        LoopBox box;
        Tile tile;
    };
    /// An elementwise term of which one operand is a scalar in each partition.
    struct ScalarForm {
        TermId data;
        TermId scalar;
        Function function;
        bool isReversed;
    };

    const Term& term(TermId id) const { return m_layer.terms[id]; }
    Place placeOf(const Term& access) const;
    Alu aluFor(const Term& owner, const LoopBox& box, DType dtype);
    bool isGiven(TermId id) const;
    bool isWorthHoisting(TermId id) const;
    LoopBox narrowed(TermId id, const LoopBox& box) const;
    LoopBox widened(TermId id, LoopBox box) const;
    Tile compute(TermId id, const LoopBox& box);
    Tile iota(const Term& own, const LoopBox& box);
    Tile gather(const Term& own, const LoopBox& box);
    TileGrid indirectParts(const Term& access, const LoopBox& box) const;
    Indirection indirectionOf(const Term& access, const LoopBox& box, const LoopBox& part);

    Tile convert(const Term& own, const LoopBox& box);
    Tile elementwise(TermId id, const LoopBox& box, DType dtype);
    Tile activation(const Term& own, Function function, TermId data, const LoopBox& box, DType dtype);
    Tile scalarChain(const Term& own, const ScalarForm& last, const LoopBox& box, DType dtype);
    std::optional<Tile> scalarThenTile(const Term& own, const LoopBox& box, DType dtype);
    Tile clamp(const Term& own, const LoopBox& box, DType dtype);
    bool isScalar(TermId id, const LoopBox& box) const;
    std::optional<ScalarForm> scalarFormOf(TermId id, const LoopBox& box) const;
    std::optional<ScalarForm> absorbable(TermId id, const Term& user, const LoopBox& box) const;
    Operand negatedScalarOf(TermId id, const Term& user, const LoopBox& box);
    Operand scalarOf(TermId id, const LoopBox& box);
    ScalarStep stepOf(const ScalarForm& form, const LoopBox& box);

    Tile reduce(const Term& own, const LoopBox& box);
    Tile reduceChunk(const Term& own, const LoopBox& chunk, const LoopBox& box, DType dtype);
    Tile sumTaps(const Term& own, const LoopBox& chunk, std::optional<Tile> sum);
    Tile scan(const Term& own, const LoopBox& box);
    Tile window(const Term& own, const LoopBox& box);
    void fillBorder(const Term& own, const Tile& tile, const LoopBox& padded, const LoopBox& inside);

    const EmitContext& m_context;
    Emitter& m_emitter;
    const Layer& m_layer;
    const Tiling& m_tiling;
    IdVector<TermId, std::vector<Held>> m_held;
    IdVector<TermId, bool> m_isHoisted; // Small enough to be made whole, once for the layer.
    Tile m_scanned; // The latest tile of the layer's scan.
};

/// Emits a layer whose core is a contraction.
void emitContraction(Evaluator& evaluator, Emitter& emitter, const Layer& layer, const Tiling& tiling);

} // namespace pga::lowering
