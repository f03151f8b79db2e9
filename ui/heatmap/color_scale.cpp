#include "ui/heatmap/color_scale.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <span>

namespace pga {
namespace {

/// Differences as small as a near-tie's must not span the whole scale, or noise would look like a result.
constexpr double narrowestSpan = 0.05;

/// Samples of viridis (van der Walt and Smith, CC0).
constexpr std::array<QRgb, 9> sequential{0x440154, 0x472d7b, 0x3b528b, 0x2c728e, 0x21918c,
                                         0x28ae80, 0x5ec962, 0xaddc30, 0xfde725};
constexpr std::array<QRgb, 5> diverging{0x440154, 0x9a7cb8, 0xeeeeea, 0xb4dd78, 0x4fb548};

QColor sample(std::span<const QRgb> stops, double share)
{
    const double place = std::clamp(share, 0.0, 1.0) * static_cast<double>(stops.size() - 1);
    const std::size_t below = std::min(static_cast<std::size_t>(place), stops.size() - 2);
    const auto blend = [&](int (*channel)(QRgb)) {
        return qRound(std::lerp(channel(stops[below]), channel(stops[below + 1]), place - static_cast<double>(below)));
    };
    return {blend(qRed), blend(qGreen), blend(qBlue)};
}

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
{
    if (m_isRatio)
        m_range = {std::min(m_range.lowest, 1.0), std::max(m_range.highest, 1.0)};
    else if (m_range.lowest < m_range.highest && m_higherIsBetter)
        m_range.lowest = std::min(m_range.lowest, m_range.highest * (1 - narrowestSpan));
    else if (m_range.lowest < m_range.highest)
        m_range.highest = std::max(m_range.highest, m_range.lowest * (1 + narrowestSpan));
}

QColor ColorScale::colorOf(double value) const
{
    double share = 0.5;
    if (m_isRatio)
        share += logRatio(value) / 2 / std::max({narrowestSpan, -logRatio(m_range.lowest), logRatio(m_range.highest)});
    else if (m_isLogarithmic)
        share = std::log(std::max(value, m_range.lowest) / m_range.lowest) / std::log(m_range.highest / m_range.lowest);
    else if (m_range.lowest < m_range.highest)
        share = (value - m_range.lowest) / (m_range.highest - m_range.lowest);
    const double goodness = m_higherIsBetter ? share : 1 - share;
    return m_isRatio ? sample(diverging, goodness) : sample(sequential, goodness);
}

QColor inkOn(const QColor& background)
{
    const double brightness = 0.299 * background.redF() + 0.587 * background.greenF() + 0.114 * background.blueF();
    return brightness > 0.47 ? Qt::black : Qt::white;
}

} // namespace pga
