#include "core/graph/ir/shape.h"

#include <algorithm>
#include <limits>
#include <numeric>

namespace pga {

std::int64_t Shape::elements() const
{
    return productOf(dims);
}

std::string toString(const Shape& shape)
{
    std::string sizes;
    for (const std::int64_t size : shape.dims)
        sizes += (sizes.empty() ? "" : ",") + std::to_string(size);
    return std::string(nameOf(shape.dtype)) + "[" + sizes + "]";
}

Bytes bytesOf(const Shape& shape)
{
    return Bytes(saturatingProduct(shape.elements(), sizeOf(shape.dtype)));
}

bool isFloat(DType type)
{
    const bool isWholeNumber = type <= DType::UInt8 || type == DType::Int16 || type == DType::UInt16
        || type == DType::Int32 || type == DType::UInt32 || type >= DType::Int64;
    return !isWholeNumber;
}

std::int64_t productOf(const Dims& sizes)
{
    return std::accumulate(sizes.begin(), sizes.end(), std::int64_t{1}, saturatingProduct);
}

std::int64_t largestDivisor(std::int64_t size, std::int64_t limit)
{
    std::int64_t divisor = std::max<std::int64_t>(std::min(size, limit), 1);
    while (size % divisor != 0)
        --divisor;
    return divisor;
}

Dims stridesOf(const Dims& dims)
{
    Dims strides(dims.size());
    std::exclusive_scan(dims.rbegin(), dims.rend(), strides.rbegin(), std::int64_t{1}, saturatingProduct);
    return strides;
}

Axes axesAboveOne(const Dims& dims)
{
    Axes axes = otherAxes(dims.size(), {});
    std::erase_if(axes, [&](std::size_t axis) { return dims[axis] == 1; });
    return axes;
}

Axes picked(const Axes& values, const Axes& places)
{
    Axes result;
    for (const std::size_t place : places)
        result.push_back(values[place]);
    return result;
}

Dims pick(const Dims& dims, const Axes& axes)
{
    Dims picked;
    for (const std::size_t axis : axes)
        picked.push_back(dims[axis]);
    return picked;
}

Axes otherAxes(std::size_t rank, const Axes& taken, const Axes& alsoTaken)
{
    Axes others;
    for (std::size_t axis = 0; axis < rank; ++axis) {
        if (std::ranges::count(taken, axis) + std::ranges::count(alsoTaken, axis) == 0)
            others.push_back(axis);
    }
    return others;
}

Axes inverseOf(const Axes& permutation)
{
    Axes inverse(permutation.size());
    for (std::size_t position = 0; position < permutation.size(); ++position)
        inverse[permutation[position]] = position;
    return inverse;
}

Axes joined(Axes first, const Axes& second)
{
    first.insert(first.end(), second.begin(), second.end());
    return first;
}

} // namespace pga
