#pragma once

#include "core/explore/sweep/settings.h"
#include "core/explore/sweep/study.h"
#include "core/frontend/load/input.h"
#include "core/frontend/load/load.h"

namespace pga {

/// An input that is open and ready to sweep. It never changes, and copies share all that is large.
struct Subject {
    std::string name; ///< Like the next two, that of the Input.
    std::filesystem::path path;
    std::string sha256;
    LoadedModule loaded;
    SweepSettings settings;
    IdVector<PartId, Study> studies{}; ///< That of the module, or one for each of the overview's parts.
    Overview overview{};

    /// Of a subject that is not by parts.
    const Study& study() const;
    const Target& target() const { return studies[PartId(0)].target(); }
    /// One part of a subject by parts, as `--part` would open it.
    Subject partOf(PartId id) const;

    bool isGraph() const { return loaded.graph != nullptr; }
    /// Whether other settings need nothing more from the file. A graph can be cast and lowered again.
    bool servesFor(const SweepSettings& other) const;

    /// What the user should know about the input and the target.
    std::vector<std::string> warnings() const;
    /// Those that it was read from, which no output may replace.
    std::vector<std::filesystem::path> files() const { return {path, target().file}; }
};

/// The one way from settings to a study: validates them, loads the module, finds the target, and analyses.
/// Throws Error, which names a file; a LoadError if the input is at fault. Or throws Stopped.
Subject openSubject(Input input, const SweepSettings& settings, const std::stop_token& stop = {});

/// The same without reading again, for settings that `before` serves for.
Subject reopenSubject(const Subject& before, const SweepSettings& settings, const std::stop_token& stop = {});

} // namespace pga
