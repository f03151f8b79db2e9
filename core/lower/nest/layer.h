#pragma once

#include "core/graph/ir/graph.h"
#include "core/lower/nest/loops.h"

#include <functional>
#include <optional>

namespace pga::lowering {

using TermId = Id<struct TermTag>;

/// What a loop walks. The first four kinds walk the layer's result.
enum class LoopRole : std::uint8_t {
    Plain,
    Batch, ///< Both operands of a contraction.
    Left, ///< Its left operand only.
    Right,
    Summed, ///< A contracted or reduced axis.
    Tap, ///< The positions inside a window.
    Halo, ///< The input beneath a window.
};

enum class TermKind : std::uint8_t {
    Pending, ///< The planner has not reached its node yet.
    Same, ///< A view: the value of its operand. None is left in a finished layer.
    Store, ///< Operands: the value, then any indices.
    Load,
    Gather, ///< Operands: the indices.
    Constant,
    Iota,
    Random,
    Elementwise,
    Convert,
    Reduce,
    Scan, ///< A running sum or the like, along the loop that its position walks.
    Statistics, ///< The mean and the variance of its operand, along the loops that its position walks.
    Moment, ///< One of its operand's two statistics: the mean if `value` is 0, and the variance if it is 1.
    Window, ///< Its operand, padded, and addressed by output position and tap.
    Contraction,
};

struct WindowAxis {
    /// Along the dilated input, whose first element is at 0. What lies outside the input is padding.
    Affine place;
    Loop halo = Loop::None; ///< It walks the input's elements.
    std::int64_t inputDilation = 1;
};

/// How the buffer behind an access lies in HBM.
struct Storage {
    DType dtype = DType::Float32;
    /// The elements in a row, where rows are meant for partitions. 0 if it is merely row-major.
    std::int64_t pitch = 0;
    bool isGiven = false; ///< It is an input or a constant.
    bool isFixed = false; ///< It stays in HBM: it is given, an output, indexed at run time or obstructed.
    bool isOpen = false; ///< Its layout is still to be chosen, and is taken to suit this access.
    TermId access{}; ///< The term that this belongs to.

    /// Whether the splitter could keep it on chip.
    bool isBetweenLayers() const { return !isGiven && (isOpen || pitch != 0); }
};

/// One value in a layer's formula, as a function of the layer's loops.
struct Term {
    TermKind kind = TermKind::Pending;
    NodeId node{};
    SourceId source{};
    DType dtype = DType::Float32;
    /// The row-major position in `node`, which becomes the address once the node's buffer has a layout.
    /// For an Iota it is the value, and for a Reduce it walks what is reduced.
    Affine position{};
    bool isOperand = false; ///< Of a contraction, a window or an indirect access, so nothing heavy merges into it.

    std::vector<TermId> operands{};
    Function function = Function::Add;
    bool accumulates = false; ///< A Store that combines with the old contents, by `function`.
    double value = 0; ///< Of a Constant, or of a Window's padding.
    std::vector<WindowAxis> window{};
    std::vector<Pair> indexed{}; ///< For each run-time index, the step it takes and how many values it can have.

    Storage storage{};

    // Filled in by Layer::finish.
    LoopSet loops{}; ///< Those that its value depends on.
    int users = 0;
    bool isGiven = false; ///< It needs no other layer's result, so making it early holds nothing up.

    bool touchesBuffer() const { return kind >= TermKind::Store && kind <= TermKind::Gather; }
    bool reduces() const { return kind == TermKind::Reduce || kind == TermKind::Statistics; }
};

/// The one costly thing that a layer does, around which its other terms are arranged.
enum class Core : std::uint8_t { None, Contraction, Reduction, Scan, Window, Indirect };

/// A loop nest that computes one formula and stores it in HBM. Loops are split as reshapes and layouts demand, which
/// keeps every position affine.
class Layer {
public:
    static constexpr TermId store{0};

    IdVector<TermId, Term> terms;
    Core core = Core::None;

    /// The order in which a tile lays out its loops.
    const LoopList& order() const { return m_order; }
    /// The order of the graph's own axes. Tiles that follow it come as the next layer most likely wants them.
    const LoopList& graphOrder() const { return m_graphOrder; }
    const PerLoop& sizes() const { return m_sizes; }
    LoopRole roleOf(Loop loop) const { return m_roles[static_cast<std::size_t>(loop)]; }
    void setRole(LoopSet loops, LoopRole role);
    LoopSet loopsOf(LoopRole role) const;
    LoopSet resultLoops() const;
    /// Those of a contraction or a reduction, and of its window.
    LoopSet summedLoops() const { return loopsOf(LoopRole::Summed) | loopsOf(LoopRole::Tap); }
    /// The loops along which a term reduces, and which the result or another reduction walks too, as in a softmax.
    LoopSet sharedRowLoops() const;
    /// The loops that move a window, or move inside it.
    LoopSet windowLoops() const;
    /// The loops on which the indices of an indirect access depend.
    LoopSet indexLoopsOf(const Term& access) const;
    /// Whether it stores what it loads, as a part of a concatenation may.
    bool onlyCopies() const { return core == Core::None && terms[terms[store].operands[0]].kind == TermKind::Load; }
    /// The first term of a kind that is in use, if there is one.
    TermId find(TermKind kind) const;
    /// The loops of a halo or a scan, which can be neither split, merged nor laid across the partitions.
    LoopSet fixedLoops() const { return m_fixed; }
    void fix(Loop loop) { m_fixed.insert(loop); }
    LoopBox whole(const Rows& rows) const { return {.count = m_sizes, .rows = rows}; }

    std::size_t spareLoops() const { return maxLoops - m_order.size(); }
    /// A new innermost loop. There must be a spare one.
    Loop addLoop(std::int64_t size, LoopRole role);
    /// The value of a loop's counter.
    Affine counter(Loop loop) const;
    /// Walks `loops` in row-major order.
    Affine walk(const LoopList& loops) const;

    /// Leaves `inner` steps to `loop` and gives the rest to a new loop outside it; None if that cannot be done.
    Loop split(Loop loop, std::int64_t inner);
    /// The index along each axis of a row-major position; nothing if these are not affine. This may split loops,
    /// after which any Affine that is not in `terms` is out of date.
    std::optional<std::vector<Affine>> indicesOf(Affine position, const Dims& dims);
    /// Makes a loop walk its steps from the last to the first.
    void reverse(Loop loop);
    /// Leaves only `count` steps of a loop, from `first` on.
    void trim(Loop loop, std::int64_t first, std::int64_t count);
    /// Orders the result's loops as its buffer has them.
    void followStore();
    /// Joins loops that every term walks as one, wherever `mayJoin(outer, inner)` agrees.
    void mergeLoops(const std::function<bool(Loop, Loop)>& mayJoin);
    /// The steps of the innermost loop that went into this one; 1 if none did.
    std::int64_t grainOf(Loop loop) const { return m_grains[loop]; }
    /// Removes the views, and works out what each term depends on. Call it again after a split or a merge.
    void finish();

private:
    bool canMerge(Loop outer, Loop inner) const;
    std::optional<Affine> takeAxis(Affine& position, std::int64_t size);
    void visit(TermId id);
    /// Every position, and every place in a window.
    template <typename Self, typename Visit>
    static void forEachAffine(Self& layer, const Visit& visit);

    LoopList m_order;
    LoopList m_graphOrder;
    PerLoop m_sizes{1};
    PerLoop m_grains{1};
    std::array<LoopRole, maxLoops + 1> m_roles{};
    LoopSet m_fixed;
};

/// The row-major position of an index along each axis.
Affine positionOf(const std::vector<Affine>& indices, const Dims& dims);

} // namespace pga::lowering
