#include "core/graph/simplify/activations.h"

#include "core/base/support/stop.h"
#include "core/graph/ir/arithmetic.h"
#include "core/graph/simplify/common_subexpressions.h"
#include "core/graph/simplify/rewriter.h"

#include <algorithm>
#include <cmath>
#include <ranges>
#include <set>

// There are too many ways to write a GELU for a list of patterns. So this goes by values. Where a node depends on one
// earlier node x and on numbers alone, it is a function of x, and can be worked out at some sample points. If it is
//
//     scale * activation(±x) + offset
//
// at all of them, it is taken for that. So 0.5 x (1 + tanh(0.8 (x + 0.045 x³))) and x (1 - erfc(x / √2) / 2) both
// become gelu(x), and 1 - 1 / (1 + exp(x)) becomes sigmoid(x).
namespace pga {
namespace {

constexpr auto knownActivations =
    std::to_array({Function::Relu, Function::Gelu, Function::Silu, Function::Sigmoid, Function::Tanh, Function::Erf,
                   Function::Softplus, Function::Mish, Function::Abs});
/// Each is taken with both signs.
constexpr auto sampleSizes = std::to_array({1.1, 0.05, 0.3, 0.7, 1.6, 2.2, 3.0, 4.0, 5.5, 8.0, 12.0, 30.0, 80.0});
/// A float32 exponential overflows past this, so a formula is not held to values that it could not give.
constexpr double overflowingSize = 88;
/// The two usual GELUs differ by 0.0005, and rounding their numbers to bfloat16 adds as much again.
constexpr double fitTolerance = 0.002;
/// An erfc by polynomials takes about 70.
constexpr std::size_t mostFormulaNodes = 128;
constexpr std::size_t mostVariablesTried = 12;

struct Fit {
    Function activation = Function::Relu;
    double sign = 1;
    double scale = 1;
    double offset = 0;

    /// The Scalar engine applies the sign for nothing, and one more instruction both the scale and the offset.
    std::size_t steps() const { return scale == 1 && offset == 0 ? 1 : 2; }
};

/// The variable, and then the nodes that lead to the result, numbered from 0.
using Formula = std::vector<Node>;

std::optional<double> valueAt(const Formula& formula, double x)
{
    std::vector<double> values{x};
    std::vector<double> operands;
    for (const Node& node : std::span(formula).subspan(1)) {
        operands.clear();
        for (const NodeId operand : node.operands)
            operands.push_back(values[operand.value]);
        std::optional<double> value;
        if (const auto* elementwise = node.as<op::Elementwise>())
            value = evaluate(elementwise->function, operands, node.shape.dtype);
        else
            value = node.is<op::Splat>() ? node.as<op::Splat>()->value : converted(operands[0], node.shape.dtype);
        if (!value)
            return std::nullopt;
        values.push_back(*value);
    }
    return values.back();
}

/// Points on both sides of each of the formula's own numbers show where it clips or switches.
std::vector<double> samplePointsOf(const Formula& formula)
{
    std::vector<double> sizes(sampleSizes.begin(), sampleSizes.end());
    for (const Node& node : formula) {
        if (const auto* splat = node.as<op::Splat>(); splat && std::isfinite(splat->value))
            sizes.insert(sizes.end(), {splat->value / 2, splat->value, splat->value * 2});
    }
    std::vector<double> points;
    for (const double size : sizes)
        points.insert(points.end(), {size, -size});
    return points;
}

std::optional<Fit> fitOf(Fit fit, std::span<const double> points, std::span<const double> values)
{
    const auto plain = [&](double x) {
        return evaluate(fit.activation, std::array{fit.sign * x}, DType::Float32).value_or(0);
    };
    const auto holds = [&](const Fit& tried) {
        return tried.scale != 0 && std::ranges::equal(points, values, [&](double x, double value) {
                   const double error = std::abs(tried.scale * plain(x) + tried.offset - value);
                   return error
                       <= fitTolerance * std::abs(tried.scale) * std::max(1.0, std::abs(x) / sampleSizes.back())
                       || (!std::isfinite(value) && std::abs(x) > overflowingSize);
               });
    };
    if (holds(fit))
        return fit;
    // From a point far out, where all ways to write an activation agree best, and one near zero or far on the other
    // side.
    const std::size_t far = 2 * (sampleSizes.size() - 1) + (fit.sign > 0 ? 0 : 1);
    const std::size_t other = fit.activation == Function::Abs ? 0 : far ^ 1U;
    fit.scale = (values[far] - values[other]) / (plain(points[far]) - plain(points[other]));
    fit.offset = values[other] - fit.scale * plain(points[other]);
    fit.offset = std::abs(fit.offset) < fitTolerance * std::abs(fit.scale) / 2 ? 0 : fit.offset;
    return holds(fit) ? std::optional(fit) : std::nullopt;
}

std::optional<Fit> bestFitOf(const Formula& formula)
{
    const std::vector<double> points = samplePointsOf(formula);
    std::vector<double> values;
    for (const double x : points) {
        const std::optional<double> value = valueAt(formula, x);
        if (!value)
            return std::nullopt;
        values.push_back(*value);
    }
    std::optional<Fit> best;
    for (const double sign : {1.0, -1.0}) {
        for (const Function activation : knownActivations) {
            const std::optional<Fit> fit = fitOf({activation, sign}, points, values);
            best = fit && (!best || fit->steps() < best->steps()) ? fit : best;
        }
    }
    return best;
}

class ActivationFinder {
public:
    struct Found {
        NodeId variable;
        Fit fit;
    };

    explicit ActivationFinder(const Graph& graph)
        : m_graph(graph)
        , m_uses(countUses(graph))
    {
        for (const Node& node : graph.nodes)
            m_nearestVariables.add(nearestVariableOf(node));
    }

    /// From the outputs back, so that a whole formula is seen before its parts.
    std::map<NodeId, Found> find(const std::stop_token& stop) &&
    {
        std::map<NodeId, Found> found;
        for (std::size_t index = m_graph.nodes.size(); index-- > 0;) {
            throwIfStopped(stop);
            const NodeId id(index);
            const std::optional<Found> best = m_uses[id] > 0 ? bestFor(id) : std::nullopt;
            if (best) {
                found.emplace(id, *best);
                ++m_uses[best->variable];
            }
            if (best || m_uses[id] == 0)
                std::ranges::for_each(m_graph[id].operands, [&](NodeId operand) { --m_uses[operand]; });
        }
        return found;
    }

private:
    /// The latest node that all of a node's data passes through, by elementwise steps alone.
    NodeId nearestVariableOf(const Node& node) const
    {
        NodeId common;
        if (!isPointwise(node))
            return common;
        for (NodeId operand : node.operands) {
            if (m_graph[operand].is<op::Splat>())
                continue;
            for (std::size_t steps = 0; common.valid() && common != operand; ++steps) {
                NodeId& later = common < operand ? operand : common;
                later = m_nearestVariables[later];
                if (!later.valid() || steps > mostFormulaNodes)
                    return {};
            }
            common = operand;
        }
        return common;
    }

    std::optional<Found> bestFor(NodeId result)
    {
        std::optional<Found> best;
        std::size_t mostSaved = 0;
        NodeId variable = isFloat(m_graph[result].shape.dtype) ? m_nearestVariables[result] : NodeId();
        for (std::size_t tried = 0; variable.valid() && tried < mostVariablesTried; ++tried) {
            const std::set<NodeId> between = nodesBetween(variable, result);
            if (between.size() > mostFormulaNodes)
                break;
            const std::size_t steps = stepsOnlyFor(between);
            const std::optional<Fit> fit =
                steps > 1 && isFloat(m_graph[variable].shape.dtype) ? fitFor(variable, between) : std::nullopt;
            if (fit && steps > fit->steps() + mostSaved) {
                mostSaved = steps - fit->steps();
                best = {variable, *fit};
            }
            variable = m_nearestVariables[variable];
        }
        return best;
    }

    /// With `result`, and without `variable`.
    std::set<NodeId> nodesBetween(NodeId variable, NodeId result) const
    {
        std::set<NodeId> between;
        for (std::vector stack{result}; !stack.empty() && between.size() <= mostFormulaNodes;) {
            const NodeId id = stack.back();
            stack.pop_back();
            if (id != variable && between.insert(id).second)
                stack.insert(stack.end(), m_graph[id].operands.begin(), m_graph[id].operands.end());
        }
        return between;
    }

    /// The elementwise nodes that nothing but the last needs.
    std::size_t stepsOnlyFor(const std::set<NodeId>& between) const
    {
        std::map<NodeId, std::int64_t> released{{*between.rbegin(), m_uses[*between.rbegin()]}};
        std::size_t steps = 0;
        for (const NodeId id : between | std::views::reverse) {
            if (released[id] < m_uses[id])
                continue;
            steps += m_graph[id].is<op::Elementwise>() ? 1 : 0;
            for (const NodeId operand : m_graph[id].operands)
                ++released[operand];
        }
        return steps;
    }

    /// Every layer of a model has the same formulas, so each is sampled once.
    std::optional<Fit> fitFor(NodeId variable, const std::set<NodeId>& between)
    {
        Formula formula(1);
        std::map<NodeId, NodeId> numbers{{variable, NodeId(0)}};
        std::vector<std::int64_t> key;
        for (const NodeId id : between) {
            numbers[id] = NodeId(formula.size());
            Node& node = formula.emplace_back(m_graph[id].primitive, Shape{m_graph[id].shape.dtype});
            for (const NodeId operand : m_graph[id].operands)
                node.operands.push_back(numbers[operand]);
            std::ranges::copy(definitionOf(node), std::back_inserter(key));
        }
        const auto [entry, isNew] = m_fits.try_emplace(std::move(key));
        if (isNew)
            entry->second = bestFitOf(formula);
        return entry->second;
    }

    const Graph& m_graph;
    IdVector<NodeId, std::int64_t> m_uses;
    IdVector<NodeId, NodeId> m_nearestVariables;
    std::map<std::vector<std::int64_t>, std::optional<Fit>> m_fits;
};

} // namespace

Graph recogniseActivations(Graph graph, const std::stop_token& stop)
{
    const std::map<NodeId, ActivationFinder::Found> found = ActivationFinder(graph).find(stop);
    const auto rule = [&](Rewriter& rewriter, const Node& node) {
        const auto entry = found.find(rewriter.current());
        if (entry == found.end())
            return NodeId();
        const auto& [activation, sign, scale, offset] = entry->second.fit;
        const NodeId x = rewriter.with(rewriter.standInFor(entry->second.variable), Function::Multiply, sign);
        const NodeId scaled = rewriter.with(rewriter.elementwise(activation, {x}), Function::Multiply, scale);
        return rewriter.convert(rewriter.with(scaled, Function::Add, offset), node.shape.dtype);
    };
    return found.empty() ? graph : Rewriter::apply(std::move(graph), rule, stop);
}

} // namespace pga
