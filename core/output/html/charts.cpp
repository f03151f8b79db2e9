#include "core/output/html/charts.h"

#include "core/base/support/figures.h"
#include "core/explore/diagnose/glance.h"
#include "core/explore/inspect/flame.h"
#include "core/explore/inspect/roofline_points.h"
#include "core/output/report/palette.h"

#include <algorithm>
#include <cmath>
#include <set>

namespace pga {
namespace {

Html keyOf(Cause cause, const std::string& figure = {})
{
    return html(R"(<span class="key"><i style="{}"></i>{} {}</span>)", fillOf(rgbOf(cause)), nameOf(cause), figure);
}

/// Whole decades of a figure, laid out between two places.
struct Decades {
    double first;
    double last;
    double from;
    double until;

    double placeOf(double value) const
    {
        return std::lerp(from, until, std::clamp((std::log10(value) - first) / (last - first), 0.0, 1.0));
    }
};

} // namespace

Html timeBarHtml(const CyclesByCause& time)
{
    Html bar;
    Html key;
    for (const auto& [cause, share] : sharesOf(time)) {
        bar += html(R"(<div style="width:{:.2f}%;{}" title="{}"></div>)", 100 * share, fillOf(rgbOf(cause)),
                    nameOf(cause));
        key += keyOf(cause, figure::percent(share));
    }
    return bar.markup.empty() ? bar : html(R"(<div class="bar">{}</div><p>{}</p>)", bar, key);
}

Html flameHtml(const Inspection& run)
{
    constexpr double narrowest = 0.002;
    constexpr std::size_t rowPixels = 22;
    Html boxes;
    std::size_t depth = 0;
    for (const Frame& frame : Flame(run).frames) {
        const double share = run.shareOf(frame.cycles);
        if (share < narrowest)
            continue;
        depth = std::max(depth, frame.depth);
        const std::string& label = share < 0.1 ? frame.shortLabel : frame.label;
        boxes +=
            html("<div style=\"left:{:.2f}%;width:{:.2f}%;top:{}px;{}\" title=\"{}: {} ({}), mostly {}\">{}</div>\n",
                 100 * run.shareOf(frame.from), 100 * share, frame.depth * rowPixels, fillOf(rgbOf(frame.cause)),
                 frame.label, figure::duration(frame.cycles), figure::percent(share), nameOf(frame.cause),
                 share < 0.025 ? std::string() : label);
    }
    return html(R"(<div class="flame" style="height:{}px">{}</div>)", (depth + 1) * rowPixels + 8, boxes);
}

Html rooflineHtml(const Inspection& run)
{
    constexpr std::size_t mostPoints = 500;
    std::vector<RooflinePoint> points = rooflinePointsOf(run);
    points.resize(std::min(points.size(), mostPoints));
    if (points.empty())
        return {};
    const Target& target = run.study.target();
    const double bandwidth = hbmRateOf(target) / 1000; // TB/s
    const std::array ceilings = ceilingsOf(target);
    const Decades across{-2, 5, 70, 980};
    const Decades up{-3, std::ceil(std::log10(3 * ceilings.front().teraflops)), 330, 10};

    Html drawing;
    for (int power = -2; power <= 5; ++power) {
        const double value = std::pow(10, power);
        drawing += html(
            R"(<line x1="{0:.1f}" x2="{0:.1f}" y1="10" y2="330"/><text x="{0:.1f}" y="347" text-anchor="{1}">{2}</text>)",
            across.placeOf(value), std::string_view(power == 5 ? "end" : "middle"),
            power == 5 ? "on chip" : fmt::format("{:g}", value));
    }
    for (int power = -3; power <= up.last; ++power) {
        const double value = std::pow(10, power);
        drawing += html(
            R"(<line x1="70" x2="980" y1="{0:.1f}" y2="{0:.1f}"/><text x="64" y="{0:.1f}" dy="4" text-anchor="end">{1:g}</text>)",
            up.placeOf(value), value);
    }
    const auto addRoof = [&](double fromIntensity, double fromRate, double untilIntensity, double untilRate) {
        drawing += html(R"(<line class="roof" x1="{:.1f}" y1="{:.1f}" x2="{:.1f}" y2="{:.1f}"/>)",
                        across.placeOf(fromIntensity), up.placeOf(fromRate), across.placeOf(untilIntensity),
                        up.placeOf(untilRate));
    };
    const double lowest = std::max(0.01, 0.001 / bandwidth);
    addRoof(lowest, lowest * bandwidth, ceilings.front().teraflops / bandwidth, ceilings.front().teraflops);
    for (const auto& [name, rate] : ceilings) {
        addRoof(rate / bandwidth, rate, 1e5, rate);
        drawing += html(R"(<text x="955" y="{:.1f}" dy="-4" text-anchor="end">{}, {}</text>)", up.placeOf(rate), name,
                        figure::plain(rate));
    }
    std::set<Cause> limits;
    for (const RooflinePoint& point : points) {
        limits.insert(point.limit);
        drawing += html("<circle cx=\"{:.1f}\" cy=\"{:.1f}\" r=\"{:.1f}\" fill=\"#{:06x}\" "
                        "opacity=\".7\"><title>{}</title></circle>\n",
                        across.placeOf(point.intensity), up.placeOf(point.teraflops), std::max(2.0, 15 * point.size),
                        rgbOf(point.limit), run.labelOf(point.id));
    }
    Html key;
    for (const Cause cause : limits)
        key += keyOf(cause);
    return html(
        R"svg(<svg viewBox="0 0 1000 372" role="img" aria-label="Roofline plot">{}<text x="525" y="367" text-anchor="middle">operations for each byte of HBM traffic</text><text transform="translate(14 170) rotate(-90)" text-anchor="middle">TFLOP/s</text></svg><p>{}</p><p class="faint">Each point is an operator. Its area is its time, and its colour what limits it.</p>)svg",
        drawing, key);
}

} // namespace pga
