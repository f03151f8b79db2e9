#pragma once

#include "ui/summary_panel.h"

namespace pga {

// The summary's figures as Qt's rich text.

/// Tiles of the key figures, and under them one stacked bar of the time, `width` pixels wide.
QString overviewHtml(const SummaryContent& content, int width);

QString scoresHtml(const SummaryContent::Table& table, const QPalette& palette);

} // namespace pga
