#include "tests/validation/measurements.h"

#include "core/base/support/enum_names.h"
#include "core/base/support/files.h"
#include "core/passes/profile/profile.h"
#include "tests/support/fields.h"
#include "tests/support/paths.h"
#include "tests/validation/kernels.h"

#include <cmath>

namespace pga::validation {
namespace {

using test::fieldsOf;

/// From 0. A tie runs from its fastest time to 2% above that, and its members share their mean rank.
std::vector<double> ranksOf(const std::vector<double>& times)
{
    std::vector<std::size_t> order(times.size());
    std::iota(order.begin(), order.end(), 0);
    std::ranges::sort(order, {}, [&](std::size_t index) { return times[index]; });
    std::vector<double> ranks(times.size());
    for (std::size_t first = 0, end = 0; first < order.size(); first = end) {
        while (end < order.size() && times[order[end]] <= times[order[first]] * 1.02)
            ++end;
        for (std::size_t place = first; place < end; ++place)
            ranks[order[place]] = static_cast<double>(first + end - 1) / 2;
    }
    return ranks;
}

std::vector<double> sortedErrorsOf(const Predictions& predictions)
{
    std::vector<double> errors;
    for (const Prediction& row : predictions)
        errors.push_back(std::abs(row.error()));
    std::ranges::sort(errors);
    return errors;
}

} // namespace

std::vector<Measurement> readMeasurements()
{
    const std::vector<std::string> lines =
        fieldsOf(readFile(test::sourcePath("tests/validation/measurements.csv")), '\n');
    std::vector<Measurement> rows;
    for (const std::string& line : std::span(lines).subspan(1)) {
        const std::vector<std::string> fields = fieldsOf(line, ',');
        rows.push_back({.id = fields.at(0),
                        .family = fields.at(1),
                        .target = fields.at(2),
                        .kernel = fields.at(3),
                        .timed = enumNames<Timed>("total", "cycles", "transfer").find(fields.at(4)).value(),
                        .microseconds = std::stod(fields.at(5)),
                        .hbmBytes = Bytes(fields.at(6).empty() ? 0 : std::stoll(fields.at(6))),
                        .traffic = fields.at(7),
                        .leftOut = fields.at(8)});
    }
    return rows;
}

Module buildKernel(const std::string& description)
{
    KernelTable kernels = tutorialKernels();
    kernels.merge(nkiBenchKernels());
    kernels.merge(attentionKernels());
    const std::vector<std::string> words = fieldsOf(description, ' ');
    Shape shape;
    for (const std::string& word : std::span(words).subspan(1))
        shape.push_back(std::stoll(word));
    return kernels.at(words.at(0))(shape);
}

Prediction predict(const Measurement& measurement, const Analysis& kernel, const Target& target)
{
    Trace trace;
    const Score score = profile(kernel, target, {}, measurement.timed == Timed::Transfer ? &trace : nullptr);
    Cycles time = measurement.timed == Timed::Total ? score.cycles + score.launchOverhead : score.cycles;
    for (const Event& event : trace.events) {
        if (event.lane == Lane::Dma)
            time = event.end - event.start;
    }
    return {measurement, ratio(time, Cycles(1000)), score};
}

Predictions ofFamily(const Predictions& predictions, std::string_view family)
{
    Predictions members = predictions;
    std::erase_if(members, [&](const Prediction& row) { return row.measured.family != family; });
    return members;
}

std::vector<std::string> familiesOf(const Predictions& predictions)
{
    std::vector<std::string> families;
    for (const Prediction& row : predictions) {
        if (std::ranges::count(families, row.measured.family) == 0)
            families.push_back(row.measured.family);
    }
    return families;
}

double errorPercentile(const Predictions& predictions, std::int64_t percent)
{
    return sortedErrorsOf(predictions)
        .at(static_cast<std::size_t>(ceilDiv(std::ssize(predictions) * percent, 100) - 1));
}

double medianError(const Predictions& predictions)
{
    const std::vector<double> errors = sortedErrorsOf(predictions);
    return (errors.at((errors.size() - 1) / 2) + errors.at(errors.size() / 2)) / 2;
}

std::vector<FusionGain> fusionGainsOf(const Predictions& predictions)
{
    // Each unfused row is followed by its twin.
    const Predictions rows = ofFamily(predictions, "attention");
    std::vector<FusionGain> gains;
    for (std::size_t index = 0; index < rows.size(); index += 2) {
        const Prediction& unfused = rows[index];
        const Prediction& fused = rows.at(index + 1);
        gains.push_back({fused.measured.id, unfused.measured.microseconds / fused.measured.microseconds,
                         unfused.microseconds / fused.microseconds});
    }
    return gains;
}

std::optional<double> rankCorrelation(const Predictions& predictions)
{
    std::vector<double> measured;
    std::vector<double> predicted;
    for (const Prediction& row : predictions) {
        measured.push_back(row.measured.microseconds);
        predicted.push_back(row.microseconds);
    }
    measured = ranksOf(measured);
    predicted = ranksOf(predicted);
    const double mean = static_cast<double>(std::ssize(predictions) - 1) / 2;
    const auto covariance = [&](const std::vector<double>& a, const std::vector<double>& b) {
        double sum = 0;
        for (std::size_t index = 0; index < a.size(); ++index)
            sum += (a[index] - mean) * (b[index] - mean);
        return sum;
    };
    const double spread = std::sqrt(covariance(measured, measured) * covariance(predicted, predicted));
    return spread > 0 ? std::optional(covariance(measured, predicted) / spread) : std::nullopt;
}

} // namespace pga::validation
