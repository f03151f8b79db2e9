// Reductions, and the normalisations and losses that are made of them.

#include "core/readers/torch/call.h"

#include "core/readers/import/layers.h"

#include <array>
#include <cmath>

namespace pga::torch {
namespace {

using enum Function;

template <Function Combiner>
NodeId reduced(const Call& call)
{
    return call.graph.reduce(call.cast(), Combiner, call.axes());
}

layers::Extreme extremeAlong(const Call& call, Function extreme)
{
    Composer& graph = call.graph;
    const bool isFlat = !call.has("dim") || call.rank() == 0;
    const NodeId input = isFlat ? graph.reshape(call.input(), {graph.elementsOf(call.input())}) : call.input();
    const std::size_t axis = isFlat ? 0 : call.axis();
    return layers::findExtreme(graph, input, graph.iota({DType::Int32, graph.dimsOf(input)}, axis), extreme, {axis});
}

/// Of two tensors; of all elements; or along an axis, with the positions.
template <Function Extreme>
Nodes extreme(const Call& call)
{
    if (call.has("other"))
        return {call.graph.apply(Extreme, {call.cast(), call.tensor("other")})};
    if (call.results.size() == 1)
        return {reduced<Extreme>(call)};
    const auto [value, position] = extremeAlong(call, Extreme);
    return {value, position};
}

NodeId countOfNonzero(const Call& call)
{
    Composer& graph = call.graph;
    return graph.reduce(graph.convert(graph.apply(NotEqual, {call.input(), 0.0}), DType::Int32), Add, call.axes());
}

/// var, std, var_mean and std_mean.
Nodes spread(const Call& call)
{
    Composer& graph = call.graph;
    const layers::Normalized normal = layers::standardize(graph, call.input(), call.axes(), 0);
    const auto count = static_cast<double>(productOf(pick(call.dims(), call.axes())));
    const double correction = call.number("correction", call.flag("unbiased", true) ? 1 : 0);
    const NodeId variance = scaled(graph, normal.variance, count / (count - correction));
    return {call.type.starts_with("std") ? graph.apply(Sqrt, {variance}) : variance, normal.mean};
}

NodeId normOf(Composer& graph, NodeId input, const Axes& axes, double order)
{
    if (order == 2)
        return graph.apply(Sqrt, {graph.reduce(graph.apply(Multiply, {input, input}), Add, axes)});
    const NodeId sizes = graph.apply(Abs, {input});
    if (std::isinf(order))
        return graph.reduce(sizes, order > 0 ? Maximum : Minimum, axes);
    if (order == 0 || order == 1)
        return graph.reduce(order == 0 ? graph.apply(Sign, {sizes}) : sizes, Add, axes);
    return graph.apply(Power, {graph.reduce(graph.apply(Power, {sizes, order}), Add, axes), 1 / order});
}

NodeId vectorNorm(const Call& call)
{
    return normOf(call.graph, call.cast(), call.axes(), call.number("ord", call.number("p", 2)));
}

/// The root of |a|² + |b|² - 2ab.
NodeId distancesByMatmul(const Call& call)
{
    Composer& graph = call.graph;
    const NodeId left = call.input();
    const NodeId right =
        graph.moveAxis(call.tensor("x2"), graph.rankOf(call.tensor("x2")) - 1, graph.rankOf(call.tensor("x2")) - 2);
    const auto squaresAlong = [&](NodeId points, std::size_t fromTheEnd) {
        const Axes axis{graph.rankOf(points) - fromTheEnd};
        const NodeId sums = graph.reduce(graph.apply(Multiply, {points, points}), Add, axis);
        return graph.reshape(sums, withAxis(graph.dimsOf(sums), axis.front(), 1));
    };
    const NodeId squares = graph.apply(Add, {squaresAlong(left, 1), squaresAlong(right, 2)});
    const NodeId sums = graph.apply(Subtract, {squares, scaled(graph, graph.matmul(left, right, call.dtype()), 2)});
    return graph.apply(Sqrt, {graph.apply(Relu, {sums})});
}

NodeId distances(const Call& call)
{
    Composer& graph = call.graph;
    const Dims right = graph.dimsOf(call.tensor("x2"));
    graph.require(call.rank() >= 2 && right.size() >= 2, "it needs two matrices");
    // PyTorch's modes are a matmul for more than 25 points, always, and never.
    constexpr std::int64_t fewPoints = 25;
    const std::int64_t mode = call.integer("compute_mode", call.type == "_euclidean_dist" ? 1 : 0);
    const bool hasMany = std::max(call.dims()[call.rank() - 2], right[right.size() - 2]) > fewPoints;
    if (call.number("p", 2) == 2 && (mode == 1 || (mode == 0 && hasMany)))
        return distancesByMatmul(call);
    const NodeId gaps = graph.apply(Subtract,
                                    {graph.reshape(call.input(), withAxis(call.dims(), call.rank() - 1, 1)),
                                     graph.reshape(call.tensor("x2"), withAxis(right, right.size() - 2, 1))});
    return normOf(graph, gaps, {graph.rankOf(gaps) - 1}, call.number("p", 2));
}

Nodes weightNorm(const Call& call)
{
    Composer& graph = call.graph;
    const Axes axes = otherAxes(call.rank(), {call.axis()});
    const NodeId norms = normOf(graph, call.input(), axes, 2);
    const NodeId factors = graph.apply(Divide, {graph.reshape(call.tensor("g"), graph.dimsOf(norms)), norms});
    return {graph.apply(Multiply, {call.input(), graph.spread(factors, call.dims(), axes)}), norms};
}

NodeId logSumExp(const Call& call)
{
    Composer& graph = call.graph;
    const NodeId largest = reduced<Maximum>(call);
    const NodeId powers =
        graph.apply(Exp, {graph.apply(Subtract, {call.cast(), graph.spread(largest, call.dims(), call.axes())})});
    return graph.apply(Add, {graph.apply(Log, {graph.reduce(powers, Add, call.axes())}), largest});
}

NodeId cumulative(const Call& call)
{
    if (call.rank() == 0)
        return call.input();
    return runningTotals(call.graph, call.cast(), {call.type == "cumsum" ? Add : Multiply, call.axis()});
}

/// Each bin counts the elements that fall into it.
NodeId histogram(const Call& call)
{
    Composer& graph = call.graph;
    const double low = call.number("min", 0);
    const double high = call.number("max", 0);
    graph.require(low < high, "the bins' edges depend on data");
    const Shape table{DType::Float32, {call.shape().elements(), graph.elementsOf(call.input())}};
    const auto bins = static_cast<double>(table.dims[0]);
    const NodeId values = graph.convert(graph.reshape(call.input(), {table.dims[1]}), DType::Float32);
    const NodeId places =
        graph.apply(Floor, {scaled(graph, graph.apply(Subtract, {values, low}), bins / (high - low))});
    const NodeId binOf = graph.apply(Select, {graph.apply(Equal, {values, high}), bins - 1, places});
    return graph.reduce(graph.convert(graph.apply(Equal, {graph.iota(table, 0), binOf}), DType::Float32), Add, {1});
}

/// With the weight and the bias, if there are any. They run along `axis`, or else along the last axes.
NodeId affine(const Call& call, NodeId value, std::optional<std::size_t> axis)
{
    for (const auto& [name, function] : {std::pair("weight", Multiply), std::pair("bias", Add)}) {
        if (call.has(name))
            value = axis ? layers::perFeature(call.graph, function, value, call.tensor(name), *axis)
                         : call.graph.apply(function, {value, call.tensor(name)});
    }
    return value;
}

double epsilonOf(const Call& call)
{
    return call.number("eps", 1e-5);
}

Nodes layerNorm(const Call& call)
{
    const layers::Normalized normal =
        layers::standardize(call.graph, call.cast(), normalizedAxes(call), epsilonOf(call));
    return {affine(call, normal.value, {}), normal.mean, normal.inverseDeviation};
}

Nodes rmsNorm(const Call& call)
{
    const double epsilon = call.number("eps", std::numeric_limits<float>::epsilon());
    const layers::Normalized normal = layers::rmsNormalize(call.graph, call.cast(), normalizedAxes(call), epsilon);
    return {affine(call, normal.value, {}), normal.inverseDeviation};
}

Nodes groupNorm(const Call& call)
{
    Composer& graph = call.graph;
    const Dims groups = channelGroups(call, call.dims());
    const layers::Normalized normal =
        layers::standardize(graph, graph.reshape(call.cast(), groups), {2, 3}, epsilonOf(call));
    return {affine(call, graph.reshape(normal.value, call.dims()), 1), normal.mean, normal.inverseDeviation};
}

/// The results are the value, the batch's mean and inverse deviation, and the new running mean and variance.
Nodes batchNorm(const Call& call)
{
    Composer& graph = call.graph;
    graph.require(call.rank() >= 2, "the input has no channels");
    if (call.flag("use_input_stats"))
        return groupNorm(call);
    if (!call.flag("training")) {
        const auto parameter = [&](std::string_view name, double absent) {
            return call.has(name) ? call.tensor(name) : graph.splat(absent, {call.dtype(), {call.dims()[1]}});
        };
        const layers::FeatureStatistics statistics{parameter("weight", 1), parameter("bias", 0),
                                                   call.tensor("running_mean"), call.tensor("running_var")};
        return {layers::batchNorm(graph, call.input(), 1, statistics, epsilonOf(call))};
    }
    const Axes axes = otherAxes(call.rank(), {1});
    const layers::Normalized normal = layers::standardize(graph, call.input(), axes, epsilonOf(call));
    Nodes results{affine(call, normal.value, 1), normal.mean, normal.inverseDeviation};
    const double momentum = call.number("momentum", 0.1);
    const auto count = static_cast<double>(productOf(pick(call.dims(), axes)));
    const auto running = [&](std::string_view name, NodeId current, double share) {
        return graph.apply(Add, {scaled(graph, call.tensor(name), 1 - momentum), scaled(graph, current, share)});
    };
    if (call.has("running_mean"))
        results.insert(results.end(),
                       {running("running_mean", normal.mean, momentum),
                        running("running_var", normal.variance, momentum * count / (count - 1))});
    return results;
}

/// The argument is 0 for none, 1 for the mean and 2 for the sum.
NodeId reducedLoss(const Call& call, NodeId losses)
{
    const Axes all = axesBetween(0, call.graph.rankOf(losses));
    const std::int64_t reduction = call.integer("reduction", 1);
    return reduction == 1 ? call.graph.mean(losses, all)
                          : call.graph.reduce(losses, Add, reduction == 0 ? Axes() : all);
}

NodeId squaredError(const Call& call)
{
    const NodeId gaps = call.graph.apply(Subtract, {call.cast(), call.tensor("target")});
    return reducedLoss(call, call.graph.apply(Multiply, {gaps, gaps}));
}

/// The mean counts ignored targets too, and classes have no weights: both cost next to nothing.
Nodes classLoss(const Call& call)
{
    Composer& graph = call.graph;
    const Axes classes{call.rank() > 1 ? 1U : 0U};
    const NodeId target = call.tensor("target");
    const NodeId logarithms =
        call.type.starts_with("nll") ? call.cast() : layers::logSoftmax(graph, call.cast(), classes);
    const NodeId terms = isFloat(graph.typeOf(target))
        ? graph.apply(Multiply, {logarithms, target})
        : graph.apply(Select,
                      {graph.apply(Equal,
                                   {graph.iota({DType::Int32, call.dims()}, classes[0]),
                                    graph.spread(target, call.dims(), classes)}),
                       logarithms, 0.0});
    return {reducedLoss(call, graph.apply(Negate, {graph.reduce(terms, Add, classes)}))};
}

constexpr auto reductionImporters = std::to_array<Importer>({
    {"sum", reduced<Add>},
    {"prod", reduced<Multiply>},
    {"amax", reduced<Maximum>},
    {"amin", reduced<Minimum>},
    {"any", reduced<Or>},
    {"all", reduced<And>},
    {"mean", [](const Call& call) { return call.graph.mean(call.cast(), call.axes()); }},
    {"max", extreme<Maximum>},
    {"min", extreme<Minimum>},
    {"argmax", [](const Call& call) { return extremeAlong(call, Maximum).position; }},
    {"argmin", [](const Call& call) { return extremeAlong(call, Minimum).position; }},
    {"count_nonzero", countOfNonzero},
    {"var std var_mean std_mean", spread},
    {"linalg_vector_norm linalg_norm norm frobenius_norm", vectorNorm},
    {"cdist _cdist_forward _euclidean_dist", distances},
    {"logsumexp", logSumExp},
    {"cumsum cumprod", cumulative},
    {"histc", histogram},

    {"softmax _softmax _safe_softmax",
     [](const Call& call) { return layers::softmax(call.graph, call.cast(), call.axes()); }},
    {"log_softmax _log_softmax",
     [](const Call& call) { return layers::logSoftmax(call.graph, call.cast(), call.axes()); }},
    {"layer_norm native_layer_norm", layerNorm},
    {"rms_norm _fused_rms_norm", rmsNorm},
    {"group_norm native_group_norm", groupNorm},
    {"batch_norm instance_norm native_batch_norm _native_batch_norm_legit _native_batch_norm_legit_no_training "
     "_native_batch_norm_legit_functional _batch_norm_no_update",
     batchNorm},
    {"_weight_norm _weight_norm_interface", weightNorm},
    {"mse_loss", squaredError},
    {"l1_loss",
     [](const Call& call) {
         return reducedLoss(call,
                            call.graph.apply(Abs, {call.graph.apply(Subtract, {call.cast(), call.tensor("target")})}));
     }},
    {"cross_entropy_loss nll_loss nll_loss_nd nll_loss_forward", classLoss},
});

} // namespace

Axes normalizedAxes(const Call& call)
{
    return axesBetween(call.rank() - std::min(call.integers("normalized_shape").size(), call.rank()), call.rank());
}

Dims channelGroups(const Call& call, const Dims& dims)
{
    call.graph.require(dims.size() >= 2, "the input has no channels");
    const std::int64_t groups = call.integer("group", call.integer("num_groups", dims[1]));
    call.graph.require(groups > 0, "there are no groups");
    return {dims[0], groups, dims[1] / groups, productOf({dims.begin() + 2, dims.end()})};
}

std::span<const Importer> reductionOperators()
{
    return reductionImporters;
}

} // namespace pga::torch
