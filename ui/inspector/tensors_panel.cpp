#include "ui/inspector/tensors_panel.h"

#include "ui/inspector/descriptions.h"
#include "ui/inspector/line_label.h"
#include "ui/inspector/tensor_view.h"

#include <QComboBox>
#include <QHeaderView>
#include <QLineEdit>
#include <QShortcut>

namespace pga {
namespace {

/// The others follow it, in the order of TensorColumn.
constexpr int skipSection = 0;

constexpr int sectionOf(TensorColumn column)
{
    return static_cast<int>(column) + 1;
}

/// Skipped tensors sort together by their reason.
constexpr TensorColumn columnOf(int section)
{
    return section <= skipSection ? TensorColumn::Reason : static_cast<TensorColumn>(section - 1);
}

std::vector<TensorModel::Column> tensorColumns()
{
    return {{u"Skip"_s, u"Tick to keep a tensor whole in every cell (--skip), and sweep again."_s, 4},
            {u"Tensor"_s, u"Its name in the untouched module."_s, 20},
            {u"Operator"_s, u"The model operator that it comes from."_s, 14},
            {u"In"_s, u"Where it lies before the split."_s, 5},
            {u"Size"_s, u"Before the split, over all partitions."_s, 9, true},
            {u"Pieces"_s, u"How many this level gives. They are grey where the split is refused."_s, 7, true},
            {u"Dup."_s, u"Duplication: the elements written to all pieces, over those with each write counted once."_s,
             5, true},
            {u"HBM"_s, u"Its traffic to and from HBM, spills included."_s, 9, true},
            {u"Spills"_s, u"Its saves and reloads for want of SBUF."_s, 9, true},
            {u"Critical"_s, u"The part of the critical path on which an instruction or a spill touches it."_s, 7, true},
            {u"Reason"_s, u"What the splitter did with it, and why."_s, 20}};
}

TensorModel::Entry trafficEntry(Bytes bytes, Bytes largest, bool isCost)
{
    return bytes == Bytes() ? TensorModel::Entry()
                            : TensorModel::Entry{bytesText(bytes), ratio(bytes, largest), isCost};
}

} // namespace

class TensorsPanel::Model final : public TensorModel {
public:
    explicit Model(TensorsPanel* panel)
        : TensorModel(tensorColumns(), panel)
        , m_panel(panel)
    {
    }

    void show(const std::shared_ptr<const Inspection>& inspection, const TensorQuery& query)
    {
        reset([&] {
            m_inspection = inspection;
            return inspection ? inspection->tensorIndex.find(*inspection, query) : std::vector<TensorId>();
        });
    }

    QVariant data(const QModelIndex& index, int role) const override
    {
        if (role == Qt::CheckStateRole && hasCheckBox(index))
            return verdictAt(index) == Verdict::Skipped ? Qt::Checked : Qt::Unchecked;
        return TensorModel::data(index, role);
    }

    Qt::ItemFlags flags(const QModelIndex& index) const override
    {
        return TensorModel::flags(index).setFlag(Qt::ItemIsUserCheckable, hasCheckBox(index));
    }

    /// The tick follows when the next inspection comes.
    bool setData(const QModelIndex& index, const QVariant& value, int role) override
    {
        if (role == Qt::CheckStateRole && hasCheckBox(index))
            emit m_panel->skipRequested(entryAt(index.row(), sectionOf(TensorColumn::Name)).text,
                                        value.toInt() == Qt::Checked);
        return false;
    }

private:
    Verdict verdictAt(const QModelIndex& index) const
    {
        return m_inspection->tensors[tensorAt(index.row())].decision.verdict;
    }

    bool hasCheckBox(const QModelIndex& index) const
    {
        return index.column() == skipSection && isSkippable(verdictAt(index));
    }

    Entry entryAt(int row, int column) const override
    {
        const TensorId id = tensorAt(row);
        const Module& module = m_inspection->study.module();
        const Tensor& tensor = module.tensors[id];
        const auto& [decision, acceptingLevel, costs] = m_inspection->tensors[id];
        const TensorCosts& largest = m_inspection->tensorIndex.largestCosts();
        if (column == skipSection)
            return {};
        switch (columnOf(column)) {
        case TensorColumn::Name:
            return {toQString(module.nameOf(id))};
        case TensorColumn::Operator:
            return {toQString(operatorLabelOf(module, tensor.modelOperator))};
        case TensorColumn::Memory:
            return {toQString(nameOf(tensor.memory))};
        case TensorColumn::Size:
            return {bytesText(tensor.bytes())};
        case TensorColumn::Pieces:
            return {.text = decision.figures ? QString::number(decision.figures->pieces) : QString(),
                    .isFaint = !decision.split()};
        case TensorColumn::Duplication:
            return {.text =
                        decision.figures ? QString::number(decision.figures->duplication.factor(), 'f', 2) : QString(),
                    .isFaint = !decision.split()};
        case TensorColumn::Hbm:
            return trafficEntry(costs.hbmBytes, largest.hbmBytes, false);
        case TensorColumn::Spill:
            return trafficEntry(costs.spillBytes, largest.hbmBytes, true);
        case TensorColumn::Critical:
            if (costs.criticalCycles == Cycles())
                return {};
            return {percentText(m_inspection->shareOf(costs.criticalCycles)),
                    ratio(costs.criticalCycles, largest.criticalCycles)};
        case TensorColumn::Reason:
            break;
        }
        return {.text = toQString(m_inspection->reasonFor(id)), .isFaint = decision.verdict == Verdict::NotConsidered};
    }

    QString toolTipAt(int row) const override { return describeTensor(*m_inspection, tensorAt(row)); }

    TensorsPanel* m_panel;
    std::shared_ptr<const Inspection> m_inspection;
};

TensorsPanel::TensorsPanel(QWidget* parent)
    : InspectorPanel(parent)
    , m_model(new Model(this))
    , m_view(new TensorView(m_model, sectionOf(TensorColumn::Reason), u"tensors"_s, this))
    , m_search(new QLineEdit(this))
    , m_filter(new QComboBox(this))
    , m_status(new LineLabel(u"status"_s, this))
{
    m_search->setPlaceholderText(u"Search names and reasons"_s);
    m_search->setAccessibleName(u"Search the tensors"_s);
    m_search->setClearButtonEnabled(true);
    m_search->setMaximumWidth(fontMetrics().horizontalAdvance(m_search->placeholderText()) + 40);
    m_search->setMinimumWidth(m_search->maximumWidth());
    m_filter->addItems({u"Notable"_s, u"Split"_s, u"Refused"_s, u"Spilled"_s, u"All"_s}); // As in TensorFilter.
    m_filter->setToolTip(plainToolTip(
        u"Notable leaves out inputs and outputs that move once, and tiles that are neither cut nor spilled."_s));
    m_filter->setAccessibleName(u"Which tensors to list"_s);
    QHeaderView* header = m_view->horizontalHeader();
    header->setSortIndicatorShown(true);
    header->setSortIndicator(sectionOf(TensorQuery().column), Qt::DescendingOrder);
    layOut({m_search, m_filter, m_status}, m_view);

    const auto relist = [this] { list({}); };
    connect(m_search, &QLineEdit::textChanged, this, relist);
    connect(m_filter, &QComboBox::currentIndexChanged, this, relist);
    connect(header, &QHeaderView::sortIndicatorChanged, this, relist);
    new QShortcut(QKeySequence::Find, this, [this] { m_search->setFocus(Qt::ShortcutFocusReason); });
    follow(*m_view, m_inspection);
}

void TensorsPanel::setInspection(const std::shared_ptr<const Inspection>& inspection)
{
    m_inspection = inspection;
    list(selectedTensor());
    if (m_inspection)
        showContent();
    else
        showRunOf(nullptr);
}

void TensorsPanel::showSelection()
{
    // A tensor that was chosen in another panel is shown whatever the filter says.
    if (selectedTensor().valid() && m_model->rowOf(selectedTensor()) < 0)
        list(selectedTensor());
    m_view->showTensor(selectedTensor());
    showStatus();
}

void TensorsPanel::list(TensorId extra)
{
    const QHeaderView* header = m_view->horizontalHeader();
    m_model->show(m_inspection,
                  {.filter = static_cast<TensorFilter>(m_filter->currentIndex()),
                   .search = m_search->text().toStdString(),
                   .column = columnOf(header->sortIndicatorSection()),
                   .descending = header->sortIndicatorOrder() == Qt::DescendingOrder,
                   .extra = extra});
    m_view->showTensor(selectedTensor());
    showStatus();
}

void TensorsPanel::showStatus()
{
    if (!m_inspection)
        return;
    const TensorId tensor = selectedTensor();
    if (m_model->rowOf(tensor) >= 0) {
        m_status->setLine(
            toQString(m_inspection->study.module().nameOf(tensor) + ": " + m_inspection->reasonFor(tensor)));
    } else if (!m_inspection->score.feasible()) {
        m_status->setLine(sentenceOf(m_inspection->infeasibleText()));
    } else {
        m_status->setLine(u"%1 of %2 tensors in %3"_s.arg(grouped(m_model->rowCount()),
                                                          grouped(std::ssize(m_inspection->tensors)),
                                                          toQString(m_inspection->label())));
    }
}

} // namespace pga
