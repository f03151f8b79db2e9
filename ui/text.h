#pragma once

#include "core/base/support/units.h"
#include "core/explore/settings/grid.h"

#include <QStringList>

#include <string_view>

class QFontMetrics;

namespace pga {

// The window's text is English with decimal points, whatever the locale, so that it matches what `pga` prints.
using namespace Qt::StringLiterals;

/// For showing: characters that are invisible, or turn the text's direction, become escapes.
QString toQString(std::string_view utf8);
/// For text that is copied or read back.
QString exactQString(std::string_view utf8);
QStringList toQStrings(const std::vector<std::string>& utf8);

/// A line for each of the first few warnings, each after a line break, for the foot of a picture.
QString warningLines(const std::vector<std::string>& warnings);

// The formats of core/base/support/figures.h.
QString grouped(std::int64_t number);
QString countText(double count);
QString bytesText(Bytes bytes);
QString durationText(Cycles time);
QString percentText(double share);

/// How far `cycles` lie over a positive `bound`: "+12.5%".
QString excessText(Cycles cycles, Cycles bound);

/// "1.30"
QString thresholdText(Threshold threshold);

/// "(2560, 1.30)"
QString knobsText(Knobs knobs);

/// An axis's value as the maps show it.
QString valueText(const Axis& axis, std::size_t index);
/// "(2560, 1.30)" or "(8, trn2)"
QString cellText(const Grid& grid, CellId cell);
/// "level 2560, threshold 1.30"
QString pointText(const Grid& grid, CellId cell);

/// In at most `width` pixels. A path keeps its end, a name its number, and a sentence its start.
QString elidedName(const QString& text, const QFontMetrics& metrics, int width);

/// A tool tip that shows `text` as it is, with its line breaks, even if it looks like markup.
QString plainToolTip(const QString& text);

/// Qt takes "[*]" in a title for its own placeholder.
QString plainWindowTitle(QString text);

/// A menu entry that shows `text` as it is, even if it has ampersands.
QString plainMenuText(QString text);

} // namespace pga
