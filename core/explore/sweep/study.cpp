#include "core/explore/sweep/study.h"

#include "core/passes/profile/hbm_use.h"
#include "core/passes/profile/profile.h"

namespace pga {

Study::Study(std::shared_ptr<const Module> module, Target target, SplitLimits limits, const std::stop_token& stop)
    : m_module(std::move(module))
    , m_target(std::move(target))
    , m_limits(std::move(limits))
    , m_analysis(std::make_shared<Analysis>(*m_module, stop, linkLimitFor(*m_module)))
    , m_splitter(std::make_shared<Splitter>(*m_analysis, m_limits, stop))
    , m_stats(statsOf(*m_analysis))
    , m_lowerBound(lowerBoundOf(*m_analysis, m_target, stop))
    , m_residentHbm(residentHbmOf(*m_module))
{
    setPremises({{.target = m_target.name, .limits = m_limits}});
}

Overview Study::overview() const
{
    Overview overview{m_stats, premises(), isLowered(), m_lowerBound, roofline()};
    overview.parts[PartId(0)].instructions = m_stats.instructions;
    return overview;
}

Score Study::baseline(const std::stop_token& stop) const
{
    return profile(*m_analysis, m_target, stop);
}

FusedModule Study::apply(const Plan& plan, const std::stop_token& stop) const
{
    return fuse(split(*m_analysis, plan, stop), m_target, stop);
}

Module Study::apply(Knobs knobs, const std::stop_token& stop) const
{
    return std::move(*apply(m_splitter->plan(knobs, stop), stop).module);
}

std::shared_ptr<const Module> Study::moduleOf(std::optional<Knobs> knobs, const std::stop_token& stop) const
{
    return knobs ? std::make_shared<const Module>(apply(*knobs, stop)) : m_module;
}

Score Study::score(const Plan& plan, const std::stop_token& stop) const
{
    return profile(*apply(plan, stop).analysis, m_target, stop);
}

Cell Study::evaluate(Knobs knobs, const std::stop_token& stop) const
{
    const Plan plan = m_splitter->plan(knobs, stop);
    Cell cell = unscoredCell(*m_module, knobs, plan);
    cell.score = score(plan, stop);
    return cell;
}

Cell unscoredCell(const Module& module, Knobs knobs, const Plan& plan)
{
    Cell cell{.knobs = knobs, .plan = plan.key(), .refusedForDuplication = plan.refusedForDuplication};
    for (const TensorId id : plan.groupings.ids()) {
        const Grouping* grouping = plan.groupings[id];
        if (grouping && !grouping->onlyRenames && (grouping->figures.pieces > 1 || !module.tensors[id].onChip())) {
            ++cell.splitTensors;
            cell.pieces += grouping->figures.pieces;
        }
    }
    return cell;
}

} // namespace pga
