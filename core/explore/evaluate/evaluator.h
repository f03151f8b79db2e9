#pragma once

#include "core/explore/evaluate/stage_cache.h"
#include "core/explore/evaluate/subject.h"

namespace pga {

/// Takes an input and settings to a subject. It keeps each stage's result by the settings that reach it:
///
///     file ─read─> model ─lower or trace─> modules and their analysis ─split, fuse, profile─> cell
///
/// So a map of two target constants reads once, and one of batch against level lowers once for each batch. What is no
/// longer in use is kept only within a bound on memory. Any number of threads may use one. To score, see evaluate.h.
class Evaluator : public std::enable_shared_from_this<Evaluator> {
public:
    /// Reads the input as the settings say. Throws as open() does.
    Evaluator(Input input, const SweepSettings& settings, const std::stop_token& stop = {});
    /// For a model that comes from no file.
    Evaluator(InputIdentity input, Model model);

    /// Whether it can open these. The file's bytes are kept only if it has dimensions, so another function or range of
    /// operators may need them read again.
    bool servesFor(const SweepSettings& settings) const;

    /// The one way from settings to a subject: validates them, finds the target, lowers and analyses.
    /// Throws Error, which names a file; a LoadError if the input is at fault. Or throws Stopped.
    Subject open(SweepSettings settings, const std::stop_token& stop = {});
    /// The same for settingsAt a point of some that have been opened. It leaves out a skip that this module lacks.
    Subject openCell(const SweepSettings& settings, const std::stop_token& stop = {});

    /// Makes a name stand for a target. Otherwise a target is loaded when it is first named, and again if its file
    /// changes.
    void addTarget(const std::string& name, Target target);
    /// Before any constant is set. Throws Error.
    std::shared_ptr<const Target> targetNamed(const std::string& nameOrPath);

    /// Equal for settings that give the same up to this stage: 1x of a constant is the target's own value.
    std::string identityOf(const SweepSettings& settings, Stage stage);

    /// The cells that have been scored, by the identity of their settings and by their splitting.
    std::optional<Cell> knownCell(const std::string& identity, const Splitting& splitting) const;
    void keepCell(const std::string& identity, const Splitting& splitting, const Cell& cell);

private:
    using FileTime = std::filesystem::file_time_type;

    struct KeptModel : Model {
        Bytes weight() const;
    };
    struct KeptModules : LoadedParts {
        std::shared_ptr<const Model> model;
        IdVector<PartId, Study> studies;
        Bytes weight() const;
    };
    struct KeptCell : Cell {
        Bytes weight() const;
    };

    Subject subjectOf(const SweepSettings& given, bool dropsUnknownSkips, const std::stop_token& stop);
    std::shared_ptr<const Model> modelOf(const SweepSettings& settings, const std::stop_token& stop);
    void checkAxes(const SweepSettings& settings);

    InputIdentity m_identity;
    std::optional<Input> m_input; // Decoded.
    std::shared_ptr<const Model> m_firstModel;
    LoadOptions m_firstOptions;

    std::mutex m_mutex; // Guards the targets.
    std::map<std::pair<std::string, FileTime>, std::shared_ptr<const Target>> m_targets;
    StageCache<KeptModel> m_models{Bytes(16 << 20)};
    StageCache<KeptModules> m_modules{Bytes(8 << 20)};
    StageCache<KeptCell> m_cells{Bytes(16 << 20)};
};

/// With a new evaluator. Throws as Evaluator::open does.
Subject openSubject(Input input, const SweepSettings& settings, const std::stop_token& stop = {});

/// The same graph whole or by parts. Throws likewise.
Subject withParting(const Subject& subject, Parting parting, const std::stop_token& stop = {});

/// The subject of one of its cells. Throws likewise.
Subject subjectAt(const Subject& subject, const Point& point, const std::stop_token& stop = {});

} // namespace pga
