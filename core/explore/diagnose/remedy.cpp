#include "core/explore/diagnose/remedy.h"

#include "core/base/support/figures.h"
#include "core/explore/settings/setting_table.h"
#include "core/explore/sweep/sweep_result.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

namespace pga {
namespace {

/// Of a peak. Past this, the hardware itself is the reason.
constexpr double nearPeak = 0.7;

std::string inProse(const std::vector<std::string>& things)
{
    if (things.size() < 2)
        return fmt::to_string(fmt::join(things, ""));
    return fmt::format("{} and {}", fmt::join(things.begin(), things.end() - 1, ", "), things.back());
}

std::string limitText(const Diagnosis& diagnosis)
{
    const Rates& rates = diagnosis.rates;
    if (rates.computeShare() >= nearPeak)
        return fmt::format(" The run is already at {} of the Tensor engine's peak.",
                           figure::percent(rates.computeShare()));
    if (rates.bandwidthShare() >= nearPeak)
        return fmt::format(" The run already takes {} of the bandwidth of HBM.",
                           figure::percent(rates.bandwidthShare()));
    if (diagnosis.causes.empty())
        return {};
    const Finding& first = diagnosis.causes.front();
    return fmt::format(" What holds it back is {}, most in {}.", nameOf(first.cause), first.group);
}

} // namespace

double Remedy::speedUp() const
{
    return before.itemsPerSecond() > 0 ? after.itemsPerSecond() / before.itemsPerSecond() : 1;
}

std::string Remedy::gainText() const
{
    if (!before.feasible())
        return "it then runs, in " + figure::duration(after.latency());
    if (!before.fitsHbm() && after.fitsHbm())
        return "it then fits in HBM, and takes " + figure::duration(after.latency());
    if (after.chipItems != before.chipItems) {
        return fmt::format("{} the throughput, from {} to {} items/s", figure::times(speedUp()),
                           figure::plain(before.itemsPerSecond()), figure::plain(after.itemsPerSecond()));
    }
    return fmt::format("{} as fast, from {} to {}", figure::times(speedUp()), figure::duration(before.latency()),
                       figure::duration(after.latency()));
}

std::string Remedy::priceText() const
{
    return price.empty() ? "It costs nothing." : "The price: " + price + '.';
}

std::string Remedy::text() const
{
    return fmt::format("{}: {}. {}", action, gainText(), priceText());
}

void Remedy::applyTo(SweepSettings& settings) const
{
    for (const Assignment& assignment : point)
        assign(settings, assignment);
    settings.limits.skip = skip;
}

Query Remedy::queryFor(const Subject& subject) const
{
    Query query{queryAt(subject, point).settings, splitting};
    query.settings.limits.skip = skip;
    return query;
}

void Remedies::add(Remedy remedy)
{
    const auto rankOf = [](const Remedy& each) { return std::pair(each.after.fitsHbm(), each.speedUp()); };
    const auto place = std::ranges::upper_bound(found, rankOf(remedy), std::greater(), rankOf);
    found.insert(place, std::move(remedy));
}

std::string Remedies::headline() const
{
    if (!found.empty())
        return found.front().text();
    return score.feasible() ? "Change nothing: no setting that was tried helps."
                            : "No setting that was tried makes it run.";
}

std::string Remedies::whyNone(const Diagnosis& diagnosis) const
{
    if (!score.feasible())
        return "It is infeasible: " + score.reason + '.';
    const std::string attempt = tried.empty()
        ? "There was nothing to try."
        : fmt::format("Trying {} gained under {}%, which can be chance.", inProse(tried), noisePercentOf(score));
    return attempt + limitText(diagnosis);
}

} // namespace pga
