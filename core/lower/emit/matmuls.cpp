// A product of small matrices leaves most of the Tensor engine idle. Several can share one matmul if their stationary
// matrices lie along its diagonal, with zeros elsewhere. Four products of 32 x 32 then take the time of one. They may
// be the groups of a convolution, the members of a batch, or stretches of an image that meet the same weights. A
// depthwise convolution is the extreme, with 128 matrices of 1 x 1.

#include "core/lower/emit/matmuls.h"

#include "core/machine/cost/peak_rates.h"

namespace pga::lowering {
namespace {

// The bits of a Matmult's `accumulation_flag`.
constexpr unsigned startBit = 1; ///< It overwrites what the PSUM bank held.
constexpr unsigned stopBit = 2; ///< The sum is complete after it.
constexpr unsigned accumulateBit = 4; ///< It adds to the bank.

} // namespace

std::optional<Microscaling> appliedScalingOf(const Layer& layer, const Tiling& tiling, const Target& target)
{
    const std::optional<Microscaling> scaling = target.matmulMxRows > 1 ? microscalingOf(layer) : std::nullopt;
    return scaling && scaling->summedRows == tiling.summedRows && !tiling.isDiagonal() ? scaling : std::nullopt;
}

Matmuls::Matmuls(const EmitContext& context, const Layer& layer, const Tiling& tiling)
    : m_emitter(context.emitter)
    , m_masks(context.transfers.masks())
    , m_layer(layer)
    , m_tiling(tiling)
    , m_scaling(appliedScalingOf(layer, tiling, m_emitter.target()))
    , m_summed(layer.summedLoops())
    , m_stationary(tiling.stationaryLoops(layer))
    , m_moving(tiling.movingLoops(layer) - tiling.summedRows.loops())
{
    const auto rowsOf = [&](std::size_t side) {
        const DType type = layer.terms[layer.terms[layer.find(TermKind::Contraction)].operands[side]].dtype;
        return rowsPerPartitionOf(m_scaling ? microscaledType : type, m_emitter.target());
    };
    m_bandsAtOnce = std::min(rowsOf(0), rowsOf(1));
}

LoopBox Matmuls::scalesOf(const LoopBox& box) const
{
    return box.pinned(LoopSet::of(m_tiling.summedRows.nested)).across({m_tiling.summedRows.loop});
}

Factor Matmuls::stationaryFactor(const Tile& tile, const LoopBox& whole)
{
    const LoopBox box = whole.pinned(m_moving);
    if (!m_tiling.isDiagonal())
        return {m_emitter.withAdjacent(m_tiling.rows, tile, box)};
    const std::int64_t tensorTaps = stepsOf(box).size() - m_tiling.vectorTaps;
    if (tensorTaps == 0)
        return {tile};

    // One square matrix for each step of the loops that are left.
    const LoopList others = (box.freeLoops() - m_tiling.rows.loops()).filter(m_emitter.order());
    std::int64_t width = box.across(m_tiling.rows).partitions();
    Tile diagonal = m_emitter.allocateRows(box, tile.dtype, width * box.count.product(LoopSet(others)));
    for (std::size_t index = others.size(); index-- > 0;)
        diagonal.column.step[others[index]] = std::exchange(width, width * box.count[others[index]]);
    diagonal.column.offset = -diagonal.column.at(box.first);
    m_emitter.each(partsOf(box.across(m_tiling.rows)), [&](const LoopBox& part) {
        const TileGrid steps = stepsOf(part);
        m_emitter.eachOf({0, tensorTaps}, [&](std::int64_t step) { spreadAlongDiagonal(tile, diagonal, steps[step]); });
    });
    return {tile, diagonal};
}

void Matmuls::multiply(const Factor& stationary, const Factor& moving, const Tile& sum, const LoopBox& box, bool starts,
                       bool stops)
{
    m_emitter.each(partsOf(box), [&](const LoopBox& part) {
        const TileGrid steps = stepsOf(part);
        const std::int64_t tensorSteps = steps.size() - m_tiling.vectorTaps;
        const auto onTensor = [&](std::int64_t index) {
            const LoopBox step = steps[index];
            const LoopBox fixed = step.pinned(m_moving);
            const LoopBox streamed = step.pinned(m_stationary);
            const LoopList columns = fixed.freeLoops().filter({part.rows.loop, part.rows.nested});
            const Operand matrix = m_tiling.isDiagonal() ? diagonalOf(stationary.diagonal, fixed)
                                                         : m_emitter.operand(stationary.tile, fixed, columns);
            std::vector inputs{m_emitter.operand(moving.tile, streamed), matrix};
            if (m_scaling) {
                inputs.push_back(m_emitter.operand(moving.scales, scalesOf(streamed)));
                inputs.push_back(m_emitter.operand(stationary.scales, scalesOf(fixed), columns));
            }
            m_emitter.add(matmulThat(starts && index == 0, stops && index + 1 == tensorSteps, step.bands() > 1), inputs,
                          sum, part.pinned(m_summed), Engine::Tensor);
        };
        if (m_tiling.vectorTaps == 0)
            m_emitter.eachIndex(steps, onTensor);
        else
            m_emitter.eachOf({0, tensorSteps}, onTensor);
        m_emitter.eachOf({tensorSteps, steps.size()}, [&](std::int64_t index) {
            multiplyOnVector(stationary.tile, moving.tile, sum, steps[index], index == 0 && !m_emitter.isPricing());
        });
    });
}

TileGrid Matmuls::partsOf(const LoopBox& box) const
{
    PerLoop extents(1);
    extents[box.rows.loop] = box.rows.height;
    return {box, extents, (m_layer.resultLoops() - m_moving - LoopSet::of(box.rows.nested)).filter(m_layer.order())};
}

TileGrid Matmuls::stepsOf(const LoopBox& part) const
{
    const Rows& rows = m_tiling.summedRows;
    PerLoop extents(1);
    extents[rows.loop] = rows.height * m_bandsAtOnce;
    return {part.across(rows), extents, (m_summed - LoopSet::of(rows.nested)).filter(m_layer.order())};
}

Operand Matmuls::diagonalOf(const Tile& diagonal, const LoopBox& step)
{
    return m_emitter.operand({diagonal.tensor,
                              diagonal.dtype,
                              diagonal.column.at(step.first),
                              {{diagonal.pitch, step.partitions()}, {1, step.across(m_tiling.rows).partitions()}}});
}

void Matmuls::spreadAlongDiagonal(const Tile& tile, const Tile& diagonal, const LoopBox& step)
{
    const bool isDepthwise = m_tiling.rows == m_tiling.summedRows;
    const Loop columnLoop = isDepthwise ? Loop::None : m_tiling.rows.nested;
    const std::int64_t blockRows = isDepthwise ? 1 : step.count[step.rows.nested];
    const std::int64_t blocks = step.partitions() / blockRows;
    Access mask{
        m_masks.blocks(tile.dtype, blockRows), tile.dtype, 0, {{partitionCount, step.partitions()}, {1, blocks}}};
    Access weights = accessOf(tile, step, {});
    const std::array result{diagonalOf(diagonal, step)};
    if (step.count[columnLoop] == 1) {
        weights.pattern.append({1, 1});
        m_emitter.add(m_emitter.operation("TensorScalarPtr", {Attribute::text("op0", aluNameOf(Function::Multiply))}),
                      std::array{m_emitter.operand(mask), m_emitter.operand(weights)}, result);
        return;
    }
    mask.pattern.append({0, step.count[columnLoop]});
    weights.pattern.append({0, blocks});
    weights.pattern.append({tile.column.step[columnLoop], step.count[columnLoop]});
    m_emitter.add(m_emitter.operation("TensorTensor", {Attribute::text("op", aluNameOf(Function::Multiply))}),
                  std::array{m_emitter.operand(mask), m_emitter.operand(weights)}, result);
}

/// With the sum in PSUM, the Vector engine reads both of its inputs at once.
void Matmuls::multiplyOnVector(const Tile& weights, const Tile& moving, const Tile& sum, const LoopBox& step,
                               bool starts)
{
    std::vector<Operand> inputs{m_emitter.operand(moving, step), m_emitter.operand(weights, step.pinned(m_moving))};
    std::vector<Attribute> attributes{Attribute::text("op0", aluNameOf(Function::Multiply))};
    if (!starts) {
        inputs.push_back(m_emitter.operand(sum, step));
        attributes.push_back(Attribute::text("op1", aluNameOf(Function::Add)));
        attributes.push_back(Attribute::flag("is_scalar_tensor_tensor", true));
    }
    m_emitter.add(m_emitter.operation("TensorScalarPtr", std::move(attributes)), inputs, sum, step);
}

OperationId Matmuls::matmulThat(bool starts, bool stops, bool isDoubled)
{
    OperationId& matmul = m_matmuls[(starts ? 4U : 0U) + (stops ? 2U : 0U) + (isDoubled ? 1U : 0U)];
    if (!matmul.valid()) {
        std::vector attributes{
            Attribute::number("accumulation_flag", (starts ? startBit : accumulateBit) | (stops ? stopBit : 0))};
        if (isDoubled && !m_scaling)
            attributes.push_back(Attribute::text("perf_mode", "DoubleRow"));
        matmul = m_emitter.operation(m_scaling ? "MatmultMx" : "Matmult", std::move(attributes));
    }
    return matmul;
}

} // namespace pga::lowering
