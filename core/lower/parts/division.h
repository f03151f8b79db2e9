#pragma once

#include "core/lower/parts/digits.h"
#include "core/lower/parts/survey.h"

namespace pga::parting {

/// Which piece each step goes to, and how it is sliced there. A piece's steps are all sliced, or none is.
struct Division {
    IdVector<StepId, std::size_t> placeOf{}; ///< The pieces run in this order. Numbers may be left out.
    IdVector<StepId, std::optional<Slicing>> slicings{}; ///< Empty if nothing is sliced.
    SliceSize size{};
};

/// In the order in which they run. Slices that do not come out even are followed by a piece for the rest.
std::vector<Piece> piecesOf(const Survey& survey, const Division& division);
/// Pieces of whole steps, from each cut to the next. `cuts` ascend.
std::vector<Piece> piecesAt(const Survey& survey, const std::vector<StepId>& cuts);

} // namespace pga::parting
