// The steps are read as a text, with a letter for each kind of step. A word that occurs several times is tried as an
// anchor: cut before each of its occurrences, and see how much work lies in stretches that equal an earlier one.
// In "E abcd abcd abxd abcd H", the anchor "a" leaves "abcd" twice, and a third is peeled off the end. The odd layer
// becomes a piece of its own, and disturbs nothing. The best anchor saves much, and lets little cross its cuts.

#include "core/lower/parts/cuts.h"

#include "core/base/support/fingerprint.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <unordered_map>

namespace pga::parting {
namespace {

/// A layer has some letters several times, and only a longer word marks one place in it.
constexpr std::array<std::size_t, 5> anchorLengths{1, 4, 16, 64, 256};
/// Starting and ending a piece takes about as long as moving this many bytes.
constexpr Work bytesPerCut = 256 << 10;
/// The lowering merges a shorter chain of elementwise steps into one loop, so it is no repeat.
constexpr std::size_t longestMergedChain = 32;

/// The steps in order, with sums from the start that answer any question about a stretch at once.
class Text {
public:
    explicit Text(const Survey& survey)
        : m_survey(survey)
    {
        for (const StepId step : survey.steps.ids()) {
            const NodeId id = survey.steps[step];
            m_hashes.push_back(m_hashes.back() * radix + letterOf(id));
            m_powers.push_back(m_powers.back() * radix);
            m_work.push_back(m_work.back() + survey.workOf(step));
            m_loopNests.push_back(m_loopNests.back() + (isPointwise(survey.graph[id]) ? 0 : 1));
        }
        measureCrossings();
    }

    std::size_t size() const { return m_survey.steps.size(); }
    std::uint64_t hash(std::size_t from, std::size_t to) const
    {
        return mixInto(m_hashes[to] - m_hashes[from] * m_powers[to - from], to - from);
    }
    Work work(std::size_t from, std::size_t to) const { return m_work[to] - m_work[from]; }
    bool standsAlone(std::size_t from, std::size_t to) const
    {
        return m_loopNests[to] > m_loopNests[from] || to - from > longestMergedChain;
    }
    bool canCut(std::size_t at) const { return at == size() || !nodeAt(at).is<op::ExtraResult>(); }
    Work crossing(std::size_t at) const { return bytesPerCut + m_crossing[at]; }

private:
    static constexpr std::uint64_t radix = 0x9E3779B97F4A7C15;

    const Node& nodeAt(std::size_t at) const { return m_survey.graph[m_survey.steps[StepId(at)]]; }

    /// With what is made again for it, but not with the steps that it reads.
    std::uint64_t letterOf(NodeId id) const
    {
        const Node& node = m_survey.graph[id];
        std::uint64_t letter = likenessOf(node);
        for (const NodeId operand : node.operands) {
            const bool isGiven = m_survey.isStep(operand) || m_survey.graph[operand].is<op::Parameter>();
            const auto elements = static_cast<std::uint64_t>(m_survey.graph[operand].shape.elements());
            letter = mixInto(letter, isGiven ? elements : letterOf(operand));
        }
        return letter;
    }

    void measureCrossings()
    {
        std::vector<std::size_t> lastUse(size());
        for (std::size_t at = 0; at < size(); ++at) {
            for (const NodeId operand : nodeAt(at).operands) {
                m_survey.forEachOrigin(operand, [&](NodeId origin) {
                    if (m_survey.isStep(origin))
                        lastUse[m_survey.stepOf[origin].value] = at;
                });
            }
        }
        std::vector<Work> ending(size() + 1);
        m_crossing.assign(size() + 1, 0);
        Work alive = 0;
        for (std::size_t at = 0; at < size(); ++at) {
            const auto bytes = static_cast<Work>(lastUse[at] > at ? bytesOf(nodeAt(at).shape).value : 0);
            ending[std::max(lastUse[at], at)] += bytes;
            alive += bytes - ending[at];
            // Uncut, such a value would not be stored at all.
            const bool wouldMerge = lastUse[at] == at + 1 && isPointwise(nodeAt(at + 1));
            m_crossing[at + 1] = std::max<Work>(alive, 0) + (wouldMerge ? bytes : 0);
        }
    }

    const Survey& m_survey;
    std::vector<std::uint64_t> m_hashes{0};
    std::vector<std::uint64_t> m_powers{1};
    std::vector<Work> m_work{0};
    std::vector<std::size_t> m_loopNests{0};
    std::vector<Work> m_crossing;
};

struct Repeats {
    std::vector<StepId> cuts{};
    Work saved = 0;
    double merit = 0;
};

/// The last repeat before an odd layer ends at no anchor, if that layer has none.
void peelBeforeOddOnes(const Text& text, std::vector<std::size_t>& bounds)
{
    const std::size_t anchors = bounds.size();
    for (std::size_t index = 2; index + 1 < anchors; ++index) {
        const std::size_t at = bounds[index];
        const std::size_t end = at + (at - bounds[index - 1]);
        const std::uint64_t repeat = text.hash(bounds[index - 1], at);
        if (end < bounds[index + 1] && repeat == text.hash(bounds[index - 2], bounds[index - 1])
            && repeat == text.hash(at, end) && text.canCut(end))
            bounds.push_back(end);
    }
    std::ranges::sort(bounds);
}

/// The first and the last repeat may have no anchor on their far side.
void peelEnds(const Text& text, std::vector<std::size_t>& bounds)
{
    const std::size_t first = bounds[0];
    if (const std::size_t length = bounds[1] - first;
        first >= length && text.hash(first - length, first) == text.hash(first, bounds[1]))
        bounds.insert(bounds.begin(), first - length);
    const std::size_t last = bounds.back();
    if (const std::size_t length = last - bounds[bounds.size() - 2];
        last + length <= text.size() && text.hash(last, last + length) == text.hash(last - length, last))
        bounds.push_back(last + length);
}

Repeats repeatsAt(const Text& text, std::vector<std::size_t> bounds, RepeatDemand demand)
{
    peelBeforeOddOnes(text, bounds);
    peelEnds(text, bounds);
    const auto stretchBefore = [&](std::size_t index) { return text.hash(bounds[index - 1], bounds[index]); };
    std::unordered_map<std::uint64_t, std::size_t> counts;
    Repeats repeats;
    for (std::size_t index = 1; index < bounds.size(); ++index) {
        const std::size_t from = bounds[index - 1];
        const std::size_t to = bounds[index];
        if (to - from >= demand.steps && text.standsAlone(from, to) && ++counts[stretchBefore(index)] > 1)
            repeats.saved += text.work(from, to);
    }
    Work crossing = 0;
    const auto isRepeat = [&](std::size_t end) {
        return end > 0 && end < bounds.size() && counts[stretchBefore(end)] > 1;
    };
    for (std::size_t index = 0; index < bounds.size(); ++index) {
        if ((isRepeat(index) || isRepeat(index + 1)) && bounds[index] > 0 && bounds[index] < text.size()) {
            repeats.cuts.emplace_back(bounds[index]);
            crossing += text.crossing(bounds[index]);
        }
    }
    // Twice the crossing bytes must save a fifth more. Square roots are exact, so every machine chooses alike.
    repeats.merit = crossing > 0 ? repeats.saved / std::sqrt(std::sqrt(crossing)) : 0;
    return repeats;
}

} // namespace

std::vector<StepId> cutsBetweenRepeats(const Survey& survey, RepeatDemand demand)
{
    const Text text(survey);
    Repeats best;
    for (const std::size_t length : anchorLengths) {
        std::map<std::uint64_t, std::vector<std::size_t>> anchors;
        for (std::size_t at = 0; at + length <= text.size(); ++at) {
            if (text.canCut(at))
                anchors[text.hash(at, at + length)].push_back(at);
        }
        for (auto& [word, places] : anchors) {
            Repeats repeats = places.size() > 1 ? repeatsAt(text, std::move(places), demand) : Repeats();
            if (repeats.merit > best.merit && repeats.saved >= demand.saved)
                best = std::move(repeats);
        }
    }
    return best.cuts;
}

std::optional<StepId> cheapestCut(const Survey& survey)
{
    const Text text(survey);
    const Work total = text.work(0, text.size());
    std::optional<StepId> best;
    std::pair<Work, Work> leastCost;
    for (std::size_t at = 1; at < text.size(); ++at) {
        const Work offCentre = std::max<Work>(std::abs(text.work(0, at) - total / 2), total / 4);
        if (const std::pair cost(offCentre, text.crossing(at)); text.canCut(at) && (!best || cost < leastCost)) {
            best = StepId(at);
            leastCost = cost;
        }
    }
    return best;
}

} // namespace pga::parting
