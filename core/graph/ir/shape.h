#pragma once

#include "core/base/ir/dtype.h"
#include "core/base/support/units.h"

#include <cstdint>
#include <limits>
#include <string>
#include <vector>

namespace pga {

/// One size, or one index, for each dimension.
using Dims = std::vector<std::int64_t>;
/// A list of dimension numbers.
using Axes = std::vector<std::size_t>;

/// A dense array in row-major order. Sizes may be zero.
struct Shape {
    static constexpr std::size_t maxRank = 16;
    /// Leaves room to multiply by an element size, or to add two counts, without overflow.
    static constexpr std::int64_t maxElements = std::int64_t{1} << 56;

    DType dtype = DType::Float32;
    Dims dims{};

    std::size_t rank() const { return dims.size(); }
    std::int64_t elements() const;

    bool operator==(const Shape&) const = default;
};

/// "float32[2,3]"
std::string toString(const Shape& shape);

/// It stops at the largest int64.
Bytes bytesOf(const Shape& shape);

bool isFloat(DType type);

std::int64_t productOf(const Dims& sizes);
/// Of `size`, up to `limit`; at least 1.
std::int64_t largestDivisor(std::int64_t size, std::int64_t limit);

/// For counts of zero or more. These stop at the largest int64 instead of overflowing.
inline std::int64_t saturatingProduct(std::int64_t a, std::int64_t b)
{
    std::int64_t product = 0;
    return __builtin_mul_overflow(a, b, &product) ? std::numeric_limits<std::int64_t>::max() : product;
}
inline std::int64_t saturatingSum(std::int64_t a, std::int64_t b)
{
    std::int64_t sum = 0;
    return __builtin_add_overflow(a, b, &sum) ? std::numeric_limits<std::int64_t>::max() : sum;
}

/// How far apart neighbours along each axis lie, in row-major order.
Dims stridesOf(const Dims& dims);

/// The entries of `dims` at `axes`.
Dims pick(const Dims& dims, const Axes& axes);
Axes picked(const Axes& values, const Axes& places);
/// The axes below `rank` that are in neither list, in order.
Axes otherAxes(std::size_t rank, const Axes& taken, const Axes& alsoTaken = {});
Axes axesAboveOne(const Dims& dims);
Axes joined(Axes first, const Axes& second);
/// The permutation that undoes this one.
Axes inverseOf(const Axes& permutation);

} // namespace pga
