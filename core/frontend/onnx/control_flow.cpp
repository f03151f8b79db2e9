#include "core/frontend/onnx/control_flow.h"

#include <fmt/core.h>

#include <algorithm>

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

/// A straight line of instructions cannot branch, so where data decides, both branches run and one result is kept.
Values branch(const Site& site, const RunBody& run)
{
    const std::size_t count = site.operation.outputs.size();
    if (const std::optional<double> condition = site.knownNumber(0))
        return runAttribute(site, run, *condition != 0 ? "then_branch" : "else_branch", {}, count);

    Composer& graph = site.graph;
    graph.warn("an If that depends on data is modelled by running both of its branches");
    Values results = runAttribute(site, run, "then_branch", {}, count);
    const Values others = runAttribute(site, run, "else_branch", {}, count);
    const NodeId condition = graph.reshape(site.tensor(0), {});
    for (std::size_t index = 0; index < count; ++index) {
        const Value taken = results[index];
        const Value& other = others[index];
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

/// What the trips of a loop hand on to each other, and what each of them adds to the stacked outputs.
class Trips {
public:
    Trips(const Site& site, Values state, std::size_t carriedOutputs)
        : m_site(site)
        , m_state(std::move(state))
        , m_parts(std::max(site.operation.outputs.size(), carriedOutputs) - carriedOutputs)
    {
    }

    const Values& state() const { return m_state; }

    void take(const RunBody& run, const Values& arguments)
    {
        const Values results = runAttribute(m_site, run, "body", arguments, m_state.size() + m_parts.size());
        std::copy_n(results.begin(), m_state.size(), m_state.begin());
        for (std::size_t index = 0; index < m_parts.size(); ++index)
            m_parts[index].push_back(m_site.with({results[m_state.size() + index]}).tensor(0));
    }

    /// The last state, and then the stacked outputs.
    Values finish() &&
    {
        const Dims axes = m_site.list("scan_output_axes", m_parts.size(), 0);
        const Dims directions = m_site.list("scan_output_directions", m_parts.size(), 0);
        for (std::size_t index = 0; index < m_parts.size(); ++index) {
            std::vector<NodeId>& parts = m_parts[index];
            if (directions[index] != 0)
                std::ranges::reverse(parts);
            m_state.emplace_back(
                parts.empty()
                    ? m_site.graph.splat(0, {DType::Float32, {0}})
                    : stack(m_site.graph, parts, m_site.axisAt(axes[index], m_site.graph.rankOf(parts.front()) + 1)));
        }
        return std::move(m_state);
    }

    /// Each stacked output as a sequence instead.
    Values sequences() const
    {
        Values results;
        for (const std::vector<NodeId>& parts : m_parts)
            results.push_back(Value::sequence(parts));
        return results;
    }

private:
    const Site& m_site;
    Values m_state;
    std::vector<std::vector<NodeId>> m_parts;
};

/// Counters fold to constants as the body is imported, so the condition itself says when to stop.
Values loop(const Site& site, const RunBody& run)
{
    site.require(site.inputs.size() >= 2, "Loop needs a trip count and a condition, even if they are omitted");
    const std::optional<double> limit = site.knownNumber(0);
    Values state(site.inputs.begin() + 1, site.inputs.end()); // The condition is carried like the rest.
    if (!site.has(1))
        state.front() = site.graph.scalar(1, DType::Bool);
    Trips trips(site, state, state.size() - 1);
    for (std::int64_t trip = 0; !limit || static_cast<double>(trip) < *limit; ++trip) {
        const std::optional<double> goesOn = limit && !site.has(1) ? 1 : site.with(trips.state()).knownNumber(0);
        if (goesOn == 0.0)
            break;
        if (trip > 0 && (!goesOn || (site.has(0) && !limit))) {
            site.graph.warn(fmt::format("operator {}: the loop's trip count depends on data, so only {} modelled",
                                        site.operation.name,
                                        trip == 1 ? "one trip is" : fmt::format("{} trips are", trip)));
            break;
        }
        Values arguments = trips.state();
        arguments.insert(arguments.begin(), site.sizes({trip}, {}));
        trips.take(run, arguments);
    }
    Values results = std::move(trips).finish();
    results.erase(results.begin());
    return results;
}

Values scan(const Site& site, const RunBody& run)
{
    const auto scanned = static_cast<std::size_t>(site.count("num_scan_inputs"));
    site.require(scanned <= site.inputs.size(), "num_scan_inputs is more than the number of inputs");
    const std::size_t carried = site.inputs.size() - scanned;
    const Dims axes = site.list("scan_input_axes", scanned, 0);
    const Dims directions = site.list("scan_input_directions", scanned, 0);
    const std::int64_t length = site.dims(carried)[site.axisAt(axes.front(), site.rank(carried))];
    Trips trips(site, {site.inputs.begin(), site.inputs.begin() + static_cast<std::ptrdiff_t>(carried)}, carried);
    for (std::int64_t trip = 0; trip < length; ++trip) {
        Values arguments = trips.state();
        for (std::size_t index = 0; index < scanned; ++index) {
            const std::size_t axis = site.axisAt(axes[index], site.rank(carried + index));
            const std::int64_t position = directions[index] == 0 ? trip : length - 1 - trip;
            arguments.emplace_back(unstack(site.graph, site.tensor(carried + index), axis, position));
        }
        trips.take(run, arguments);
    }
    return std::move(trips).finish();
}

Values mapSequence(const Site& site, const RunBody& run)
{
    Trips trips(site, {}, 0);
    const std::size_t length = site.sequence(0).size();
    for (std::size_t trip = 0; trip < length; ++trip) {
        Values arguments;
        for (const Value& input : site.inputs) {
            site.require(!input.isSequence() || input.tensors().size() == length, "the sequences differ in length");
            arguments.push_back(input.isSequence() ? input.tensors()[trip] : input);
        }
        trips.take(run, arguments);
    }
    return trips.sequences();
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
