#pragma once

#include "core/base/analysis/lattice.h"
#include "core/base/ir/module.h"
#include "core/machine/cost/lane.h"
#include "core/machine/target/target.h"

namespace pga {

/// What running something on one lane takes.
struct LaneCost {
    Lane lane = Lane::Vector;
    bool usesSbufPort = false;
    bool usesPsumPort = false;
    std::uint8_t partitions = 0; ///< Of a transfer, or the rows of the Tensor engine that a matmul fills.
    Cycles busy{};
    Cycles latency{}; ///< From the end of `busy` until what waits for the result can start.
};

struct Cost {
    LaneCost preferred; ///< On Lane::Dma it needs a trigger first.
    std::optional<LaneCost> alternative{}; ///< For an unassigned instruction that a second engine can run.
    Bytes hbmBytes{};
    bool approximated = false;
};

using CostId = Id<struct CostTag>;

enum class Operands : std::uint8_t {
    AsGiven,
    Cheapest, ///< As fusion might leave them at best: contiguous, and narrowed to 16 bits by a folded cast.
};

/// Depends on the operands' patterns, types and memories, and on their tensors' row lengths, but not on their
/// offsets. CostCache relies on that.
Cost costOf(const Module& module, const Instruction& instruction, const Target& target, Operands operands);

/// What a transfer's cost depends on.
struct TransferShape {
    Bytes hbmBytes{};
    Bytes charged{}; ///< More than it moves, if it casts or transposes.
    Bytes run{}; ///< Contiguous at a time.
    std::int64_t partitions = partitionCount;
    bool readsHbm = false;
    bool writesHbm = false;
};

TransferShape transferShapeOf(const Module& module, const Instruction& instruction, const Target& target);

// These are on the lane of `engine`. Their latency ends when the transfer can start.
LaneCost triggerCost(Engine engine, const Target& target);
LaneCost staticTriggerCost(Engine engine, const Target& target);

LaneCost tableLoadCost(const Target& target);

/// The lowest partition of a transfer's widest operand on chip.
std::uint8_t firstPartitionOf(const Module& module, const Instruction& transfer);

/// The DMA engines that serve a run of partitions.
Interval dmaEnginesOf(std::int64_t firstPartition, std::int64_t partitions, const Target& target);

/// Of a transfer that is spread evenly over its partitions.
LaneCost transferCost(const TransferShape& shape, const Target& target);

/// Of a save or a reload of whole rows.
Cost spillCost(Bytes bytes, std::int64_t rows, bool isSave, const Target& target);

} // namespace pga
