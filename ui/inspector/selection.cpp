#include "ui/inspector/selection.h"

#include "core/explore/inspect/inspection.h"

namespace pga {

Selection Selection::of(const Inspection& inspection, ModelOperatorId id)
{
    return id.valid() ? Selection{.modelOperator = id, .tensor = inspection.operators[id].result, .isOfOperator = true}
                      : Selection();
}

Selection Selection::of(const Inspection& inspection, TensorId id)
{
    if (!id.valid())
        return {};
    // An input belongs to no operator that does anything, so it stands for the first one that reads it.
    const Tensor& tensor = inspection.study.module().tensors[id];
    const std::span<const EventId> events = inspection.eventsOf[id];
    if ((tensor.kind == TensorKind::Input || tensor.kind == TensorKind::Constant) && !events.empty())
        return {inspection.operatorOf(inspection.timeline.events[events.front()]), id};
    return {inspection.operators.rowOf(tensor.modelOperator), id};
}

Selection Selection::of(const Inspection& inspection, EventId id)
{
    if (!id.valid())
        return {};
    const Event& event = inspection.timeline.events[id];
    return {inspection.operatorOf(event), inspection.subjectOf(event), id};
}

} // namespace pga
