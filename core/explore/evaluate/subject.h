#pragma once

#include "core/explore/evaluate/study.h"
#include "core/explore/load/load.h"
#include "core/explore/settings/settings.h"

namespace pga {

class Evaluator;

/// An input that is open under one choice of settings, and ready to score. It never changes, and copies share all that
/// is large.
struct Subject {
    std::shared_ptr<Evaluator> evaluator; ///< It opens the same input under other settings, and scores those.
    InputIdentity input;
    std::shared_ptr<const Model> model;
    std::shared_ptr<const LoadedParts> loaded;
    SweepSettings settings; ///< As they were given, withAxesBound. The overview has those that took effect.
    IdVector<PartId, Study> studies{}; ///< One for each of the overview's parts.
    Overview overview{};

    /// Of a subject that has one part.
    const Study& study() const;
    const Target& target() const { return studies[PartId(0)].target(); }
    /// One part as a module of its own, as `--part` would open it. The part of a whole module is that module.
    Subject partOf(PartId id) const;
    /// The model's cell, from that of each study. It has no overview yet.
    Cell combine(const IdVector<PartId, Cell>& cells) const;

    bool isKernel() const { return model->kernel != nullptr; }
    bool isGraph() const { return model->graph != nullptr; }

    /// What the user should know about the input and the target.
    std::vector<std::string> warnings() const;
    /// All that belong to the input, and those of the targets. No output may replace them.
    std::vector<std::filesystem::path> files() const;
};

/// The sums over the studies of a model's parts.
Overview overviewOf(const LoadedParts& loaded, const IdVector<PartId, Study>& studies);

} // namespace pga
