#pragma once

#include "core/explore/evaluate/subject.h"
#include "core/explore/sweep/sweep_result.h"
#include "core/output/report/table_text.h"

#include <functional>

namespace pga {

/// "4620 instructions, 1189 tensors, ... on trn1", and any partsNote on a line of its own.
std::string overviewText(const Overview& overview);

/// A table with a row for each named score, and given a lower bound, with their distances from it. The bound and any
/// roofline come last.
std::string scoresText(const std::vector<std::pair<std::string, Score>>& scores,
                       const std::optional<LowerBound>& lowerBound = {}, const std::optional<Roofline>& roofline = {});

/// Each note on a line of its own, after a dash.
std::string notesText(const std::vector<std::string>& notes);

/// A figure for each cell under a title. Rows go down and columns across, as grid order has them. `best` gets a star.
std::string mapText(std::string_view title, const Grid& grid, CellId best,
                    const std::function<std::string(CellId)>& textOf);

/// The (PGA) lines in grid order, and then the summary.
std::string sweepText(const Subject& subject, const SweepResult& result);

} // namespace pga
