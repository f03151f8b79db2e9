// The operators that fold values together with a computation of their own, and batch normalisation.

#include "core/readers/hlo/site.h"

#include "core/graph/ir/arithmetic.h"
#include "core/readers/hlo/combiners.h"
#include "core/readers/import/gradients.h"
#include "core/readers/import/layers.h"

#include <algorithm>

namespace pga::hlo {
namespace {

using enum Function;

bool isIdentity(Function combiner, double value, DType dtype)
{
    switch (combiner) {
    case Multiply:
        return value == 1;
    case Maximum:
        return value <= rangeOf(dtype).lowest;
    case Minimum:
        return value >= rangeOf(dtype).highest;
    case And:
        return value == -1 || value == rangeOf(dtype).highest;
    default:
        return value == 0;
    }
}

NodeId withInitialValue(Composer& graph, NodeId result, Function combiner, NodeId initial)
{
    const std::optional<double> value = graph.uniformValueOf(initial);
    const bool changesNothing = value && isIdentity(combiner, *value, graph.typeOf(initial));
    return changesNothing ? result : graph.apply(combiner, {result, initial});
}

Value oneOrTuple(const Site& site, std::vector<Value> results)
{
    return (site.type.isArray() || !site.type.isStated) && results.size() == 1 ? results.front()
                                                                               : Value::tuple(std::move(results));
}

/// Reduces each input on its own with `reduce`. Gives nothing if the computation ties the inputs together.
template <typename Reduce>
std::optional<Value> reduceEach(const Site& site, const Reduce& reduce)
{
    const std::size_t count = std::max<std::size_t>(site.operands.size() / 2, 1);
    std::vector<Value> results;
    for (std::size_t index = 0; index < count; ++index) {
        const std::optional<Function> combiner = combinerOf(site.graph, site.callee(0), index);
        if (!combiner)
            return std::nullopt;
        const NodeId reduced = reduce(site.array(index), *combiner);
        results.emplace_back(withInitialValue(site.graph, reduced, *combiner, site.array(count + index)));
    }
    return oneOrTuple(site, std::move(results));
}

/// Maximum or Minimum, if the computation compares values and selects the position that goes with the winner.
std::optional<Function> extremeSoughtBy(const Site& site)
{
    const Computation& computation = site.callee(0);
    if (site.operands.size() != 4 || isFloat(site.graph.typeOf(site.array(1)))
        || resultOf(computation, 1).opcode != "select")
        return std::nullopt;
    site.graph.spend(computation.instructions.size());
    for (const Instruction& step : computation.instructions) {
        if (step.opcode == "compare" && (step.detail.starts_with('G') || step.detail.starts_with('L')))
            return step.detail.starts_with('G') ? Maximum : Minimum;
    }
    return std::nullopt;
}

op::Indexing indexingOf(const Site& site)
{
    Axes collapsed = joined(site.axes(Key::CollapsedAxes), site.axes(Key::ArrayBatchAxes));
    std::ranges::sort(collapsed);
    return {site.axes(Key::WindowAxes), std::move(collapsed), site.axes(Key::IndexedAxes),
            site.axis(Key::IndexVectorAxis)};
}

double epsilonOf(const Site& site)
{
    return site.instruction.uniformValue.value_or(0);
}

Axes nonFeatureAxes(const Site& site)
{
    return otherAxes(site.graph.rankOf(site.array(0)), {site.axis(Key::FeatureIndex)});
}

} // namespace

Value importReduce(const Site& site)
{
    const Axes axes = site.axes(Key::Dimensions);
    if (const std::optional<Function> extreme = extremeSoughtBy(site)) {
        const auto [value, position] = layers::findExtreme(site.graph, site.array(0), site.array(1), *extreme, axes);
        return Value::tuple({value, position});
    }
    const auto simple =
        reduceEach(site, [&](NodeId input, Function combiner) { return site.graph.reduce(input, combiner, axes); });
    return simple ? *simple : importOpaque(site);
}

Value importReduceWindow(const Site& site)
{
    const auto simple = reduceEach(
        site, [&](NodeId input, Function combiner) { return site.graph.reduceWindow(input, combiner, site.window()); });
    return simple ? *simple : importOpaque(site);
}

/// Operands: the input of a pooling, the gradient of its result, and an initial value.
Value importSelectAndScatter(const Site& site)
{
    const Instruction& choice = resultOf(site.callee(0), 0);
    const bool isOrdering =
        choice.opcode == "compare" && (choice.detail.starts_with('G') || choice.detail.starts_with('L'));
    const std::optional<NodeId> gradient = isOrdering && combinerOf(site.graph, site.callee(1), 0) == Add
        ? gradients::ofExtremePooling(site.graph, site.array(0), site.array(1),
                                      choice.detail.starts_with('G') ? Maximum : Minimum, site.window())
        : std::nullopt;
    return gradient ? withInitialValue(site.graph, *gradient, Add, site.array(2)) : importOpaque(site);
}

Value importGather(const Site& site)
{
    return site.graph.gather(site.array(0), site.array(1), {indexingOf(site), site.instruction.list(Key::SliceSizes)});
}

Value importScatter(const Site& site)
{
    const std::size_t count = std::max<std::size_t>(site.operands.size() / 2, 1);
    std::vector<Value> results;
    for (std::size_t index = 0; index < count; ++index) {
        const std::optional<Function> combiner = combinerOf(site.graph, site.callee(0), index);
        if (!combiner && resultOf(site.callee(0), index).opcode != "parameter")
            return importOpaque(site);
        results.emplace_back(site.graph.scatter(site.array(index), site.array(count), site.array(count + 1 + index),
                                                {indexingOf(site), combiner}));
    }
    return oneOrTuple(site, std::move(results));
}

Value importBatchNormInference(const Site& site)
{
    return layers::batchNorm(site.graph, site.array(0), site.axis(Key::FeatureIndex),
                             {site.array(1), site.array(2), site.array(3), site.array(4)}, epsilonOf(site));
}

Value importBatchNormTraining(const Site& site)
{
    Composer& graph = site.graph;
    const std::size_t feature = site.axis(Key::FeatureIndex);
    const layers::Normalized normal = layers::standardize(graph, site.array(0), nonFeatureAxes(site), epsilonOf(site));
    const NodeId scaled = layers::perFeature(graph, Multiply, normal.value, site.array(1), feature);
    return Value::tuple({layers::perFeature(graph, Add, scaled, site.array(2), feature), normal.mean, normal.variance});
}

/// Operands: input, scale, mean, variance, the output's gradient. Results: the gradients of input, scale and offset.
Value importBatchNormGradient(const Site& site)
{
    Composer& graph = site.graph;
    const auto along = [&](Function function, NodeId input, NodeId vector) {
        return layers::perFeature(graph, function, input, vector, site.axis(Key::FeatureIndex));
    };
    const Axes axes = nonFeatureAxes(site);
    const NodeId gradient = site.array(4);
    const double share = 1 / std::max(static_cast<double>(productOf(pick(graph.dimsOf(site.array(0)), axes))), 1.0);

    const NodeId inverse = graph.apply(Rsqrt, {graph.apply(Add, {site.array(3), epsilonOf(site)})});
    const NodeId normal = along(Multiply, along(Subtract, site.array(0), site.array(2)), inverse);
    const NodeId ofOffset = graph.reduce(gradient, Add, axes);
    const NodeId ofScale = graph.reduce(graph.apply(Multiply, {gradient, normal}), Add, axes);
    const NodeId centred = along(Subtract, gradient, graph.apply(Multiply, {ofOffset, share}));
    const NodeId residual =
        graph.apply(Subtract, {centred, along(Multiply, normal, graph.apply(Multiply, {ofScale, share}))});
    return Value::tuple(
        {along(Multiply, residual, graph.apply(Multiply, {site.array(1), inverse})), ofScale, ofOffset});
}

} // namespace pga::hlo
