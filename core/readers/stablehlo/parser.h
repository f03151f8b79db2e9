#pragma once

#include "core/readers/stablehlo/syntax.h"

#include <stop_token>

namespace pga::stablehlo {

/// Whether `start`, the first part of a file, opens as MLIR text does.
bool looksLikeText(std::string_view start);

/// The result points into `text`. Throws Error, with a line and column, or Stopped.
Module parseText(std::string_view text, const std::stop_token& stop = {});

} // namespace pga::stablehlo
