#include "ui/inspector/changes_panel.h"

#include "core/explore/inspect/comparison.h"
#include "ui/inspector/descriptions.h"

#include "ui/inspector/table_view.h"
#include "ui/inspector/tensor_tables.h"
#include "ui/text.h"

#include <QHeaderView>
#include <QLabel>
#include <QToolButton>

namespace pga {
namespace {

enum Section : std::uint8_t { Name, ItsCost, Before, After, Ours, Hbm, Spill, Reason };

std::vector<Table::Column> changeColumns()
{
    return {
        {u"Tensor"_s, u"Grey ones kept their decision; only their traffic changed."_s, 22, false, true},
        {u"Time"_s, u"What the change costs (+) or saves; in an export, in cycles. "_s + toQString(costNote), 10, true},
        {u"Before"_s, u"In the cell or module that is compared against."_s, 16},
        {u"After"_s, u"In the selected cell, or the second module."_s, 16},
        {u"Ours"_s, u"What this tool's splitter makes of the first module's tensor. Grey where that agrees."_s, 16},
        {u"HBM"_s, u"The change in its HBM traffic, spills included."_s, 10, true},
        {u"Spills"_s, u"The change in its saves and reloads."_s, 10, true},
        {u"Reason"_s, u"What this tool's splitter did with it, and why."_s, 20}};
}

QString withSign(std::int64_t value, const QString& magnitude)
{
    return (value > 0 ? u"+"_s : u"−"_s) + magnitude;
}

QString costText(Cycles cost)
{
    return cost == Cycles() ? u"0"_s : withSign(cost.value, durationText(Cycles(std::abs(cost.value))));
}

/// What a numeric column sorts by.
std::int64_t numberIn(int section, const TensorChange& change)
{
    switch (section) {
    case ItsCost:
        return change.cost.value_or(Cycles()).value;
    case Before:
        return static_cast<std::int64_t>(change.before.pieces);
    case After:
        return static_cast<std::int64_t>(change.after.pieces);
    case Ours:
        return change.agreesWithOurs() ? 0 : 1;
    case Hbm:
        return change.hbmChange().value;
    case Spill:
        return change.spillChange().value;
    default:
        return change.isDecision ? 1 : 0;
    }
}

/// The rows of one comparison, in one order.
class ChangeRows {
public:
    /// With no section, in the comparison's own order.
    ChangeRows(std::shared_ptr<const Comparison> comparison, int section, Qt::SortOrder order)
        : m_comparison(std::move(comparison))
    {
        for (const TensorChange& change : m_comparison->changes) {
            m_changes.push_back(&change);
            m_largestCost = std::max(m_largestCost, std::abs(numberIn(ItsCost, change)));
            m_largestTraffic =
                std::max({m_largestTraffic, std::abs(numberIn(Hbm, change)), std::abs(numberIn(Spill, change))});
        }
        if (section < 0)
            return;
        std::ranges::stable_sort(m_changes, [&](const TensorChange* a, const TensorChange* b) {
            if (order == Qt::DescendingOrder)
                std::swap(a, b);
            return section == Name ? a->name < b->name : numberIn(section, *a) < numberIn(section, *b);
        });
    }

    /// The run of the module that is open, whose tensors are selected.
    const std::shared_ptr<const Inspection>& owner() const
    {
        return m_comparison->ours ? m_comparison->ours : m_comparison->after;
    }

    std::vector<TensorId> tensors() const
    {
        std::vector<TensorId> ids(m_changes.size());
        std::ranges::transform(m_changes, ids.begin(),
                               [&](const TensorChange* change) { return ownTensorOf(*change); });
        return ids;
    }

    Table::Entry entryAt(int row, int column) const
    {
        const TensorChange& change = *m_changes[static_cast<std::size_t>(row)];
        switch (column) {
        case Name:
            return {.text = toQString(change.name), .isFaint = !change.isDecision};
        case ItsCost:
            return costEntry(change);
        case Before:
            return {.text = toQString(change.before.text()), .isFaint = !change.isDecision};
        case After:
            return {.text = toQString(change.afterText()), .isFaint = !change.isDecision};
        case Ours:
            return {.text = change.ours ? toQString(change.ours->text()) : QString(),
                    .isFaint = change.agreesWithOurs()};
        case Hbm:
            return trafficEntry(change.hbmChange());
        case Spill:
            return trafficEntry(change.spillChange());
        default:
            return {.text =
                        ownTensorOf(change).valid() ? toQString(owner()->reasonFor(ownTensorOf(change))) : QString(),
                    .isFaint = !change.isDecision};
        }
    }

    QString toolTipAt(int row) const
    {
        const TensorChange& change = *m_changes[static_cast<std::size_t>(row)];
        QString text =
            ownTensorOf(change).valid() ? describeTensor(*owner(), ownTensorOf(change)) : toQString(change.name);
        if (!m_comparison->ours && change.before.tensor.valid())
            text += toQString("\nIn " + m_comparison->beforeLabel + ": "
                              + m_comparison->before->reasonFor(change.before.tensor));
        return text;
    }

private:
    TensorId ownTensorOf(const TensorChange& change) const
    {
        return m_comparison->ours ? change.before.tensor : change.after.tensor;
    }

    static Table::Entry differenceEntry(std::int64_t difference, const QString& text, std::int64_t largest)
    {
        return {text, QString::number(difference), static_cast<double>(difference) / static_cast<double>(largest),
                true};
    }

    Table::Entry costEntry(const TensorChange& change) const
    {
        if (change.cost)
            return differenceEntry(change.cost->value, costText(*change.cost), m_largestCost);
        return {.text = m_comparison->awaitsMeasuring && change.isDecision ? u"…"_s : QString(), .isFaint = true};
    }

    Table::Entry trafficEntry(Bytes difference) const
    {
        const QString text = withSign(difference.value, bytesText(Bytes(std::abs(difference.value))));
        return differenceEntry(difference.value, difference == Bytes() ? QString() : text, m_largestTraffic);
    }

    std::shared_ptr<const Comparison> m_comparison;
    std::vector<const TensorChange*> m_changes;
    std::int64_t m_largestCost = 1;
    std::int64_t m_largestTraffic = 1;
};

} // namespace

ChangesPanel::ChangesPanel(QWidget* parent)
    : InspectorPanel(Updates::AtOnce, parent)
    , m_view(new TableView(u"changes"_s, this))
    , m_headline(new QLabel(this))
    , m_culprit(new QToolButton(this))
{
    m_headline->setObjectName(u"headline"_s);
    m_headline->setTextFormat(Qt::PlainText);
    m_headline->setWordWrap(true);
    m_headline->setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Preferred);
    m_culprit->setObjectName(u"culprit"_s);
    m_culprit->setToolTip(plainToolTip(u"Select the tensor whose change explains most of the difference."_s));
    // Or the table would jump when the costs come in.
    m_headline->setMinimumHeight(m_culprit->sizeHint().height());
    QHeaderView* header = m_view->horizontalHeader();
    header->setSortIndicatorShown(true);
    header->setSortIndicatorClearable(true);
    header->setSortIndicator(-1, Qt::DescendingOrder);
    layOut({m_headline, m_culprit}, m_view);

    connect(header, &QHeaderView::sortIndicatorChanged, this, &ChangesPanel::list);
    connect(m_culprit, &QToolButton::clicked, this,
            [this] { emit chosen(Selection::of(*m_comparison->after, m_comparison->culprit()->after.tensor)); });
    follow(*m_view);
    setComparison(nullptr);
}

void ChangesPanel::setComparison(std::shared_ptr<const Comparison> comparison)
{
    m_comparison = std::move(comparison);
    list();
    const TensorChange* culprit = m_comparison ? m_comparison->culprit() : nullptr;
    m_culprit->setVisible(culprit != nullptr);
    if (!m_comparison) {

        showMessage(u"Select a cell to see which tensors changed, and what each change cost."_s);
        return;
    }
    const bool isOfModules = m_comparison->ours != nullptr;

    m_view->setColumnHidden(ItsCost, isOfModules || m_comparison->withEarlierKnobs);
    m_view->setColumnHidden(Ours, !isOfModules);
    // A file's name keeps its case.
    m_headline->setText(isOfModules ? toQString(m_comparison->headline()) : sentenceOf(m_comparison->headline()));
    if (culprit) {
        const QString name = fontMetrics().elidedText(toQString(culprit->name).simplified(), Qt::ElideMiddle, 200);
        m_culprit->setText(plainMenuText((culprit->cost > Cycles() ? u"Costs most: "_s : u"Saves most: "_s) + name));
    }
    if (m_comparison->changes.empty())
        showMessage(m_headline->text());
    else
        showContent();
}

void ChangesPanel::showSelection()
{
    m_view->showSelection(selection());
}

void ChangesPanel::list()
{
    const QHeaderView* header = m_view->horizontalHeader();
    Table table{changeColumns()};
    if (m_comparison) {
        const auto rows = std::make_shared<const ChangeRows>(m_comparison, header->sortIndicatorSection(),
                                                             header->sortIndicatorOrder());
        listTensors(table, rows->owner(), rows->tensors());
        table.entryAt = [rows](int row, int column) { return rows->entryAt(row, column); };
        table.toolTipAt = [rows](int row) { return rows->toolTipAt(row); };
    }
    m_view->setTable(std::move(table));
    showSelection();
}

} // namespace pga
