#include "ui/inspector/operators_panel.h"

#include "core/explore/inspect/inspection.h"
#include "ui/inspector/operator_model.h"
#include "ui/line_label.h"

#include <QClipboard>
#include <QComboBox>
#include <QGuiApplication>
#include <QHeaderView>
#include <QKeyEvent>
#include <QLineEdit>
#include <QScopedValueRollback>
#include <QTreeView>

namespace pga {

class OperatorsPanel::View final : public QTreeView, public TableSource {
public:
    View(OperatorModel* operators, OperatorsPanel* panel)
        : QTreeView(panel)
        , m_operators(operators)
        , m_panel(panel)
    {
        setModel(operators);
        styleAsTable(*this, u"operators"_s);
        setUniformRowHeights(true);
        setIndentation(fontMetrics().height() - 3);
        int section = 0;
        for (const Table::Column& column : operators->columns())
            setColumnWidth(section++, widthOf(column, *this));
        header()->setSectionsClickable(true);
        header()->setSortIndicatorShown(true);
        header()->setSortIndicator(static_cast<int>(OperatorQuery().column), Qt::DescendingOrder);
    }

    Table table() const override { return m_operators->table(); }

protected:
    void keyPressEvent(QKeyEvent* event) override
    {
        if (event->key() == Qt::Key_Escape) {
            emit m_panel->chosen({});
        } else if (event == QKeySequence::Copy) {
            const Table flat = table();
            if (const int row = flat.rowOf(m_panel->selection()); row >= 0)
                QGuiApplication::clipboard()->setText(toQString(flat.separatedBy('\t', row)));
        } else if (!selectsFocusedRow(*this, *event)) {
            QTreeView::keyPressEvent(event);
        }
    }

private:
    OperatorModel* m_operators;
    OperatorsPanel* m_panel;
};

OperatorsPanel::OperatorsPanel(QWidget* parent)
    : InspectorPanel(Updates::WhenShown, parent)
    , m_model(new OperatorModel(this))
    , m_view(new View(m_model, this))
    , m_search(newSearchBox(u"Search operators"_s))
    , m_grouping(new QComboBox(this))
    , m_status(new LineLabel(u"operator status"_s, this))
{
    m_grouping->addItems({u"By scope"_s, u"By type"_s, u"Not grouped"_s}); // As in OperatorGrouping.
    m_grouping->setObjectName(u"grouping"_s);
    m_grouping->setAccessibleName(u"How to group the operators"_s);
    layOut({m_search, m_grouping, m_status}, m_view);

    const auto relist = [this] {
        list();
        showSelection();
    };
    connect(m_search, &QLineEdit::textChanged, this, relist);
    connect(m_grouping, &QComboBox::currentIndexChanged, this, relist);
    connect(m_view->header(), &QHeaderView::sortIndicatorChanged, this, relist);
    connect(m_view->selectionModel(), &QItemSelectionModel::selectionChanged, this, [this](const QItemSelection& rows) {
        if (!m_isFollowing && run())
            emit chosen(rows.empty() ? Selection()
                                     : Selection::of(*run(), m_model->operatorAt(rows.front().topLeft())));
    });
    connect(m_view, &QTreeView::activated, this, [this](const QModelIndex& index) {
        if (!m_model->hasChildren(index.siblingAtColumn(0)))
            emit codeRequested();
    });
}

void OperatorsPanel::showInspection()
{
    if (run() != nullptr
        && std::exchange(m_module, run()->study.sharedModule()).lock() != run()->study.sharedModule()) {
        const bool hasScopes = run()->treeBy(OperatorGrouping::Scope).groups().size() > 1;
        const QSignalBlocker listedBelow(m_grouping);
        if (m_grouping->currentIndex() != static_cast<int>(OperatorGrouping::Type))
            m_grouping->setCurrentIndex(static_cast<int>(hasScopes ? OperatorGrouping::Scope : OperatorGrouping::None));
    }
    list();
    showContentIfRun();
}

void OperatorsPanel::list()
{
    const QScopedValueRollback following(m_isFollowing, true);
    const QHeaderView* header = m_view->header();
    const auto grouping = static_cast<OperatorGrouping>(m_grouping->currentIndex());
    m_view->setRootIsDecorated(grouping != OperatorGrouping::None);
    m_model->show(run() ? inspection() : nullptr, grouping,
                  {.search = m_search->text().toStdString(),
                   .column = static_cast<OperatorColumn>(header->sortIndicatorSection()),
                   .descending = header->sortIndicatorOrder() == Qt::DescendingOrder});
    // The way to the first operator is open, which as a rule is the way to what costs most.
    for (QModelIndex first = m_model->index(0, 0, {}); first.isValid(); first = m_model->index(0, 0, first))
        m_view->expand(first);
}

void OperatorsPanel::showSelection()
{
    if (!run())
        return;
    const QScopedValueRollback following(m_isFollowing, true);
    m_status->setLine(operatorLine());

    // A group that the user chose stands for its costliest operator, and stays selected.
    if (m_view->selectionModel()->hasSelection()
        && m_model->operatorAt(m_view->currentIndex()) == selection().modelOperator)
        return;
    const QModelIndex index = m_model->indexOf(selection().modelOperator);
    m_view->selectionModel()->clear();
    if (index.isValid()) {
        m_view->setCurrentIndex(index);
        m_view->scrollTo(index, QAbstractItemView::PositionAtCenter);
    }
}

} // namespace pga
