#pragma once

#include "core/passes/split/decision.h"

#include <stop_token>

namespace pga {

/// What a tensor of the untouched module, with all its pieces, costs in one run.
struct TensorCosts {
    Bytes hbmBytes{}; ///< Moved to or from HBM, spills included. Over all tensors these add up to the score's.
    Bytes spillBytes{};
    Cycles criticalCycles{}; ///< Of the instructions and spills that touch it. Tensors share these.

    bool operator==(const TensorCosts&) const = default;
};

struct TensorRow {
    Decision decision{};
    /// For a refused split, the nearest swept level that accepts it under the same threshold. Higher ones go first.
    std::optional<Bytes> acceptingLevel{};
    TensorCosts costs{};
};

using TensorRows = IdVector<TensorId, TensorRow>;

enum class TensorColumn : std::uint8_t {
    Name,
    Operator,
    Memory,
    Size,
    Pieces,
    Duplication,
    Hbm,
    Spill,
    Critical,
    Reason
};
constexpr std::size_t tensorColumnCount = 10;

enum class TensorFilter : std::uint8_t {
    Notable, ///< Internal HBM tensors, and any that is cut, refused, spilled or moved more than once.
    Split,
    Refused,
    Spilled,
    All,
};

bool passes(const TensorRow& row, const Tensor& tensor, TensorFilter filter);

/// Whether it is a refusal that other knobs might lift.
constexpr bool dependsOnKnobs(Verdict verdict)
{
    return verdict == Verdict::TooMuchDuplication || verdict == Verdict::OverBudget
        || verdict == Verdict::TooManyCopies;
}

/// Whether the skip list can make a difference to a tensor with this verdict.
constexpr bool isSkippable(Verdict verdict)
{
    return verdict == Verdict::Split || verdict == Verdict::Skipped || dependsOnKnobs(verdict);
}

struct TensorQuery {
    TensorFilter filter = TensorFilter::Notable;
    std::string search{}; ///< Words that must all occur in the name, the operator or the reason. ASCII case is ignored.
    TensorColumn column = TensorColumn::Hbm;
    bool descending = true;
    TensorId extra{}; ///< Listed whatever the filter and the search say.
};

struct Inspection;

/// The tensors in the order of every column, and their text for searching, so that a query takes one pass.
class TensorIndex {
public:
    TensorIndex() = default;
    TensorIndex(const Inspection& inspection, const std::stop_token& stop);

    std::vector<TensorId> find(const Inspection& inspection, const TensorQuery& query) const;
    /// The most that any one tensor has of each cost.
    const TensorCosts& largestCosts() const { return m_largestCosts; }

private:
    TensorCosts m_largestCosts;
    std::vector<std::vector<TensorId>> m_orders; // Ascending, for each column.
    TextPool m_searchTexts; // In the module's order.
};

} // namespace pga
