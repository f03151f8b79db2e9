#include "ui/grid_panel.h"

#include "core/base/support/error.h"
#include "core/explore/settings/setting_table.h"
#include "core/explore/settings/settings_text.h"
#include "core/explore/settings/values.h"
#include "ui/text.h"

#include <QGridLayout>
#include <QLabel>
#include <QLineEdit>
#include <QListWidget>
#include <QPushButton>
#include <QSpinBox>

#include <algorithm>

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

/// Without the settings that have no box of their own in the window.
SweepSettings withOwnBoxesOnly(const SweepSettings& settings)
{
    SweepSettings own{.load = settings.load,
                      .target = settings.target,
                      .limits = settings.limits,
                      .grid = settings.grid,
                      .goal = settings.goal};
    own.load.followers.clear();
    own.load.items.clear();
    return own;
}

} // namespace

GridPanel::GridPanel(QWidget* parent)
    : QScrollArea(parent)

    , m_budget(named(new QSpinBox, u"budget"_s))
    , m_others(named(new QLineEdit, u"other settings"_s))
    , m_complaint(named(new QLabel, u"complaint"_s))
    , m_sweep(named(new QPushButton(u"Sweep"_s), u"sweep"_s))
    , m_breakpoints(named(new QLabel, u"breakpoints"_s))
    , m_sweepBreakpoints(named(new QPushButton(u"Sweep these thresholds"_s), u"sweep breakpoints"_s))
    , m_skipped(named(new QListWidget, u"skipped tensors"_s))
    , m_unskip(named(new QPushButton(u"Allow splitting again"_s), u"unskip"_s))
{
    auto* table = new QGridLayout;
    table->setHorizontalSpacing(6);
    m_budget->setRange(1, largestSize);
    m_budget->setSingleStep(1000);
    m_budget->setSuffix(u" bytes"_s);
    m_budget->setToolTip(u"The largest piece, in bytes per partition"_s);
    m_others->setPlaceholderText(u"hbm_bandwidth=2x; total=past+seq"_s);
    m_others->setToolTip(plainToolTip(
        u"NAME=VALUE, with semicolons between them: a target's constants, a dimension that follows others, a knob that is no axis, or the schedule"_s));
    m_others->setMinimumWidth(m_others->fontMetrics().horizontalAdvance(m_others->placeholderText()) + 16);
    m_complaint->setTextFormat(Qt::PlainText);
    m_complaint->setWordWrap(true);
    table->addWidget(heading(u"In every cell"_s), 0, 0, 1, 2);
    table->addWidget(new QLabel(u"Budget"_s), 1, 0);
    table->addWidget(m_budget, 1, 1);
    table->addWidget(new QLabel(u"Also set"_s), 2, 0);
    table->addWidget(m_others, 2, 1);
    table->addWidget(m_sweep, 3, 1, Qt::AlignRight);
    table->addWidget(m_complaint, 4, 0, 1, 2);

    m_breakpoints->setWordWrap(true);
    m_breakpoints->setTextInteractionFlags(Qt::TextSelectableByMouse);
    m_skipped->setSelectionMode(QAbstractItemView::ExtendedSelection);
    m_skipped->setToolTip(u"Tensors that the splitter leaves whole. Add one from its row in the Tensors panel."_s);
    m_skipped->setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Ignored);
    m_unskip->setEnabled(false);
    connect(m_sweep, &QPushButton::clicked, this, &GridPanel::requestSweep);
    connect(m_others, &QLineEdit::returnPressed, this, &GridPanel::requestSweep);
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
    setFocusProxy(m_budget);
    setWidget(content);
    setWidgetResizable(true);
    setFrameShape(QFrame::NoFrame);
    setLocale(QLocale::c());
    setSettings({});
    clearBreakpoints();
}

void GridPanel::setSettings(const SweepSettings& settings)
{
    m_settings = settings;
    m_budget->setValue(static_cast<int>(std::min<std::int64_t>(settings.limits.budget.value, largestSize)));
    m_budget->setEnabled(settings.grid.axisNamed("budget") == nullptr);
    const Point elsewhere = assignmentsOf(withOwnBoxesOnly(settings));
    QStringList others;
    for (const Assignment& assignment : assignmentsOf(settings)) {
        if (std::ranges::count(elsewhere, assignment) == 0)
            others << exactQString(assignment.name + '=' + assignment.value);
    }
    m_others->setText(others.join(u"; "_s));
    m_complaint->clear();
    m_skipped->clear();
    for (const std::string& name : settings.limits.skip)
        m_skipped->addItem(toQString(name));
}

void GridPanel::requestSweep()
{
    SweepSettings settings = withOwnBoxesOnly(m_settings);
    settings.limits.budget = Bytes(m_budget->value());
    const std::string others = m_others->text().toStdString();
    try {
        for (const std::string_view text : separated(others, ';')) {
            if (!text.empty())
                assign(settings, parseAssignment(text));
        }
    } catch (const Error& error) {
        m_complaint->setText(toQString(error.what()));
        return;
    }
    emit sweepRequested(withGridNarrowed(settings));
}

void GridPanel::unskipSelected()
{
    SweepSettings settings = m_settings;
    settings.limits.skip.clear();
    for (int row = 0; row < m_skipped->count(); ++row) {
        if (!m_skipped->item(row)->isSelected())
            settings.limits.skip.push_back(m_settings.limits.skip[static_cast<std::size_t>(row)]);
    }
    emit sweepRequested(settings);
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
    m_breakpoints->setText(
        u"On a map of the knobs, select a cell to see the thresholds at which its level's plan changes."_s);
    m_sweepBreakpoints->setEnabled(false);
}

} // namespace pga
