#pragma once

#include "core/lower/parts/pricing.h"
#include "core/lower/parts/survey.h"

namespace pga::parting {

/// One way to make smaller pieces of a piece.
struct Way {
    std::vector<Piece> pieces{};
    double error = 0; ///< The share by which their price misses that of the piece.
    double saving = 0; ///< The share of its instructions that they need not score, since they are alike.
};

/// Finds and prices the ways to divide a piece. It remembers them for like pieces. All that it does may throw Stopped.
class Divider {
public:
    Divider(Pricer& pricer, Work modelWork, std::stop_token stop);

    /// Cuts between repeats, which are joined while that leaves pieces of at most `limit` instructions. `isNested` says
    /// that the piece lies in something that repeats. Nothing if there are none.
    std::optional<Way> repeatsOf(const Piece& piece, double limit, bool isNested);
    /// The slices that save most for their error. Nothing if none save much.
    const std::optional<Way>& slicesOf(const Piece& piece);
    /// The cheapest cut in two. Nothing for a single operator.
    const std::optional<Way>& halvesOf(const Piece& piece);

private:
    std::vector<StepId> cutsForRepeats(const Survey& survey, bool isNested) const;
    Way priced(const Piece& whole, std::vector<Piece> pieces);

    Pricer& m_pricer;
    Work m_modelWork;
    std::stop_token m_stop;
    std::map<std::uint64_t, std::optional<Way>> m_slices; // By likeness, as is the next.
    std::map<std::uint64_t, std::optional<Way>> m_halves;
};

} // namespace pga::parting
