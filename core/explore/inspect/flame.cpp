#include "core/explore/inspect/flame.h"

namespace pga {
namespace {

void addFrames(Flame& flame, const Inspection& inspection, const Lists<GroupId, TreeLine>& members, const Frame& above)
{
    const OperatorTree& tree = inspection.treeBy(flame.grouping);
    Cycles from = above.from;
    for (const TreeLine line : members[above.line.group]) {
        const OperatorCosts& costs = tree.costsOf(inspection, line);
        if (costs.exposed == Cycles())
            break;
        const std::string own = tree.labelOf(inspection, line);
        // A member of a list is known by the list: features.5.
        const bool isInList = above.depth > 0 && own.find_first_not_of("0123456789") == std::string::npos;
        const std::string label = isInList ? above.label.substr(above.label.rfind('/') + 1) + '.' + own : own;
        const Frame frame{line, label, own, above.depth + 1, from, costs.exposed, costs.exposedBy.largest()};
        flame.frames.push_back(frame);
        if (!line.modelOperator.valid())
            addFrames(flame, inspection, members, frame);
        from += costs.exposed;
    }
}

} // namespace

Flame::Flame(const Inspection& inspection)
    : grouping(inspection.treeBy(OperatorGrouping::Scope).groups().size() > 1 ? OperatorGrouping::Scope
                                                                              : OperatorGrouping::Type)
{
    const OperatorCosts& all = inspection.totalCosts();
    const Frame whole{.line = {.group = OperatorTree::root},
                      .label = "The whole run",
                      .shortLabel = "All",
                      .cycles = all.exposed,
                      .cause = all.exposedBy.largest()};
    frames.push_back(whole);
    addFrames(*this, inspection, inspection.treeBy(grouping).arrange(inspection, {}), whole);
}

} // namespace pga
