// Say that a loop multiplies on every tenth trip. Imported with its counter hidden, a trip has to assume that both
// branches run, so the counter decides something. The trips are then tried one by one, and each gets a letter for the
// nodes that it makes: "abbbbbbbbbabbbbbbbbbabb…". The shortest period of each prefix of that text follows from its
// longest border, as in Knuth, Morris and Pratt's search, and the prefix whose repeats cover most trips is taken.
// A loop that changes its ways halfway is folded up to there, and looked at afresh.

#include "core/readers/import/trip_trials.h"

#include "core/base/support/fingerprint.h"
#include "core/graph/ir/arithmetic.h"

#include <algorithm>
#include <bit>
#include <cmath>

namespace pga {
namespace {

constexpr std::int64_t mostSearchedTrips = std::int64_t{1} << 40;
/// As Composer::spend counts them. Past these, about a second's worth, trips are only sampled.
constexpr std::size_t stepsForEveryTrip = 6'000'000;
constexpr std::int64_t sampledTrips = 128;

/// Of the nodes from `first` on, and how they are wired. Values and the places of slices do not count.
std::uint64_t kindOfNodesFrom(const Graph& graph, std::size_t first)
{
    std::uint64_t kind = 0;
    for (const NodeId id : idRange<NodeId>(first, graph.nodes.size())) {
        const Node& node = graph[id];
        const auto* elementwise = node.as<op::Elementwise>();
        kind = mixInto(mixInto(kind, node.primitive.index()),
                       elementwise ? static_cast<std::uint64_t>(elementwise->function) : 0);
        kind = mixInto(kind, static_cast<std::uint64_t>(graph.sources[node.source].repeats));
        for (const std::int64_t size : node.shape.dims)
            kind = mixInto(kind, static_cast<std::uint64_t>(size));
        for (const NodeId operand : node.operands)
            kind = mixInto(kind, operand.value < first ? 0 : id.value - operand.value);
    }
    return kind;
}

std::optional<bool> truthWithin(Composer& graph, NodeId condition, int depth)
{
    if (const Elements* known = graph.knownElementsOf(condition); known && known->size() == 1)
        return known->front() != 0;
    const Node& node = graph.graph()[condition];
    if (depth == 0 || node.shape.dtype != DType::Bool)
        return std::nullopt;
    const auto operand = [&](std::size_t index) { return truthWithin(graph, node.operands[index], depth - 1); };
    if (isView(node))
        return operand(0);
    if (computes(node, Function::Not)) {
        const std::optional<bool> truth = operand(0);
        return truth ? std::optional(!*truth) : truth;
    }
    const bool isOr = computes(node, Function::Or);
    if ((isOr || computes(node, Function::And)) && (operand(0) == isOr || operand(1) == isOr))
        return isOr;
    return std::nullopt;
}

/// The first number above `holds`, and at most `fails`, for which `test` fails.
template <typename Test>
std::int64_t firstFailing(std::int64_t holds, std::int64_t fails, const Test& test)
{
    while (fails - holds > 1) {
        const std::int64_t middle = (holds + fails) / 2;
        (test(middle) ? holds : fails) = middle;
    }
    return fails;
}

} // namespace

KnownNumbers knownNumbersIn(const Composer& graph, const LoopState& state)
{
    KnownNumbers numbers(state.arrays.size());
    std::ranges::transform(state.arrays, numbers.begin(), [&](NodeId array) { return graph.uniformValueOf(array); });
    return numbers;
}

LoopState withKnownNumbers(Composer& graph, LoopState state, const KnownNumbers& numbers)
{
    graph.spend(numbers.size());
    for (std::size_t index = 0; index < std::min(numbers.size(), state.arrays.size()); ++index) {
        NodeId& array = state.arrays[index];
        if (numbers[index] == graph.uniformValueOf(array))
            continue;
        const Shape shape = graph.shapeOf(array);
        const TypeRange range = rangeOf(shape.dtype);
        array = numbers[index] ? graph.splat(std::clamp(*numbers[index], range.lowest, range.highest), shape)
                               : graph.parameter("state", shape);
    }
    return state;
}

KnownNumbers extrapolated(const KnownNumbers& from, KnownNumbers to, std::int64_t times)
{
    for (std::size_t index = 0; index < std::min(from.size(), to.size()); ++index) {
        if (from[index] && to[index] && std::isfinite(*to[index] - *from[index]))
            *to[index] += (*to[index] - *from[index]) * static_cast<double>(times);
    }
    return to;
}

std::optional<bool> truthOf(Composer& graph, NodeId condition)
{
    constexpr int deepest = 8;
    return condition.valid() ? truthWithin(graph, condition, deepest) : std::nullopt;
}

TripTrials::TripTrials(Composer& graph, const LoopBody& body, LoopState state, std::int64_t trip)
    : m_graph(graph)
    , m_body(body)
    , m_state(std::move(state))
    , m_trip(trip)
    , m_now(knownNumbersIn(graph, m_state))
    , m_first(tryTrip(m_now, trip))
    , m_second(tryTrip(m_first.next, trip + 1))
{
}

TripTrials::Outcome TripTrials::tryTrip(const KnownNumbers& numbers, std::optional<std::int64_t> trip)
{
    Outcome outcome;
    outcome.assumptions = m_graph.tryOut([&] {
        const LoopState before = withKnownNumbers(m_graph, m_state, numbers);
        const std::size_t first = m_graph.mark().nodes;
        const LoopState after = m_body.run(before, trip).state;
        outcome.kind = kindOfNodesFrom(m_graph.graph(), first);
        outcome.next = knownNumbersIn(m_graph, after);
        for (std::size_t index = 0; index < std::min(numbers.size(), outcome.next.size()); ++index) {
            if (numbers[index] && outcome.next[index] && !isFloat(m_graph.typeOf(after.arrays[index])))
                outcome.kind =
                    mixInto(outcome.kind, std::bit_cast<std::uint64_t>(*outcome.next[index] - *numbers[index]));
        }
    });
    return outcome;
}

KnownNumbers TripTrials::numbersAfter(std::int64_t trips) const
{
    const KnownNumbers ifEven = extrapolated(m_now, m_first.next, 1);
    KnownNumbers numbers = extrapolated(m_now, m_first.next, trips - 1);
    for (std::size_t index = 0; index < std::min(numbers.size(), m_second.next.size()); ++index) {
        if (ifEven[index] != m_second.next[index])
            numbers[index] = m_first.next[index];
    }
    return numbers;
}

/// Whether the trip so many from now can start. `constants` gets the numbers that the condition is worked out with.
bool TripTrials::mayRun(std::int64_t trips, std::vector<double>* constants)
{
    std::optional<bool> truth = false;
    const auto attempt = [&] {
        const std::int64_t skipped = trips - (m_body.conditionIsCarried ? 1 : 0);
        const std::size_t first = m_graph.mark().nodes;
        LoopState state = withKnownNumbers(m_graph, m_state, numbersAfter(skipped));
        if (m_body.conditionIsCarried)
            state = m_body.run(state, m_trip + skipped).state;
        truth = truthOf(m_graph, m_body.condition(state));
        for (const NodeId id : idRange<NodeId>(first, constants ? m_graph.mark().nodes : first)) {
            for (const NodeId operand : m_graph.graph()[id].operands)
                constants->push_back(m_graph.uniformValueOf(operand).value_or(0));
            constants->push_back(m_graph.uniformValueOf(id).value_or(0));
        }
    };
    try {
        m_graph.tryOut(attempt);
    } catch (const Error& error) {
        // Past its end, a loop may index what is not there.
        if (error.kind() == ErrorKind::TooLarge)
            throw;
    }
    return truth != false;
}

/// Bisection steps over the one trip at which `i != 100` fails. So each trip is tried at which a counter meets a
/// constant.
std::optional<std::int64_t> TripTrials::firstForbiddenByEquality()
{
    constexpr std::size_t mostCandidates = 64;
    std::vector<double> constants;
    mayRun(1, &constants);
    KnownNumbers from = m_now;
    KnownNumbers to = numbersAfter(1);
    for (const std::optional<double>& number : from)
        constants.push_back(number.value_or(0));
    from.resize(to.size());
    from.emplace_back(m_trip);
    to.emplace_back(m_trip + 1);
    std::set<std::int64_t> candidates;
    std::erase_if(constants, [](double constant) { return !std::isfinite(constant); });
    for (const double constant : std::set(constants.begin(), constants.end())) {
        for (std::size_t index = 0; index < from.size(); ++index) {
            const double trips = from[index] && to[index] ? (constant - *from[index]) / (*to[index] - *from[index]) : 0;
            if (trips >= 1 && trips < mostSearchedTrips)
                candidates.insert({wholeNumber(trips), wholeNumber(trips) + 1});
        }
    }
    std::size_t tried = 0;
    for (const std::int64_t trips : candidates) {
        if (++tried <= mostCandidates && !mayRun(trips))
            return trips;
    }
    return std::nullopt;
}

std::optional<std::int64_t> TripTrials::end()
{
    const std::int64_t most = std::min(m_body.mostTrips.value_or(mostSearchedTrips), mostSearchedTrips) - m_trip;
    std::int64_t forbidden = std::min(firstForbiddenByEquality().value_or(most), most);
    std::int64_t allowed = 0;
    while (2 * allowed + 1 < forbidden && mayRun(2 * allowed + 1))
        allowed = 2 * allowed + 1;
    forbidden =
        firstFailing(allowed, std::min(2 * allowed + 1, forbidden), [&](std::int64_t trips) { return mayRun(trips); });
    return forbidden < most ? m_trip + forbidden : m_body.mostTrips;
}

/// Whether a trip whose changing numbers are hidden from it has to assume no more than one that sees them.
bool TripTrials::countersDecideNothing()
{
    KnownNumbers steady = m_now;
    for (std::size_t index = 0; index < steady.size(); ++index) {
        if (steady[index] != m_first.next[index] || steady[index] != m_second.next[index])
            steady[index].reset();
    }
    try {
        return tryTrip(steady, std::nullopt).assumptions == m_first.assumptions;
    } catch (const Error& error) {
        if (error.kind() == ErrorKind::TooLarge)
            throw;
        return false;
    }
}

/// How far the pattern of the `first` trips goes on, by a sample of the later ones.
std::int64_t TripTrials::sampledCount(const std::vector<Outcome>& first, LikeTrips seen, std::int64_t most)
{
    const auto keepsPattern = [&](std::int64_t trips) {
        const auto phase = static_cast<std::size_t>((trips - 1) % seen.period);
        const KnownNumbers numbers =
            extrapolated(first[phase].next, first[phase + static_cast<std::size_t>(seen.period)].next,
                         (trips - 1) / seen.period - 1);
        return tryTrip(numbers, m_trip + trips).kind == first[phase + 1].kind;
    };
    std::int64_t like = seen.count - 1;
    for (std::int64_t sample = 1; sample <= sampledTrips; ++sample) {
        const std::int64_t trips = seen.count + scaled(most - 1 - seen.count, sample, sampledTrips);
        if (!keepsPattern(trips)) {
            const std::int64_t periods = firstFailing(-ceilDiv(trips - like, seen.period), 0, [&](std::int64_t back) {
                return keepsPattern(trips + back * seen.period);
            });
            return std::max(seen.count, trips + (periods - 1) * seen.period + 1);
        }
        like = trips;
    }
    return most;
}

LikeTrips TripTrials::likeTrips(std::int64_t end, std::int64_t longestPeriod)
{
    const std::int64_t most = end - m_trip;
    if (m_first.next.size() != m_now.size() || m_second.next.size() != m_now.size())
        return {};
    if (countersDecideNothing())
        return {most};

    std::vector<Outcome> trips{m_first};
    std::vector<std::size_t> borders{0};
    LikeTrips best{1};
    while (std::ssize(trips) < most) {
        if (m_graph.stepsTried() > stepsForEveryTrip && best.count == std::ssize(trips)
            && best.count > std::max(longestPeriod, 2 * best.period))
            return {sampledCount(trips, best, most), best.period, true, true};
        trips.push_back(tryTrip(trips.back().next, m_trip + std::ssize(trips)));
        std::size_t border = borders.back();
        while (border > 0 && trips[border].kind != trips.back().kind)
            border = borders[border - 1];
        borders.push_back(border + (trips[border].kind == trips.back().kind ? 1 : 0));
        const LikeTrips prefix{std::ssize(trips), static_cast<std::int64_t>(trips.size() - borders.back()), true};
        if (prefix.period > longestPeriod)
            break;
        if (prefix.count - 2 * prefix.period >= best.count - 2 * best.period)
            best = prefix;
    }
    return best;
}

} // namespace pga
