#pragma once

#include "core/graph/simplify/rewriter.h"

/// Each is a Rewriter::Rule, and gives an invalid id for a node that it does not apply to.
namespace pga::rules {

/// A convolution that is a dot in disguise.
NodeId convolutionAsDot(Rewriter& graph, const Node& node);
/// A convolution over a dilated input, as several that skip the holes.
NodeId convolutionByPhases(Rewriter& graph, const Node& node);
/// A convolution with a large window gets its padding as a step of its own, so that it can read plain slices.
NodeId paddingBeforeLargeWindow(Rewriter& graph, const Node& node);

/// A window that covers all of an axis wherever it stands.
NodeId windowAsReduction(Rewriter& graph, const Node& node);
/// A reduction of one long run whose length cannot be cut into rows, as two of which one can.
NodeId reductionInTwoParts(Rewriter& graph, const Node& node);

/// x * sigmoid(x), which is one activation.
NodeId productAsSilu(Rewriter& graph, const Node& node);

/// A dot or a convolution gets the narrowest operands that the Tensor engine takes and that lose nothing.
NodeId narrowOperands(Rewriter& graph, const Node& node);

} // namespace pga::rules
