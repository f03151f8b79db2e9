#pragma once

#include "core/explore/evaluate/subject.h"
#include "core/explore/sweep/sweep_result.h"

namespace pga {

/// What decides which axes an input can have, and with which values.
struct AxisOffer {
    std::vector<std::string> dimensions{}; ///< Those that follow no other.
    std::map<std::string, std::int64_t> sizes{}; ///< What they are now, where that is known.
    const Reader* reader = nullptr; ///< Null for a suite.
    bool hasGraph = true;
    bool isKernel = false;
    Point parameters{}; ///< A kernel's scalars and constants, with their values. Counts come first.

    bool operator==(const AxisOffer&) const = default;
};

AxisOffer axisOfferOf(const Subject& subject);
/// For a suite, whose modules are not open: the dimensions that are bound, or else a batch.
AxisOffer axisOfferOf(const SweepSettings& settings);

/// The dimension that is its batch. Empty if it has none.
std::string batchOf(const AxisOffer& offer);

/// A map that people often want.
struct Question {
    std::string name; ///< "SBUF against bandwidth"
    std::optional<Grid> grid{}; ///< Nothing if it does not apply to this model.
    std::string whyNot{}; ///< Then the reason, and for a static export the line of Python that helps.
};

/// Always the same ones, the splitter's knobs first. A kernel with a parameter has one more.
std::vector<Question> questionsFor(const AxisOffer& offer);

/// Of the first two, or a curve of the only one. Nothing if there is none.
std::optional<Question> questionOnParameters(const AxisOffer& offer);
/// "The kernel's own parameters can be axes: TILES_M and TILES_N." Empty if it has none.
std::string parametersNote(const AxisOffer& offer);

/// The names of the settings that can be axes for it. Those that are most asked for come first.
std::vector<std::string> axisNamesFor(const AxisOffer& offer);
/// One of those, with values that suit the model.
Axis usualAxisOf(const AxisOffer& offer, const std::string& name);

/// If the sweep is of the knobs, and every cell is a near-tie: a map along the resource that limits the run, which
/// therefore is not flat.
std::optional<Question> questionAfterFlatMap(const Overview& overview, const SweepResult& result);

} // namespace pga
