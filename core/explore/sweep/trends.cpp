// Along a batch whose throughputs are 100, 180, 290, 310 and 315, the knee is the third value: the first that has nine
// tenths of the best. Along a resource the margin is the noise instead, since more of it costs no latency.
#include "core/explore/sweep/trends.h"

#include "core/base/support/figures.h"
#include "core/explore/settings/setting_table.h"

#include <fmt/format.h>

#include <algorithm>

namespace pga {
namespace {

constexpr double kneeShare = 0.9;

struct Step : Pace {
    std::string value;
};

/// The cells along one axis that have a pace.
struct Line {
    std::string name;
    std::vector<Step> steps{};
    std::size_t own = 0; ///< The reference's step, or the nearest before it.

    std::string labelOf(const Step& step) const { return name + '=' + step.value; }
    const Step& best() const { return *std::ranges::max_element(steps, {}, &Step::throughput); }
};

struct Trend {
    double weight; ///< What there is to gain, as a factor.
    std::string text;
};

bool keepsPace(const Step& follower, const Step& leader)
{
    return isNearOrBelow(leader.throughput, follower.throughput, follower.noise);
}

std::string nounFor(const std::string& constant)
{
    const std::map<std::string, std::string> nouns{
        {"sbuf_usable", "SBUF"}, {"hbm_bandwidth", "HBM bandwidth"}, {"peak_rate", "peak rate"}};
    return nouns.contains(constant) ? nouns.at(constant) : constant;
}

/// The steps go from the poorest hardware to the best.
Trend resourceTrend(const Line& line, bool moreIsBetter)
{
    const std::string noun = nounFor(line.name);
    const Step& own = line.steps[line.own];
    const std::span<const Step> richer = std::span(line.steps).subspan(line.own);
    const Step& best = *std::ranges::max_element(richer, {}, &Step::throughput);
    const std::string better = fmt::format("{} {}", moreIsBetter ? "More" : "Less", noun);
    if (!keepsPace(own, best)) {
        const Step& knee = *std::ranges::find_if(
            richer, [&](const Step& step) { return keepsPace(step, best) && !keepsPace(own, step); });
        const double gain = knee.throughput / own.throughput;
        return {gain,
                fmt::format("{} pays{}: {} is {} as fast as {}.", better,
                            &knee == &richer.back() ? "" : ", up to " + knee.value, knee.value, figure::times(gain),
                            own.value)};
    }
    std::size_t knee = line.own;
    while (knee > 0 && keepsPace(line.steps[knee - 1], own))
        --knee;
    if (knee == 0)
        return {
            0,
            fmt::format("{} hardly matters from {} to {}.", noun, line.steps.front().value, line.steps.back().value)};
    const std::string loss = fmt::format("at {} the run takes {} as long", line.steps[knee - 1].value,
                                         figure::times(own.throughput / line.steps[knee - 1].throughput));
    const std::string start =
        richer.size() > 1 ? better + " does not pay" : fmt::format("{} is enough at {}", noun, own.value);
    return {1,
            knee == line.own ? fmt::format("{}, but {}.", start, loss)
                             : fmt::format("{}, and {} would do; {}.", start, line.steps[knee].value, loss)};
}

Trend batchTrend(const Line& line)
{
    const Step& first = line.steps.front();
    const Step& knee = *std::ranges::find_if(
        line.steps, [&](const Step& step) { return step.throughput >= kneeShare * line.best().throughput; });
    const double gain = knee.throughput / first.throughput;
    if (&knee == &first) {
        return {1,
                fmt::format("A larger {} does not pay: {} has {:.0f}% of the best throughput.", line.name,
                            line.labelOf(first), 100 * first.throughput / line.best().throughput)};
    }
    return {gain,
            fmt::format("{} {}: {} the throughput of {}, for {} the latency.",
                        &knee == &line.steps.back() ? "Throughput still grows at" : "The knee is at",
                        line.labelOf(knee), figure::times(gain), line.labelOf(first),
                        figure::times(knee.latency / first.latency))};
}

Trend sizeTrend(const Line& line)
{
    const Step& first = line.steps.front();
    const Step& last = line.steps.back();
    // Latency times throughput is the items of one run.
    if (!isNearOrBelow(last.latency * last.throughput, first.latency * first.throughput))
        return batchTrend(line);
    return {1,
            fmt::format("{} takes {} as long as {}.", line.labelOf(last), figure::times(last.latency / first.latency),
                        line.labelOf(first))};
}

Trend choiceTrend(const Line& line)
{
    const Step& own = line.steps[line.own];
    const Step& best = line.best();
    if (keepsPace(own, best))
        return {0, fmt::format("No other value does clearly better than {}.", line.labelOf(own))};
    const double gain = best.throughput / own.throughput;
    return {gain,
            fmt::format("{} has {} the throughput of {}, at {} the latency.", line.labelOf(best), figure::times(gain),
                        own.value, figure::times(best.latency / own.latency))};
}

Line lineAlong(const Grid& grid, const Axis& axis, const Paces& paces, CellId reference)
{
    Line line{axis.name};
    for (std::size_t index = 0; index < axis.values.size(); ++index) {
        const std::optional<Pace>& pace = paces[grid.movedOn(axis, reference, index)];
        if (pace && index <= grid.indexOn(axis, reference))
            line.own = line.steps.size();
        if (pace)
            line.steps.push_back({*pace, axis.labelAt(index)});
    }
    return line;
}

Trend trendOf(const Axis& axis, Line line)
{
    const Constant* constant = constantWithKey(line.name);
    if (constant == nullptr || constant->better == Constant::Better::Neither)
        return settingOf(axis).dimension.empty() ? choiceTrend(line) : sizeTrend(line);
    const bool moreIsBetter = constant->better == Constant::Better::Higher;
    if (!moreIsBetter) {
        std::ranges::reverse(line.steps);
        line.own = line.steps.size() - 1 - line.own;
    }
    return resourceTrend(line, moreIsBetter);
}

} // namespace

std::vector<std::string> trendsOf(const Grid& grid, const Paces& paces, CellId reference)
{
    if (!paces[reference]) {
        const auto first = std::ranges::find_if(paces, &std::optional<Pace>::has_value);
        if (first == paces.end())
            return {};
        reference = CellId(static_cast<std::size_t>(first - paces.begin()));
    }
    std::vector<Trend> trends;
    for (const Axis* axis : grid.axes()) {
        if (Line line = lineAlong(grid, *axis, paces, reference); line.steps.size() > 1)
            trends.push_back(trendOf(*axis, std::move(line)));
    }
    std::ranges::stable_sort(trends, std::greater(), &Trend::weight);
    std::vector<std::string> texts(trends.size());
    std::ranges::transform(trends, texts.begin(), &Trend::text);
    return texts;
}

} // namespace pga
