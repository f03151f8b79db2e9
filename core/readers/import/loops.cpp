// A part of one trip would mostly measure its own start and end: loading the state and the weights takes four times as
// long as a small matmul. So a folded loop keeps a block of many trips. Of 100,000 trips of 8 nodes each, the first 128
// are imported as they are, the next 488 as a block that runs 204 times, and the last 320 as they are again.

#include "core/readers/import/loops.h"

#include "core/readers/import/trip_trials.h"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

namespace pga {
namespace {

/// A block gets this share of the nodes that the graph has room for, so that many loops can be folded.
constexpr std::size_t blocksInRoom = 128;
constexpr std::size_t smallestBlock = 256;
/// A pattern of trips may be so many blocks long.
constexpr std::int64_t blocksInPeriod = 16;

class LoopImporter {
public:
    LoopImporter(Composer& graph, const LoopBody& body, LoopState start)
        : m_graph(graph)
        , m_body(body)
        , m_result{std::move(start)}
        , m_end(body.mostTrips)
        , m_endIsSettled(!body.condition)
        , m_startSize(graph.size())
    {
    }

    LoopResult run() &&
    {
        while (goesOn()) {
            const bool mayFold =
                m_graph.foldsLoops() && m_trip >= m_nextFolding && m_graph.size() - m_startSize > blockSize() / 4;
            if (!mayFold || !fold())
                takeTrip();
        }
        return std::move(m_result);
    }

private:
    std::size_t blockSize() const { return std::max(m_graph.room() / blocksInRoom, smallestBlock); }
    TripTrials trials() const { return {m_graph, m_body, m_result.state, m_trip}; }

    bool goesOn()
    {
        if (m_trip > 0 && m_graph.isPastLastOperator() && m_result.outputs.empty())
            return false;
        if (m_body.condition && (!m_end || m_trip < *m_end)) {
            const std::optional<bool> truth = truthOf(m_graph, m_body.condition(m_result.state));
            if (truth == false)
                return false;
            if (!truth && !std::exchange(m_endIsAssumed, true))
                assumeEnd();
        }
        return !m_end || m_trip < *m_end;
    }

    /// For a loop that data may end at any trip.
    void assumeEnd()
    {
        const std::string dimension = m_body.name + ".trips";
        const std::optional<std::int64_t> forAll = m_graph.boundValueOf("trips");
        const std::optional<std::int64_t> own = m_graph.boundValueOf(dimension);
        std::optional<std::int64_t> bound = trials().end();
        // Exporters write "no bound" as the largest integer.
        if (bound >= std::numeric_limits<std::int32_t>::max())
            bound.reset();
        m_endIsSettled = true;
        if (const std::optional<std::int64_t> given = own ? own : forAll) {
            m_end = std::clamp(*given, m_trip, std::max(bound.value_or(*given), m_trip));
            m_graph.warn(fmt::format("{}: the loop's trip count depends on data, and is taken to be {}, {}",
                                     m_body.place, *m_end,
                                     m_end == given ? "as given" : "the nearest that it can be to the one given"));
        } else {
            m_end = bound.value_or(std::max<std::int64_t>(m_trip, 1));
            m_graph.warn(fmt::format(
                "{}: the loop's trip count depends on data, and is taken to be {}, {}; give another with --dim {}=N",
                m_body.place, *m_end, bound ? "which is its bound" : "as it has no bound", dimension));
        }
        m_graph.noteAssumedTrips(dimension, *m_end);
    }

    void takeTrip()
    {
        const std::size_t before = m_graph.size();
        m_graph.spend(1);
        LoopBody::Result result = m_body.run(m_result.state, m_trip++);
        const auto dimsOf = [&](NodeId array) { return m_graph.dimsOf(array); };
        m_keepsShapes = std::ranges::equal(result.state.arrays, m_result.state.arrays, {}, dimsOf, dimsOf);
        m_result.state = std::move(result.state);
        m_result.outputs.resize(result.rows.size());
        for (std::size_t index = 0; index < result.rows.size(); ++index)
            m_result.outputs[index].runs.push_back({result.rows[index]});
        m_importedSize += m_graph.size() - before;
        ++m_importedTrips;
    }

    /// Imports a block that stands for the like trips ahead, if they are many.
    bool fold()
    {
        const auto blockTrips = static_cast<std::int64_t>(
            std::max<std::size_t>(blockSize() * m_importedTrips / std::max<std::size_t>(m_importedSize, 1), 1));
        const auto isShort = [&] { return m_end && *m_end - m_trip <= 3 * blockTrips; };
        // A cache or a sequence that grows makes every trip another.
        if (!m_keepsShapes || isShort())
            return false;
        TripTrials ahead = trials();
        if (!std::exchange(m_endIsSettled, true))
            m_end = ahead.end();
        const LikeTrips like = m_end && !isShort() ? ahead.likeTrips(*m_end, blocksInPeriod * blockTrips) : LikeTrips();
        const std::int64_t trips = roundUp(blockTrips, like.period);
        // The last trip stays as it is, since what follows the loop may need other values of it.
        const std::int64_t repeats = (like.count - 1) / trips;
        m_nextFolding =
            m_end ? m_trip + std::max(like.count + 1, blockTrips) : std::numeric_limits<std::int64_t>::max();
        if (repeats < 2)
            return false;
        if (like.isSampled)
            m_graph.warn(fmt::format(
                "{}: the loop's counter decides what a trip does, and its trips are too many to compare them all, "
                "so a sample of them stands for the rest",
                m_body.place));

        const KnownNumbers before = knownNumbersIn(m_graph, m_result.state);
        takeBlock(trips, repeats);
        const KnownNumbers after = knownNumbersIn(m_graph, m_result.state);
        const KnownNumbers ifEven = ahead.numbersAfter(trips);
        KnownNumbers numbers = extrapolated(before, after, repeats - 1);
        for (std::size_t index = 0; index < std::min(numbers.size(), ifEven.size()); ++index) {
            const bool isWholeNumber = !isFloat(m_graph.typeOf(m_result.state.arrays[index]));
            if (after[index] != ifEven[index] && !(like.countersRepeat && isWholeNumber))
                numbers[index] = after[index];
        }
        m_result.state = withKnownNumbers(m_graph, std::move(m_result.state), numbers);
        return true;
    }

    void takeBlock(std::int64_t trips, std::int64_t repeats)
    {
        const SourceId first(m_graph.mark().operators);
        m_graph.beginAgain();
        for (std::int64_t trip = 0; trip < trips; ++trip)
            takeTrip();
        std::vector<NodeId> blocks;
        for (StackedRows& output : m_result.outputs) {
            blocks.push_back(StackedRows{{output.runs.end() - trips, output.runs.end()}}.stack(m_graph, 0));
            output.runs.erase(output.runs.end() - trips, output.runs.end());
        }
        m_graph.repeatOperators(first, repeats);
        m_graph.beginAgain();
        for (std::size_t index = 0; index < blocks.size(); ++index) {
            Dims copies(m_graph.rankOf(blocks[index]), 1);
            copies.front() = repeats;
            m_result.outputs[index].runs.push_back({m_graph.tile(blocks[index], copies), trips * repeats});
        }
        m_trip += trips * (repeats - 1);
    }

    Composer& m_graph;
    const LoopBody& m_body;
    LoopResult m_result;
    std::int64_t m_trip = 0;
    std::optional<std::int64_t> m_end;
    bool m_endIsSettled; // No search can tell more of it.
    bool m_endIsAssumed = false;
    bool m_keepsShapes = false;
    std::int64_t m_nextFolding = 2; // The first trips often differ, as they start from constants.
    std::size_t m_startSize;
    std::size_t m_importedSize = 0;
    std::size_t m_importedTrips = 0;
};

/// As Composer::size would be.
std::int64_t unrolledSizeOf(const Graph& graph)
{
    std::int64_t nodes = 0;
    std::int64_t operators = 0;
    for (const Node& node : graph.nodes)
        nodes = saturatingSum(nodes, graph.sources[node.source].repeats);
    for (const SourceOperator& source : graph.sources)
        operators = saturatingSum(operators, source.repeats);
    return std::max(nodes, operators);
}

} // namespace

NodeId StackedRows::stack(Composer& graph, std::size_t axis, bool isReversed) const
{
    std::vector<NodeId> parts;
    for (const auto& [node, count] : runs) {
        graph.require(axis < graph.rankOf(node) + (count ? 0 : 1), "the trips' outputs differ in rank");
        parts.push_back(count ? graph.moveAxis(node, 0, axis)
                              : graph.reshape(node, withAxis(graph.dimsOf(node), axis, 1)));
    }
    if (isReversed)
        std::ranges::reverse(parts);
    return graph.concatenate(std::move(parts), axis);
}

LoopResult importLoop(Composer& graph, const LoopBody& body, LoopState start)
{
    return LoopImporter(graph, body, std::move(start)).run();
}

NodeId rowFor(Composer& graph, NodeId array, std::size_t axis, std::optional<std::int64_t> trip, bool isReversed)
{
    if (!trip)
        return graph.takeAlong(array, axis, graph.parameter("trip", {DType::Int32, {}}));
    const Dims dims = graph.dimsOf(array);
    const std::int64_t position = isReversed ? dims[axis] - 1 - *trip : *trip;
    return graph.reshape(graph.sliceAlong(array, axis, {position, position + 1, 1}),
                         pick(dims, otherAxes(dims.size(), {axis})));
}

ImportedGraph foldedOnlyIfTooLong(ImportOptions options, std::size_t maxInstructions,
                                  const std::function<ImportedGraph(const ImportOptions&)>& import)
{
    // No matmul does more: 128 rows of two 8-bit floats each, by 128 columns, by 512 elements.
    constexpr std::int64_t mostMacsOfAnInstruction = std::int64_t{1} << 24;
    options.foldsLoops = true;
    ImportedGraph folded = import(options);
    if (!isFolded(folded.graph) || std::cmp_greater(unrolledSizeOf(folded.graph), options.maxNodes)
        || std::cmp_greater(macsOf(folded.graph) / mostMacsOfAnInstruction, maxInstructions))
        return folded;
    options.foldsLoops = false;
    try {
        return import(options);
    } catch (const Error& error) {
        if (error.kind() != ErrorKind::TooLarge)
            throw;
        return folded;
    }
}

} // namespace pga
