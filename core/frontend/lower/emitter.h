#pragma once

#include "core/base/ir/module_builder.h"
#include "core/frontend/graph/graph.h"
#include "core/frontend/lower/loops.h"

#include <stop_token>

namespace pga::lowering {

/// A value on chip, addressed by a layer's loops.
struct Tile {
    TensorId tensor{};
    DType dtype = DType::Float32;
    Memory memory = Memory::Sbuf;
    std::int64_t pitch = 1;
    Affine column{};
    std::int64_t firstRow = 0; ///< The partition loop's counter in partition 0 of the first band.
    std::int64_t bandStep = 0;
    bool isReplicated = false; ///< Every partition holds the same, whatever the partition loop's counter.
};

/// An access pattern that is not yet in the module.
struct Access {
    TensorId tensor{};
    DType dtype = DType::Float32;
    std::int64_t offset = 0;
    Pattern pattern{};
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

/// Where a lowering's instructions go: into a module, or only into a count.
class Emitter {
public:
    enum class Mode : std::uint8_t { Count, Build };

    Emitter(const Graph& graph, Mode mode, std::size_t limit, std::stop_token stop);

    /// What is added from now on comes from this operator.
    void setSource(SourceId source);
    void markApproximated();
    /// Announces at least this many instructions, so that a layer which can never fit is refused without counting them.
    void expect(std::int64_t instructions) const;
    /// The order in which tiles lay out, and instructions walk, the loops of the current layer.
    void setOrder(const LoopList& order) { m_order = order; }
    LoopList freeLoops(const LoopBox& box) const { return box.freeLoops().filter(m_order); }

    TensorId addTensor(const TensorSpec& spec);
    /// A fresh tile that holds `box` densely, with its free loops in the order of `loops`.
    Tile allocate(const LoopBox& box, DType dtype, Memory memory, const LoopList& loops);
    Tile allocate(const LoopBox& box, DType dtype, Memory memory = Memory::Sbuf)
    {
        return allocate(box, dtype, memory, freeLoops(box));
    }

    Operand operand(const Access& access);
    Operand operand(const Tile& tile, const LoopBox& box);
    Operand immediate(double value) { return m_mode == Mode::Build ? m_builder.immediate(value) : Operand(); }

    OperationId operation(std::string_view opcode, std::vector<Attribute> attributes = {})
    {
        return m_mode == Mode::Build ? m_builder.operation(opcode, std::move(attributes)) : OperationId();
    }
    void add(OperationId operation, std::span<const Operand> inputs, std::span<const Operand> outputs,
             Engine engine = Engine::Unassigned);
    /// An instruction that writes `box` of `result`.
    void add(OperationId operation, const std::vector<Operand>& inputs, const Tile& result, const LoopBox& box,
             Engine engine = Engine::Unassigned);
    /// A copy or a DMA. Its two patterns get the same shape.
    void move(OperationId operation, Access from, Access to);
    void copy(const Tile& from, const Tile& to, const LoopBox& box);
    void fill(const Access& target, double value);

    Module finish() && { return std::move(m_builder).finish(); }
    ModuleTables& tables() { return m_builder.tables(); }

private:
    ModuleBuilder m_builder;
    Mode m_mode;
    std::size_t m_limit;
    std::size_t m_count = 0;
    std::stop_token m_stop;
    SourceId m_source;
    LoopList m_order;
};

} // namespace pga::lowering
