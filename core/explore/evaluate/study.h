#pragma once

#include "core/explore/evaluate/cell.h"
#include "core/explore/evaluate/overview.h"
#include "core/machine/target/target.h"
#include "core/passes/fuse/fuse.h"

#include <memory>
#include <stop_token>

namespace pga {

/// A module with the analysis that all its cells share. Any number of threads may use one at once. It simulates each
/// plan once, and its copies share the scores.
/// Functions that take a stop token throw Stopped soon after it is triggered.
class Study {
public:
    /// `module` is as it was loaded: each tensor is its own origin.
    /// Throws Error (BadSetting) if `limits` skips a tensor that the module does not have, and Error (TooLarge)
    /// past linkLimitFor. With the real compiler's `program` nothing is split, and every cell is a replay of that.
    Study(std::shared_ptr<const Module> module, Target target, SplitLimits limits = {},
          const std::stop_token& stop = {}, std::shared_ptr<const Program> program = {});

    /// These two share the analysis and the scores. The first throws as the constructor does.
    Study withLimits(SplitLimits limits, const std::stop_token& stop = {}) const;
    Study withSchedule(std::uint64_t seed) const;
    Study onTarget(Target target, const std::stop_token& stop = {}) const;

    const Module& module() const { return *m_module; }
    const std::shared_ptr<const Module>& sharedModule() const { return m_module; }
    const Target& target() const { return *m_target; }
    const SplitLimits& limits() const { return m_limits; }
    const Analysis& analysis() const { return *m_analysis; }
    const Splitter& splitter() const { return *m_splitter; }
    const ModuleStats& stats() const { return *m_stats; }
    const LowerBound& lowerBound() const { return m_lowerBound; }
    Bytes residentHbm() const { return m_residentHbm; }
    std::optional<Roofline> roofline() const { return rooflineOf(*m_module, *m_stats, *m_target); }
    /// Whether the tiling is this tool's own.
    bool isLowered() const { return m_module->tables->modelMacs.has_value(); }

    /// Null unless the real compiler made the module.
    const Program* compiled() const { return m_program.get(); }
    /// Throws Error if it did, or if a kernel gave no instructions. `what` cannot be done then: "tuned".
    void refuseUnlessTiles(std::string_view what) const;

    /// For reports. Until they are set, they have only the target and the limits.
    const Premises& premises() const { return *m_premises; }
    void setPremises(std::shared_ptr<const Premises> premises) { m_premises = std::move(premises); }
    Overview overview() const;

    Score baseline(const std::stop_token& stop = {}) const;

    /// The module of one plan or cell: split and fused.
    FusedModule apply(const Plan& plan, const std::stop_token& stop = {}) const;
    Module apply(Knobs knobs, const std::stop_token& stop = {}) const;

    std::shared_ptr<const Module> moduleOf(const Splitting& splitting, const std::stop_token& stop = {}) const;
    Score score(const Plan& plan, const std::stop_token& stop = {}) const;

    Score score(const Splitting& splitting, const std::stop_token& stop = {}) const;
    Cell evaluate(Knobs knobs, const std::stop_token& stop = {}) const;

private:
    class Scores;

    std::shared_ptr<const Module> m_module;
    std::shared_ptr<const Program> m_program;
    std::shared_ptr<const Target> m_target;
    SplitLimits m_limits;
    std::shared_ptr<const Analysis> m_analysis;
    std::shared_ptr<const Splitter> m_splitter;
    std::shared_ptr<const ModuleStats> m_stats;
    LowerBound m_lowerBound;
    Bytes m_residentHbm;
    std::shared_ptr<const Premises> m_premises;
    std::shared_ptr<Scores> m_scores;
};

Cell unscoredCell(const Module& module, Knobs knobs, const Plan& plan);

} // namespace pga
