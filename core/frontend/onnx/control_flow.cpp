#include "core/frontend/onnx/control_flow.h"

#include "core/frontend/import/arithmetic.h"
#include "core/frontend/import/trip_count.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>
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
        m_earlier = {m_earlier[1], m_state};
        std::copy_n(results.begin(), m_state.size(), m_state.begin());
        for (std::size_t index = 0; index < m_parts.size(); ++index)
            m_parts[index].push_back(m_site.with({results[m_state.size() + index]}).tensor(0));
    }

    /// The state so many trips from now, if the known numbers in it go on changing evenly.
    Values stateAfter(std::int64_t trips) const
    {
        Values state = m_state;
        for (std::size_t index = 0; index < state.size(); ++index) {
            const auto numberIn = [&](const Values& values) { return m_site.with({values[index]}).knownNumber(0); };
            const bool areTensors =
                state[index].isTensor() && m_earlier[0][index].isTensor() && m_earlier[1][index].isTensor();
            const std::optional<double> now = areTensors ? numberIn(m_state) : std::nullopt;
            if (!now)
                continue;
            if (const std::optional<double> step = evenStepOf(numberIn(m_earlier[0]), numberIn(m_earlier[1]), now)) {
                const Shape shape = m_site.graph.shapeOf(state[index].node());
                state[index] =
                    m_site.constants.make(m_site.operation.name, shape, {*now + *step * static_cast<double>(trips)});
            }
        }
        return state;
    }

    /// A trip that may stand for all from itself to the last but one.
    struct Folding {
        std::int64_t trip = 1;
        std::int64_t count = 0; ///< Of all the loop's trips; 0 if unknown.
    };

    /// Runs trip number `trip` and gives the number of the next, which in a long loop is the last.
    template <typename MakeArguments>
    std::int64_t takeFolding(const RunBody& run, std::int64_t trip, Folding folding, const MakeArguments& arguments)
    {
        // The loop's own operator, begun as the trip before ended, makes the arguments.
        Composer::Mark start = m_site.graph.mark();
        --start.operators;
        take(run, arguments());
        if (trip != folding.trip || hasGrown() || !m_site.graph.foldIfLong(start, folding.count - trip + 1))
            return trip + 1;
        m_folded = folding;
        m_state = stateAfter(folding.count - trip - 2);
        return folding.count - 1;
    }

    /// The last state, and then the stacked outputs.
    Values finish() &&
    {
        const Dims axes = m_site.list("scan_output_axes", m_parts.size(), 0);
        const Dims directions = m_site.list("scan_output_directions", m_parts.size(), 0);
        for (std::size_t index = 0; index < m_parts.size(); ++index) {
            const std::vector<NodeId>& parts = m_parts[index];
            m_state.emplace_back(
                parts.empty() ? m_site.graph.splat(0, {DType::Float32, {0}})
                              : stacked(parts, m_site.axisAt(axes[index], m_site.graph.rankOf(parts.front()) + 1),
                                        directions[index] != 0));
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
    /// A cache or a sequence that grows makes every trip another.
    bool hasGrown() const
    {
        const auto dimsOf = [&](NodeId tensor) { return m_site.graph.dimsOf(tensor); };
        return !std::ranges::equal(m_state, m_earlier[1], [&](const Value& now, const Value& before) {
            return std::ranges::equal(now.tensors(), before.tensors(), {}, dimsOf, dimsOf);
        });
    }

    NodeId stacked(const std::vector<NodeId>& parts, std::size_t axis, bool isReversed) const
    {
        Composer& graph = m_site.graph;
        if (!m_folded)
            return stack(graph, isReversed ? std::vector(parts.rbegin(), parts.rend()) : parts, axis);
        std::vector<NodeId> blocks(parts.size());
        std::ranges::transform(parts, blocks.begin(), [&](NodeId part) { return stack(graph, {part}, axis); });
        NodeId& middle = blocks[static_cast<std::size_t>(m_folded->trip)];
        Dims dims = graph.dimsOf(middle);
        dims[axis] = m_folded->count - m_folded->trip - 1;
        middle = graph.broadcastTo(middle, dims);
        if (isReversed)
            std::ranges::reverse(blocks);
        return graph.concatenate(std::move(blocks), axis);
    }

    const Site& m_site;
    Values m_state;
    std::array<Values, 2> m_earlier; // The states before the last two trips.
    std::vector<std::vector<NodeId>> m_parts;
    std::optional<Folding> m_folded;
};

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

Values argumentsFor(const Site& site, std::int64_t trip, Values state)
{
    state.insert(state.begin(), site.sizes({trip}, {}));
    return state;
}

/// For a loop whose body works out the condition, before trip number `next`. 0 if there is no telling.
std::int64_t searchedCountOf(const Site& site, const RunBody& run, const Trips& trips, std::int64_t next)
{
    const std::optional<double> limit = site.knownNumber(0);
    const auto goesOn = [&](std::int64_t trip) -> std::optional<double> {
        if (limit && trip >= wholeNumber(*limit))
            return 0;
        const Values arguments = argumentsFor(site, trip - 1, trips.stateAfter(trip - 1 - next));
        return site.with(runAttribute(site, run, "body", arguments, 1)).knownNumber(0);
    };
    const SourceId firstTried(site.graph.mark().operators);
    const std::int64_t count = searchTripCount(next, goesOn).value_or(0);
    // The constants that are known refer to the trials' nodes, so those stay, as run no times.
    site.graph.repeatOperators(firstTried, 0);
    return count;
}

/// Counters fold to constants as the body is imported, so the condition itself says when to stop.
Values loop(const Site& site, const RunBody& run)
{
    site.require(site.inputs.size() >= 2, "Loop needs a trip count and a condition, even if they are omitted");
    const std::optional<double> limit = site.knownNumber(0);
    Values state(site.inputs.begin() + 1, site.inputs.end()); // The condition is carried like the rest.
    if (!site.has(1))
        state.front() = site.graph.scalar(1, DType::Bool);
    Trips trips(site, state, state.size() - 1);
    Trips::Folding folding{.count = neverBreaks(site) ? wholeNumber(limit.value_or(0)) : 0};
    // A search runs the body about as often.
    constexpr std::int64_t tripsBeforeASearch = 32;
    for (std::int64_t trip = 0; !limit || trip < wholeNumber(*limit);) {
        const std::optional<double> goesOn = limit && !site.has(1) ? 1 : site.with(trips.state()).knownNumber(0);
        if (goesOn == 0.0)
            break;
        if (trip > 0 && (!goesOn || (site.has(0) && !limit))) {
            site.graph.warn(fmt::format("operator {}: the loop's trip count depends on data, so only {} modelled",
                                        site.operation.name,
                                        trip == 1 ? "one trip is" : fmt::format("{} trips are", trip)));
            break;
        }
        const bool isUncounted = folding.trip == 1 && folding.count == 0;
        if (isUncounted && trip >= tripsBeforeASearch && site.graph.isPastLongestUnrolling())
            folding = {trip, searchedCountOf(site, run, trips, trip)};
        trip = trips.takeFolding(run, trip, folding, [&] { return argumentsFor(site, trip, trips.state()); });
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
    for (std::int64_t trip = 0; trip < length;) {
        trip = trips.takeFolding(run, trip, {.count = length}, [&] {
            Values arguments = trips.state();
            for (std::size_t index = 0; index < scanned; ++index) {
                const std::size_t axis = site.axisAt(axes[index], site.rank(carried + index));
                const std::int64_t position = directions[index] == 0 ? trip : length - 1 - trip;
                arguments.emplace_back(unstack(site.graph, site.tensor(carried + index), axis, position));
            }
            return arguments;
        });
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
