#pragma once

#include "core/explore/evaluate/subject.h"
#include "core/explore/inspect/inspection.h"
#include "core/explore/sweep/sweep_result.h"

namespace pga {

/// The real compiler's result for a graph, set against our winner.
struct CompiledComparison {
    /// What one operator takes of the critical path, and moves, on each side.
    struct Operator {
        std::string name{};
        Cycles ours{};
        Cycles compiled{};
        Bytes ourBytes{};
        Bytes compiledBytes{};
    };

    std::string file{};
    std::string target{}; ///< The one that it is replayed on.
    Score score{};
    std::string headline{};
    std::vector<Operator> operators{}; ///< Those that differ, by falling difference in cycles.
    std::vector<std::string> notes{};
};

/// Both are empty if there is no NEFF.
struct Beside {
    std::optional<CompiledComparison> comparison{};
    std::string warning{}; ///< Why one that was only found, and not asked for, is left out.
};

/// Throws Error, which names the file, also if it is no NEFF. Or throws Stopped.
Subject openCompiled(const std::filesystem::path& file, const std::stop_token& stop = {});

/// `result` is the finished sweep of `ours`. Unless a NEFF is `chosen`, it takes the one that a compiler's cache keeps
/// beside the graph: `model.neff` for `model.hlo_module.pb`. That is replayed on our target if it was compiled for that
/// kind of core, and otherwise on its own. Throws Stopped.
Beside besideCompiled(const Subject& ours, const SweepResult& result, const std::optional<Subject>& chosen,
                      const std::stop_token& stop = {});

/// That file; empty if there is none, or if the subject is only a part of the graph.
std::filesystem::path neffBeside(const Subject& subject);

} // namespace pga
