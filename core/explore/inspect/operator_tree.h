#pragma once

#include "core/explore/inspect/operator_table.h"

namespace pga {

enum class OperatorGrouping : std::uint8_t { Scope, Type, None };
constexpr std::size_t operatorGroupingCount = 3;

enum class OperatorColumn : std::uint8_t {
    Name,
    Time,
    Share,
    Critical,
    Busy,
    Limit,
    Roofline,
    Macs,
    Hbm,
    Type,
    Shapes,
    Source
};

struct OperatorQuery {
    std::string search{}; ///< Words that must all occur in the scope, the name, the type or the source line.
    OperatorColumn column = OperatorColumn::Time;
    bool descending = true;
};

using GroupId = Id<struct GroupTag>;

/// A line of the tree: an operator if that is valid, and otherwise a group.
struct TreeLine {
    GroupId group{};
    ModelOperatorId modelOperator{};

    bool operator==(const TreeLine&) const = default;
};

/// The operators that cost anything, in nested groups with their sums. A group with only one member is left out, and
/// its name goes before that member's.
class OperatorTree {
public:
    static constexpr GroupId root{0};

    struct Group {
        std::string path{}; ///< From the root: "encoder/layers/".
        GroupId parent{};
        std::size_t operators = 0;
        ModelOperatorId costliest{};
        OperatorCosts costs{};
    };

    OperatorTree() = default;
    OperatorTree(const Inspection& inspection, OperatorGrouping grouping);

    const IdVector<GroupId, Group>& groups() const { return m_groups; }
    /// Not valid for an operator that is not in the tree.
    GroupId parentOf(TreeLine line) const;
    /// What its parent's path does not say.
    std::string labelOf(const Inspection& inspection, TreeLine line) const;
    const OperatorCosts& costsOf(const Inspection& inspection, TreeLine line) const;
    /// The lines in each group. Groups keep their whole sums, whatever the search leaves out.
    Lists<GroupId, TreeLine> arrange(const Inspection& inspection, const OperatorQuery& query) const;

private:
    OperatorGrouping m_grouping = OperatorGrouping::None;
    IdVector<GroupId, Group> m_groups; // Parents come first.
    IdVector<ModelOperatorId, GroupId> m_parents;
};

} // namespace pga
