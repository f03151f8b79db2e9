#include "core/passes/split/piece.h"

#include <numeric>

namespace pga {

Extent Extent::of(const Module& module, const Operand& access, const Footprint& footprint, Bytes pitch)
{
    Extent extent{.box = footprint.hull(), .rowStride = footprint.patches().size() == 1 ? 0 : 1};
    const Pattern& pattern = module.patternOf(access);
    const auto rowsPerStep = [&](Pair pair) {
        return pair.count == 1 ? 0 : std::abs(pair.step) * sizeOf(access.dtype) / pitch.value;
    };
    extent.tallestGroup = 1 + rowsPerStep(pattern[0]) * (pattern[0].count - 1);
    for (const Pair& pair : pattern.freePairs())
        extent.rowStride = std::gcd(extent.rowStride, rowsPerStep(pair));
    return extent;
}

Extent Extent::with(const Extent& other) const
{
    if (box.empty() || other.box.empty())
        return box.empty() ? other : *this;
    return {.box = box.hull(other.box),
            .rowStride = std::gcd(std::gcd(rowStride, other.rowStride), box.rows.begin - other.box.rows.begin),
            .tallestGroup = std::max(tallestGroup, other.tallestGroup)};
}

std::int64_t Extent::bandPeriod() const
{
    const bool skipsBands = rowStride > 0 && rowStride % partitionCount == 0 && tallestGroup <= partitionCount;
    return skipsBands ? rowStride : partitionCount;
}

PieceLayout::PieceLayout(const Extent& extent, const Tensor& tensor, Bytes pitch)
    : m_wasOnChip(tensor.onChip())
    , m_elementSize(sizeOf(tensor.dtype))
    , m_tensorPitch(std::max<std::int64_t>(pitch.value / m_elementSize, 1))
    , m_firstRow(m_wasOnChip ? 0 : extent.box.rows.begin)
    , m_period(m_wasOnChip ? std::max(tensor.rows, partitionCount) : extent.bandPeriod())
    , m_firstColumn(extent.box.columns.begin / m_elementSize)
    , m_span(extent.box.columns.length() / m_elementSize)
    , m_rows(m_wasOnChip ? extent.box.rows.end : std::min(extent.box.rows.length(), partitionCount))
    , m_pitch(m_wasOnChip ? m_span : m_span * extent.bands())
{
}

std::optional<Address> PieceLayout::locate(const Address& inTensor) const
{
    const std::int64_t row = inTensor.offset / m_tensorPitch - m_firstRow;
    const std::int64_t column = inTensor.offset % m_tensorPitch - m_firstColumn;
    const std::int64_t partition = row % m_period;
    Address result{.offset = partition * m_pitch + row / m_period * m_span + column};

    Interval columns{column, column + 1};
    for (std::size_t index = 0; index < inTensor.pattern.size(); ++index) {
        const auto [step, count] = inTensor.pattern[index];
        const std::int64_t rows = step / m_tensorPitch;
        const std::int64_t across = step % m_tensorPitch;
        if (count == 1) {
            result.pattern.append({index == 0 ? m_pitch : 1, 1});
        } else if (rows % m_period != 0) {
            const std::int64_t last = partition + rows * (count - 1);
            if (across != 0 || last < 0 || last >= m_rows || (index > 0 && !m_wasOnChip))
                return std::nullopt;
            result.pattern.append({rows * m_pitch, count});
        } else {
            // The first pair of an on-chip access says how it walks the partitions.
            if (index == 0 && step != 0 && !m_wasOnChip && inTensor.pattern.size() < Pattern::maxPairs)
                result.pattern.append({m_pitch, 1});
            (across < 0 ? columns.begin : columns.end) += across * (count - 1);
            result.pattern.append({rows / m_period * m_span + across, count});
        }
    }
    return Interval{0, m_span}.contains(columns) ? std::optional(result) : std::nullopt;
}

} // namespace pga
