#pragma once

#include "core/base/ir/module_builder.h"
#include "core/graph/ir/graph.h"
#include "core/lower/emit/price.h"
#include "core/lower/nest/layer.h"

#include <map>
#include <set>
#include <stop_token>
#include <utility>

namespace pga::lowering {

/// A value on chip, addressed by a layer's loops.
struct Tile {
    TensorId tensor{};
    DType dtype = DType::Float32;
    Memory memory = Memory::Sbuf;
    std::int64_t pitch = 1;
    Affine column{};
    std::int64_t firstStep = 0; ///< Of the rows' loop, in partition 0 of the first band.
    std::int64_t bandStep = 0;
    bool isReplicated = false; ///< Every step of the rows' loop holds the same.
};

/// An access pattern that is not yet in the module.
struct Access {
    TensorId tensor{}; ///< May be invalid for a tensor in HBM, if the access is only priced.
    DType dtype = DType::Float32;
    std::int64_t offset = 0;
    Pattern pattern{};
    Pair above{}; ///< In HBM, a pair outside the first, where the partitions' rows are not evenly spaced.
};

/// One pair for the partitions, then one for the bands if there are several, and one for each of `loops`.
Access accessOf(const Tile& tile, const LoopBox& box, const LoopList& loops);

/// Joins adjacent pairs, from number `from` on, that every one of `patterns` walks as one. They have equal counts.
void joinPairs(std::initializer_list<Pattern*> patterns, std::size_t from = 1);

/// Thrown by an Emitter that has counted past its limit.
struct LimitPassed : std::exception {
    explicit LimitPassed(SourceId reached, std::int64_t needed = 0)
        : source(reached)
        , neededAlone(needed)
    {
    }
    SourceId source;
    std::int64_t neededAlone; ///< If its layer is too large by itself, the least that it needs; otherwise 0.
};

/// Where a lowering's instructions go: into a module, into a count, or into a price. The same code makes all three, so
/// what is priced is what is built. For a price, each loop runs only a few of its steps, and weighs them.
class Emitter {
public:
    enum class Mode : std::uint8_t { Count, Build, Price };

    Emitter(const Graph& graph, const Target& target, Mode mode, std::size_t limit, std::stop_token stop);
    /// One that prices.
    explicit Emitter(const Target& target);

    const Target& target() const { return m_target; }
    bool isPricing() const { return m_mode == Mode::Price; }

    /// What is added from now on comes from this operator.
    void setSource(SourceId source);
    void markApproximated();
    /// Announces at least this many instructions, so that a layer which can never fit is refused without counting them.
    void expect(std::int64_t instructions) const;
    /// The order in which tiles lay out, and instructions walk, the loops of the current layer.
    void setOrder(const LoopList& order) { m_order = order; }
    const LoopList& order() const { return m_order; }
    LoopList freeLoops(const LoopBox& box) const { return box.freeLoops().filter(m_order); }

    /// Calls `visit` with the number of each piece. Ask for `firstApart` if the first makes what later ones reuse.
    template <typename Visit>
    void eachIndex(const TileGrid& grid, const Visit& visit, bool firstApart = false)
    {
        if (isPricing() && grid.size() > 1) {
            for (const TileGrid::Sample& sample : grid.samples(firstApart))
                weighed(saturatingProduct(m_weight, sample.pieces), [&] { visit(sample.index); });
            return;
        }
        for (std::int64_t index = 0; index < grid.size(); ++index)
            visit(index);
    }
    template <typename Visit>
    void each(const TileGrid& grid, const Visit& visit, bool firstApart = false)
    {
        eachIndex(grid, [&](std::int64_t index) { visit(grid[index]); }, firstApart);
    }
    /// The same for steps that all cost alike.
    template <typename Visit>
    void eachOf(Interval steps, const Visit& visit)
    {
        if (isPricing() && !steps.empty()) {
            weighed(saturatingProduct(m_weight, steps.length()), [&] { visit(steps.begin); });
            return;
        }
        for (std::int64_t step = steps.begin; step < steps.end; ++step)
            visit(step);
    }
    /// What `emit` adds is priced this many times, whatever loops are around it.
    template <typename Emit>
    void weighed(std::int64_t weight, const Emit& emit)
    {
        const std::int64_t before = std::exchange(m_weight, weight);
        emit();
        m_weight = before;
    }
    /// The price of what has been added since the last call.
    Price takePrice() { return std::exchange(m_price, {}); }
    /// One of the access's transfers is obstructive.
    void noteObstruction(TermId access) { m_obstructions.insert(access); }
    /// Those that were noted since the last call.
    std::set<TermId> takeObstructions() { return std::exchange(m_obstructions, {}); }
    /// A load cannot run ahead, since it reads what the layer before has just saved.
    void awaitRoundTrip();

    TensorId addTensor(const TensorSpec& spec);
    /// A fresh tile that holds `box` densely, with its free loops in the order of `loops`.
    Tile allocate(const LoopBox& box, DType dtype, Memory memory, const LoopList& loops);
    Tile allocate(const LoopBox& box, DType dtype, Memory memory = Memory::Sbuf)
    {
        return allocate(box, dtype, memory, freeLoops(box));
    }
    /// The same with `width` elements in each band, which the caller addresses.
    Tile allocateRows(const LoopBox& box, DType dtype, std::int64_t width, Memory memory = Memory::Sbuf);

    Operand operand(const Access& access);
    Operand operand(const Tile& tile, const LoopBox& box)
    {
        return makesOperands() ? operand(tile, box, freeLoops(box)) : Operand();
    }
    Operand operand(const Tile& tile, const LoopBox& box, const LoopList& loops);
    Operand immediate(double value) { return m_mode == Mode::Build ? m_builder.immediate(value) : Operand(); }

    OperationId operation(std::string_view opcode, std::vector<Attribute> attributes = {})
    {
        return m_mode == Mode::Count ? OperationId() : m_builder.operation(opcode, std::move(attributes));
    }
    void add(OperationId operation, std::span<const Operand> inputs, std::span<const Operand> outputs,
             Engine engine = Engine::Unassigned, Transfer transfer = Transfer::Certain);
    /// An instruction that writes `box` of `result`.
    void add(OperationId operation, const std::vector<Operand>& inputs, const Tile& result, const LoopBox& box,
             Engine engine = Engine::Unassigned);
    /// A copy or a DMA. Its two patterns get the same free pairs.
    void move(OperationId operation, Access from, Access to, Transfer transfer = Transfer::Certain);
    void copy(const Tile& from, const Tile& to, const LoopBox& box);
    /// A dense copy of `box`, with its free loops in the order of `loops`.
    Tile rearranged(const Tile& from, const LoopBox& box, const LoopList& loops);
    /// `tile`, or a copy of it in which one pair walks both of `rows`, as the Tensor engine needs of a stationary tile.
    Tile withAdjacent(const Rows& rows, const Tile& tile, const LoopBox& box);
    void fill(const Access& target, double value);

    Module finish() && { return std::move(m_builder).finish(); }
    ModuleBuilder& builder() { return m_builder; }

private:
    bool makesOperands() const { return isPricing() ? m_weight > 0 : m_mode == Mode::Build; }
    void price(Instruction instruction, std::span<const Operand> inputs, std::span<const Operand> outputs,
               Transfer transfer);

    const Target& m_target;
    ModuleBuilder m_builder;
    Mode m_mode;
    std::size_t m_limit = 0;
    std::size_t m_count = 0;
    std::stop_token m_stop;
    SourceId m_source;
    LoopList m_order;
    std::int64_t m_weight = 1;
    Price m_price;
    std::set<TermId> m_obstructions;
    std::map<std::pair<Memory, Bytes>, TensorId> m_standIns; // A cost depends on no more of a tensor than these.
};

} // namespace pga::lowering
