#include "core/graph/simplify/simplify.h"

#include "core/graph/ir/transforms.h"
#include "core/graph/simplify/activations.h"
#include "core/graph/simplify/common_subexpressions.h"
#include "core/graph/simplify/fold_constants.h"
#include "core/graph/simplify/hoist_slices.h"
#include "core/graph/simplify/rules.h"

namespace pga {
namespace {

NodeId withoutBarrier(Rewriter& /*graph*/, const Node& node)
{
    return node.is<op::Barrier>() ? node.operands[0] : NodeId();
}

Graph inPlainestForm(Graph graph, const std::stop_token& stop)
{
    using namespace rules;
    const Rewriter::Rule rule = Rewriter::firstOf(
        {uniformAsSplat, fewerViews, withoutIdleWork, smallPower, workBeforeViews, divisionAsProduct, plainerArithmetic,
         smallOperandsTogether, plainerPadding, paddingIntoConvolution, guardForEachRow, gatherAsSlices,
         countingIndexAsBatch, plainerReduction, varianceAroundTheMean, numberBehindSum, sumOfProductsAsMatmul,
         transposeAsSwappedDot, windowAsReduction});
    return Rewriter::settle(std::move(graph), rule, stop);
}

} // namespace

Graph simplify(Graph graph, const std::stop_token& stop)
{
    // Merging lets the rules see what is shared, and the rules make equal what was written differently.
    graph = mergeCommonSubexpressions(withoutDeadNodes(std::move(graph)), stop);
    graph = mergeCommonSubexpressions(inPlainestForm(std::move(graph), stop), stop);
    graph = hoistSlices(recogniseActivations(std::move(graph), stop), stop);
    graph = mergeCommonSubexpressions(inPlainestForm(std::move(graph), stop), stop);
    // Nothing is merged from here on.
    graph = Rewriter::apply(std::move(graph), Rewriter::firstOf({withoutBarrier, rules::narrowOperands}), stop);
    graph = Rewriter::apply(std::move(graph), Rewriter::firstOf({rules::scaleIntoWeights}), stop);
    graph = Rewriter::apply(std::move(graph), Rewriter::firstOf({rules::convolutionAsDot}), stop);
    return foldConstants(inPlainestForm(std::move(graph), stop), stop);
}

} // namespace pga
