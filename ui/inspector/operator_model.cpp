#include "ui/inspector/operator_model.h"

#include "core/base/support/figures.h"
#include "ui/inspector/descriptions.h"
#include "ui/text.h"

namespace pga {
namespace {

std::vector<Table::Column> operatorColumns()
{
    return {{u"Operator"_s, u"Or a group of them, with their number."_s, 28},
            {u"Time"_s, u"Its part of the run. Each moment counts once, so these add up. An export has it in cycles."_s,
             8, true},
            {u"Share"_s, u"The same as a share of the run."_s, 7, true},
            {u"Critical"_s,
             u"Its part of the critical path, the chain of events that ends the run. An export has it in cycles."_s, 7,
             true},
            {u"Busy"_s, u"The time of its busiest lane, as a share of the run. An export has it in cycles."_s, 6, true},
            {u"Limited by"_s, u"What most of its time goes to. Hover over a row for the rest."_s, 15},
            {u"× roofline"_s,
             u"Its time over the least that it can take: its MACs at the peak rate, or at the bandwidth of HBM those "
             u"of its "
             "operands and results that do not stay on chip."_s,
             9, true},
            {u"MACs"_s, u"The model's multiply-accumulates."_s, 7, true},
            {u"HBM"_s, u"Its traffic to and from HBM, spills included."_s, 10, true},
            {u"Type"_s, u"As the model's file has it."_s, 11},
            {u"Shapes"_s, u"Of its operands and its result."_s, 40},
            {u"Source"_s, u"The line that made it, where the file says."_s, 26}};
}

Table::Entry costsEntry(const Inspection& run, const OperatorCosts& costs, OperatorColumn column)
{
    const Score& score = run.score;
    switch (column) {
    case OperatorColumn::Time:
        return {costs.exposed > Cycles() ? durationText(costs.exposed) : QString(),
                QString::number(costs.exposed.value)};
    case OperatorColumn::Share:
        return {shareEntry(costs.exposed, score.cycles).text, QString::number(run.shareOf(costs.exposed))};
    case OperatorColumn::Critical:
        return shareEntry(costs.critical, score.cycles);
    case OperatorColumn::Busy:
        return shareEntry(costs.busy(), score.cycles);
    case OperatorColumn::Limit:
        return {costs.instructions > 0 ? toQString(nameOf(costs.limit())) : QString()};
    case OperatorColumn::Roofline:
        return {costs.roofline > Cycles() ? exactQString(figure::plain(costs.overRoofline())) : QString(),
                costs.roofline > Cycles() ? QString::number(costs.overRoofline()) : QString()};
    case OperatorColumn::Macs:
        return {costs.macs > 0 ? countText(static_cast<double>(costs.macs)) : QString(), QString::number(costs.macs)};
    case OperatorColumn::Hbm:
        return bytesEntry(costs.hbmBytes);
    default:
        return {};
    }
}

Table::Entry operatorEntry(const Inspection& run, ModelOperatorId id, OperatorColumn column)
{
    const ModelOperator& source = run.sourceOf(id);
    switch (column) {
    case OperatorColumn::Name:
        return {toQString(run.nameOf(id))};
    case OperatorColumn::Type:
        return {toQString(source.type)};
    case OperatorColumn::Shapes:
        return {toQString(run.shapesOf(id))};
    case OperatorColumn::Source:
        return {toQString(source.briefSourceLine()), toQString(source.sourceLine)};
    default:
        return costsEntry(run, run.operators[id].costs, column);
    }
}

} // namespace

OperatorModel::OperatorModel(QObject* parent)
    : QAbstractItemModel(parent)
    , m_columns(operatorColumns())
{
}

void OperatorModel::show(std::shared_ptr<const Inspection> run, OperatorGrouping grouping, const OperatorQuery& query)
{
    beginResetModel();
    m_run = std::move(run);
    m_tree = m_run ? &m_run->treeBy(grouping) : nullptr;
    m_lines = m_tree ? m_tree->arrange(*m_run, query) : Lists<GroupId, TreeLine>();
    m_longest = Cycles(1);
    m_groupRows = IdVector<GroupId, int>(m_lines.keyCount(), -1);
    for (const GroupId group : m_lines.keys()) {
        int row = 0;
        for (const TreeLine line : m_lines[group]) {
            m_longest = std::max(m_longest, m_tree->costsOf(*m_run, line).exposed);
            if (line.group.valid())
                m_groupRows[line.group] = row;
            ++row;
        }
    }
    endResetModel();
}

TreeLine OperatorModel::lineAt(const QModelIndex& index) const
{
    if (!index.isValid())
        return {.group = OperatorTree::root};
    return m_lines[GroupId(index.internalId())][static_cast<std::size_t>(index.row())];
}

QModelIndex OperatorModel::indexOf(TreeLine line) const
{
    const GroupId above = m_tree ? m_tree->parentOf(line) : GroupId();
    if (!above.valid())
        return {};
    const int row = line.group.valid() ? m_groupRows[line.group]
                                       : rowAmong(m_lines[above], line.modelOperator, &TreeLine::modelOperator);
    return row < 0 ? QModelIndex() : createIndex(row, 0, quintptr{above.value});
}

QModelIndex OperatorModel::indexOf(ModelOperatorId id) const
{
    return id.valid() ? indexOf(TreeLine{.modelOperator = id}) : QModelIndex();
}

ModelOperatorId OperatorModel::operatorAt(const QModelIndex& index) const
{
    const TreeLine line = lineAt(index);
    return line.group.valid() ? m_tree->groups()[line.group].costliest : line.modelOperator;
}

Table OperatorModel::table() const
{
    const auto ids = std::make_shared<std::vector<ModelOperatorId>>();
    for (std::vector<TreeLine> ahead(m_tree ? 1 : 0, {.group = OperatorTree::root}); !ahead.empty();) {
        const TreeLine line = ahead.back();
        ahead.pop_back();
        if (line.group.valid())
            ahead.insert(ahead.end(), m_lines[line.group].rbegin(), m_lines[line.group].rend());
        else
            ids->push_back(line.modelOperator);
    }
    Table flat{m_columns, static_cast<int>(ids->size())};
    flat.columns.push_back({u"Scope"_s, {}});
    const auto operatorIn = [ids](int row) { return (*ids)[static_cast<std::size_t>(row)]; };
    flat.entryAt = [run = m_run, operatorIn](int row, int column) -> Table::Entry {
        if (column > static_cast<int>(OperatorColumn::Source))
            return {toQString(run->sourceOf(operatorIn(row)).scope)};
        return operatorEntry(*run, operatorIn(row), static_cast<OperatorColumn>(column));
    };
    flat.rowOf = [ids](const Selection& selection) { return rowAmong(*ids, selection.modelOperator); };
    return flat;
}

QModelIndex OperatorModel::index(int row, int column, const QModelIndex& parent) const
{
    return hasIndex(row, column, parent) ? createIndex(row, column, quintptr{lineAt(parent).group.value})
                                         : QModelIndex();
}

QModelIndex OperatorModel::parent(const QModelIndex& index) const
{
    return index.isValid() ? indexOf(TreeLine{.group = GroupId(index.internalId())}) : QModelIndex();
}

int OperatorModel::rowCount(const QModelIndex& parent) const
{
    const GroupId group = m_tree != nullptr && parent.column() <= 0 ? lineAt(parent).group : GroupId();
    return group.valid() ? static_cast<int>(m_lines[group].size()) : 0;
}

int OperatorModel::columnCount(const QModelIndex& /*parent*/) const
{
    return static_cast<int>(m_columns.size());
}

QVariant OperatorModel::headerData(int section, Qt::Orientation orientation, int role) const
{
    const bool exists = orientation == Qt::Horizontal && section >= 0 && section < columnCount({});
    return exists ? m_columns[static_cast<std::size_t>(section)].headerData(role) : QVariant();
}

QVariant OperatorModel::data(const QModelIndex& index, int role) const
{
    if (!index.isValid())
        return {};
    const TreeLine line = lineAt(index);
    const OperatorCosts& costs = m_tree->costsOf(*m_run, line);
    if (role == Qt::ToolTipRole)
        return plainToolTip(line.group.valid() ? describeCosts(*m_run, costs)
                                               : describeOperator(*m_run, line.modelOperator));
    const auto column = static_cast<OperatorColumn>(index.column());
    Table::Entry entry =
        line.group.valid() ? costsEntry(*m_run, costs, column) : operatorEntry(*m_run, line.modelOperator, column);
    // The rooflines of operators that run alone do not add up to that of their group.
    if (column == OperatorColumn::Roofline && line.group.valid())
        entry = {};
    if (column == OperatorColumn::Share)
        entry.bar = ratio(costs.exposed, m_longest);
    if (column == OperatorColumn::Name) {
        entry.text = toQString(m_tree->labelOf(*m_run, line));
        // A space that does not break, so that this is elided as a path.
        if (line.group.valid())
            entry.text += u"\u00a0(%1)"_s.arg(m_tree->groups()[line.group].operators);
    }
    return entry.data(m_columns[static_cast<std::size_t>(index.column())], role);
}

} // namespace pga
