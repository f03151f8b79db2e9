#include "core/explore/sweep/settings.h"

#include "core/base/support/error.h"

#include <fmt/core.h>

#include <algorithm>

namespace pga {
namespace {

void requireSetting(bool holds, const std::string& key, const std::string& wanted)
{
    if (!holds)
        throw Error(ErrorKind::BadSetting, key, "this should be " + wanted);
}

template <typename Value>
void validateAxis(const std::string& key, const std::vector<Value>& values, Value least, Value most,
                  const std::string& range)
{
    requireSetting(!values.empty() && values.size() <= maxValuesPerKnob, key,
                   fmt::format("1 to {} values, not {}", maxValuesPerKnob, values.size()));
    requireSetting(std::ranges::adjacent_find(values, std::greater_equal()) == values.end(), key,
                   "ascending, without repeats");
    requireSetting(values.front() >= least && values.back() <= most, key, range);
}

} // namespace

void validate(const SweepSettings& settings)
{
    const std::string byteRange = fmt::format("from 1 to {} bytes", maxPieceBytes.value);
    validateAxis("levels", settings.grid.levels, Bytes(1), maxPieceBytes, byteRange);
    validateAxis("thresholds", settings.grid.thresholds, Threshold(), maxThreshold,
                 fmt::format("from 1 to {}", maxThreshold.factor()));
    requireSetting(settings.limits.budget >= Bytes(1) && settings.limits.budget <= maxPieceBytes, "budget", byteRange);
    requireSetting(settings.schedule <= maxScheduleSeed, "schedule", fmt::format("at most {}", maxScheduleSeed));

    const LoadOptions& load = settings.load;
    for (const auto& [name, size] : load.dimensions)
        requireSetting(size >= 0 && size <= maxDimension, "dim." + name, fmt::format("from 0 to {}", maxDimension));
    requireSetting(!load.floatType || isHalfFloat(*load.floatType) || load.floatType == DType::Float32, "dtype",
                   "bfloat16, float16 or float32");
    requireSetting(!load.operators || load.operators->first <= load.operators->last, "ops", "an ascending range");
}

} // namespace pga
