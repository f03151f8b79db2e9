#pragma once

#include "core/frontend/graph/graph.h"
#include "core/frontend/lower/loops.h"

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
    Window, ///< Its operand, padded, and addressed by output position and tap.
    Contraction,
};

struct WindowAxis {
    Loop output;
    Loop tap;
    Loop halo;
    WindowDim dim;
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

    // Filled in by Layer::finish.
    LoopSet loops{}; ///< Those that its value depends on.
    int users = 0;

    bool touchesBuffer() const { return kind >= TermKind::Store && kind <= TermKind::Gather; }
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
    Loop partition = Loop::None;

    const LoopList& order() const { return m_order; }
    const PerLoop& sizes() const { return m_sizes; }
    LoopRole roleOf(Loop loop) const { return m_roles[static_cast<std::size_t>(loop)]; }
    void setRole(LoopSet loops, LoopRole role);
    LoopSet loopsOf(LoopRole role) const;
    LoopSet resultLoops() const;
    /// The loops of a window or a scan, which can be neither split, merged nor laid across the partitions.
    LoopSet fixedLoops() const { return m_fixed; }
    void fix(Loop loop) { m_fixed.insert(loop); }
    LoopBox whole() const { return {.count = m_sizes, .partition = partition}; }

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
    /// Joins loops that every term walks as one, but none of `kept` to a loop inside it.
    void mergeLoops(LoopSet kept);
    /// Removes the views, and works out what each term depends on. Call it again after a split or a merge.
    void finish();

private:
    bool canMerge(Loop outer, Loop inner) const;
    std::optional<Affine> takeAxis(Affine& position, std::int64_t size);
    void visit(TermId id);

    LoopList m_order;
    PerLoop m_sizes{1};
    std::array<LoopRole, maxLoops + 1> m_roles{};
    LoopSet m_fixed;
};

/// The row-major position of an index along each axis.
Affine positionOf(const std::vector<Affine>& indices, const Dims& dims);

} // namespace pga::lowering
