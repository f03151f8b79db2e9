#pragma once

#include "core/base/analysis/analysis.h"
#include "core/machine/target/target.h"
#include "core/passes/profile/score.h"

namespace pga::validation {

/// What a published time covers.
enum class Timed : std::uint8_t {
    Total, ///< With the launch.
    Cycles, ///< From the first trigger to the last packet.
    Transfer, ///< The busy time of the one transfer.
};

/// A row of measurements.csv.
struct Measurement {
    std::string id;
    std::string family;
    std::string target;
    std::string kernel; ///< A name from kernels.h and its shape.
    Timed timed = Timed::Total;
    double microseconds = 0;
    Bytes hbmBytes; ///< Zero if not published.
    std::string traffic; ///< By the hardware's counters: "as written", "rewritten" or "spills".
    std::string leftOut; ///< The reason, if the row is not rebuilt.
};

/// All the rows, with those that are left out.
std::vector<Measurement> readMeasurements();

/// From a name and a shape, such as "vector_add 25600 128 1".
Module buildKernel(const std::string& description);

struct Prediction {
    Measurement measured;
    double microseconds = 0;
    Score score;

    /// Positive if the model is too slow.
    double error() const { return microseconds / measured.microseconds - 1; }
    double trafficError() const { return ratio(score.hbmBytes, measured.hbmBytes) - 1; }
};

using Predictions = std::vector<Prediction>;

Prediction predict(const Measurement& measurement, const Analysis& kernel, const Target& target);

Predictions ofFamily(const Predictions& predictions, std::string_view family);
/// In order of first appearance.
std::vector<std::string> familiesOf(const Predictions& predictions);

/// The least absolute error that `percent` of the rows stay within.
double errorPercentile(const Predictions& predictions, std::int64_t percent);

/// Of the absolute errors; the mean of the middle two, for an even number.
double medianError(const Predictions& predictions);

/// How many times faster a fused kernel is than its unfused twin.
struct FusionGain {
    std::string id; ///< Of the fused row.
    double measured = 0;
    double predicted = 0;

    double error() const { return predicted / measured - 1; }
};

std::vector<FusionGain> fusionGainsOf(const Predictions& predictions);

/// Spearman's, with times within 2% of each other as ties. Nothing if either side is all one tie.
std::optional<double> rankCorrelation(const Predictions& predictions);

} // namespace pga::validation
