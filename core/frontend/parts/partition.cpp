// The graph is cut where its folded loops begin and end, and each piece is then divided by the first of these that
// applies: cut between its repeats; keep it, if it is small enough; slice it, if that adds little traffic; cut it in
// two. Like pieces are divided once.

#include "core/frontend/parts/partition.h"

#include "core/base/support/error.h"
#include "core/base/support/stop.h"
#include "core/frontend/lower/lower.h"
#include "core/frontend/parts/cuts.h"
#include "core/frontend/parts/division.h"
#include "core/frontend/parts/graph_io.h"
#include "core/frontend/parts/part_names.h"
#include "core/frontend/parts/slices.h"

#include <algorithm>

namespace pga {
namespace {

using namespace parting;

/// Fewer steps are seldom a layer. They are its like projections, which would cost accuracy to cut apart.
constexpr std::size_t stepsOfALayer = 12;
/// The traffic that a layer's cuts may add, as a share of its own inputs, constants and outputs.
constexpr double tolerableCrossing = 0.05;
/// Layers are joined only while so many like parts are left, so that most of the time is still saved.
constexpr std::size_t fewestJoinedRepeats = 8;
/// Slices are good if they save this share of the work, and add at most that share of the saving as traffic.
constexpr double goodSaving = 0.25;
constexpr double goodTraffic = 0.25;
/// Trying digits takes time in proportion to a piece's steps.
constexpr std::size_t mostSlicedSteps = 4000;
/// Smaller slices would mostly measure their own start and end.
constexpr int mostHalvings = 4;
/// Cycles and bytes then fit 64 bits with room to spare.
constexpr Work mostWork = 0x1p56;

Work crossingBytesOf(const Piece& piece)
{
    Work bytes = 0;
    for (const Node& node : piece.graph.nodes) {
        if (node.is<op::Parameter>() && node.as<op::Parameter>()->name.empty())
            bytes += static_cast<Work>(bytesOf(node.shape).value);
    }
    for (const GraphOutput& output : piece.graph.outputs)
        bytes += output.name.empty() ? static_cast<Work>(bytesOf(piece.graph[output.node].shape).value) : 0;
    return bytes;
}

class Partitioner {
public:
    Partitioner(const Graph& model, Work work, const Target& target, const std::stop_token& stop)
        : m_model(model)
        , m_modelWork(work)
        , m_target(target)
        , m_stop(stop)
    {
    }

    std::vector<GraphPart> run(const std::vector<Piece>& pieces, PartSizes sizes)
    {
        Counts counts;
        for (int halvings = 0; halvings <= mostHalvings; ++halvings) {
            m_limit = sizes.each >> halvings;
            m_leaves.clear();
            m_divided.clear();
            counts = divideAll(pieces, false);
            std::int64_t together = 0;
            for (const Piece& leaf : m_leaves)
                together = saturatingSum(together, instructionsOf(leaf));
            if (together <= sizes.together)
                break;
        }
        std::vector<GraphPart> parts;
        PartNamer namer(m_model);
        for (const auto& [index, repeats] : counts) {
            const Piece& leaf = m_leaves[index];
            parts.push_back({standaloneGraphOf(leaf, m_model), namer.nameFor(leaf), repeats, leaf.isSlice});
        }
        return parts;
    }

private:
    using Counts = std::map<std::size_t, std::int64_t>; ///< How often each leaf runs.

    Counts divideAll(const std::vector<Piece>& pieces, bool isNested)
    {
        std::vector<std::uint64_t> keys(pieces.size());
        std::ranges::transform(pieces, keys.begin(), [](const Piece& piece) { return likenessOf(piece); });
        std::map<std::uint64_t, std::int64_t> occurrences;
        for (std::size_t index = 0; index < pieces.size(); ++index)
            occurrences[keys[index]] += pieces[index].count;
        Counts counts;
        for (std::size_t index = 0; index < pieces.size(); ++index) {
            if (!m_divided.contains(keys[index]))
                m_divided.emplace(keys[index], divide(pieces[index], isNested || occurrences[keys[index]] > 1));
            for (const auto& [leaf, count] : m_divided[keys[index]])
                counts[leaf] += count * pieces[index].count;
        }
        return counts;
    }

    Counts divide(const Piece& piece, bool isNested)
    {
        throwIfStopped(m_stop);
        std::vector<Piece> pieces = smallerPiecesOf(piece, isNested);
        if (pieces.empty()) {
            m_leaves.push_back(piece);
            return {{m_leaves.size() - 1, 1}};
        }
        for (Piece& smaller : pieces)
            smaller.isSlice = smaller.isSlice || piece.isSlice;
        return divideAll(pieces, isNested);
    }

    /// Empty if it stays as it is.
    std::vector<Piece> smallerPiecesOf(const Piece& piece, bool isNested)
    {
        const Survey survey(piece.graph, piece.totals);
        if (const auto cuts = piece.isJoined ? std::vector<StepId>() : cutsForRepeats(survey, isNested); !cuts.empty())
            return withRepeatsJoined(survey, cuts);
        if (instructionsOf(piece) <= m_limit)
            return {};
        std::optional<Slices> slices =
            survey.steps.size() <= mostSlicedSteps ? cheapestSlices(survey, m_stop) : std::nullopt;
        const std::optional<StepId> cut = cheapestCut(survey);
        const bool areGood = slices && slices->saved >= goodSaving * survey.work()
            && slices->extraTraffic <= goodTraffic * slices->saved;
        if (slices && (areGood || !cut))
            return std::move(slices->pieces);
        return cut ? piecesAt(survey, {*cut}) : std::vector<Piece>();
    }

    /// Inside a piece that repeats, most of the gain has been had.
    std::vector<StepId> cutsForRepeats(const Survey& survey, bool isNested) const
    {
        const Work work = survey.work();
        if (isNested)
            return cutsBetweenRepeats(survey, {work / 2, stepsOfALayer});
        const Work worthwhile = m_modelWork / 50;
        // Short stretches count only where they are most of the graph, as in a stack of dense layers.
        std::vector<StepId> cuts = cutsBetweenRepeats(survey, {std::max(work * 0.6, worthwhile)});
        return cuts.empty() ? cutsBetweenRepeats(survey, {std::max(work / 10, worthwhile), stepsOfALayer}) : cuts;
    }

    /// Small layers are taken a few at a time where their cuts would add much to their traffic.
    std::vector<Piece> withRepeatsJoined(const Survey& survey, const std::vector<StepId>& cuts)
    {
        std::vector<Piece> pieces = piecesAt(survey, cuts);
        std::vector<StepId> kept;
        std::vector<bool> areJoined;
        for (std::size_t first = 0, end = 0; first < pieces.size(); first = end) {
            const std::uint64_t likeness = likenessOf(pieces[first]);
            while (end < pieces.size() && likenessOf(pieces[end]) == likeness)
                ++end;
            const std::size_t each = repeatsToJoin(pieces[first], end - first);
            for (std::size_t index = first; index < end; index += each) {
                areJoined.push_back(each > 1);
                if (index > 0)
                    kept.push_back(cuts[index - 1]);
            }
        }
        if (kept.size() < cuts.size())
            pieces = piecesAt(survey, kept);
        for (std::size_t index = 0; index < pieces.size(); ++index)
            pieces[index].isJoined = areJoined[index];
        return pieces;
    }

    std::size_t repeatsToJoin(const Piece& repeat, std::size_t inARow)
    {
        if (inARow < 2 * fewestJoinedRepeats)
            return 1;
        const Work crossing = crossingBytesOf(repeat);
        const Work own = static_cast<Work>(touchedBytesOf(repeat.graph).value) - crossing;
        std::size_t each = 1;
        while (crossing > tolerableCrossing * own * static_cast<Work>(each)
               && (each + 1) * fewestJoinedRepeats <= inARow
               && instructionsOf(repeat) <= m_limit / static_cast<std::int64_t>(each + 1))
            ++each;
        return each;
    }

    std::int64_t instructionsOf(const Piece& piece)
    {
        const auto [known, isNew] = m_instructions.try_emplace(likenessOf(piece));
        if (isNew)
            known->second = estimateInstructions(standaloneGraphOf(piece, m_model), m_target, m_stop);
        return known->second;
    }

    const Graph& m_model;
    Work m_modelWork;
    const Target& m_target;
    const std::stop_token& m_stop;
    std::int64_t m_limit = 0;
    std::vector<Piece> m_leaves;
    std::map<std::uint64_t, Counts> m_divided; // By likeness, as is the next.
    std::map<std::uint64_t, std::int64_t> m_instructions;
};

void refuseUncountable(const Survey& survey)
{
    Work work = 0;
    for (const StepId step : survey.steps.ids()) {
        const Node& node = survey.graph[survey.steps[step]];
        for (const NodeId operand : node.operands) {
            survey.forEachOrigin(operand, [&](NodeId origin) {
                if (!survey.graph[origin].is<op::Splat>() && !survey.graph[origin].is<op::Iota>())
                    requireTensorWithinLimit(survey.graph, survey.graph[origin]);
            });
        }
        requireTensorWithinLimit(survey.graph, node);
        const SourceOperator& source = survey.graph.sources[node.source];
        const Work largest = std::max(survey.workOf(step), static_cast<Work>(bytesOf(node.shape).value));
        work += static_cast<Work>(source.repeats) * (isUpdate(node) ? survey.workOf(step) : largest);
        if (work > mostWork) {
            throw Error(ErrorKind::TooLarge, "operator " + source.name,
                        "by here the model has done as much as moving 64 PiB, which is the limit even by parts");
        }
    }
}

/// One piece for each stretch of steps that run equally often.
std::vector<Piece> piecesBetweenLoops(const Survey& survey)
{
    std::vector<StepId> cuts;
    std::vector<std::int64_t> counts;
    for (const StepId step : survey.steps.ids()) {
        const std::int64_t repeats = survey.graph.sources[survey.graph[survey.steps[step]].source].repeats;
        if (counts.empty() || counts.back() != repeats) {
            cuts.push_back(step);
            counts.push_back(repeats);
        }
    }
    std::vector<Piece> pieces = piecesAt(survey, cuts);
    for (std::size_t index = 0; index < pieces.size(); ++index)
        pieces[index].count = counts[index];
    return pieces;
}

} // namespace

std::vector<GraphPart> partition(const Graph& model, const Target& target, PartSizes sizes, const std::stop_token& stop)
{
    const Totals none;
    const Survey survey(model, none);
    if (survey.steps.empty())
        return {{model, "all"}};
    refuseUncountable(survey);
    return Partitioner(model, survey.work(), target, stop).run(piecesBetweenLoops(survey), sizes);
}

} // namespace pga
