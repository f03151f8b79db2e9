#pragma once

#include "core/explore/evaluate/study.h"

namespace pga {

/// For each tensor, the level whose pieces it takes; none if it stays as it was.
using Choices = IdVector<TensorId, std::optional<Bytes>>;

/// A step of the search: some tensors take a level's pieces, or with no level stay as they were.
struct Move {
    std::vector<TensorId> tensors;
    std::optional<Bytes> level;

    void applyTo(Choices& choices) const;
};

/// The pieces that each tensor can have at each level, under any threshold. Not for sharing between threads.
class Catalogue {
public:
    Catalogue(const Study& study, std::stop_token stop);

    /// Null if the tensor is refused whatever the threshold.
    const Grouping* groupingOf(TensorId tensor, std::optional<Bytes> level);
    Choices choicesOf(Knobs knobs) const;
    Plan planOf(const Choices& choices);

    /// The moves that lead from `choices` to another plan by way of `options`, the most promising first. Tensors that
    /// look alike, as those of repeated layers do, move together unless `singly`. Larger tensors come first.
    std::vector<Move> movesFrom(const Choices& choices, const std::vector<std::optional<Bytes>>& options, bool singly);

private:
    bool changesOnlyName(TensorId tensor, const Grouping* grouping) const;

    const Study& m_study;
    std::stop_token m_stop;
    std::map<Bytes, Plan> m_plans;
};

} // namespace pga
