#pragma once

#include "core/base/analysis/footprint.h"

#include <optional>

namespace pga {

/// The part of a tensor that some accesses touch, with what is needed to stack its bands of rows side by side.
struct Extent {
    Box box;
    std::int64_t rowStride = 0; ///< Each group of partitions starts a multiple of this after the first row.
    std::int64_t tallestGroup = 0; ///< In rows.

    static Extent of(const Module& module, const Operand& access, const Footprint& footprint, Bytes pitch);
    Extent with(const Extent& other) const;

    /// Rows from one band to the next: 128, or a multiple where whole bands are skipped.
    std::int64_t bandPeriod() const;
    std::int64_t bands() const { return ceilDiv(box.rows.length(), bandPeriod()); }
    Bytes bytesPerPartition() const { return Bytes(bands() * box.columns.length()); }

    bool operator==(const Extent&) const = default;
};

struct Address {
    std::int64_t offset = 0;
    Pattern pattern;
};

/// Where the elements of a tensor lie in one of its pieces.
class PieceLayout {
public:
    /// `pitch` is that of the tensor. A tensor that was on chip keeps each row in its partition.
    PieceLayout(const Extent& extent, const Tensor& tensor, Bytes pitch);

    std::int64_t rows() const { return m_rows; }
    Bytes rowBytes() const { return Bytes(m_pitch * m_elementSize); }
    /// The first row of the tensor that belongs to the next band.
    std::int64_t endOfBand(std::int64_t row) const { return row + m_period - (row - m_firstRow) % m_period; }
    /// The rows of the tensor that the piece has in the band of `row`.
    Interval bandOf(std::int64_t row) const { return {endOfBand(row) - m_period, endOfBand(row) - m_period + m_rows}; }

    /// The same elements in the piece; nothing if no single access reaches them in this order.
    std::optional<Address> locate(const Address& inTensor) const;

private:
    bool m_wasOnChip;
    std::int64_t m_elementSize;
    // In rows and elements.
    std::int64_t m_tensorPitch;
    std::int64_t m_firstRow;
    std::int64_t m_period;
    std::int64_t m_firstColumn;
    std::int64_t m_span;
    std::int64_t m_rows;
    std::int64_t m_pitch;
};

} // namespace pga
