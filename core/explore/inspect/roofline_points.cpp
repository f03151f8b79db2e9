#include "core/explore/inspect/roofline_points.h"

#include <algorithm>
#include <cmath>
#include <limits>

namespace pga {

std::vector<RooflinePoint> rooflinePointsOf(const Inspection& run)
{
    // Where no operator stands out, none should look as if it did.
    Cycles longest = std::max(run.score.cycles / 12, Cycles(1));
    for (const ModelOperatorId id : run.operators.costliest)
        longest = std::max(longest, run.operators[id].costs.time());
    std::vector<RooflinePoint> points;
    for (const ModelOperatorId id : run.operators.costliest) {
        const OperatorCosts& costs = run.operators[id].costs;
        if (costs.operations == 0 || costs.time() == Cycles())
            continue;
        const double intensity = costs.hbmBytes > Bytes() ? costs.operations / static_cast<double>(costs.hbmBytes.value)
                                                          : std::numeric_limits<double>::infinity();
        points.push_back({id, intensity, costs.operations / static_cast<double>(costs.time().value) / 1000,
                          std::sqrt(ratio(costs.time(), longest)), costs.limit()});
    }
    return points;
}

std::array<Ceiling, 3> ceilingsOf(const Target& target)
{
    return {{{"bfloat16 matmuls", peakTeraflopsOf(DType::BFloat16, target)},
             {"float32 matmuls", peakTeraflopsOf(DType::Float32, target)},
             {"Vector engine", static_cast<double>(partitionCount * target.vectorClock.megahertz) / 1e6}}};
}

} // namespace pga
