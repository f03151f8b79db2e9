#include "core/frontend/hlo/counters.h"

#include "core/frontend/import/arithmetic.h"
#include "core/frontend/import/trip_count.h"

#include <algorithm>

namespace pga::hlo {

Counters::Counters(Composer& graph, States states)
    : m_graph(graph)
    , m_states(std::move(states))
{
}

Value Counters::advanced(const States& states, std::int64_t trip) const
{
    const Value& latest = states[2];
    const auto isAlike = [&](const Value& state) {
        return state.isArray() == latest.isArray() && state.members().size() == latest.members().size();
    };
    if (!std::ranges::all_of(states, isAlike))
        return latest;
    m_graph.spend(1);
    if (!latest.isArray()) {
        std::vector<Value> members(latest.members().size());
        for (std::size_t index = 0; index < members.size(); ++index)
            members[index] =
                advanced({states[0].members()[index], states[1].members()[index], latest.members()[index]}, trip);
        return Value::tuple(std::move(members));
    }
    const std::optional<double> first = m_graph.uniformValueOf(states[0].node());
    const std::optional<double> step =
        evenStepOf(first, m_graph.uniformValueOf(states[1].node()), m_graph.uniformValueOf(latest.node()));
    if (!first || !step)
        return latest;
    const Shape shape = m_graph.shapeOf(latest.node());
    const TypeRange range = rangeOf(shape.dtype);
    const double value = *first + *step * static_cast<double>(trip);
    return m_graph.splat(std::clamp(value, range.lowest, range.highest), shape);
}

std::optional<std::int64_t> Counters::tripCount(const Condition& goesOn) const
{
    return searchTripCount(1, [&](std::int64_t trip) {
        const Composer::Mark mark = m_graph.mark();
        const std::optional<double> answer = goesOn(stateBefore(trip));
        m_graph.rollBack(mark);
        return answer;
    });
}

} // namespace pga::hlo
