#include "core/lower/parts/division.h"

#include <algorithm>

namespace pga::parting {
namespace {

/// Larger than any HBM, and small enough to add up over a million values.
constexpr std::int64_t mostCountedBytes = std::int64_t{1} << 42;

/// What an update gives again, beneath any reshapes.
NodeId arrayOf(const Graph& graph, NodeId update)
{
    NodeId id = graph[update].operands[0];
    while (graph[id].is<op::Reshape>())
        id = graph[id].operands[0];
    return id;
}

/// What the pieces of one division need from each other.
struct Crossings {
    Crossings(const Survey& survey, const Division& division)
        : lastReader(survey.graph.nodes.size())
        , isRead(survey.graph.nodes.size())
    {
        for (const StepId step : survey.steps.ids()) {
            for (const NodeId operand : survey.graph[survey.steps[step]].operands) {
                survey.forEachOrigin(operand, [&](NodeId origin) {
                    const std::size_t place = division.placeOf[step];
                    lastReader[origin] = std::max(lastReader[origin], place);
                    if (survey.isStep(origin) && division.placeOf[survey.stepOf[origin]] != place)
                        isRead[origin] = true;
                });
            }
        }
        for (const GraphOutput& output : survey.outputs)
            outputNames.emplace(output.node, output.name);
    }

    /// An array that no later piece needs is updated where it lies, as it would be without the cut.
    bool mayUpdate(const Graph& graph, NodeId array, std::size_t place) const
    {
        const auto* input = graph[array].as<op::Parameter>();
        return (input ? input->isDonated : !outputNames.contains(array)) && lastReader[array] <= place;
    }

    IdVector<NodeId, std::size_t> lastReader; ///< The last piece that reads a step or a leaf.
    IdVector<NodeId, bool> isRead; ///< By another piece than its own.
    std::multimap<NodeId, std::string> outputNames;
};

/// For each place, the bytes that cross a cut and are live there. Outputs of the graph are not among them, and an array
/// that is updated in place counts once.
std::map<std::size_t, Bytes> liveBytesByPlace(const Survey& survey, const Division& division,
                                              const Crossings& crossings)
{
    const Graph& graph = survey.graph;
    std::map<std::size_t, std::int64_t> changes;
    IdVector<NodeId, bool> isResident(graph.nodes.size());
    IdVector<NodeId, bool> isReplaced(graph.nodes.size());
    for (const StepId step : survey.steps.ids()) {
        const NodeId id = survey.steps[step];
        if (const NodeId array = isUpdate(graph[id]) ? arrayOf(graph, id) : NodeId();
            array.valid() && crossings.mayUpdate(graph, array, division.placeOf[step])) {
            isReplaced[array] = true;
            isResident[id] = isResident[array] || graph[array].is<op::Parameter>();
        }
    }
    for (std::size_t index = survey.steps.size(); index-- > 0;) {
        const NodeId id = survey.steps[StepId(index)];
        const std::size_t place = division.placeOf[StepId(index)];
        changes.try_emplace(place);
        isResident[id] = isResident[id] || crossings.outputNames.contains(id);
        if (isUpdate(graph[id]) && isReplaced[arrayOf(graph, id)])
            isResident[arrayOf(graph, id)] = isResident[id];
        if (crossings.isRead[id] && !isResident[id]) {
            const std::int64_t bytes = std::min(bytesOf(graph[id].shape).value, mostCountedBytes);
            changes[place] += bytes;
            changes[crossings.lastReader[id] + (isReplaced[id] ? 0 : 1)] -= bytes;
        }
    }
    std::map<std::size_t, Bytes> live;
    Bytes bytes;
    for (const auto& [place, change] : changes)
        live[place] = bytes += Bytes(change);
    return live;
}

/// Each node is made just before its first use, so like pieces get like graphs wherever their constants stood.
class PieceBuilder {
public:
    PieceBuilder(const Survey& survey, const Division& division, const Crossings& crossings, SliceSize size)
        : m_survey(survey)
        , m_graph(survey.graph)
        , m_division(division)
        , m_crossings(crossings)
        , m_size(size)
    {
    }

    Piece build(const std::vector<StepId>& steps) &&
    {
        m_place = m_division.placeOf[steps.front()];
        for (const StepId step : steps) {
            const NodeId id = m_survey.steps[step];
            m_piece.isSlice = !m_division.slicings.empty() && m_division.slicings[step].has_value();
            const Slicing slicing = m_piece.isSlice ? *m_division.slicings[step] : wholeOf(id);
            const NodeId made = copy(id, slicing);
            if (isUpdate(m_graph[id]))
                offerInPlace(id, made);
            handOver(id, made, m_piece.isSlice && !slicing.result);
        }
        return std::move(m_piece);
    }

private:
    Slicing wholeOf(NodeId id) const { return {.operands = std::vector<Sliced>(m_graph[id].operands.size())}; }

    NodeId copy(NodeId id, const Slicing& slicing)
    {
        Node node = sliceOf(m_graph[id], slicing, m_size);
        for (std::size_t index = 0; index < node.operands.size(); ++index)
            node.operands[index] = obtain(node.operands[index], slicing.operands[index]);
        if (auto* parameter = std::get_if<op::Parameter>(&node.primitive))
            parameter->isDonated = false;
        return m_made[{id, slicing.result}] = m_piece.graph.nodes.add(std::move(node));
    }

    NodeId obtain(NodeId id, const Sliced& digit)
    {
        if (const auto made = m_made.find({id, digit}); made != m_made.end())
            return made->second;
        const Node& node = m_graph[id];
        if (!m_survey.isStep(id)) {
            if (const auto slicing = digit ? slicingOf(m_graph, node, {}, *digit, m_size.size) : wholeOf(id))
                return copy(id, *slicing);
        }
        // What is written at run-time positions, or by an opaque operator, is row-major in the whole too.
        const bool hasAnyLayout = !isUpdate(node) && !node.is<op::Opaque>() && !node.is<op::ExtraResult>();
        return m_made[{id, digit}] = m_piece.graph.nodes.add(
                   {op::Parameter{.isFromACut = hasAnyLayout}, m_size.of(node.shape, digit), {}, node.source});
    }

    void offerInPlace(NodeId update, NodeId made)
    {
        auto* parameter = std::get_if<op::Parameter>(&m_piece.graph.nodes[arrayOf(m_piece.graph, made)].primitive);
        if (parameter && m_crossings.mayUpdate(m_graph, arrayOf(m_graph, update), m_place))
            parameter->isDonated = true;
    }

    void handOver(NodeId id, NodeId made, bool isShare)
    {
        const auto [first, last] = m_crossings.outputNames.equal_range(id);
        for (auto output = first; output != last; ++output)
            m_piece.graph.outputs.push_back({output->second, made});
        if (first == last && m_crossings.isRead[id])
            m_piece.graph.outputs.push_back({{}, made});
        if (const auto total = m_survey.totals.find(id); total != m_survey.totals.end())
            m_piece.totals.emplace(made, total->second);
        else if (const std::optional<Function> combiner = combinerOf(m_graph[id]); combiner && isShare)
            m_piece.totals.emplace(made, *combiner);
    }

    const Survey& m_survey;
    const Graph& m_graph;
    const Division& m_division;
    const Crossings& m_crossings;
    SliceSize m_size;
    std::size_t m_place = 0;
    std::map<std::pair<NodeId, Sliced>, NodeId> m_made;
    Piece m_piece;
};

} // namespace

std::vector<Piece> piecesAt(const Survey& survey, const std::vector<StepId>& cuts)
{
    Division division;
    for (const StepId step : survey.steps.ids())
        division.placeOf.add(static_cast<std::size_t>(std::ranges::upper_bound(cuts, step) - cuts.begin()));
    return piecesOf(survey, division);
}

std::vector<Piece> piecesOf(const Survey& survey, const Division& division)
{
    std::map<std::size_t, std::vector<StepId>> stepsByPlace;
    for (const StepId step : survey.steps.ids())
        stepsByPlace[division.placeOf[step]].push_back(step);
    const Crossings crossings(survey, division);
    const std::map<std::size_t, Bytes> live = liveBytesByPlace(survey, division, crossings);
    const auto [size, kept] = division.size;
    std::vector<Piece> pieces;
    for (const auto& [place, steps] : stepsByPlace) {
        Piece& piece = pieces.emplace_back(PieceBuilder(survey, division, crossings, {size, kept}).build(steps));
        piece.crossing = live.at(place);
        if (!piece.isSlice)
            continue;
        piece.count = piece.slices = size / kept;
        if (size % kept != 0)
            pieces.emplace_back(PieceBuilder(survey, division, crossings, {size, size % kept}).build(steps)).crossing =
                live.at(place);
    }
    return pieces;
}

} // namespace pga::parting
