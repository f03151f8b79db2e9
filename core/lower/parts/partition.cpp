// The graph is cut where its folded loops begin and end. Each piece is then cut between its repeats, or sliced, or cut
// in two, whichever is the first whose price is right, and so are its pieces in turn. Like pieces are divided once.
//
// Smaller parts sweep sooner and estimate worse. So this goes in rounds. The first only cuts between repeats. The
// second tolerates an error of 3% for a step, and leaves alone what is within the aim. While the distinct parts are too
// many instructions, the next round goes on to pieces of half the size, and tolerates more. The round with the best
// balance of size and error is taken.

#include "core/lower/parts/partition.h"

#include "core/base/support/error.h"
#include "core/lower/parts/divider.h"
#include "core/lower/parts/division.h"
#include "core/lower/parts/graph_io.h"
#include "core/lower/parts/part_names.h"

#include <algorithm>
#include <cmath>

namespace pga {
namespace {

using namespace parting;

constexpr int mostRounds = 18;
constexpr double firstTolerance = 0.03;
constexpr double toleranceGrowth = 1.6;
/// Past this, a piece is taken to be indivisible, and the others have to shrink.
constexpr double mostPatientTolerance = 0.15;
/// Distinct parts of twice the aimed size are as bad as an estimate that is off by this share.
constexpr double errorWorthADoubling = 0.04;
/// Of the tolerance. Halves take less memory to score, even where they are no fewer instructions.
constexpr double leastWorthOfACut = 0.25;
/// The lowering's count of instructions is an estimate too.
constexpr double safeShareOfTheLimit = 0.8;
/// Cycles and bytes then fit 64 bits with room to spare.
constexpr Work mostWork = 0x1p56;

/// How one distinct piece occurs in another. See PartRole.
struct Occurrence {
    std::int64_t repeats = 0;
    std::int64_t slices = 1;
    std::int64_t crossingBytes = 0;
};

struct RoundRules {
    double limit = 0; ///< A piece of more instructions is divided further.
    double tolerance = 0; ///< The share of error that one step may add.
    bool cutsWithinRepeats = true;
};

/// One way to divide the whole graph.
class Round {
public:
    Round(Divider& divider, Pricer& pricer, const std::vector<Piece>& pieces, RoundRules rules)
        : m_divider(&divider)
        , m_pricer(&pricer)
        , m_rules(rules)
        , m_all(divideAll(pieces, false))
    {
    }

    /// Of all runs, but with the instructions of each distinct part once.
    PiecePrice price() const { return priceOf(m_all); }

    /// In instructions.
    double largestPiece() const
    {
        double largest = 0;
        for (const auto& [leaf, occurrence] : m_all)
            largest = std::max(largest, m_pricer->of(m_leaves[leaf]).instructions);
        return largest;
    }

    std::vector<GraphPart> parts(const Graph& model) const
    {
        std::vector<GraphPart> parts;
        PartNamer namer(model);
        const std::int64_t resident = residentBytesOf(model).value;
        for (const auto& [index, occurrence] : m_all) {
            const Piece& leaf = m_leaves[index];
            parts.push_back({standaloneGraphOf(leaf, model),
                             {namer.nameFor(leaf), occurrence.repeats, leaf.isSlice, occurrence.slices,
                              Bytes(saturatingSum(resident, occurrence.crossingBytes))}});
        }
        return parts;
    }

private:
    using Occurrences = std::map<std::size_t, Occurrence>; ///< By leaf.

    PiecePrice priceOf(const Occurrences& occurrences) const
    {
        PiecePrice total;
        double instructions = 0;
        for (const auto& [leaf, occurrence] : occurrences) {
            total.add(m_pricer->of(m_leaves[leaf]), occurrence.repeats);
            instructions += m_pricer->of(m_leaves[leaf]).instructions;
        }
        total.instructions = instructions;
        return total;
    }

    Occurrences divideAll(const std::vector<Piece>& pieces, bool isNested)
    {
        std::vector<std::uint64_t> keys(pieces.size());
        std::ranges::transform(pieces, keys.begin(), [](const Piece& piece) { return likenessOf(piece); });
        std::map<std::uint64_t, std::int64_t> runs;
        for (std::size_t index = 0; index < pieces.size(); ++index)
            runs[keys[index]] += pieces[index].count;
        Occurrences all;
        for (std::size_t index = 0; index < pieces.size(); ++index) {
            const Piece& piece = pieces[index];
            if (!m_divided.contains(keys[index]))
                m_divided.emplace(keys[index], divide(piece, isNested || runs[keys[index]] > 1));
            for (const auto& [leaf, inner] : m_divided[keys[index]]) {
                Occurrence& outer = all[leaf];
                outer.repeats += inner.repeats * piece.count;
                outer.slices = std::max(outer.slices, inner.slices * piece.slices);
                outer.crossingBytes =
                    std::max(outer.crossingBytes,
                             saturatingSum(piece.crossing.value, saturatingProduct(inner.crossingBytes, piece.slices)));
            }
        }
        return all;
    }

    Occurrences follow(const Way& way, const Piece& piece, bool isNested)
    {
        std::vector<Piece> pieces = way.pieces;
        for (Piece& smaller : pieces)
            smaller.isSlice = smaller.isSlice || piece.isSlice;
        return divideAll(pieces, isNested);
    }

    Occurrences divide(const Piece& piece, bool isNested)
    {
        // Cuts between repeats are made once, and slices again and again, each time with another error.
        if (const std::optional<Way> repeats = m_divider->repeatsOf(piece, m_rules.limit, isNested);
            repeats && repeats->error <= 3 * m_rules.tolerance * repeats->saving)
            return follow(*repeats, piece, isNested);
        const double instructions = m_pricer->of(piece).instructions;
        if (m_rules.cutsWithinRepeats && instructions > m_rules.limit) {
            if (const std::optional<Way>& slices = m_divider->slicesOf(piece);
                slices && slices->error <= 2 * m_rules.tolerance * slices->saving)
                return follow(*slices, piece, isNested);
            // A cut saves nothing by itself, but one half may then be sliced.
            if (const std::optional<Way>& halves = m_divider->halvesOf(piece);
                halves && halves->error <= m_rules.tolerance) {
                Occurrences inHalves = follow(*halves, piece, isNested);
                const double saving = 1 - priceOf(inHalves).instructions / instructions;
                if (halves->error <= m_rules.tolerance * std::max(2 * saving, leastWorthOfACut))
                    return inHalves;
            }
        }
        m_leaves.push_back(piece);
        return {{m_leaves.size() - 1, {.repeats = 1}}};
    }

    Divider* m_divider;
    Pricer* m_pricer;
    RoundRules m_rules;
    std::vector<Piece> m_leaves;
    std::map<std::uint64_t, Occurrences> m_divided; // By likeness.
    Occurrences m_all;
};

Round bestRound(Divider& divider, Pricer& pricer, const std::vector<Piece>& pieces, PartSizes sizes)
{
    const auto aim = static_cast<double>(sizes.aim);
    std::optional<Round> best;
    std::pair<double, double> leastBadness;
    const PiecePrice reference = pricer.of(pieces);
    double undivided = 0;
    double limit = aim;
    double tolerance = firstTolerance;
    for (int number = 0; number < mostRounds; ++number) {
        Round round(divider, pricer, pieces, {limit, tolerance, number > 0});
        const PiecePrice price = round.price();
        const double error = price.errorAgainst(reference) + price.doubtAgainst(reference);
        const double excess =
            std::max(price.instructions - safeShareOfTheLimit * static_cast<double>(sizes.limit), 0.0);
        // Square roots are exact, so every machine chooses alike. This is close to the logarithm to base 2.
        const double doublings = 5.3 * (std::sqrt(std::sqrt(std::max(price.instructions / aim, 1.0))) - 1);
        // If all was too dear, then more tolerance is enough, and smaller pieces would only estimate worse.
        const bool wasTooDear =
            round.largestPiece() > limit && price.instructions >= undivided && tolerance < mostPatientTolerance;
        if (number == 0) {
            undivided = price.instructions;
        } else {
            limit /= wasTooDear ? 1 : 2;
            tolerance *= toleranceGrowth;
        }
        if (const std::pair badness(excess, error + errorWorthADoubling * doublings); !best || badness < leastBadness) {
            best = std::move(round);
            leastBadness = badness;
        }
        if (price.instructions <= aim || (leastBadness.first == 0 && error > leastBadness.second))
            break;
    }
    return std::move(*best);
}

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
        return {{model, {.name = "all"}}};
    refuseUncountable(survey);
    Pricer pricer(model, target, stop);
    Divider divider(pricer, survey.work(), stop);
    std::vector<GraphPart> parts = bestRound(divider, pricer, piecesBetweenLoops(survey), sizes).parts(model);
    // With no cut, nothing is to be estimated.
    if (parts.size() == 1 && parts.front().role.repeats == 1)
        return {{model, {.name = parts.front().role.name}}};
    return parts;
}

} // namespace pga
