#pragma once

#include "core/readers/import/composer.h"

namespace pga {

/// A complex array as two real ones.
struct Complex {
    NodeId real;
    NodeId imaginary{}; ///< Invalid for a real array.

    /// The result of a function that is linear, such as a view or a sum.
    Complex mapped(const std::function<NodeId(NodeId)>& linear) const;
};

/// From any product of real arrays: elementwise, or a matmul.
Complex complexProduct(Composer& graph, Complex a, Complex b, const std::function<NodeId(NodeId, NodeId)>& times);

} // namespace pga
