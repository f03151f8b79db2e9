#include "ui/parts_panel.h"

#include "ui/inspector/descriptions.h"
#include "ui/inspector/table_view.h"
#include "ui/line_label.h"

#include <QBoxLayout>
#include <QPushButton>

namespace pga {
namespace {

Table partsTable(const IdVector<PartId, PartOutline>& parts, const Score& score, const std::vector<PartId>& order)
{
    const auto idAt = [order](int row) { return order[static_cast<std::size_t>(row)]; };
    const auto entryAt = [=](int row, int column) -> Table::Entry {
        const PartOutline& part = parts[idAt(row)];
        if (column == 0)
            return {toQString(part.name)};
        if (column == 1)
            return {grouped(part.repeats), QString::number(part.repeats)};
        const std::optional<double> share = shareOf(idAt(row), score);
        return share ? Table::Entry{percentText(*share), QString::number(*share), *share} : Table::Entry();
    };
    const auto toolTipAt = [=](int row) {
        const PartOutline& part = parts[idAt(row)];
        return u"%1\n%2 × %3 instructions%4"_s.arg(
            toQString(part.name), grouped(part.repeats), grouped(static_cast<std::int64_t>(part.instructions)),
            part.isSlice ? u"\nIts operators are cut into like slices."_s : QString());
    };
    return {
        .columns = {{.title = u"Part"_s, .help = u"Named after its first occurrence"_s, .width = 14, .hasNames = true},
                    {u"Repeats"_s, u"How often it runs, slices included"_s, 7, true},
                    {u"Time"_s, u"The share of all its repeats"_s, 7, true}},
        .rows = static_cast<int>(order.size()),
        .entryAt = entryAt,
        .toolTipAt = toolTipAt,
        .namesTakeAllSpareWidth = true};
}

} // namespace

PartsPanel::PartsPanel(QWidget* parent)
    : QWidget(parent)
    , m_caption(new LineLabel(u"parts caption"_s, this))
    , m_table(new TableView(u"parts"_s, this))
    , m_openAlone(new QPushButton(u"Open Alone"_s, this))
{
    m_openAlone->setToolTip(u"Sweep just the selected part, so that it can be tuned"_s);
    auto* header = new QHBoxLayout;
    header->addWidget(m_caption, 1);
    header->addWidget(m_openAlone);
    auto* box = new QVBoxLayout(this);
    box->setContentsMargins(4, 2, 2, 2);
    box->setSpacing(2);
    box->addLayout(header);
    box->addWidget(m_table);
    connect(m_openAlone, &QPushButton::clicked, this, &PartsPanel::openAloneRequested);
    connect(m_table, &TableView::rowChosen, this,
            [this](int row) { emit partChosen(m_order[static_cast<std::size_t>(row)]); });
}

void PartsPanel::setParts(const Overview& overview, const Score& score, const QString& label)
{
    m_caption->setLine(label.isEmpty() ? u"Parts"_s : u"Parts of "_s + label);
    if (overview.parts == m_parts && score == m_score)
        return;
    m_parts = overview.parts;
    m_score = score;
    m_order = costliestParts(overview, score);
    m_table->setTable(partsTable(m_parts, m_score, m_order));
}

void PartsPanel::setSelected(PartId part)
{
    m_openAlone->setEnabled(part.valid());
    m_table->showRow(rowAmong(m_order, part));
}

} // namespace pga
