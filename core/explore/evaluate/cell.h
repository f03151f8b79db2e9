#pragma once

#include "core/passes/profile/score.h"
#include "core/passes/split/knobs.h"

#include <memory>
#include <tuple>
#include <variant>

namespace pga {

/// The module as it is, with nothing split.
struct Baseline {
    auto operator<=>(const Baseline&) const = default;
};

/// What is done to a module before it is scored.
using Splitting = std::variant<Baseline, Knobs>;

inline bool isBaseline(const Splitting& splitting)
{
    return std::holds_alternative<Baseline>(splitting);
}

inline Splitting splittingOf(Knobs knobs)
{
    return knobs.areSet() ? Splitting(knobs) : Baseline();
}

/// Equal for cells of one module that made the same decisions about every tensor.
using PlanKey = std::uint64_t;

struct Overview;

struct Cell {
    Knobs knobs{};
    Score score{};
    PlanKey plan = 0;
    std::size_t splitTensors = 0; ///< Tensors that left HBM or became several pieces.
    std::size_t pieces = 0; ///< Of those tensors.
    std::size_t refusedForDuplication = 0;
    /// Its own module, bound and roofline. Null if it has no module: one with its settings could not be made.
    std::shared_ptr<const Overview> overview{};

    /// Of the results, and so not of the overview.
    bool operator==(const Cell& other) const
    {
        const auto resultsOf = [](const Cell& cell) {
            return std::tie(cell.knobs, cell.score, cell.plan, cell.splitTensors, cell.pieces,
                            cell.refusedForDuplication);
        };
        return resultsOf(*this) == resultsOf(other);
    }
};

} // namespace pga
