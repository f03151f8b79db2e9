#pragma once

#include "core/explore/load/load.h"
#include "core/explore/sweep/settings.h"
#include "core/explore/sweep/study.h"
#include "core/readers/input/input.h"

namespace pga {

/// An input that is open and ready to sweep. It never changes, and copies share all that is large.
struct Subject {
    InputIdentity input;
    LoadedModule loaded;
    SweepSettings settings; ///< As they were given. The overview has those that took effect.
    IdVector<PartId, Study> studies{}; ///< One for each of the overview's parts.
    Overview overview{};

    /// Of a subject that has one part.
    const Study& study() const;
    const Target& target() const { return studies[PartId(0)].target(); }
    /// One part as a module of its own, as `--part` would open it. The part of a whole module is that module.
    Subject partOf(PartId id) const;
    bool isGraph() const { return loaded.graph != nullptr; }
    /// Whether other settings need nothing more from the file. A graph can be cast and lowered again.
    bool servesFor(const SweepSettings& other) const;
    /// What the user should know about the input and the target.
    std::vector<std::string> warnings() const;
    /// All that belong to the input, and the target's. No output may replace them.
    std::vector<std::filesystem::path> files() const;
};

/// The one way from settings to a study: validates them, loads the module, finds the target, and analyses.
/// Throws Error, which names a file; a LoadError if the input is at fault. Or throws Stopped.
Subject openSubject(Input input, const SweepSettings& settings, const std::stop_token& stop = {});

/// The same without reading again, for settings that `before` serves for.
Subject reopenSubject(const Subject& before, const SweepSettings& settings, const std::stop_token& stop = {});

/// The same graph whole or by parts. Throws as those do.
Subject withParting(const Subject& subject, Parting parting, const std::stop_token& stop = {});

} // namespace pga
