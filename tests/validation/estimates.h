#pragma once

#include "tests/support/shared_models.h"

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

/// Each graph is swept whole, and by parts with the limit for one sweep lowered to a third of its instructions. One
/// that has under 1,000 of them, an infeasible score, or too many to take whole is left out.
std::vector<Estimate> estimatesOfModels(const std::vector<test::SharedModel>& models);

/// The same for the large random graphs of these seeds.
std::vector<Estimate> estimatesOfRandomGraphs(std::uint32_t first, std::uint32_t last);

/// Random loops that are folded since the limit on nodes is lowered, beside the same loops unrolled.
std::vector<Estimate> estimatesOfRandomLoops(std::uint32_t first, std::uint32_t last);

/// The share of them whose error is at most `most` either way.
double shareWithin(const std::vector<Estimate>& estimates, double most);

} // namespace pga::validation
