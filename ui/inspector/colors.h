#pragma once

#include "core/output/report/palette.h"

#include <QColor>
#include <QPalette>

#include <array>
#include <cmath>

namespace pga {

// Mid tones, which stand out from a light and from a dark background. Red is kept for spills and costs, and amber
// for the selected tensor.
constexpr QColor spillColor(0xdc, 0x45, 0x3d);
constexpr QColor savingColor(0x2f, 0x9e, 0x6b);
constexpr QColor selectionColor(0xff, 0xb3, 0x00);

constexpr QColor colorOf(Lane lane)
{
    constexpr std::array<QColor, laneCount> colors{{{0x35, 0x74, 0xd0},
                                                    {0x4c, 0x96, 0x3c},
                                                    {0x8e, 0x5f, 0xc9},
                                                    {0x9c, 0x73, 0x48},
                                                    {0x72, 0x7c, 0x8a},
                                                    {0x12, 0x8f, 0x98}}};
    return colors[static_cast<std::size_t>(lane)];
}

inline QColor colorOf(Cause cause)
{
    return rgbOf(cause);
}

/// `color` mixed into the palette's background: itself at a strength of 1.
inline QColor faded(const QColor& color, const QPalette& palette, float strength)
{
    const QColor base = palette.color(QPalette::Base);
    return QColor::fromRgbF(std::lerp(base.redF(), color.redF(), strength),
                            std::lerp(base.greenF(), color.greenF(), strength),
                            std::lerp(base.blueF(), color.blueF(), strength));
}

/// A grey between the palette's background and its text.
inline QColor greyOf(const QPalette& palette, float strength)
{
    return faded(palette.color(QPalette::Text), palette, strength);
}

} // namespace pga
