#include "ui/inspector/tensors_panel.h"

#include "ui/inspector/descriptions.h"
#include "ui/inspector/table_view.h"
#include "ui/inspector/tensor_tables.h"
#include "ui/line_label.h"

#include <QComboBox>
#include <QHeaderView>
#include <QLineEdit>

namespace pga {
namespace {

/// Skipped tensors sort together by their reason.
constexpr TensorColumn sortedColumnOf(int section)
{
    const int first = sectionOf(TensorColumn::Name);
    return section < first ? TensorColumn::Reason : static_cast<TensorColumn>(section - first);
}

} // namespace

TensorsPanel::TensorsPanel(QWidget* parent)
    : InspectorPanel(Updates::AtOnce, parent)
    , m_view(new TableView(u"tensors"_s, this))
    , m_search(newSearchBox(u"Search names and reasons"_s))
    , m_filter(new QComboBox(this))
    , m_status(new LineLabel(u"status"_s, this))
{
    m_filter->addItems({u"Notable"_s, u"Split"_s, u"Refused"_s, u"Spilled"_s, u"All"_s}); // As in TensorFilter.
    m_filter->setToolTip(plainToolTip(
        u"Notable leaves out inputs and outputs that move once, and tiles that are neither cut nor spilled."_s));
    m_filter->setAccessibleName(u"Which tensors to list"_s);
    m_view->setTable(tableOfTensors(nullptr, {}));
    QHeaderView* header = m_view->horizontalHeader();
    // By traffic, every tiny constant would come before the large tensors that stay on chip.
    header->setSortIndicator(sectionOf(TensorColumn::Critical), Qt::DescendingOrder);
    layOut({m_search, m_filter, m_status}, m_view);

    const auto relist = [this] {
        if (m_listRecorded)
            m_listRecorded();
        else
            list({});
    };
    connect(m_search, &QLineEdit::textChanged, this, relist);
    connect(m_filter, &QComboBox::currentIndexChanged, this, relist);
    connect(header, &QHeaderView::sortIndicatorChanged, this, relist);
    connect(m_view, &TableView::ticked, this, [this](int row, bool isTicked) {
        emit skipRequested(m_view->table().entryAt(row, sectionOf(TensorColumn::Name)).text, isTicked);
    });
    follow(*m_view);
}

void TensorsPanel::showRecorded(std::shared_ptr<const Record> record, const Cell& cell)
{
    m_listRecorded = [this, shown = std::move(record), plan = PlanId(cell.plan)] {
        m_view->setTable(tableOfDecisions(shown, plan, m_search->text().toStdString()));
    };
    m_listRecorded();
    m_filter->hide();
    m_view->horizontalHeader()->setSortIndicatorShown(false);
    m_status->setLine(u"The recorded decisions of cell "_s + knobsText(cell.knobs));
    showContent();
}

void TensorsPanel::showInspection()
{
    m_listRecorded = nullptr;
    m_filter->show();
    m_view->horizontalHeader()->setSortIndicatorShown(true);
    list(selection().tensor);
    // An infeasible cell has decisions too.
    if (inspection())
        showContent();
    else
        showContentIfRun();
}

void TensorsPanel::showSelection()
{
    if (!inspection())
        return;
    // A tensor that was chosen in another panel is shown whatever the filter says.
    if (selection().tensor.valid() && m_view->table().rowOf(selection()) < 0)
        list(selection().tensor);
    m_view->showSelection(selection());
    showStatus();
}

void TensorsPanel::list(TensorId extra)
{
    const QHeaderView* header = m_view->horizontalHeader();
    m_view->setTable(tableOfTensors(inspection(),
                                    {.filter = static_cast<TensorFilter>(m_filter->currentIndex()),
                                     .search = m_search->text().toStdString(),
                                     .column = sortedColumnOf(header->sortIndicatorSection()),
                                     .descending = header->sortIndicatorOrder() == Qt::DescendingOrder,
                                     .extra = extra}));
    m_view->setColumnHidden(sectionOf(TensorColumn::Spill), run() == nullptr || run()->score.spillBytes == Bytes());
    m_view->showSelection(selection());
    showStatus();
}

void TensorsPanel::showStatus()
{
    if (!inspection())
        return;
    const Inspection& shown = *inspection();
    if (const TensorId tensor = selection().tensor; m_view->selectionModel()->hasSelection() && tensor.valid()) {
        m_status->setLine(toQString(shown.study.module().nameOf(tensor) + ": " + shown.reasonFor(tensor)));
    } else if (!run()) {
        m_status->setLine(sentenceOf(shown.infeasibleText()));
    } else {
        m_status->setLine(u"%1 of %2 tensors in %3"_s.arg(
            grouped(m_view->table().rows), grouped(std::ssize(shown.tensors)), toQString(shown.label())));
    }
}

} // namespace pga
