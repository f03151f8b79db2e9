#include "ui/inspector/table_view.h"

#include "ui/text.h"

#include <QClipboard>
#include <QGuiApplication>
#include <QHeaderView>
#include <QKeyEvent>
#include <QScopedValueRollback>

namespace pga {

class TableView::Model final : public QAbstractTableModel {
public:
    explicit Model(TableView* view)
        : QAbstractTableModel(view)
        , m_view(view)
    {
    }

    const Table& table() const { return m_table; }

    void setTable(Table table)
    {
        beginResetModel();
        m_table = std::move(table);
        endResetModel();
    }

    int rowCount(const QModelIndex& parent) const override { return parent.isValid() ? 0 : m_table.rows; }
    int columnCount(const QModelIndex& parent) const override
    {
        return parent.isValid() ? 0 : static_cast<int>(m_table.columns.size());
    }

    QVariant headerData(int section, Qt::Orientation orientation, int role) const override
    {
        const bool exists = orientation == Qt::Horizontal && section >= 0 && section < columnCount({});
        return exists ? columnAt(section).headerData(role) : QVariant();
    }

    QVariant data(const QModelIndex& index, int role) const override
    {
        if (!index.isValid())
            return {};
        if (role == Qt::ToolTipRole)
            return m_table.toolTipAt ? plainToolTip(m_table.toolTipAt(index.row())) : QVariant();
        return m_table.entryAt(index.row(), index.column()).data(columnAt(index.column()), role);
    }

    Qt::ItemFlags flags(const QModelIndex& index) const override
    {
        return QAbstractTableModel::flags(index).setFlag(Qt::ItemIsUserCheckable,
                                                         data(index, Qt::CheckStateRole).isValid());
    }

    bool setData(const QModelIndex& index, const QVariant& value, int role) override
    {
        if (role == Qt::CheckStateRole && data(index, role).isValid())
            emit m_view->ticked(index.row(), value.toInt() == Qt::Checked);
        return false;
    }

private:
    const Table::Column& columnAt(int section) const { return m_table.columns[static_cast<std::size_t>(section)]; }

    TableView* m_view;
    Table m_table;
};

TableView::TableView(const QString& name, QWidget* parent)
    : QTableView(parent)
    , m_model(new Model(this))
{
    setModel(m_model);
    styleAsTable(*this, name);
    setShowGrid(false);
    setWordWrap(false);
    verticalHeader()->hide();
    verticalHeader()->setSectionResizeMode(QHeaderView::Fixed);
    verticalHeader()->setMinimumSectionSize(1);
    verticalHeader()->setDefaultSectionSize(fontMetrics().height() + 4);
    horizontalHeader()->setHighlightSections(false);
    horizontalHeader()->setStretchLastSection(true);
    horizontalHeader()->setTextElideMode(Qt::ElideRight);
}

void TableView::setTable(Table table)
{
    const bool hasOtherColumns = table.columns.size() != m_model->table().columns.size();
    m_model->setTable(std::move(table));
    if (!hasOtherColumns)
        return;
    int section = 0;
    for (const Table::Column& column : m_model->table().columns)
        setColumnWidth(section++, widthOf(column, *this));
    shareSpareWidth();
}

void TableView::shareSpareWidth()
{
    const std::vector<Table::Column>& columns = m_model->table().columns;
    const auto names = std::ranges::find_if(columns, &Table::Column::hasNames);
    if (names == columns.end())
        return;
    int spare = viewport()->width();
    for (const Table::Column& column : columns)
        spare -= widthOf(column, *this);
    setColumnWidth(static_cast<int>(names - columns.begin()),
                   widthOf(*names, *this) + std::max(spare, 0) / (m_model->table().namesTakeAllSpareWidth ? 1 : 2));
}

Table TableView::table() const
{
    return m_model->table();
}

void TableView::showSelection(const Selection& selection)
{
    const Table& shown = m_model->table();
    // Several rows may stand for one selection, and the one that the user chose stays.
    const int current = selectionModel()->hasSelection() ? currentIndex().row() : -1;
    if (current >= 0 && shown.selectionAt && shown.selectionAt(current) == selection)
        return;
    showRow(shown.rowOf ? shown.rowOf(selection) : -1);
}

void TableView::showRow(int row, bool scrolls)
{
    const QScopedValueRollback following(m_isFollowing, true);
    if (row < 0) {
        selectionModel()->clear();
        return;
    }
    const QModelIndex index = m_model->index(row, std::max(columnAt(0), 0));
    setAutoScroll(scrolls);
    selectionModel()->setCurrentIndex(index, QItemSelectionModel::ClearAndSelect | QItemSelectionModel::Rows);
    setAutoScroll(true);
    if (scrolls)
        scrollTo(index, viewport()->rect().intersects(visualRect(index)) ? EnsureVisible : PositionAtCenter);
}

void TableView::selectionChanged(const QItemSelection& selected, const QItemSelection& deselected)
{
    QTableView::selectionChanged(selected, deselected);
    if (!m_isFollowing && !selected.empty())
        emit rowChosen(selected.front().top());
    if (!m_isFollowing && m_model->table().selectionAt)
        emit chosen(selected.empty() ? Selection() : m_model->table().selectionAt(selected.front().top()));
}

void TableView::keyPressEvent(QKeyEvent* event)
{
    if (event->key() == Qt::Key_Escape)
        emit chosen({});
    else if (event == QKeySequence::Copy && currentIndex().isValid())
        QGuiApplication::clipboard()->setText(toQString(m_model->table().separatedBy('\t', currentIndex().row())));
    else if (!selectsFocusedRow(*this, *event))
        QTableView::keyPressEvent(event);
}

/// A table behind another has the wrong size until it comes to the front.
void TableView::resizeEvent(QResizeEvent* event)
{
    QTableView::resizeEvent(event);
    if (event->oldSize().width() != event->size().width())
        shareSpareWidth();
    if (selectionModel()->hasSelection() && event->oldSize().height() != event->size().height())
        scrollTo(currentIndex());
}

} // namespace pga
