// Slicing one operator at a time would send every value through HBM, and leave the knobs nothing to do. So a digit of a
// heavy step is followed through the graph, as a sharding would be, and all the steps that have it are sliced together.
// In a training step the batch reaches nearly everything, and the slices are micro-batches. A step that sums over the
// digit makes a share of a total. What reads a total, or needs another step whole, runs in a later piece.

#include "core/lower/parts/slices.h"

#include "core/base/support/stop.h"
#include "core/lower/parts/bands.h"
#include "core/lower/parts/division.h"
#include "core/lower/parts/graph_io.h"

#include <algorithm>
#include <bit>
#include <deque>
#include <set>

namespace pga::parting {
namespace {

/// An axis may have merged the batch out of sight, where another heavy step shows it.
constexpr std::size_t seedSteps = 6;
/// A larger prime is cut into uneven slices, and not into single steps.
constexpr std::int64_t mostSlicesAtOnce = 16;

struct Reader {
    NodeId node;
    std::size_t operand;
};

using Readers = IdVector<NodeId, std::vector<Reader>>;

struct Seed {
    StepId step;
    Slicing slicing;
    std::int64_t size;
};

Readers readersIn(const Graph& graph)
{
    Readers readers(graph.nodes.size());
    for (const NodeId id : graph.nodes.ids()) {
        for (std::size_t index = 0; index < graph[id].operands.size(); ++index)
            readers[graph[id].operands[index]].push_back({id, index});
    }
    return readers;
}

/// The small primes in a size, and what is left without them.
std::vector<std::int64_t> digitSizesIn(std::int64_t size)
{
    std::vector<std::int64_t> sizes;
    for (std::int64_t factor = 2; factor <= mostSlicesAtOnce && size > 1; ++factor) {
        if (size % factor == 0)
            sizes.push_back(factor);
        while (size % factor == 0)
            size /= factor;
    }
    if (size > 1)
        sizes.push_back(size);
    return sizes;
}

std::vector<StepId> heaviestUnlikeSteps(const Survey& survey)
{
    std::vector<std::pair<Work, StepId>> steps;
    for (const StepId step : survey.steps.ids())
        steps.emplace_back(-survey.workOf(step), step);
    std::ranges::sort(steps);
    std::set<Dims> seen;
    std::vector<StepId> chosen;
    for (const auto& [order, step] : steps) {
        if (chosen.size() < seedSteps && seen.insert(survey.graph[survey.steps[step]].shape.dims).second)
            chosen.push_back(step);
    }
    return chosen;
}

/// The outermost digits of each axis of the result, and then of each axis that is summed over.
void addSeedsOf(const Survey& survey, StepId step, std::vector<Seed>& seeds)
{
    const Node& node = survey.graph[survey.steps[step]];
    const auto addAxesOf = [&](std::optional<std::size_t> operand, const Dims& dims) {
        for (std::size_t axis = 0; axis < dims.size(); ++axis) {
            for (const std::int64_t size : digitSizesIn(dims[axis])) {
                const std::optional<Slicing> slicing = slicingOf(survey.graph, node, operand, {axis}, size);
                if (slicing && (!operand || !slicing->result))
                    seeds.push_back({step, *slicing, size});
            }
        }
    };
    addAxesOf({}, node.shape.dims);
    if (!node.operands.empty()) {
        const std::size_t summed = node.is<op::Scatter>() ? 2 : 0;
        addAxesOf(summed, survey.graph.operandShape(node, summed).dims);
    }
}

/// Follows one digit up and down the graph. A step keeps the first slicing that reaches it.
class Follower {
public:
    Follower(const Survey& survey, const Readers& readers, const Seed& seed)
        : m_survey(survey)
        , m_graph(survey.graph)
        , m_readers(readers)
    {
        const bool isEven = seed.size <= mostSlicesAtOnce;
        const auto share = static_cast<std::uint64_t>(seed.size / (mostSlicesAtOnce / 2));
        m_division.size = {seed.size, isEven ? 1 : static_cast<std::int64_t>(std::bit_floor(share))};
        m_division.slicings.resize(survey.steps.size());
        take(survey.steps[seed.step], seed.slicing);
    }

    Division divide() &&
    {
        for (; !m_waiting.empty(); m_waiting.pop_front()) {
            const auto [id, digit] = m_waiting.front();
            take(id, slicingOf(m_graph, m_graph[id], {}, digit, m_division.size.size));
            for (const Reader reader : m_readers[id])
                take(reader.node,
                     slicingOf(m_graph, m_graph[reader.node], reader.operand, digit, m_division.size.size));
        }
        for (const StepId step : m_survey.steps.ids())
            m_division.placeOf.add(placeFor(step));
        return std::move(m_division);
    }

private:
    void take(NodeId id, const std::optional<Slicing>& slicing)
    {
        if (!slicing || (m_survey.isStep(id) && m_division.slicings[m_survey.stepOf[id]]))
            return;
        if (m_survey.isStep(id))
            m_division.slicings[m_survey.stepOf[id]] = slicing;
        reach(id, slicing->result);
        for (std::size_t index = 0; index < slicing->operands.size(); ++index)
            reach(m_graph[id].operands[index], slicing->operands[index]);
    }

    void reach(NodeId id, const Sliced& digit)
    {
        if (digit && m_reached.emplace(id, *digit).second)
            m_waiting.emplace_back(id, *digit);
    }

    /// Whole pieces have the even places, and sliced ones the odd.
    std::size_t placeFor(StepId step) const
    {
        const std::optional<Slicing>& slicing = m_division.slicings[step];
        const std::size_t place = readyFor(m_graph[m_survey.steps[step]], slicing);
        return place + ((place % 2 == 1) == slicing.has_value() ? 0 : 1);
    }

    /// The first place at which the node's operands are there, as that slicing wants them.
    std::size_t readyFor(const Node& node, const std::optional<Slicing>& slicing) const
    {
        std::size_t place = 0;
        for (std::size_t index = 0; index < node.operands.size(); ++index)
            place = std::max(place, readyAt(node.operands[index], slicing ? slicing->operands[index] : Sliced()));
        return place;
    }

    std::size_t readyAt(NodeId id, const Sliced& digit) const
    {
        if (!m_survey.isStep(id)) {
            const Node& node = m_graph[id];
            return readyFor(node, digit ? slicingOf(m_graph, node, {}, *digit, m_division.size.size) : std::nullopt);
        }
        const std::optional<Slicing>& made = m_division.slicings[m_survey.stepOf[id]];
        const bool needsAllSlices = made && (!digit || digit != made->result);
        return m_division.placeOf[m_survey.stepOf[id]] + (needsAllSlices ? 1 : 0);
    }

    const Survey& m_survey;
    const Graph& m_graph;
    const Readers& m_readers;
    Division m_division;
    std::set<std::pair<NodeId, Digit>> m_reached;
    std::deque<std::pair<NodeId, Digit>> m_waiting;
};

Work trafficOf(const Graph& graph, const Totals& totals)
{
    auto bytes = static_cast<Work>(touchedBytesOf(graph).value);
    for (const auto& [total, combiner] : totals)
        bytes += static_cast<Work>(bytesOf(graph[total].shape).value);
    return bytes;
}

Slices slicesBy(const Survey& survey, const Division& division)
{
    const double likeShare = 1 - static_cast<double>(division.size.kept) / static_cast<double>(division.size.size);
    Work saved = 0;
    for (const StepId step : survey.steps.ids())
        saved += division.slicings[step] ? likeShare * survey.workOf(step) : 0;
    return slicesFrom(survey, piecesOf(survey, division), saved);
}

} // namespace

Slices slicesFrom(const Survey& survey, std::vector<Piece> pieces, Work saved)
{
    Slices slices{std::move(pieces), saved, -trafficOf(survey.graph, survey.totals)};
    for (const Piece& piece : slices.pieces)
        slices.extraTraffic += static_cast<Work>(piece.count) * trafficOf(piece.graph, piece.totals);
    return slices;
}

std::vector<Slices> waysToSlice(const Survey& survey, std::size_t most, const std::stop_token& stop)
{
    std::vector<Seed> seeds;
    for (const StepId step : heaviestUnlikeSteps(survey))
        addSeedsOf(survey, step, seeds);
    const Readers readers = readersIn(survey.graph);
    // Without this, any trifle that can be sliced for nothing would come first.
    const Work effort = survey.work() / 256;
    const auto costOf = [&](const Slices& slices) {
        return (std::max<Work>(slices.extraTraffic, 0) + effort) / slices.saved;
    };

    std::vector<Slices> ways;
    const auto consider = [&](Slices slices) {
        // Several seeds often lead to the same slices.
        const auto isSame = [&](const Slices& other) {
            return costOf(other) == costOf(slices)
                && likenessOf(other.pieces.front()) == likenessOf(slices.pieces.front());
        };
        if (std::ranges::any_of(ways, isSame))
            return;
        const auto place = std::ranges::upper_bound(ways, costOf(slices), {}, costOf);
        ways.insert(place, std::move(slices));
        ways.resize(std::min(ways.size(), most));
    };
    if (std::optional<Slices> bands = bandsOf(survey))
        consider(std::move(*bands));
    for (const Seed& seed : seeds) {
        throwIfStopped(stop);
        consider(slicesBy(survey, Follower(survey, readers, seed).divide()));
    }
    return ways;
}

} // namespace pga::parting
