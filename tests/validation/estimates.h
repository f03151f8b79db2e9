#pragma once

#include "core/explore/evaluate/subject.h"

namespace pga::validation {

/// A sweep by parts beside that of the whole, on trn1.
struct Estimate {
    std::string name{};
    std::size_t instructions = 0; ///< Of the whole.
    std::size_t distinctInstructions = 0;
    std::int64_t runs = 0; ///< Of all parts. 1 if no cut was made after all.
    /// The largest error of cycles among the baseline, the stock cell and two corners of the grid. 0.1 is a tenth too
    /// many.
    double error = 0;
    bool givesSameAdvice = true;
};

/// With the limit for one sweep lowered to a third of the whole's instructions, so that it goes by parts. Nothing if it
/// has under 1,000 instructions, or an infeasible score.
std::optional<Estimate> estimateOf(const std::string& name, const Subject& whole);

/// The same for a large random graph.
std::optional<Estimate> estimateOfRandomGraph(std::uint32_t seed);

/// A random loop that is folded since the limit on nodes is lowered, beside the same loop unrolled.
Estimate estimateOfRandomLoop(std::uint32_t seed);

/// The share of them whose error is at most `most` either way.
double shareWithin(const std::vector<Estimate>& estimates, double most);

} // namespace pga::validation
