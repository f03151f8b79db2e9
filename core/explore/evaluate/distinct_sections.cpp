#include "core/explore/evaluate/distinct_sections.h"

#include "core/base/analysis/module_stats.h"
#include "core/base/support/stop.h"
#include "core/passes/fuse/fuse.h"
#include "core/passes/profile/hbm_use.h"
#include "core/passes/profile/profile.h"

namespace pga {

DistinctSections::DistinctSections(const Sections& sections, const std::stop_token& stop)
{
    for (const SectionId id : sections.ids()) {
        throwIfStopped(stop);
        CutOut cut = sections.cutOut(id);
        const auto like =
            std::ranges::find_if(m_kinds, [&](const Kind& kind) { return areAlike(*kind.module, cut.module); });
        const KindId kind(static_cast<std::size_t>(like - m_kinds.begin()));
        if (like == m_kinds.end()) {
            Kind made{.module = std::make_unique<const Module>(std::move(cut.module))};
            made.analysis = std::make_unique<const Analysis>(*made.module, stop);
            made.ioBytes = ioBytesOf(*made.analysis);
            made.residentHbm = residentHbmOf(*made.module);
            m_kinds.add(std::move(made));
        }
        m_sections.add({kind, std::move(cut.wholeTensors), sections.sharedBytesIn(id)});
    }
}

DistinctSections::Job DistinctSections::jobOf(const Section& section, const Plan* plan, const Target& target)
{
    if (plan == nullptr)
        return {{target.scheduleSeed, section.kind, {}}};
    // A grouping speaks of a tensor's accesses by their ranks, so it fits the same tensor of a section that is alike.
    Plan own;
    own.groupings.reserve(section.wholeTensors.size());
    for (const TensorId tensor : section.wholeTensors)
        own.groupings.add(plan->groupings[tensor]);
    return {{target.scheduleSeed, section.kind, own.key()}, std::move(own)};
}

Score DistinctSections::scoreOf(const Job& job, const Target& target, const std::stop_token& stop)
{
    const Analysis& analysis = *m_kinds[std::get<KindId>(job.key)].analysis;
    const auto simulate = [&] {
        return job.plan ? profile(*fuse(split(analysis, *job.plan, stop), target, stop).analysis, target, stop)
                        : profile(analysis, target, stop);
    };
    return m_scores.of(job.key, simulate, stop);
}

std::optional<Score> DistinctSections::score(const Plan* plan, const Target& target, Score unrun,
                                             const std::stop_token& stop)
{
    // Before it waits for what another thread is simulating, it does all that nobody is.
    IdVector<SectionId, Job> jobs;
    for (const Section& section : m_sections) {
        const Job& job = jobs[jobs.add(jobOf(section, plan, target))];
        if (!m_scores.isUnderWay(job.key))
            scoreOf(job, target, stop);
    }

    Score sum = std::move(unrun);
    // The engines hear of each barrier a moment after it.
    sum.cycles = target.handover * (std::ssize(m_sections) - 1);
    Bytes peakScratch;
    for (const SectionId id : jobs.ids()) {
        const Section& section = m_sections[id];
        const Kind& kind = m_kinds[section.kind];
        const Score own = scoreOf(jobs[id], target, stop);
        if (!own.feasible() || own.ioBytes != kind.ioBytes)
            return std::nullopt;
        sum.cycles += own.cycles;
        sum.hbmBytes += own.hbmBytes;
        sum.spillBytes += own.spillBytes;
        sum.approximatedCycles += own.approximatedCycles;
        sum.peakSbuf = std::max(sum.peakSbuf, own.peakSbuf);
        peakScratch = std::max(peakScratch, own.peakHbm - kind.residentHbm + section.sharedBytes);
    }
    sum.peakHbm += peakScratch;
    return sum;
}

} // namespace pga
