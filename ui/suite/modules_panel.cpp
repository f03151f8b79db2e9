#include "ui/suite/modules_panel.h"

#include "core/explore/evaluate/combination.h"
#include "core/explore/suite/suite_summary.h"
#include "ui/inspector/table_view.h"
#include "ui/text.h"

#include <QBoxLayout>
#include <QHeaderView>
#include <QLineEdit>
#include <QPushButton>

namespace pga {
namespace {

enum class ModuleColumn : std::uint8_t { Name, Target, Winner, Time, Gain, Cost, Note };

/// What the cells of the table are made from. Copies are cheap.
struct ModuleRows {
    std::shared_ptr<const SuiteResult> suite;
    CellId shared;
    SuiteModuleId running;

    std::optional<double> numberOf(SuiteModuleId id, ModuleColumn column) const
    {
        const SuiteModule& module = suite->modules[id];
        // Among scenarios there may be no winner, and then the figures are those of the selected cell.
        if (module.counts() && !suite->canHaveBest() && shared.valid()
            && module.outcome->cyclesIn(shared) >= Cycles(0)) {
            if (column == ModuleColumn::Time)
                return module.outcome->result.cells[shared]->score.timeUs();
            if (column == ModuleColumn::Gain)
                return cyclesRatio(module.outcome->cyclesIn(shared), module.outcome->stock());
        }
        if (!module.counts() || !module.outcome->best)
            return std::nullopt;
        const Cell& best = *module.outcome->best;
        switch (column) {
        case ModuleColumn::Winner:
            return module.outcome->bestId.value;
        case ModuleColumn::Time:
            return best.score.timeUs();
        case ModuleColumn::Gain:
            return cyclesRatio(best.score.cycles, module.outcome->stock());
        case ModuleColumn::Cost:
            return module.overOwnBest(shared);
        default:
            return std::nullopt;
        }
    }

    QString noteOf(SuiteModuleId id) const
    {
        const SuiteModule& module = suite->modules[id];
        if (!module.isDone())
            return id == running ? u"sweeping…"_s : u"waiting"_s;
        if (!module.counts())
            return u"Failed: "_s + toQString(module.failure);
        QStringList notes;
        if (shared.valid() && module.outcome->cyclesIn(shared) < Cycles(0))
            notes << u"this cell is infeasible"_s;
        if (module.outcome->isByParts())
            notes << u"estimate by parts"_s;
        if (module.outcome->best && !module.outcome->best->score.fitsHbm())
            notes << u"does not fit in HBM"_s;
        if (module.origin != SuiteModule::Origin::Swept)
            notes << (module.origin == SuiteModule::Origin::Record ? u"from a record"_s : u"identical to another"_s);
        return notes.join(u", "_s);
    }

    QString textOf(SuiteModuleId id, ModuleColumn column) const
    {
        const SuiteModule& module = suite->modules[id];
        if (column == ModuleColumn::Name)
            return toQString(suite->nameOf(module));
        if (column == ModuleColumn::Target)
            return module.outcome ? toQString(module.outcome->premises.settings.target) : QString();
        if (column == ModuleColumn::Note)
            return noteOf(id);
        const std::optional<double> number = numberOf(id, column);
        if (!number)
            return {};
        if (column == ModuleColumn::Winner)
            return cellText(suite->grid(), module.outcome->bestId);
        return column == ModuleColumn::Time ? durationText(Cycles(qRound64(*number * 1000)))
                                            : toQString(percentOverText(*number));
    }

    Table::Entry entryOf(SuiteModuleId id, ModuleColumn column) const
    {
        constexpr double fullBar = 0.2;
        const bool isRatio = column == ModuleColumn::Gain || column == ModuleColumn::Cost;
        return {.text = textOf(id, column),
                .bar = isRatio ? std::clamp((numberOf(id, column).value_or(1) - 1) / fullBar, -1.0, 1.0) : 0,
                .isCost = true,
                .isFaint = !suite->modules[id].isDone()};
    }
};

std::vector<Table::Column> moduleColumns(const QString& cell)
{
    return {{.title = u"Module"_s, .help = u"Double-click a row to open it"_s, .width = 30, .hasNames = true},
            {u"Target"_s, u"The NeuronCore that is simulated"_s, 7},
            {u"Own winner"_s, u"The best cell for this module alone"_s, 13},
            {u"Latency"_s, u"Of its own winner, or without one of the selected cell; with the launch"_s, 14, true},
            {u"Against stock"_s, u"The cycles of that against the stock cell's"_s, 13, true},
            {cell + u" costs"_s, u"The selected cell's cycles against its own winner's"_s, 18, true},
            {u"Note"_s, {}, 16}};
}

} // namespace

ModulesPanel::ModulesPanel(QWidget* parent)
    : QWidget(parent)
    , m_filter(new QLineEdit(this))
    , m_open(new QPushButton(u"Open Module"_s, this))
    , m_table(new TableView(u"modules"_s, this))
{
    m_filter->setPlaceholderText(u"Filter by name or note"_s);
    m_filter->setAccessibleName(u"Filter"_s);
    m_filter->setClearButtonEnabled(true);
    m_open->setToolTip(u"Sweep the selected module alone; or double-click its row"_s);
    QHeaderView& titles = *m_table->horizontalHeader();
    titles.setSortIndicator(-1, Qt::AscendingOrder);
    titles.setSortIndicatorShown(true);
    auto* header = new QHBoxLayout;
    header->addWidget(m_filter, 1);
    header->addWidget(m_open);
    auto* box = new QVBoxLayout(this);
    box->setContentsMargins(4, 4, 4, 2);
    box->setSpacing(4);
    box->addLayout(header);
    box->addWidget(m_table);

    connect(m_filter, &QLineEdit::textChanged, this, &ModulesPanel::refill);
    connect(&titles, &QHeaderView::sortIndicatorChanged, this, &ModulesPanel::refill);
    connect(m_open, &QPushButton::clicked, this, &ModulesPanel::openCurrent);
    connect(m_table, &TableView::activated, this, &ModulesPanel::openCurrent);
    connect(m_table, &TableView::rowChosen, this, [this](int row) {
        m_current = m_order[static_cast<std::size_t>(row)];
        m_open->setEnabled(true);
    });
}

void ModulesPanel::setSuite(std::shared_ptr<const SuiteResult> suite, CellId shared, SuiteModuleId running)
{
    if (m_current.valid()
        && (m_current.value >= suite->modules.size()
            || suite->modules[m_current].file != m_suite->modules[m_current].file))
        m_current = {};
    m_suite = std::move(suite);
    m_shared = shared;
    m_running = running;
    refill();
}

void ModulesPanel::refill()
{
    if (!m_suite)
        return;
    const ModuleRows rows{m_suite, m_shared, m_running};
    const QHeaderView& titles = *m_table->horizontalHeader();
    const int section = titles.sortIndicatorSection();
    const auto sorted = static_cast<ModuleColumn>(std::max(section, 0));
    const QString filter = m_filter->text().trimmed();
    std::vector<std::tuple<std::optional<double>, QString, SuiteModuleId>> keyed;
    for (const SuiteModuleId id : m_suite->modules.ids()) {
        if (filter.isEmpty()
            || (rows.textOf(id, ModuleColumn::Name) + u' ' + rows.noteOf(id)).contains(filter, Qt::CaseInsensitive))
            keyed.emplace_back(rows.numberOf(id, sorted), section < 0 ? QString() : rows.textOf(id, sorted), id);
    }
    std::ranges::sort(keyed, [&](const auto& a, const auto& b) {
        const auto& [low, high] = titles.sortIndicatorOrder() == Qt::AscendingOrder ? std::tie(a, b) : std::tie(b, a);
        return low < high;
    });
    m_order.resize(keyed.size());
    std::ranges::transform(keyed, m_order.begin(), [](const auto& entry) { return std::get<SuiteModuleId>(entry); });

    const auto idAt = [order = m_order](int row) { return order[static_cast<std::size_t>(row)]; };
    m_table->setTable(
        {.columns = moduleColumns(m_shared.valid() ? cellText(m_suite->grid(), m_shared) : u"The cell"_s),
         .rows = static_cast<int>(m_order.size()),
         .entryAt = [=](int row, int column) { return rows.entryOf(idAt(row), static_cast<ModuleColumn>(column)); },
         .toolTipAt =
             [=](int row) {
                 return (rows.textOf(idAt(row), ModuleColumn::Name) + u'\n' + rows.noteOf(idAt(row))).trimmed();
             }});
    for (const ModuleColumn column : {ModuleColumn::Winner, ModuleColumn::Cost})
        m_table->setColumnHidden(static_cast<int>(column), !m_suite->canHaveBest());
    const int current = rowAmong(m_order, m_current);
    m_table->showRow(current, false);
    m_open->setEnabled(current >= 0);
}

void ModulesPanel::openCurrent()
{
    if (m_current.valid())
        emit openRequested(m_current);
}

} // namespace pga
