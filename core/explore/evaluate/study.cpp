#include "core/explore/evaluate/study.h"

#include "core/base/support/error.h"
#include "core/explore/evaluate/distinct_sections.h"
#include "core/passes/profile/hbm_use.h"
#include "core/passes/profile/profile.h"

namespace pga {

/// By the schedule, and the plan unless it is the baseline.
class Study::Scores : public ScoreCache<std::pair<std::uint64_t, std::optional<PlanKey>>> {
public:
    Scores(const Analysis& analysis, const Target& target, const std::stop_token& stop)
    {
        if (const Sections sections(analysis.module); sections.count() > 1) {
            m_sections.emplace(sections, stop);
            m_unrun = unrunScore(analysis, target);
        }
    }

    /// Nothing if the whole module has to be simulated.
    std::optional<Score> bySections(const Plan* plan, const Target& target, const std::stop_token& stop)
    {
        return m_sections ? m_sections->score(plan, target, m_unrun, stop) : std::nullopt;
    }

private:
    std::optional<DistinctSections> m_sections;
    Score m_unrun;
};

Study::Study(std::shared_ptr<const Module> module, Target target, SplitLimits limits, const std::stop_token& stop,
             std::shared_ptr<const Program> program)
    : m_module(std::move(module))
    , m_program(std::move(program))
    , m_target(std::make_shared<const Target>(std::move(target)))
    , m_limits(std::move(limits))
    , m_analysis(std::make_shared<Analysis>(*m_module, stop, linkLimitFor(*m_module)))
    , m_splitter(std::make_shared<Splitter>(*m_analysis, m_limits, stop))
    , m_stats(std::make_shared<const ModuleStats>(statsOf(*m_analysis)))
    , m_lowerBound(m_program ? lowerBoundOf(*m_module, *m_program, *m_target, stop)
                             : lowerBoundOf(*m_analysis, *m_target, stop))
    , m_residentHbm(residentHbmOf(*m_module))
    , m_premises(std::make_shared<const Premises>(Premises{{.target = m_target->name, .limits = m_limits}}))
    , m_scores(std::make_shared<Scores>(*m_analysis, *m_target, stop))
{
}

Study Study::withLimits(SplitLimits limits, const std::stop_token& stop) const
{
    Study study = *this;
    if (limits != m_limits)
        study.m_splitter = std::make_shared<Splitter>(*m_analysis, limits, stop);
    study.m_limits = std::move(limits);
    return study;
}

Study Study::withSchedule(std::uint64_t seed) const
{
    Study study = *this;
    if (seed != m_target->scheduleSeed) {
        Target target = *m_target;
        target.scheduleSeed = seed;
        study.m_target = std::make_shared<const Target>(std::move(target));
    }
    return study;
}

Study Study::onTarget(Target target, const std::stop_token& stop) const
{
    return target == *m_target ? *this : Study(m_module, std::move(target), m_limits, stop, m_program);
}

void Study::refuseUnlessTiles(std::string_view what) const
{
    if (const std::string& fault = m_module->tables->fault; !fault.empty())
        throw Error(ErrorKind::Invalid, {}, "the kernel cannot be " + std::string(what) + ": " + fault);
    if (m_program)
        throw Error(ErrorKind::Unsupported, {},
                    "a NEFF can be replayed, but not " + std::string(what)
                        + ", since it names no tensors on chip; open the graph or the BIR that it was compiled from");
}

Overview Study::overview() const
{
    Overview overview{stats(), premises(), isLowered(), m_lowerBound, roofline()};
    overview.parts[PartId(0)].instructions = stats().instructions;
    overview.compiledBy = m_module->tables->compiledBy;
    return overview;
}

Score Study::baseline(const std::stop_token& stop) const
{
    return m_scores->of(
        {target().scheduleSeed, std::nullopt},
        [&] {
            if (m_program)
                return replay(*m_analysis, *m_program, target(), stop);
            const std::optional<Score> sum = m_scores->bySections(nullptr, target(), stop);
            return sum ? *sum : profile(*m_analysis, target(), stop);
        },
        stop);
}

FusedModule Study::apply(const Plan& plan, const std::stop_token& stop) const
{
    if (m_program) {
        FusedModule same{std::make_unique<Module>(*m_module), {}};
        same.analysis = std::make_unique<Analysis>(*same.module, stop);
        return same;
    }
    return fuse(split(*m_analysis, plan, stop), target(), stop);
}

Module Study::apply(Knobs knobs, const std::stop_token& stop) const
{
    return std::move(*apply(m_splitter->plan(knobs, stop), stop).module);
}

std::shared_ptr<const Module> Study::moduleOf(const Splitting& splitting, const std::stop_token& stop) const
{
    return isBaseline(splitting) ? m_module : std::make_shared<const Module>(apply(std::get<Knobs>(splitting), stop));
}

Score Study::score(const Plan& plan, const std::stop_token& stop) const
{
    if (m_program)
        return baseline(stop);
    return m_scores->of(
        {target().scheduleSeed, plan.key()},
        [&] {
            const std::optional<Score> sum = m_scores->bySections(&plan, target(), stop);
            return sum ? *sum : profile(*apply(plan, stop).analysis, target(), stop);
        },
        stop);
}

Score Study::score(const Splitting& splitting, const std::stop_token& stop) const
{
    return isBaseline(splitting) ? baseline(stop) : evaluate(std::get<Knobs>(splitting), stop).score;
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
