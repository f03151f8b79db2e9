// The lowering's own prices tell good pieces from bad. Halving a batch of 2048 costs nothing, for example, but halving
// 96 channels leaves most partitions idle, and the two halves are then priced at twice the whole.

#include "core/lower/parts/divider.h"

#include "core/lower/parts/cuts.h"
#include "core/lower/parts/division.h"
#include "core/lower/parts/slices.h"

#include <algorithm>
#include <cmath>

namespace pga::parting {
namespace {

/// Fewer steps are seldom a layer. They are its like projections, which would cost accuracy to cut apart.
constexpr std::size_t stepsOfALayer = 12;
/// Repeats are joined until their cuts add only this share to their time.
constexpr double aimedOverhead = 0.02;
/// Slices must save this share of the instructions. With no more than that error, no others are looked at.
constexpr double leastSaving = 0.2;
constexpr double negligibleError = 0.01;
/// Pricing a way to slice takes as long as choosing the tiles of all its pieces.
constexpr std::size_t mostWaysPriced = 6;
/// Trying digits takes time in proportion to a piece's steps.
constexpr std::size_t mostSlicedSteps = 4000;

} // namespace

Divider::Divider(Pricer& pricer, Work modelWork, std::stop_token stop)
    : m_pricer(pricer)
    , m_modelWork(modelWork)
    , m_stop(std::move(stop))
{
}

Way Divider::priced(const Piece& whole, std::vector<Piece> pieces)
{
    const PiecePrice before = m_pricer.of(whole);
    PiecePrice after = m_pricer.of(pieces);
    after.overhead = std::max(after.overhead - before.overhead, 0.0);
    const double saving = 1 - m_pricer.distinctInstructionsOf(pieces) / std::max(before.instructions, 1.0);
    return {std::move(pieces), after.errorAgainst(before), saving};
}

/// Inside a piece that repeats, most of the gain has been had.
std::vector<StepId> Divider::cutsForRepeats(const Survey& survey, bool isNested) const
{
    const Work work = survey.work();
    if (isNested)
        return cutsBetweenRepeats(survey, {work / 2, stepsOfALayer});
    const Work worthwhile = m_modelWork / 50;
    // Short stretches count only where they are most of the graph, as in a stack of dense layers.
    std::vector<StepId> cuts = cutsBetweenRepeats(survey, {std::max(work * 0.6, worthwhile)});
    return cuts.empty() ? cutsBetweenRepeats(survey, {std::max(work / 10, worthwhile), stepsOfALayer}) : cuts;
}

std::optional<Way> Divider::repeatsOf(const Piece& piece, double limit, bool isNested)
{
    if (piece.isJoined)
        return std::nullopt;
    const Survey survey(piece.graph, piece.totals);
    const std::vector<StepId> cuts = cutsForRepeats(survey, isNested);
    if (cuts.empty())
        return std::nullopt;
    std::vector<Piece> pieces = piecesAt(survey, cuts);
    std::vector<StepId> kept;
    std::vector<bool> areJoined;
    for (std::size_t first = 0, end = 0; first < pieces.size(); first = end) {
        const std::uint64_t likeness = likenessOf(pieces[first]);
        while (end < pieces.size() && likenessOf(pieces[end]) == likeness)
            ++end;
        const PiecePrice& price = m_pricer.of(pieces[first]);
        const double wanted = std::ceil(price.overhead / (aimedOverhead * std::max(price.time, 1.0)));
        const double fitting =
            std::min(limit / std::max(price.instructions, 1.0), static_cast<double>(end - first) / 2);
        const auto each = static_cast<std::size_t>(std::max(std::min(wanted, fitting), 1.0));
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
    return priced(piece, std::move(pieces));
}

const std::optional<Way>& Divider::slicesOf(const Piece& piece)
{
    const auto [known, isNew] = m_slices.try_emplace(likenessOf(piece));
    std::optional<Way>& best = known->second;
    if (!isNew)
        return best;
    const Survey survey(piece.graph, piece.totals);
    for (Slices& slices :
         survey.steps.size() <= mostSlicedSteps ? waysToSlice(survey, mostWaysPriced, m_stop) : std::vector<Slices>()) {
        if (slices.saved < leastSaving * survey.work() / 2)
            continue;
        Way way = priced(piece, std::move(slices.pieces));
        if (way.saving >= leastSaving && (!best || way.error * best->saving < best->error * way.saving))
            best = std::move(way);
        if (best && best->error <= negligibleError)
            break;
    }
    return best;
}

const std::optional<Way>& Divider::halvesOf(const Piece& piece)
{
    const auto [known, isNew] = m_halves.try_emplace(likenessOf(piece));
    if (isNew) {
        const Survey survey(piece.graph, piece.totals);
        if (const std::optional<StepId> cut = cheapestCut(survey))
            known->second = priced(piece, piecesAt(survey, {*cut}));
    }
    return known->second;
}

} // namespace pga::parting
