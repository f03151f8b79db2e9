#pragma once

#include "core/readers/import/composer.h"

namespace pga {

/// A dot whose left operand is cut into groups along one axis, as a mixture of experts cuts its tokens.
struct GroupedDot {
    op::Dot dot;
    std::size_t raggedAxis = 0;
    /// Where the right operand has a matrix for each group. It has none if the ragged axis is contracted, and then the
    /// result has a first axis for the groups.
    std::optional<std::size_t> groupAxis{};
    std::int64_t groups = 1;
};

/// The data decides how large each group is. They are taken to be as even as they can be, with a warning.
NodeId groupedDot(Composer& graph, NodeId lhs, NodeId rhs, const GroupedDot& grouped, DType dtype);

} // namespace pga
