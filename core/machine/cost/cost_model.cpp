#include "core/machine/cost/cost_model.h"

#include "core/base/analysis/module_stats.h"

namespace pga {
namespace {

/// What the engines' costs depend on. Operands with one element to a partition are scalars, and do not count.
struct Work {
    std::int64_t elements = 1; ///< Per partition, of the widest operand.
    bool touchesSbuf = false;
    bool touchesPsum = false;
    bool readsPsum = false;
    bool isAllHalf = true;
    bool isContiguous = true;
    bool hasWideStride = false; ///< In SBUF, as is the next.
    bool scattersHalves = false; ///< It writes elements of under four bytes at a wide stride.
};

/// Past this, neighbouring elements no longer come in one access to SBUF.
constexpr std::int64_t wideStrideBytes = 16;
/// A shorter write to HBM has to read the rest of its burst first. Traces show that for 2 and 4 bytes, and not for 256.
constexpr Bytes hbmBurst{32};

std::int64_t innermostStepOf(const Pattern& pattern)
{
    std::int64_t step = 0;
    for (const Pair& pair : pattern.freePairs())
        step = pair.count > 1 ? std::abs(pair.step) : step;
    return step;
}

std::int64_t elementsPerPartition(const Module& module, const Operand& access)
{
    return module.patternOf(access).elements() / partitionsOf(module, access);
}

Work workOf(const Module& module, const Instruction& instruction)
{
    Work work;
    for (const OperandId id : instruction.operandIds()) {
        const Operand& operand = module.operands[id];
        if (!operand.isAccess())
            continue;
        const bool inPsum = module.tensors[operand.tensor].memory == Memory::Psum;
        (inPsum ? work.touchesPsum : work.touchesSbuf) = true;
        const std::int64_t elements = elementsPerPartition(module, operand);
        if (elements == 1)
            continue;
        work.elements = std::max(work.elements, elements);
        work.readsPsum = work.readsPsum || (inPsum && id < instruction.firstOutput());
        work.isAllHalf = work.isAllHalf && isHalfFloat(operand.dtype);
        work.isContiguous = work.isContiguous && module.patternOf(operand).contiguousRun() > 1;
        if (!inPsum && innermostStepOf(module.patternOf(operand)) * sizeOf(operand.dtype) > wideStrideBytes) {
            work.hasWideStride = true;
            work.scattersHalves = id >= instruction.firstOutput() && sizeOf(operand.dtype) < 4;
        }
    }
    return work;
}

/// The next stationary tile loads while this moving one streams, so the slower of the two sets the pace.
LaneCost matmulCost(const Module& module, const Instruction& instruction, const Target& target)
{
    const std::span<const Operand> inputs = module.inputsOf(instruction);
    const std::span<const Operand> outputs = module.outputsOf(instruction);
    const auto widthOf = [&](std::span<const Operand> operands, std::size_t index) {
        return index < operands.size() && operands[index].isAccess() ? elementsPerPartition(module, operands[index])
                                                                     : 1;
    };
    // Types of one byte may hold several rows of the contraction in a partition, and stream them all at once.
    const std::int64_t rows = widthOf(inputs, 0) / widthOf(outputs, 0);
    const std::int64_t packing = !inputs.empty() && sizeOf(inputs[0].dtype) == 1 && rows > 1 && rows <= 4 ? rows : 1;
    const std::int64_t float32Factor =
        module.operationOf(instruction).isTranspose ? target.transposeFloat32Factor : target.matmulFloat32Factor;
    const std::int64_t passes = !inputs.empty() && inputs[0].dtype == DType::Float32 ? float32Factor : 1;
    const Cycles streaming =
        target.tensorClock.timeOf(Ticks(ceilDiv(widthOf(inputs, 0) / packing * passes * 100, target.tensorEfficiency)));
    const Cycles loading(scaled(target.stationaryLoad.value * passes, widthOf(inputs, 1), partitionCount * packing));
    // Matmuls follow each other through the array without waiting for it to drain.
    const std::int64_t filled =
        !inputs.empty() && inputs[0].isAccess() ? partitionsOf(module, inputs[0]) : partitionCount;
    return {.lane = Lane::Tensor,
            .partitions = static_cast<std::uint8_t>(std::min(filled, partitionCount)),
            .busy = std::max(streaming, loading),
            .latency = target.matmulLatency + target.handover};
}

// BNStatsAggregate merges triples of a count, a mean and a variance. The cost table gives it 13N/3 cycles for N
// elements.
constexpr std::int64_t elementsPerStatistic = 3;
constexpr std::int64_t ticksPerStatistic = 13;

/// After the cost tables in aws-neuron/aws-neuron-sdk v2.26.1, nki/api/nki/isa. The engine takes one element of each
/// partition a tick. Two inputs from SBUF may take two, unless one comes from PSUM instead. Packed 16-bit floats go
/// faster by the target's factor.
Ticks vectorTicks(const Operation& operation, const Work& work, const Target& target)
{
    const Ticks once(work.elements);
    const Ticks withTwoInputs = work.readsPsum ? once : target.vectorTwoInputs * work.elements;
    const bool isPackedHalf = work.isAllHalf && work.isContiguous;
    switch (operation.opClass) {
    case OpClass::Copy:
    case OpClass::TensorScalar: {
        const bool streamsInSbuf = work.isContiguous && !work.touchesPsum;
        const std::int64_t ofAnyType = streamsInSbuf ? target.vectorFloat32Speedup : 1;
        const std::int64_t ofHalves = streamsInSbuf ? target.vectorHalfSpeedup : target.vectorHalfSpeedup / 2;
        return work.hasWideStride ? once : once / std::max(ofAnyType, work.isAllHalf ? ofHalves : 1);
    }
    case OpClass::TensorTensor:
        if (work.isAllHalf && !work.touchesPsum && target.vectorHalfSpeedup > 1)
            return isPackedHalf ? once / 2 : once;
        return isPackedHalf ? once : withTwoInputs;
    case OpClass::ScalarTensorTensor:
    case OpClass::Select:
        return withTwoInputs;
    case OpClass::Scan:
        return once * 2;
    case OpClass::Reduce:
    case OpClass::Memset:
        return work.isAllHalf ? once / 2 : once;
    case OpClass::Reciprocal:
        return target.reciprocalCost * work.elements;
    case OpClass::Aggregate:
        return once * ticksPerStatistic / elementsPerStatistic;
    default:
        return once;
    }
}

/// Anything but a copy first fetches its scale and bias.
Ticks scalarStartupOf(const Operation& operation, const Work& work, const Target& target)
{
    if (operation.opClass == OpClass::Copy)
        return target.scalarStartup;
    return work.readsPsum ? target.activationStartupFromPsum : target.activationStartup;
}

LaneCost engineCost(Lane lane, const Operation& operation, const Work& work, const Target& target)
{
    LaneCost cost{.lane = lane,
                  .usesSbufPort = target.enginesSharePorts && work.touchesSbuf && lane != Lane::Scalar,
                  .usesPsumPort = target.enginesSharePorts && work.touchesPsum && lane != Lane::GpSimd};
    const Ticks scattering = work.scattersHalves ? target.scatteredWrite * work.elements : Ticks();
    if (lane == Lane::Vector) {
        const Ticks startup =
            operation.opClass == OpClass::TensorScalar ? target.tensorScalarStartup : target.vectorStartup;
        cost.busy = target.vectorClock.timeOf(
            std::max(target.shortestInstruction, startup + vectorTicks(operation, work, target) + scattering));
        cost.latency = target.vectorClock.timeOf(target.vectorLatency);
    } else if (lane == Lane::Scalar) {
        const bool isDoubled = work.isAllHalf && operation.opClass != OpClass::Activation;
        const Ticks streaming = work.hasWideStride ? target.scalarWideStride * work.elements
                                                   : Ticks(work.elements / (isDoubled ? target.scalarHalfSpeedup : 1));
        const Ticks ticks =
            scalarStartupOf(operation, work, target) + std::max(target.shortestInstruction, streaming + scattering);
        cost.busy = target.scalarClock.timeOf(operation.usesAccumulator ? ticks + target.shortestInstruction : ticks);
        cost.latency = target.scalarClock.timeOf(target.scalarLatency);
    } else {
        cost.busy = target.gpSimdClock.timeOf(target.gpSimdStartup + Ticks(work.elements));
    }
    cost.latency += target.handover;
    return cost;
}

std::optional<Lane> assignedLane(Engine engine)
{
    if (engine == Engine::Scalar)
        return Lane::Scalar;
    if (engine == Engine::Vector)
        return Lane::Vector;
    return engine == Engine::GpSimd ? std::optional(Lane::GpSimd) : std::nullopt;
}

Cost computeCost(const Module& module, const Instruction& instruction, const Target& target, Operands operands)
{
    const Operation& operation = module.operationOf(instruction);
    if (operation.opClass == OpClass::Matmul)
        return {matmulCost(module, instruction, target)};
    if (operation.loadsTable)
        return {tableLoadCost(target)};
    if (operation.opClass == OpClass::Register || operation.opClass == OpClass::RegisterLoad) {
        return {{.lane = assignedLane(instruction.engine).value_or(Lane::DmaTrigger),
                 .busy = operation.opClass == OpClass::Register ? target.registerOp : target.registerLoad}};
    }
    Work work = workOf(module, instruction);
    if (operands == Operands::Cheapest) {
        work.hasWideStride = work.scattersHalves = false;
        work.isContiguous = true;
        work.isAllHalf = true;
    }
    const auto on = [&](Lane lane) { return engineCost(lane, operation, work, target); };
    if (const std::optional<Lane> lane = assignedLane(instruction.engine))
        return {on(*lane)};
    if (operation.needsGpSimd)
        return {on(Lane::GpSimd)};
    if (operation.onlyScalesAndAdds)
        return work.readsPsum ? Cost{on(Lane::Scalar), on(Lane::Vector)} : Cost{on(Lane::Vector), on(Lane::Scalar)};
    switch (operation.opClass) {
    case OpClass::Activation:
        return {on(Lane::Scalar)};
    case OpClass::Indexed:
    case OpClass::Control:
        return {on(Lane::GpSimd)};
    default:
        return {on(Lane::Vector)};
    }
}

/// The operand on chip that has the most partitions, if any.
const Operand* widestOnChip(const Module& module, const Instruction& transfer)
{
    const Operand* widest = nullptr;
    for (const Operand& operand : module.operandsOf(transfer)) {
        if (operand.isAccess() && module.tensors[operand.tensor].onChip()
            && (!widest || partitionsOf(module, operand) >= partitionsOf(module, *widest)))
            widest = &operand;
    }
    return widest;
}

/// Elements of an access that one packet can carry. On chip a packet ends with its partition.
std::int64_t packetElementsOf(const Module& module, const Operand& access)
{
    const Pattern& pattern = module.patternOf(access);
    if (module.tensors[access.tensor].onChip())
        return std::min(pattern.contiguousRun(), elementsPerPartition(module, access));
    return pattern.contiguousRun();
}

/// Indices, and the scalars that a kernel takes beside its arrays, say nothing about the size of its packets.
bool carriesData(const Module& module, const Instruction& transfer, OperandId id)
{
    if (id >= transfer.firstOutput())
        return true;
    const std::size_t position = id.value - transfer.firstOperand.value;
    if (module.operationOf(transfer).opClass == OpClass::Dma)
        return position == 0;
    return position < transfer.inputCount && module.patternOf(module.operands[id]).elements() > 1;
}

bool reachesHbm(const Module& module, std::span<const Operand> operands)
{
    return std::ranges::any_of(operands, [&](const Operand& operand) {
        return operand.isAccess() && !module.tensors[operand.tensor].onChip();
    });
}

Cost dmaCost(const Module& module, const Instruction& instruction, const Target& target)
{
    const TransferShape shape = transferShapeOf(module, instruction, target);
    return {.preferred = transferCost(shape, target), .hbmBytes = shape.hbmBytes};
}

std::int64_t partitionsPerDmaEngine(const Target& target)
{
    return ceilDiv(partitionCount, target.dmaEngines);
}

} // namespace

Cost costOf(const Module& module, const Instruction& instruction, const Target& target, Operands operands)
{
    const OpClass opClass = module.operationOf(instruction).opClass;
    const bool touchesHbm = reachesHbm(module, module.operandsOf(instruction));
    const bool isTransfer = touchesHbm || opClass == OpClass::Dma || opClass == OpClass::Collective;
    Cost cost = isTransfer ? dmaCost(module, instruction, target) : computeCost(module, instruction, target, operands);
    cost.approximated = isApproximated(module, instruction);
    return cost;
}

TransferShape transferShapeOf(const Module& module, const Instruction& instruction, const Target& target)
{
    Bytes inHbm;
    Bytes onChip;
    std::int64_t packetElements = std::numeric_limits<std::int64_t>::max();
    std::int64_t sizeInHbm = 1; // Of an element, as is the next.
    std::int64_t widestSize = 1;
    for (const OperandId id : instruction.operandIds()) {
        const Operand& operand = module.operands[id];
        if (!operand.isAccess())
            continue;
        const bool isOnChip = module.tensors[operand.tensor].onChip();
        if (isOnChip)
            onChip = std::max(onChip, Bytes(module.patternOf(operand).elements() * sizeOf(operand.dtype)));
        else
            inHbm += hbmTrafficOf(module, instruction, operand);
        if (!carriesData(module, instruction, id))
            continue;
        packetElements = std::min(packetElements, packetElementsOf(module, operand));
        widestSize = std::max(widestSize, sizeOf(operand.dtype));
        sizeInHbm = isOnChip ? sizeInHbm : std::max(sizeInHbm, sizeOf(operand.dtype));
    }
    const bool touchesHbm = inHbm > Bytes(0);
    const bool readsHbm = reachesHbm(module, module.inputsOf(instruction));
    const bool writesHbm = reachesHbm(module, module.outputsOf(instruction));
    // A transfer that casts takes as long as its wider side.
    Bytes charged = touchesHbm ? Bytes(scaled(inHbm.value, widestSize, sizeInHbm)) : onChip;
    Bytes run(std::min(packetElements, charged.value) * widestSize);
    // One that transposes moves whole rows, whatever its patterns say.
    if (module.operationOf(instruction).isTranspose) {
        run = charged =
            Bytes(scaled(charged.value, 100, touchesHbm ? target.dmaTransposeFromHbm : target.dmaTransposeOnChip));
    }
    // What stands in for other work is charged its operands' bytes, and nothing for how they lie.
    if (const OpClass opClass = module.operationOf(instruction).opClass;
        opClass == OpClass::Collective || opClass == OpClass::Opaque)
        return {inHbm, touchesHbm ? inHbm : onChip, touchesHbm ? inHbm : onChip, partitionCount, readsHbm};
    const Operand* widest = widestOnChip(module, instruction);
    return {inHbm, charged, run, widest ? partitionsOf(module, *widest) : partitionCount, readsHbm, writesHbm};
}

LaneCost triggerCost(Engine engine, const Target& target)
{
    const bool isOnGpSimd = engine == Engine::GpSimd;
    const Cycles busy = isOnGpSimd ? target.dmaTriggerOnGpSimd : target.dmaTrigger;
    const Cycles latency = isOnGpSimd ? target.dmaLatencyOnGpSimd : target.dmaLatency;
    return {.lane = laneOf(engine), .busy = busy, .latency = std::max(latency - busy, Cycles(0))};
}

LaneCost staticTriggerCost(Engine engine, const Target& target)
{
    return {.lane = laneOf(engine),
            .busy = target.dmaStaticTrigger,
            .latency = std::max(target.dmaStaticLatency - target.dmaStaticTrigger, Cycles(0))};
}

LaneCost tableLoadCost(const Target& target)
{
    return {.lane = Lane::Scalar, .busy = target.tableLoad};
}

std::uint8_t firstPartitionOf(const Module& module, const Instruction& transfer)
{
    const Operand* widest = widestOnChip(module, transfer);
    if (!widest)
        return 0;
    const std::int64_t lowest = std::max<std::int64_t>(widest->offset + module.patternOf(*widest).lowestReach(), 0);
    return static_cast<std::uint8_t>(lowest * sizeOf(widest->dtype) / module.tensors[widest->tensor].rowBytes.value
                                     % partitionCount);
}

Interval dmaEnginesOf(std::int64_t firstPartition, std::int64_t partitions, const Target& target)
{
    const std::int64_t first = std::min(firstPartition, partitionCount - partitions);
    return {first / partitionsPerDmaEngine(target), ceilDiv(first + partitions, partitionsPerDmaEngine(target))};
}

LaneCost transferCost(const TransferShape& shape, const Target& target)
{
    // Each DMA engine serves a fixed group of partitions. A narrow transfer is slow, but leaves the others free.
    const std::int64_t used = std::clamp<std::int64_t>(shape.partitions, 1, partitionCount);
    const std::int64_t onBusiestEngine =
        ceilDiv(shape.charged.value, used) * std::min(used, partitionsPerDmaEngine(target));
    // A copy within HBM has its bytes there twice, but one packet both reads and writes them.
    const std::int64_t inPackets = shape.readsHbm && shape.writesHbm ? ceilDiv(onBusiestEngine, 2) : onBusiestEngine;
    const std::int64_t packets = ceilDiv(inPackets, std::max<std::int64_t>(shape.run.value, 1));
    const std::int64_t padded = std::max(onBusiestEngine, packets * target.dmaShortestRun.value);
    const std::int64_t perMicrosecond = target.dmaEngineRate.value;
    const std::int64_t efficiency =
        std::min(shape.readsHbm ? target.hbmReadEfficiency : 100, shape.writesHbm ? target.hbmWriteEfficiency : 100);
    // HBM is what falls short of the engines' rate, so a transfer on a few of them loses nothing.
    const std::int64_t engines = dmaEnginesOf(0, used, target).length();
    const std::int64_t pace =
        std::min<std::int64_t>(efficiency * dmaEnginesOf(0, partitionCount, target).length() / engines, 100);
    const Cycles sustained(ceilDiv(scaled(padded, 100'000'000, perMicrosecond * pace), 1000));
    const Cycles byPackets =
        Cycles(scaled(inPackets, 100'000, perMicrosecond * target.dmaPacketSpeed)) + target.dmaPacketGap * packets;
    const Cycles byWrites = shape.writesHbm && shape.run < hbmBurst ? target.dmaShortWrite * packets : Cycles();
    return {.lane = Lane::Dma,
            .partitions = static_cast<std::uint8_t>(used),
            .busy = std::max({sustained, byPackets, byWrites, Cycles(1)}),
            .latency = target.dmaCompletion};
}

Cost spillCost(Bytes bytes, std::int64_t rows, bool isSave, const Target& target)
{
    return {.preferred = transferCost({bytes, bytes, bytes / rows, rows, !isSave, isSave}, target), .hbmBytes = bytes};
}

} // namespace pga
