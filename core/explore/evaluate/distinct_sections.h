#pragma once

#include "core/base/analysis/sections.h"
#include "core/explore/evaluate/score_cache.h"
#include "core/machine/target/target.h"
#include "core/passes/split/splitter.h"

namespace pga {

/// Scores a module of several sections without ever making its split whole. Sections that are alike and have the same
/// decisions are simulated once, for all plans. The sum is exactly what the profiler says of the whole.
/// Any number of threads may use it at once, for one target under any schedule.
class DistinctSections {
public:
    DistinctSections(const Sections& sections, const std::stop_token& stop);

    /// With no plan, of the baseline. `unrun` has what is known of the whole before a run.
    /// Nothing where only the whole can tell: if a section is infeasible, or no longer reads all that it did.
    std::optional<Score> score(const Plan* plan, const Target& target, Score unrun, const std::stop_token& stop);

private:
    using KindId = Id<struct SectionKindTag>;

    /// The first of some sections that are alike.
    struct Kind {
        std::unique_ptr<const Module> module;
        std::unique_ptr<const Analysis> analysis;
        Bytes ioBytes;
        Bytes residentHbm;
    };

    struct Section {
        KindId kind;
        IdVector<TensorId, TensorId> wholeTensors;
        Bytes sharedBytes;
    };

    /// The schedule, the kind, and the key of the section's own plan unless it is the baseline.
    using Key = std::tuple<std::uint64_t, KindId, std::optional<std::uint64_t>>;

    struct Job {
        Key key;
        std::optional<Plan> plan{};
    };

    static Job jobOf(const Section& section, const Plan* plan, const Target& target);
    Score scoreOf(const Job& job, const Target& target, const std::stop_token& stop);

    IdVector<KindId, Kind> m_kinds;
    IdVector<SectionId, Section> m_sections;
    ScoreCache<Key> m_scores;
};

} // namespace pga
