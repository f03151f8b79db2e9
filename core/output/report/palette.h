#pragma once

#include "core/explore/inspect/causes.h"

#include <algorithm>
#include <cmath>
#include <span>

namespace pga {

// The colours that the window and the pages share.

/// 0xRRGGBB
using Rgb = std::uint32_t;

/// Mid tones, which stand out from a light and from a dark background. Work is cool, and losses are warm or grey.
constexpr Rgb rgbOf(Cause cause)
{
    constexpr std::array<Rgb, causeCount> colors{0x3574d0, 0x6aa3e8, 0x8e5fc9, 0x128f98, 0xe07f26, 0xb8508f,
                                                 0xb9a12e, 0x9c7348, 0xe58fb0, 0xdc453d, 0x8a929c, 0x5f6b4f};
    return colors[static_cast<std::size_t>(cause)];
}

/// From the first of evenly spaced stops at 0 to the last at 1.
inline Rgb rgbBetween(std::span<const Rgb> stops, double share)
{
    const double place = std::clamp(share, 0.0, 1.0) * static_cast<double>(stops.size() - 1);
    const std::size_t below = std::min(static_cast<std::size_t>(place), stops.size() - 2);
    Rgb color = 0;
    for (const unsigned shift : {16U, 8U, 0U}) {
        const double channel = std::lerp(stops[below] >> shift & 0xFFU, stops[below + 1] >> shift & 0xFFU,
                                         place - static_cast<double>(below));
        color |= static_cast<Rgb>(std::lround(channel)) << shift;
    }
    return color;
}

/// Samples of viridis (van der Walt and Smith, CC0), from the worst value to the best.
constexpr std::array<Rgb, 9> heatStops{0x440154, 0x472d7b, 0x3b528b, 0x2c728e, 0x21918c,
                                       0x28ae80, 0x5ec962, 0xaddc30, 0xfde725};
/// For ratios, which are pale at 1.
constexpr std::array<Rgb, 5> ratioStops{0x440154, 0x9a7cb8, 0xeeeeea, 0xb4dd78, 0x4fb548};

/// For all cells of a map in which no value differs by more than chance.
constexpr Rgb calmColor = 0xb9d8cf;

/// The colours span at least this share of a map's best value, so that noise does not look like a result.
constexpr double narrowestHeatSpan = 0.3;

/// Whether black is easier to read on it than white.
constexpr bool isLight(Rgb color)
{
    return 299 * (color >> 16U) + 587 * (color >> 8U & 0xFFU) + 114 * (color & 0xFFU) > 120'000;
}

constexpr Rgb inkOn(Rgb color)
{
    return isLight(color) ? 0 : 0xffffff;
}

} // namespace pga
