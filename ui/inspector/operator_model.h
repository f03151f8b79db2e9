#pragma once

#include "core/explore/inspect/operator_tree.h"
#include "ui/inspector/table.h"

#include <QAbstractItemModel>

namespace pga {

/// An OperatorTree for a view. Its sections are those of OperatorColumn.
class OperatorModel final : public QAbstractItemModel {
public:
    explicit OperatorModel(QObject* parent);

    /// Null empties it.
    void show(std::shared_ptr<const Inspection> run, OperatorGrouping grouping, const OperatorQuery& query);

    const std::vector<Table::Column>& columns() const { return m_columns; }
    /// Not valid if it is not listed.
    QModelIndex indexOf(ModelOperatorId id) const;
    /// The operator itself, or a group's costliest.
    ModelOperatorId operatorAt(const QModelIndex& index) const;
    /// The listed operators in the tree's order, with their scopes. It has no groups, so that its columns add up.
    Table table() const;

    QModelIndex index(int row, int column, const QModelIndex& parent) const override;
    QModelIndex parent(const QModelIndex& index) const override;
    int rowCount(const QModelIndex& parent) const override;
    int columnCount(const QModelIndex& parent) const override;
    QVariant headerData(int section, Qt::Orientation orientation, int role) const override;
    QVariant data(const QModelIndex& index, int role) const override;

private:
    TreeLine lineAt(const QModelIndex& index) const;
    QModelIndex indexOf(TreeLine line) const;

    std::vector<Table::Column> m_columns;
    std::shared_ptr<const Inspection> m_run;
    const OperatorTree* m_tree = nullptr;
    Lists<GroupId, TreeLine> m_lines;
    Cycles m_longest; // Of any line, on the critical path.
    IdVector<GroupId, int> m_groupRows; // Within their parents.
};

} // namespace pga
