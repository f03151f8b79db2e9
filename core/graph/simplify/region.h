#pragma once

#include "core/graph/ir/graph.h"

namespace pga {

/// Some elements of an array, and at least one: evenly spaced indices along each axis. Each `limit` is one past the
/// last index, and a lone index has a stride of 1.
using Region = std::vector<SliceDim>;

/// `count` indices, as a Region has them.
SliceDim indicesFrom(std::int64_t start, std::int64_t count, std::int64_t stride = 1);
std::int64_t countOf(const SliceDim& indices);

Region wholeRegionOf(const Dims& dims);
Dims sizesOf(const Region& region);
bool contains(const Region& outer, const Region& inner);

/// `inner` as a slice of an array that holds only `outer`, which contains it.
Region relativeTo(const Region& outer, const Region& inner);

/// Adds to a short list of regions that do not overlap. Neighbours become one where that takes in little else.
void addRegion(std::vector<Region>& regions, Region region);

/// The same elements on both sides of a reshape.
struct ReshapedRegion {
    Region ofResult;
    Region ofOperand;
};

/// `wanted` is of the result. It grows where its elements are no region of the operand.
ReshapedRegion reshapedRegion(Region wanted, const Dims& result, const Dims& operand);

} // namespace pga
