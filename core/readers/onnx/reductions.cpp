// Reductions, and the normalisations that are made of them.

#include "core/readers/onnx/site.h"

#include "core/readers/import/layers.h"

#include <array>

namespace pga::onnx {
namespace {

using enum Function;

using Reduction = NodeId (*)(Composer&, NodeId, const Axes&);

template <Function Combiner>
NodeId combined(Composer& graph, NodeId input, const Axes& axes)
{
    return graph.reduce(input, Combiner, axes);
}

NodeId mean(Composer& graph, NodeId input, const Axes& axes)
{
    return graph.mean(input, axes);
}

NodeId sumOfSquares(Composer& graph, NodeId input, const Axes& axes)
{
    return graph.reduce(graph.apply(Multiply, {input, input}), Add, axes);
}

template <Function Before>
NodeId sumOf(Composer& graph, NodeId input, const Axes& axes)
{
    return graph.reduce(graph.apply(Before, {input}), Add, axes);
}

template <Function After, Reduction Reduce>
NodeId then(Composer& graph, NodeId input, const Axes& axes)
{
    return graph.apply(After, {Reduce(graph, input, axes)});
}

/// Gives `reduced` back the first input's `axes`, with size 1.
NodeId withUnitAxes(const Site& site, NodeId reduced, const Axes& axes)
{
    Dims dims = site.dims(0);
    for (const std::size_t axis : axes)
        dims[axis] = 1;
    return site.graph.reshape(reduced, std::move(dims));
}

template <Reduction Reduce>
NodeId reduction(const Site& site)
{
    Axes axes = site.axesAt(site.setting("axes", 1), site.rank(0));
    if (axes.empty() && !site.flag("noop_with_empty_axes"))
        axes = axesBetween(0, site.rank(0));
    const NodeId result = Reduce(site.graph, site.tensor(0), axes);
    return site.flag("keepdims", true) ? withUnitAxes(site, result, axes) : result;
}

template <Reduction Reduce>
NodeId globalPool(const Site& site)
{
    const Axes axes = axesBetween(2, site.rank(0));
    return withUnitAxes(site, Reduce(site.graph, site.tensor(0), axes), axes);
}

template <Function Extreme>
NodeId position(const Site& site)
{
    const std::size_t axis = site.axis(0);
    const NodeId positions = site.graph.iota({DType::Int32, site.dims(0)}, axis);
    const NodeId found = site.graph.convert(
        layers::findExtreme(site.graph, site.tensor(0), positions, Extreme, {axis}).position, DType::Int64);
    return site.flag("keepdims", true) ? withUnitAxes(site, found, {axis}) : found;
}

template <Function Combiner>
NodeId cumulative(const Site& site)
{
    const std::size_t axis = site.axisAt(site.integer(1), site.rank(0));
    return runningTotals(site.graph, site.tensor(0), {Combiner, axis, site.flag("exclusive"), site.flag("reverse")});
}

/// Before opset 13 the input was flattened to a matrix at the axis.
Axes softmaxAxes(const Site& site)
{
    if (site.opset >= 13)
        return {site.axis(-1)};
    return axesBetween(site.axis(site.rank(0) > 1 ? 1 : 0), site.rank(0));
}

NodeId hardmax(const Site& site)
{
    Composer& graph = site.graph;
    const Axes axes = softmaxAxes(site);
    const NodeId largest = graph.spread(graph.reduce(site.tensor(0), Maximum, axes), site.dims(0), axes);
    return graph.convert(graph.apply(Equal, {site.tensor(0), largest}), site.type(0));
}

double epsilonOf(const Site& site)
{
    return site.real("epsilon", 1e-5);
}

Values batchNorm(const Site& site)
{
    Composer& graph = site.graph;
    const std::size_t featureAxis = site.rank(0) > 1 ? 1 : 0;
    if (!site.flag("training_mode") && !site.wants(1)) {
        const layers::FeatureStatistics statistics{site.tensor(1), site.tensor(2), site.tensor(3), site.tensor(4)};
        return {layers::batchNorm(graph, site.tensor(0), featureAxis, statistics, epsilonOf(site))};
    }
    const layers::Normalized normal =
        layers::standardize(graph, site.tensor(0), otherAxes(site.rank(0), {featureAxis}), epsilonOf(site));
    const NodeId stretched = layers::perFeature(graph, Multiply, normal.value, site.tensor(1), featureAxis);
    const double momentum = site.real("momentum", 0.9);
    const auto running = [&](std::size_t input, NodeId current) {
        return graph.apply(Add, {scaled(graph, site.tensor(input), momentum), scaled(graph, current, 1 - momentum)});
    };
    return {layers::perFeature(graph, Add, stretched, site.tensor(2), featureAxis), running(3, normal.mean),
            running(4, normal.variance), normal.mean, normal.variance};
}

/// Scale and bias have one value for each channel or, before opset 21, for each group.
NodeId groupNorm(const Site& site, std::int64_t groups)
{
    Composer& graph = site.graph;
    const Dims dims = site.dimsOfRank(0, 2);
    site.require(groups > 0 && dims[1] % groups == 0, "the group count does not divide the channels");
    const NodeId grouped =
        graph.reshape(site.tensor(0), {dims[0], groups, dims[1] / groups, productOf({dims.begin() + 2, dims.end()})});
    NodeId result = layers::standardize(graph, grouped, {2, 3}, epsilonOf(site)).value;
    if (graph.elementsOf(site.tensor(1)) == dims[1])
        result = graph.reshape(result, dims);
    result = layers::perFeature(graph, Multiply, result, site.tensor(1), 1);
    return graph.reshape(layers::perFeature(graph, Add, result, site.tensor(2), 1), dims);
}

/// ONNX Runtime's has its channels last unless told otherwise, and may end in a SiLU.
NodeId fusedGroupNorm(const Site& site)
{
    Composer& graph = site.graph;
    const std::size_t channels = site.flag("channels_last", true) ? site.dimsOfRank(0, 2).size() - 1 : 1;
    const NodeId normal = groupNorm(
        site.with({graph.moveAxis(site.tensor(0), channels, 1), site.tensor(1), site.tensor(2)}), site.count("groups"));
    return graph.moveAxis(site.flag("activation") ? graph.apply(Silu, {normal}) : normal, 1, channels);
}

/// Gives the result, the mean unless `IsRms`, and the inverse deviation.
template <bool IsRms>
Values layerNorm(const Site& site)
{
    Composer& graph = site.graph;
    const Axes axes = axesBetween(site.axis(-1), site.rank(0));
    const layers::Normalized normal = IsRms ? layers::rmsNormalize(graph, site.tensor(0), axes, epsilonOf(site))
                                            : layers::standardize(graph, site.tensor(0), axes, epsilonOf(site));
    const NodeId stretched = graph.apply(Multiply, {normal.value, site.tensor(1)});
    Values results{site.has(2) ? graph.apply(Add, {stretched, site.tensor(2)}) : stretched};
    for (const NodeId statistic : {normal.mean, normal.inverseDeviation}) {
        if (statistic.valid())
            results.emplace_back(graph.convert(withUnitAxes(site, statistic, axes), DType::Float32));
    }
    return results;
}

/// Inputs: the input, the skip, the scale, an offset unless `IsRms`, and a bias for the input.
template <bool IsRms>
Values skipLayerNorm(const Site& site)
{
    constexpr std::size_t bias = IsRms ? 3 : 4;
    NodeId sum = site.graph.apply(Add, {site.tensor(0), site.tensor(1)});
    if (site.has(bias))
        sum = site.graph.apply(Add, {sum, site.tensor(bias)});
    Values results = layerNorm<IsRms>(site.with({sum, site.tensor(2), IsRms ? Value() : site.optional(3)}));
    results.resize(3, results.back());
    results.emplace_back(sum);
    return results;
}

NodeId unitNorm(const Site& site)
{
    const Axes axes{site.axis(-1)};
    const Reduction norm = site.integer("p", 2) == 1 ? sumOf<Abs> : then<Sqrt, sumOfSquares>;
    return site.graph.apply(Divide, {site.tensor(0), withUnitAxes(site, norm(site.graph, site.tensor(0), axes), axes)});
}

NodeId meanVarianceNorm(const Site& site)
{
    const Axes axes = site.axesAt(site.attribute("axes") ? site.setting("axes") : Dims{0, 2, 3}, site.rank(0));
    return layers::standardize(site.graph, site.tensor(0), axes, 1e-9).value;
}

constexpr auto reductionImporters = std::to_array<Importer>({
    {"ReduceSum", reduction<combined<Add>>},
    {"ReduceProd", reduction<combined<Multiply>>},
    {"ReduceMax", reduction<combined<Maximum>>},
    {"ReduceMin", reduction<combined<Minimum>>},
    {"ReduceMean", reduction<mean>},
    {"ReduceSumSquare", reduction<sumOfSquares>},
    {"ReduceL1", reduction<sumOf<Abs>>},
    {"ReduceL2", reduction<then<Sqrt, sumOfSquares>>},
    {"ReduceLogSum", reduction<then<Log, combined<Add>>>},
    {"ReduceLogSumExp", reduction<then<Log, sumOf<Exp>>>},
    {"GlobalAveragePool", globalPool<mean>},
    {"GlobalMaxPool", globalPool<combined<Maximum>>},
    {"GlobalLpPool", globalPool<then<Sqrt, sumOfSquares>>},
    {"ArgMax", position<Maximum>},
    {"ArgMin", position<Minimum>},
    {"CumSum", cumulative<Add>},
    {"CumProd", cumulative<Multiply>},

    {"Softmax", [](const Site& site) { return layers::softmax(site.graph, site.tensor(0), softmaxAxes(site)); }},
    {"LogSoftmax", [](const Site& site) { return layers::logSoftmax(site.graph, site.tensor(0), softmaxAxes(site)); }},
    {"Hardmax", hardmax},
    {"BatchNormalization", batchNorm},
    {"InstanceNormalization", [](const Site& site) { return groupNorm(site, site.dimsOfRank(0, 2)[1]); }},
    {"GroupNormalization", [](const Site& site) { return groupNorm(site, site.count("num_groups")); }},
    {"LayerNormalization", layerNorm<false>},
    {"RMSNormalization", layerNorm<true>},
    {"SimplifiedLayerNormalization", layerNorm<true>}, // ONNX Runtime puts it in the standard domain.
    {"LpNormalization", unitNorm},
    {"MeanVarianceNormalization", meanVarianceNorm},
    {"ms:GroupNorm", fusedGroupNorm},
    {"ms:SkipLayerNormalization", skipLayerNorm<false>},
    {"ms:SkipSimplifiedLayerNormalization", skipLayerNorm<true>},
});

} // namespace

std::span<const Importer> reductionOperators()
{
    return reductionImporters;
}

} // namespace pga::onnx
