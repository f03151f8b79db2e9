#pragma once

#include "core/graph/simplify/rewriter.h"

#include <span>

/// Those that take a node are Rewriter::Rules, and give an invalid id for one that they do not apply to.
namespace pga::rules {

// views.cpp

/// Two views in a row as one, and each view as the plainest that does the same.
NodeId fewerViews(Rewriter& graph, const Node& node);
/// A reshape or a transpose of a broadcast, as a broadcast.
NodeId viewOfBroadcast(Rewriter& graph, const Node& node);
/// Elementwise work on broadcasts is done before they repeat their values.
NodeId workBeforeViews(Rewriter& graph, const Node& node);

/// Whether it is a reshape that only adds or drops axes of size 1.
bool movesOnlyUnitAxes(const Graph& graph, const Node& node);
/// In order, the axes along which a value may change. A broadcast repeats along the others.
Axes varyingAxesOf(const Rewriter& graph, NodeId id);
Axes varyingAxesOf(const Rewriter& graph, std::span<const NodeId> ids);
/// A value with only `axes`, which include all that it varies along.
NodeId alongOnly(Rewriter& graph, NodeId id, const Axes& axes);

// algebra.cpp

NodeId uniformAsSplat(Rewriter& graph, const Node& node);
/// x + 0, x * 1, a choice that is known, a cast that is undone.
NodeId withoutIdleWork(Rewriter& graph, const Node& node);
/// As products and roots, since only GpSimd takes powers.
NodeId smallPower(Rewriter& graph, const Node& node);
/// A divisor that many elements share is inverted once.
NodeId divisionAsProduct(Rewriter& graph, const Node& node);
/// One form for signs, bounds and the order of operands.
NodeId plainerArithmetic(Rewriter& graph, const Node& node);
/// (x * a) * b as x * (a * b) where the latter is small, and the other way round where it is not.
NodeId smallOperandsTogether(Rewriter& graph, const Node& node);

// padding.cpp

/// Zeros that are concatenated, stacked between elements or added in two steps, as one pad.
NodeId plainerPadding(Rewriter& graph, const Node& node);
/// A concatenation whose parts alternate every few elements, as a choice between them, which is stored in long runs.
NodeId interleavingAsChoice(Rewriter& graph, const Node& node);
/// Zeros in a convolution's input or kernel, as its padding and dilations.
NodeId paddingIntoConvolution(Rewriter& graph, const Node& node);

// gathers.cpp

/// A gather whose indices are known, and run evenly or in a few stretches.
NodeId gatherAsSlices(Rewriter& graph, const Node& node);
/// An index that only counts along an axis of the indices makes that axis one of the gather's batch.
NodeId countingIndexAsBatch(Rewriter& graph, const Node& node);
/// A gather whose indices are known, and change evenly along each of their axes.
NodeId gatherAsView(Rewriter& graph, const Node& node);
/// The axes along which a gather's indices stay the same go last, so that each index fetches a run of elements.
NodeId gatherOfRuns(Rewriter& graph, const Node& node);
/// The axis along which a gather is NumPy's take with a list of indices, if it is.
std::optional<std::size_t> takenAxisOf(const Graph& graph, const Node& node);

// products.cpp

/// A sum of products of broadcasts, in which each operand meets many elements of the other.
NodeId sumOfProductsAsMatmul(Rewriter& graph, const Node& node);
/// The same where only one of them does. That is not always quicker.
NodeId sumOfProductsAsMatrixTimesVector(Rewriter& graph, const Node& node);
/// That, if the matrix is an input or a constant. Then there is no producer for the sum to merge with.
NodeId givenMatrixTimesVector(Rewriter& graph, const Node& node);
/// The transpose of a · b as bᵀ · aᵀ, which a dot gives as it is.
NodeId transposeAsSwappedDot(Rewriter& graph, const Node& node);

// scales.cpp

/// A number that multiplies the terms of a sum or of a matmul multiplies the result instead.
NodeId numberBehindSum(Rewriter& graph, const Node& node);
/// A constant factor for each output feature goes into the weights.
NodeId scaleIntoWeights(Rewriter& graph, const Node& node);

/// An operand of a product as values times a scale, the latter spread over the result.
struct Scaled {
    NodeId values;
    NodeId scale{}; ///< Invalid if it has none that is the same along all that is summed.
    bool isOnlyUse = false; ///< Nothing else needs the scaled values.
};
Scaled withoutScale(Rewriter& graph, const Node& product, std::size_t side);

// softmax.cpp

/// A softmax that tests each element for a row that is all masked, as one that tests each row.
NodeId guardForEachRow(Rewriter& graph, const Node& node);
/// (e / sum(e)) · v as (e · v) / sum(e), which divides fewer elements.
NodeId deferredDivision(Rewriter& graph, const Node& node);

// operand_types.cpp

/// A dot or a convolution gets the narrowest operands that the Tensor engine takes and that lose nothing.
NodeId narrowOperands(Rewriter& graph, const Node& node);

/// A cast to a narrower type goes into the parts of a concatenation, where it merges into what makes them.
NodeId castBeforeJoining(Rewriter& graph, const Node& node);

// convolutions.cpp

/// A convolution that is a dot in disguise.
NodeId convolutionAsDot(Rewriter& graph, const Node& node);
/// A convolution over a dilated input, as several that skip the holes.
NodeId convolutionByPhases(Rewriter& graph, const Node& node);
/// A convolution with a large window gets its padding as a step of its own, so that it can read plain slices.
NodeId paddingBeforeLargeWindow(Rewriter& graph, const Node& node);

// few_features.cpp

/// A convolution over a dilated input, as one whose output features are the phases.
NodeId phasesAsFeatures(Rewriter& graph, const Node& node);

struct PositionBlocks {
    std::size_t window = 0; ///< Which of the convolution's.
    std::int64_t positions = 1; ///< In each block.
    bool overlap = false; ///< Each block has all that it reads as features, and so no taps.
};
/// Those that are worth a price.
std::vector<PositionBlocks> positionBlocksFor(const Graph& graph, const Node& node);
/// A convolution with few features, as one in which neighbouring positions are features too.
NodeId positionsAsFeatures(Rewriter& graph, const Node& node, const PositionBlocks& blocks);

// reductions.cpp

/// A reduction of a reduction is one, and that of a broadcast or a transpose comes before it.
NodeId plainerReduction(Rewriter& graph, const Node& node);
/// mean(x²) - mean(x)² as mean((x - mean(x))²), which the Vector engine has an instruction for.
NodeId varianceAroundTheMean(Rewriter& graph, const Node& node);
/// A window that covers all of an axis wherever it stands.
NodeId windowAsReduction(Rewriter& graph, const Node& node);
/// A pooling over several axes, as one over the first of them and one over the others.
NodeId windowInTwoSteps(Rewriter& graph, const Node& node);

// long_runs.cpp

/// A reduction of one long run whose length cannot be cut into rows, as two of which one can.
NodeId reductionInTwoParts(Rewriter& graph, const Node& node);
/// The same for the elementwise work that follows from it.
NodeId rowsInTwoParts(Rewriter& graph, const Node& node);
/// Elementwise work on a result that one operator makes in two parts is done on each, so that it joins their layers.
NodeId epilogueInTwoParts(Rewriter& graph, const Node& node);

} // namespace pga::rules
