#include "ui/heatmap/color_scale.h"

#include "core/output/report/palette.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <span>

namespace pga {
namespace {

/// How far a ratio is from 1, with halving and doubling equally far.
double logRatio(double value)
{
    return std::log(std::max(value, 1.0 / 16));
}

} // namespace

ColorScale::ColorScale(const Heatmap& map)
    : m_range(map.range().value_or(map.isRatio ? ValueRange{1, 1} : ValueRange{}))
    , m_higherIsBetter(map.higherIsBetter)
    , m_isRatio(map.isRatio)
    , m_isLogarithmic(!map.isRatio && map.isWide())
    , m_isFlat(!map.isRatio && map.isFlat())
{
    if (m_isFlat)
        m_range.highest = m_range.lowest;
    else if (m_isRatio)
        m_range = {std::min(m_range.lowest, 1.0), std::max(m_range.highest, 1.0)};
    else if (m_range.lowest < m_range.highest && m_higherIsBetter)
        m_range.lowest = std::min(m_range.lowest, m_range.highest * (1 - narrowestHeatSpan));
    else if (m_range.lowest < m_range.highest)
        m_range.highest = std::max(m_range.highest, m_range.lowest * (1 + narrowestHeatSpan));
}

QColor ColorScale::colorOf(double value) const
{
    if (m_isFlat)
        return calmColor;
    double share = 0.5;
    if (m_isRatio)
        share +=
            logRatio(value) / 2 / std::max({narrowestHeatSpan, -logRatio(m_range.lowest), logRatio(m_range.highest)});
    else if (m_isLogarithmic)
        share = std::log(std::max(value, m_range.lowest) / m_range.lowest) / std::log(m_range.highest / m_range.lowest);
    else if (m_range.lowest < m_range.highest)
        share = (value - m_range.lowest) / (m_range.highest - m_range.lowest);
    const double goodness = m_higherIsBetter ? share : 1 - share;
    return m_isRatio ? rgbBetween(ratioStops, goodness) : rgbBetween(heatStops, goodness);
}

QColor inkOn(const QColor& background)
{
    return isLight(background.rgb() & RGB_MASK) ? Qt::black : Qt::white;
}

} // namespace pga
