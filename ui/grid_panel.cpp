#include "ui/grid_panel.h"

#include "core/explore/sweep/settings.h"
#include "ui/text.h"

#include <QGridLayout>
#include <QLabel>
#include <QListWidget>
#include <QPushButton>
#include <QSpinBox>

#include <algorithm>
#include <cmath>

namespace pga {
namespace {

constexpr int largestSize = 1'000'000'000;

QLabel* heading(const QString& text)
{
    auto* label = new QLabel(text);
    QFont bold = label->font();
    bold.setBold(true);
    label->setFont(bold);
    return label;
}

template <typename Widget>
Widget* named(Widget* widget, const QString& name)
{
    widget->setObjectName(name);
    widget->setAccessibleName(name);
    return widget;
}

bool evenlySpaced(const std::vector<std::int64_t>& values)
{
    const auto differs = [&](std::int64_t a, std::int64_t b) { return b - a != values[1] - values[0]; };
    return std::ranges::adjacent_find(values, differs) == values.end();
}

} // namespace

GridPanel::GridPanel(std::size_t maxCells, QWidget* parent)
    : QScrollArea(parent)
    , m_maxCells(maxCells)
    , m_budget(named(new QSpinBox, u"budget"_s))
    , m_count(named(new QLabel, u"cell count"_s))
    , m_sweep(named(new QPushButton(u"Sweep"_s), u"sweep"_s))
    , m_breakpoints(named(new QLabel, u"breakpoints"_s))
    , m_sweepBreakpoints(named(new QPushButton(u"Sweep these thresholds"_s), u"sweep breakpoints"_s))
    , m_skipped(named(new QListWidget, u"skipped tensors"_s))
    , m_unskip(named(new QPushButton(u"Allow splitting again"_s), u"unskip"_s))
{
    auto* table = new QGridLayout;
    table->setHorizontalSpacing(6);
    int column = 0;
    for (const QString& title : {u"from"_s, u"to"_s, u"step"_s}) {
        table->addWidget(new QLabel(title), 0, ++column);
        table->setColumnStretch(column, 1);
    }
    addAxis(*table, m_levels, u"level"_s, 1, largestSize);
    addAxis(*table, m_thresholds, u"threshold"_s, 1, 1000);
    m_budget->setRange(1, largestSize);
    m_budget->setSingleStep(1000);
    m_budget->setSuffix(u" bytes"_s);
    m_budget->setToolTip(u"The largest piece, in bytes per partition"_s);
    table->addWidget(new QLabel(u"budget"_s), 3, 0);
    table->addWidget(m_budget, 3, 1, 1, 3);
    table->addWidget(m_count, 4, 0, 1, 3);
    table->addWidget(m_sweep, 4, 3);

    m_count->setWordWrap(true);
    m_breakpoints->setWordWrap(true);
    m_breakpoints->setTextInteractionFlags(Qt::TextSelectableByMouse);
    m_skipped->setSelectionMode(QAbstractItemView::ExtendedSelection);
    m_skipped->setToolTip(u"Tensors that the splitter leaves whole. Add one from its row in the Tensors panel."_s);
    m_skipped->setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Ignored);
    m_unskip->setEnabled(false);
    connect(m_sweep, &QPushButton::clicked, this, &GridPanel::requestSweep);
    connect(m_sweepBreakpoints, &QPushButton::clicked, this, &GridPanel::breakpointSweepRequested);
    connect(m_unskip, &QPushButton::clicked, this, &GridPanel::unskipSelected);
    connect(m_skipped, &QListWidget::itemSelectionChanged, this,
            [this] { m_unskip->setEnabled(!m_skipped->selectedItems().empty()); });

    auto* content = new QWidget;
    auto* box = new QGridLayout(content);
    box->setHorizontalSpacing(24);
    box->addLayout(table, 0, 0, 2, 1, Qt::AlignTop);
    box->addWidget(heading(u"Breakpoints"_s), 0, 1);
    box->addWidget(m_breakpoints, 1, 1, Qt::AlignTop);
    box->addWidget(m_sweepBreakpoints, 2, 1, Qt::AlignLeft);
    box->addWidget(heading(u"Skipped tensors"_s), 0, 2);
    box->addWidget(m_skipped, 1, 2);
    box->addWidget(m_unskip, 2, 2, Qt::AlignLeft);
    box->setRowStretch(1, 1);
    for (const int stretched : {1, 2})
        box->setColumnStretch(stretched, 1);
    setFocusProxy(m_levels.first);
    setWidget(content);
    setWidgetResizable(true);
    setFrameShape(QFrame::NoFrame);
    setLocale(QLocale::c());
    setSettings(Grid::standard(), {});
    clearBreakpoints();
}

void GridPanel::addAxis(QGridLayout& table, Axis& axis, const QString& name, double lowest, double highest)
{
    const int row = table.rowCount();
    table.addWidget(new QLabel(name), row, 0);
    axis.first = named(new QDoubleSpinBox, name + u" from"_s);
    axis.last = named(new QDoubleSpinBox, name + u" to"_s);
    axis.step = named(new QDoubleSpinBox, name + u" step"_s);
    int column = 0;
    for (QDoubleSpinBox* box : {axis.first, axis.last, axis.step}) {
        box->setDecimals(axis.decimals);
        box->setRange(box == axis.step ? std::pow(10, -axis.decimals) : lowest, highest);
        box->setSingleStep(axis.decimals == 0 ? 256 : 0.05);
        box->setMinimumWidth(box->fontMetrics().horizontalAdvance(u"00000000"_s));
        table.addWidget(box, row, ++column);
        connect(box, &QDoubleSpinBox::valueChanged, this, [this, &axis] { readAxis(axis); });
    }
}

void GridPanel::setSettings(const Grid& grid, const SplitLimits& limits)
{
    m_grid = grid;
    m_limits = limits;
    std::vector<std::int64_t> levels(grid.levels.size());
    std::ranges::transform(grid.levels, levels.begin(), &Bytes::value);
    showAxis(m_levels, std::move(levels));
    std::vector<std::int64_t> thresholds(grid.thresholds.size());
    std::ranges::transform(grid.thresholds, thresholds.begin(), &Threshold::hundredths);
    showAxis(m_thresholds, std::move(thresholds));
    updateCount();

    m_budget->setValue(static_cast<int>(std::min<std::int64_t>(limits.budget.value, largestSize)));
    m_skipped->clear();
    for (const std::string& name : limits.skip)
        m_skipped->addItem(toQString(name));
}

void GridPanel::showAxis(Axis& axis, std::vector<std::int64_t> values)
{
    const double unit = std::pow(10, -axis.decimals);
    const auto display = [](QDoubleSpinBox* box, double value) {
        const QSignalBlocker notAnEdit(box);
        box->setValue(value);
    };
    const double first = static_cast<double>(values.front()) * unit;
    const double last = static_cast<double>(values.back()) * unit;
    display(axis.first, first);
    display(axis.last, last);
    if (values.size() > 1)
        display(axis.step, (last - first) / static_cast<double>(values.size() - 1));
    axis.values = std::move(values);
}

void GridPanel::readAxis(Axis& axis)
{
    const auto read = [&](const QDoubleSpinBox* box) {
        return std::llround(box->value() * std::pow(10, axis.decimals));
    };
    axis.values.clear();
    for (auto value = read(axis.first); value <= read(axis.last) && axis.values.size() <= maxValuesPerKnob;
         value += read(axis.step))
        axis.values.push_back(value);
    updateCount();
}

void GridPanel::updateCount()
{
    const std::size_t cells = m_levels.values.size() * m_thresholds.values.size();
    QString text = u"%1 × %2 cells"_s.arg(m_levels.values.size()).arg(m_thresholds.values.size());
    const bool isTooLong = std::max(m_levels.values.size(), m_thresholds.values.size()) > maxValuesPerKnob;
    if (cells == 0)
        text = u"A range ends before it starts."_s;
    else if (isTooLong)
        text = u"More than %1 values in a range: take larger steps."_s.arg(maxValuesPerKnob);
    else if (cells > m_maxCells)
        text = u"More than %1 cells: take larger steps."_s.arg(m_maxCells);
    else if (!evenlySpaced(m_levels.values) || !evenlySpaced(m_thresholds.values))
        text += u", in uneven steps"_s;
    m_count->setText(text);
    m_sweep->setEnabled(cells > 0 && cells <= m_maxCells && !isTooLong);
}

void GridPanel::requestSweep()
{
    Grid grid;
    for (const std::int64_t level : m_levels.values)
        grid.levels.emplace_back(level);
    for (const std::int64_t hundredths : m_thresholds.values)
        grid.thresholds.push_back({hundredths});
    emit sweepRequested(grid, {.budget = Bytes(m_budget->value()), .skip = m_limits.skip});
}

void GridPanel::unskipSelected()
{
    SplitLimits limits{.budget = m_limits.budget};
    for (int row = 0; row < m_skipped->count(); ++row) {
        if (!m_skipped->item(row)->isSelected())
            limits.skip.push_back(m_limits.skip[static_cast<std::size_t>(row)]);
    }
    emit sweepRequested(Grid(m_grid), limits);
}

void GridPanel::setBreakpoints(Bytes level, const std::vector<Threshold>& breakpoints)
{
    QStringList values;
    for (const Threshold threshold : breakpoints)
        values << thresholdText(threshold);
    m_breakpoints->setText(
        values.empty()
            ? u"At level %1 every threshold gives the same plan."_s.arg(level.value)
            : u"At level %1 the plan changes only at the tensors' own duplication factors: %2."_s.arg(level.value)
                  .arg(values.join(u", "_s)));
    m_sweepBreakpoints->setEnabled(!values.empty());
}

void GridPanel::clearBreakpoints()
{
    m_breakpoints->setText(u"Select a cell to see the thresholds at which its level's plan changes."_s);
    m_sweepBreakpoints->setEnabled(false);
}

} // namespace pga
