#include "core/explore/inspect/operator_tree.h"

#include "core/explore/inspect/inspection.h"
#include "core/explore/inspect/search_words.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <unordered_map>

namespace pga {
namespace {

constexpr int deepestScope = 32;

/// What comes before an operator's own name, with a slash after each part. Names such as "conv1/kernel" bring their
/// own.
std::string prefixOf(const ModelOperator& source, OperatorGrouping grouping)
{
    const std::string& prefix = grouping == OperatorGrouping::Type ? source.type : source.scope;
    return grouping == OperatorGrouping::None || prefix.empty() ? std::string() : prefix + '/';
}

/// Every scope that some operator lies in, with how many scopes and operators lie directly in it.
class ScopeCounter {
public:
    struct Scope {
        std::string_view path;
        GroupId parent;
        std::size_t members = 0;
    };

    /// Gives the operator's scope.
    GroupId add(const std::string& path)
    {
        GroupId scope = OperatorTree::root;
        int depth = 0;
        for (std::size_t end = path.find('/'); end != std::string::npos && depth++ < deepestScope;
             end = path.find('/', end + 1)) {
            const auto [entry, isNew] = m_ids.try_emplace(path.substr(0, end + 1), scopes.nextId());
            if (isNew) {
                ++scopes[scope].members;
                scopes.add({entry->first, scope});
            }
            scope = entry->second;
        }
        ++scopes[scope].members;
        return scope;
    }

    IdVector<GroupId, Scope> scopes{1, Scope()};

private:
    std::unordered_map<std::string, GroupId> m_ids;
};

double sortKeyOf(OperatorColumn column, const OperatorCosts& costs)
{
    switch (column) {
    case OperatorColumn::Busy:
        return static_cast<double>(costs.busy().value);
    case OperatorColumn::Limit:
        return static_cast<double>(costs.limit());
    case OperatorColumn::Roofline:
        return costs.overRoofline();
    case OperatorColumn::Macs:
        return static_cast<double>(costs.macs);
    case OperatorColumn::Hbm:
        return static_cast<double>(costs.hbmBytes.value);
    case OperatorColumn::Critical:
        return static_cast<double>(costs.critical.value);
    default:
        return static_cast<double>(costs.exposed.value);
    }
}

/// Ties keep their order.
template <typename KeyOf>
void sortLines(std::vector<TreeLine>& lines, bool descending, const KeyOf& keyOf)
{
    std::vector<std::pair<decltype(keyOf(TreeLine())), TreeLine>> keyed;
    keyed.reserve(lines.size());
    for (const TreeLine line : lines)
        keyed.emplace_back(keyOf(line), line);
    std::ranges::stable_sort(
        keyed, [&](const auto& a, const auto& b) { return descending ? b.first < a.first : a.first < b.first; });
    std::ranges::transform(keyed, lines.begin(), [](const auto& entry) { return entry.second; });
}

} // namespace

OperatorTree::OperatorTree(const Inspection& inspection, OperatorGrouping grouping)
    : m_grouping(grouping)
    , m_parents(inspection.operators.rows.size())
{
    const std::vector<ModelOperatorId>& listed = inspection.operators.costliest;
    ScopeCounter counter;
    for (const ModelOperatorId id : listed) {
        const ModelOperator& source = inspection.sourceOf(id);
        m_parents[id] =
            counter.add(prefixOf(source, grouping) + (grouping == OperatorGrouping::Scope ? source.name : ""));
    }
    // Where all lies in one scope, the root stands for that.
    IdVector<GroupId, GroupId> groupOfScope;
    for (const auto& [path, parent, members] : counter.scopes) {
        const GroupId above = parent.valid() ? groupOfScope[parent] : GroupId();
        groupOfScope.add(members > 1 ? m_groups.add({std::string(path), above}) : above);
    }
    if (m_groups.empty())
        m_groups.add({});
    for (const ModelOperatorId id : listed) {
        m_parents[id] = groupOfScope[m_parents[id]].valid() ? groupOfScope[m_parents[id]] : root;
        for (GroupId above = m_parents[id]; above.valid(); above = m_groups[above].parent) {
            Group& group = m_groups[above];
            group.costliest = group.operators++ == 0 ? id : group.costliest;
            group.costs += inspection.operators[id].costs;
        }
    }
}

GroupId OperatorTree::parentOf(TreeLine line) const
{
    return line.modelOperator.valid() ? m_parents[line.modelOperator] : m_groups[line.group].parent;
}

std::string OperatorTree::labelOf(const Inspection& inspection, TreeLine line) const
{
    const std::size_t known = m_groups[parentOf(line)].path.size();
    if (!line.modelOperator.valid())
        return m_groups[line.group].path.substr(known, m_groups[line.group].path.size() - known - 1);
    const ModelOperator& source = inspection.sourceOf(line.modelOperator);
    if (m_grouping != OperatorGrouping::Scope || source.name.empty())
        return inspection.nameOf(line.modelOperator);
    return (prefixOf(source, m_grouping) + source.name).substr(known);
}

const OperatorCosts& OperatorTree::costsOf(const Inspection& inspection, TreeLine line) const
{
    return line.modelOperator.valid() ? inspection.operators[line.modelOperator].costs : m_groups[line.group].costs;
}

Lists<GroupId, TreeLine> OperatorTree::arrange(const Inspection& inspection, const OperatorQuery& query) const
{
    const SearchWords words(query.search);
    std::vector<TreeLine> lines;
    IdSet<GroupId> isShown(m_groups.size());
    isShown.insert(root);
    for (const ModelOperatorId id : inspection.operators.costliest) {
        const ModelOperator& source = inspection.sourceOf(id);
        const std::string merged = fmt::to_string(fmt::join(source.mergedNames, " "));
        if (!words.occurIn({source.name, source.type, source.scope, source.sourceLine, merged}))
            continue;
        lines.push_back({.modelOperator = id});
        for (GroupId above = m_parents[id]; !isShown.contains(above); above = m_groups[above].parent) {
            isShown.insert(above);
            lines.push_back({.group = above});
        }
    }
    if (query.column == OperatorColumn::Name) {
        sortLines(lines, query.descending, [&](TreeLine line) { return naturalKey(labelOf(inspection, line)); });
    } else if (query.column < OperatorColumn::Type) {
        sortLines(lines, query.descending,
                  [&](TreeLine line) { return sortKeyOf(query.column, costsOf(inspection, line)); });
    } else {
        sortLines(lines, query.descending, [&](TreeLine line) -> std::string_view {
            const ModelOperator& source = inspection.sourceOf(line.modelOperator);
            if (query.column == OperatorColumn::Shapes)
                return inspection.resultShapeOf(line.modelOperator);
            return query.column == OperatorColumn::Type ? source.type : source.sourceLine;
        });
    }
    return {m_groups.size(), [&](const auto& add) {
                for (const TreeLine line : lines)
                    add(parentOf(line), line);
            }};
}

} // namespace pga
