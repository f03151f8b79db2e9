#pragma once

#include "ui/heatmap/heatmap.h"

#include <QColor>

namespace pga {

/// The colours of a heatmap's values. Plain values run from dark violet (worst) to yellow (best), with lightness
/// rising all the way, so the order survives colour blindness and grey print. Ratios are pale at 1, and run to violet
/// where they are worse and to green where they are better.
class ColorScale {
public:
    explicit ColorScale(const Heatmap& map);

    /// What the colour bar spans. It is empty if the map is flat.
    ValueRange range() const { return m_range; }
    bool isLogarithmic() const { return m_isLogarithmic; }
    QColor colorOf(double value) const;

private:
    ValueRange m_range;
    bool m_higherIsBetter;
    bool m_isRatio;
    bool m_isLogarithmic;
    bool m_isFlat;
};

/// Black or white, whichever is easier to read on `background`.
QColor inkOn(const QColor& background);

} // namespace pga
