#include "core/readers/onnx/control_flow.h"

#include "core/graph/ir/arithmetic.h"
#include "core/readers/import/loops.h"

#include <fmt/format.h>

#include <algorithm>
#include <ranges>

namespace pga::onnx {
namespace {

Values runAttribute(const Site& site, const RunBody& run, std::string_view name, const Values& arguments,
                    std::size_t resultCount)
{
    const Attribute* attribute = site.attribute(name);
    if (!attribute || !attribute->body)
        site.graph.refuse(fmt::format("{} lacks its graph '{}'", site.operation.type, name), ErrorKind::Malformed);
    const Body& body = *attribute->body;
    if (body.inputs.size() < arguments.size() || body.outputs.size() < resultCount)
        site.graph.refuse(fmt::format("'{}' must have {} inputs and {} outputs", name, arguments.size(), resultCount));
    return run(body, arguments);
}

/// A model may take sizes that only one of its branches can. Nothing if this one cannot.
std::optional<Values> runIfItFits(const Site& site, const RunBody& run, std::string_view name)
{
    try {
        return runAttribute(site, run, name, {}, site.operation.outputs.size());
    } catch (const Error& error) {
        if (error.kind() != ErrorKind::Invalid)
            throw;
        site.graph.warn(fmt::format("operator {}: its {} cannot run at these sizes, so the other is taken; {}: {}",
                                    site.operation.name, name, error.place(), error.cause()));
        return std::nullopt;
    }
}

/// A straight line of instructions cannot branch, so where data decides, both branches run and one result is kept.
Values branch(const Site& site, const RunBody& run)
{
    const std::size_t count = site.operation.outputs.size();
    if (const std::optional<double> condition = site.knownNumber(0))
        return runAttribute(site, run, *condition != 0 ? "then_branch" : "else_branch", {}, count);

    Composer& graph = site.graph;
    std::optional<Values> ifTrue = runIfItFits(site, run, "then_branch");
    if (!ifTrue)
        return runAttribute(site, run, "else_branch", {}, count);
    Values results = std::move(*ifTrue);
    const std::optional<Values> others = runIfItFits(site, run, "else_branch");
    if (!others)
        return results;
    graph.warn("an If that depends on data is modelled by running both of its branches");
    const NodeId condition = graph.reshape(site.tensor(0), {});
    for (std::size_t index = 0; index < count; ++index) {
        const Value taken = results[index];
        const Value& other = (*others)[index];
        if (taken.isTensor() && other.isTensor() && graph.dimsOf(taken.node()) == graph.dimsOf(other.node())) {
            results[index] = graph.apply(Function::Select, {condition, taken.node(), other.node()});
            continue;
        }
        graph.warn(fmt::format("operator {}: the branches give different shapes, so only the larger result is kept",
                               site.operation.name));
        const auto size = [&](const Value& value) {
            return value.isTensor() ? graph.elementsOf(value.node()) : std::ssize(value.tensors());
        };
        results[index] = size(other) > size(taken) ? other : taken;
    }
    return results;
}

/// In a LoopState's grouping, any other number is the length of a sequence.
constexpr std::int64_t oneTensor = -1;
constexpr std::int64_t noValue = -2;

LoopState stateOf(std::span<const Value> values)
{
    LoopState state;
    for (const Value& value : values) {
        std::ranges::copy(value.tensors(), std::back_inserter(state.arrays));
        const std::int64_t otherwise = value.isTensor() ? oneTensor : noValue;
        state.grouping.push_back(value.isSequence() ? std::ssize(value.tensors()) : otherwise);
    }
    return state;
}

Values valuesOf(const LoopState& state)
{
    Values values;
    auto next = state.arrays.begin();
    for (const std::int64_t group : state.grouping) {
        if (group < 0) {
            values.push_back(group == oneTensor ? Value(*next++) : Value());
            continue;
        }
        values.push_back(Value::sequence({next, next + group}));
        next += group;
    }
    return values;
}

/// The body gives `carried` values for the next trip, and then `stacked` rows.
LoopBody::Result runTrip(const Site& site, const RunBody& run, const Values& arguments, std::size_t carried,
                         std::size_t stacked)
{
    const Values results = runAttribute(site, run, "body", arguments, carried + stacked);
    LoopBody::Result result{stateOf(std::span(results).first(carried))};
    for (const Value& row : std::span(results).subspan(carried, stacked))
        result.rows.push_back(site.with({row}).tensor(0));
    site.graph.spend(result.state.arrays.size() / 64);
    return result;
}

std::size_t stackedCountOf(const Site& site, std::size_t carriedOutputs)
{
    return std::max(site.operation.outputs.size(), carriedOutputs) - carriedOutputs;
}

/// The last state, and then the stacked outputs.
Values resultsOf(const Site& site, const LoopResult& loop, std::size_t stacked)
{
    Values results = valuesOf(loop.state);
    const Dims axes = site.list("scan_output_axes", stacked, 0);
    const Dims directions = site.list("scan_output_directions", stacked, 0);
    for (std::size_t index = 0; index < stacked; ++index) {
        if (loop.outputs.empty()) {
            results.emplace_back(site.graph.splat(0, {DType::Float32, {0}}));
            continue;
        }
        const StackedRows& rows = loop.outputs[index];
        results.emplace_back(
            rows.stack(site.graph, site.axisAt(axes[index], rows.rank(site.graph) + 1), directions[index] != 0));
    }
    return results;
}

/// Whether the body only passes on the condition, or gives a constant. The count alone then ends the loop.
bool neverBreaks(const Site& site)
{
    const Attribute* attribute = site.attribute("body");
    if (!site.has(1) || !attribute || !attribute->body)
        return true;
    const Body& body = *attribute->body;
    if (body.inputs.size() < 2 || body.outputs.empty())
        return false;
    std::string_view name = body.outputs.front();
    for (const Operation& operation : body.operations | std::views::reverse) {
        if (std::ranges::count(operation.outputs, name) == 0)
            continue;
        if ((operation.type != "Identity" && operation.type != "Cast") || operation.inputs.empty())
            return operation.type == "Constant";
        name = operation.inputs.front();
    }
    return name == body.inputs[1] || std::ranges::count(body.inputs, name) == 0;
}

/// Counters fold to constants as the body is imported, so the condition itself says when to stop.
Values loop(const Site& site, const RunBody& run)
{
    site.require(site.inputs.size() >= 2, "Loop needs a trip count and a condition, even if they are omitted");
    Composer& graph = site.graph;
    Values start(site.inputs.begin() + 1, site.inputs.end()); // The condition is carried like the rest.
    if (!site.has(1))
        start.front() = graph.scalar(1, DType::Bool);
    const std::size_t stacked = stackedCountOf(site, start.size() - 1);
    LoopBody body{site.operation.name, "operator " + site.operation.name,
                  [&](const LoopState& state, std::optional<std::int64_t> trip) {
                      Values arguments = valuesOf(state);
                      arguments.insert(arguments.begin(),
                                       trip ? site.sizes({*trip}, {}) : graph.parameter("trip", {DType::Int64, {}}));
                      return runTrip(site, run, arguments, start.size(), stacked);
                  }};
    if (const std::optional<double> limit = site.knownNumber(0))
        body.mostTrips = wholeNumber(*limit);
    const bool countIsData = site.has(0) && !body.mostTrips;
    // Without a condition to start from, a count overrules the body's.
    if (!body.mostTrips || site.has(1)) {
        body.conditionIsCarried = !neverBreaks(site);
        body.condition = [&](const LoopState& state) {
            const NodeId goesOn = site.with(valuesOf(state)).tensor(0);
            return countIsData ? graph.apply(Function::And, {goesOn, site.tensor(0)}) : goesOn;
        };
    }
    Values results = resultsOf(site, importLoop(graph, body, stateOf(start)), stacked);
    results.erase(results.begin());
    return results;
}

Values scan(const Site& site, const RunBody& run)
{
    const auto scanned = static_cast<std::size_t>(site.count("num_scan_inputs"));
    site.require(scanned <= site.inputs.size(), "num_scan_inputs is more than the number of inputs");
    const std::size_t carried = site.inputs.size() - scanned;
    const std::size_t stacked = stackedCountOf(site, carried);
    const Dims axes = site.list("scan_input_axes", scanned, 0);
    const Dims directions = site.list("scan_input_directions", scanned, 0);
    LoopBody body{site.operation.name, "operator " + site.operation.name,
                  [&](const LoopState& state, std::optional<std::int64_t> trip) {
                      Values arguments = valuesOf(state);
                      for (std::size_t index = 0; index < scanned; ++index) {
                          const std::size_t axis = site.axisAt(axes[index], site.rank(carried + index));
                          arguments.emplace_back(
                              rowFor(site.graph, site.tensor(carried + index), axis, trip, directions[index] != 0));
                      }
                      return runTrip(site, run, arguments, carried, stacked);
                  }};
    body.mostTrips = site.dims(carried)[site.axisAt(axes.front(), site.rank(carried))];
    return resultsOf(site, importLoop(site.graph, body, stateOf(std::span(site.inputs).first(carried))), stacked);
}

Values mapSequence(const Site& site, const RunBody& run)
{
    std::vector<std::vector<NodeId>> outputs(site.operation.outputs.size());
    const std::size_t length = site.sequence(0).size();
    for (std::size_t trip = 0; trip < length; ++trip) {
        Values arguments;
        for (const Value& input : site.inputs) {
            site.require(!input.isSequence() || input.tensors().size() == length, "the sequences differ in length");
            arguments.push_back(input.isSequence() ? input.tensors()[trip] : input);
        }
        const std::vector<NodeId> rows = runTrip(site, run, arguments, 0, outputs.size()).rows;
        for (std::size_t index = 0; index < outputs.size(); ++index)
            outputs[index].push_back(rows[index]);
    }
    Values results(outputs.size());
    std::ranges::transform(outputs, results.begin(), Value::sequence);
    return results;
}

} // namespace

std::optional<Values> importControlFlow(const Site& site, const RunBody& run)
{
    const std::string& type = site.operation.type;
    if (type == "If")
        return branch(site, run);
    if (type == "Loop")
        return loop(site, run);
    if (type == "Scan")
        return scan(site, run);
    return type == "SequenceMap" ? std::optional(mapSequence(site, run)) : std::nullopt;
}

} // namespace pga::onnx
