#pragma once

#include "core/lower/emit/alu.h"
#include "core/lower/emit/tiling.h"
#include "core/lower/emit/transfers.h"

namespace pga::lowering {

/// What the layers of one module share while they are emitted.
struct EmitContext {
    Emitter& emitter;
    Transfers& transfers;
    const IdVector<NodeId, TensorId>* tensors = nullptr; ///< Null for a price.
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
    enum class Keeping : std::uint8_t {
        Latest,
        Row, ///< All tiles of the current rows, for a term that several passes over them use.
        Whole, ///< Small enough to be made once for the layer.
    };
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
    Keeping keepingOf(TermId id) const;
    LoopBox narrowed(TermId id, const LoopBox& box) const;
    LoopBox widened(TermId id, LoopBox box) const;
    Tile compute(TermId id, const LoopBox& box);
    Tile gather(const Term& own, const LoopBox& box);
    bool hasIndexInEachPartition(const Term& access, const LoopBox& box) const;
    TileGrid indirectParts(const Term& access, const LoopBox& box) const;
    Place indexedPlaceOf(const Term& access, const LoopBox& box, const LoopBox& part);

    Tile convert(const Term& own, const LoopBox& box);
    Tile elementwise(TermId id, const LoopBox& box, DType dtype);
    Alu activatorFor(const Term& own, const LoopBox& box, DType dtype);
    Tile activation(const Term& own, Function function, TermId data, const LoopBox& box, DType dtype);
    Tile scalarChain(const Term& own, const ScalarForm& last, const LoopBox& box, DType dtype);
    std::optional<Tile> halfByHalf(const Term& own, const LoopBox& box, DType dtype);
    bool feedsProduct(const Term& own) const;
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
    TileGrid chunksOf(const Term& own, const LoopBox& box) const;
    Tile statistics(const Term& own, const LoopBox& box);
    Tile scan(const Term& own, const LoopBox& box);

    /// A window's input on chip, padding included. Its halo loops count slots, which are `spacing` places apart.
    struct Halo {
        LoopBox box;
        Tile tile{};
        PerLoop spacing{1};
        PerLoop base{0}; ///< The place of slot 0.
    };
    Tile window(const Term& own, const LoopBox& box);
    Halo haloOf(const Term& own, const LoopBox& box);
    void fillPlainHalo(const Term& own, const Halo& halo);
    void stackHalo(const Term& own, const Halo& halo, const LoopBox& box);
    void loadShiftedHalo(const Term& own, const Halo& halo);
    void fillBorder(const Term& own, const Halo& halo, const LoopBox& inside);

    const EmitContext& m_context;
    Emitter& m_emitter;
    const Layer& m_layer;
    const Tiling& m_tiling;
    IdVector<TermId, std::vector<Held>> m_held;
    IdVector<TermId, Keeping> m_keeping;
    LoopSet m_sharedRow;
    const Term* m_accumulated = nullptr; // The term whose activation is to leave its sum in the accumulator.
    Tile m_scanned; // The latest tile of the layer's scan.
};

/// Whether a term is the sum of an activation, such as the exponentials of a softmax.
bool sumsAnActivation(const Layer& layer, const Term& term);

/// The Load that a DMA can bring into a window's tile, casting it on the way; null if the input has to be computed.
const Term* loadBeneath(const Layer& layer, const Term& window);

} // namespace pga::lowering
