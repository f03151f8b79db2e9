#include "core/explore/inspect/operator_times.h"

#include <algorithm>

namespace pga {

std::string OperatorTime::label() const
{
    const std::string path = scope.empty() ? name : scope + '/' + name;
    return name.find(type) == std::string::npos ? path + " (" + type + ")" : path;
}

std::vector<OperatorTime> operatorTimesOf(const Inspection& inspection, const PartOutline& part)
{
    std::vector<OperatorTime> times;
    const auto repeated = [&](Cycles cycles) { return cycles * part.repeats; };
    for (const ModelOperatorId id : inspection.operators.costliest) {
        const OperatorCosts& costs = inspection.operators[id].costs;
        if (costs.exposed == Cycles())
            break;
        const ModelOperator& source = inspection.sourceOf(id);
        OperatorTime& time =
            times.emplace_back(OperatorTime{(part.name.empty() ? "" : part.name + ": ") + inspection.nameOf(id),
                                            source.type, source.scope, repeated(costs.exposed)});
        std::ranges::transform(costs.exposedBy.cycles, time.by.cycles.begin(), repeated);
        std::ranges::transform(costs.exposedOn, time.on.begin(), repeated);
    }
    return times;
}

std::vector<OperatorTime> operatorTimesOf(const Subject& subject, const Splitting& splitting,
                                          const std::stop_token& stop)
{
    std::vector<OperatorTime> times;
    for (const PartId id : subject.studies.ids()) {
        std::ranges::move(
            operatorTimesOf(*inspect(subject.studies[id], splitting, stop, {}), subject.overview.parts[id]),
            std::back_inserter(times));
    }
    std::ranges::stable_sort(times, std::greater(), &OperatorTime::cycles);
    return times;
}

} // namespace pga
