#include "ui/heatmap/axis_bar.h"

#include "core/base/support/error.h"
#include "core/explore/settings/axes.h"
#include "core/explore/settings/setting_table.h"
#include "ui/text.h"

#include <QAbstractItemView>
#include <QComboBox>
#include <QHBoxLayout>
#include <QLabel>
#include <QLineEdit>

namespace pga {
namespace {

/// Its list is as wide as its entries.
QComboBox* newChooser(const QString& name)
{
    auto* chooser = new QComboBox;
    chooser->setObjectName(name);
    chooser->setAccessibleName(name);
    chooser->setSizeAdjustPolicy(QComboBox::AdjustToContents);
    chooser->setMinimumWidth(60);
    chooser->setMaxVisibleItems(20);
    chooser->view()->setMinimumWidth(chooser->fontMetrics().horizontalAdvance(u"activation_startup_from_psum______"_s));
    chooser->setFocusPolicy(Qt::TabFocus);
    return chooser;
}

/// Leaves the room that its longer entries would take to the values.
void fitToCurrent(QComboBox& chooser)
{
    const QFontMetrics font = chooser.fontMetrics();
    chooser.setMaximumWidth(std::max(font.horizontalAdvance(chooser.currentText() + u"MMM"_s), chooser.minimumWidth()));
}

QLineEdit* newField(const QString& name, const QString& help)
{
    auto* field = new QLineEdit;
    field->setObjectName(name);
    field->setAccessibleName(name);
    field->setToolTip(plainToolTip(help));
    field->setMinimumWidth(40);
    return field;
}

void showText(QLineEdit& field, const QString& text)
{
    field.setText(text);
    field.setCursorPosition(0);
}

Axis& axisAt(Grid& grid, std::size_t index)
{
    return index == 0 ? grid.rows : grid.columns;
}

} // namespace

AxisBar::AxisBar(QWidget* parent)
    : QWidget(parent)
    , m_question(newChooser(u"question"_s))
    , m_latencyLabel(new QLabel(u"Within"_s))
    , m_latency(newField(u"maximum latency"_s,
                         u"The best cell is then the one with the most throughput within this latency, such as 5ms"_s))
{
    auto* box = new QHBoxLayout(this);
    // On the maps' own colour a field would not show in the dark.
    setBackgroundRole(QPalette::Window);
    setAutoFillBackground(true);
    box->setContentsMargins(6, 4, 6, 4);
    box->setSpacing(4);
    m_question->setToolTip(u"What the maps compare"_s);
    box->addWidget(m_question);
    addAxis(0, u"Rows"_s, u"rows"_s);
    addAxis(1, u"Columns"_s, u"columns"_s);
    m_latencyLabel->setContentsMargins(8, 0, 0, 0);
    m_latency->setPlaceholderText(u"any time"_s);
    m_latency->setMaximumWidth(fontMetrics().horizontalAdvance(u"any time___"_s));
    box->addWidget(m_latencyLabel);
    box->addWidget(m_latency);

    connect(m_question, &QComboBox::activated, this, &AxisBar::chooseQuestion);
    connect(m_latency, &QLineEdit::editingFinished, this, &AxisBar::readLatency);
    showSweep();
}

void AxisBar::addAxis(std::size_t index, const QString& label, const QString& name)
{
    Boxes& boxes = m_axes[index];
    boxes.setting = newChooser(name);
    boxes.values = newField(name + u" values"_s,
                            u"Values with commas between them, or a range FIRST:LAST:STEP such as 1:64:*2.\n"
                            "2x is twice the target's own. Press Enter to sweep them."_s);
    auto* title = new QLabel(label);
    title->setContentsMargins(8, 0, 0, 0);
    auto* box = qobject_cast<QHBoxLayout*>(layout());
    box->addWidget(title);
    box->addWidget(boxes.setting);
    box->addWidget(boxes.values, 1);
    connect(boxes.setting, &QComboBox::activated, this, [this, index] { chooseSetting(index); });
    connect(boxes.values, &QLineEdit::editingFinished, this, [this, index] { readValues(index); });
}

void AxisBar::setSweep(const AxisOffer& offer, const Grid& grid, Goal goal)
{
    m_offer = offer;
    m_grid = grid;
    m_goal = goal;
    showSweep();
}

void AxisBar::startEditing()
{
    m_axes[0].values->setFocus(Qt::ShortcutFocusReason);
    m_axes[0].values->selectAll();
}

void AxisBar::showSweep()
{
    m_questions = questionsFor(m_offer);
    m_question->clear();
    int current = -1;
    for (const Question& question : m_questions) {
        const bool isShown = question.grid && question.grid->rows.name == m_grid.rows.name
            && question.grid->columns.name == m_grid.columns.name;
        current = isShown ? m_question->count() : current;
        m_question->addItem(toQString(question.name));
        if (!question.grid)
            m_question->setItemData(m_question->count() - 1, palette().color(QPalette::Disabled, QPalette::Text),
                                    Qt::ForegroundRole);
    }
    if (current < 0)
        m_question->addItem(u"Your own axes"_s);
    m_question->setCurrentIndex(current < 0 ? m_question->count() - 1 : current);
    fitToCurrent(*m_question);

    for (std::size_t index = 0; index < m_axes.size(); ++index) {
        const auto& [setting, values] = m_axes[index];
        const Axis& axis = axisAt(m_grid, index);
        std::vector<std::string> names = axisNamesFor(m_offer);
        if (index == 1)
            names.insert(names.begin(), std::string());
        if (std::ranges::count(names, axis.name) == 0)
            names.push_back(axis.name);
        setting->clear();
        for (const std::string& name : names)
            setting->addItem(name.empty() ? u"none: a curve"_s : toQString(name), exactQString(name));
        setting->setCurrentIndex(setting->findData(exactQString(axis.name)));
        fitToCurrent(*setting);
        setting->setToolTip(axis.name.empty() ? QString()
                                              : plainToolTip(toQString(axis.name + ": " + settingOf(axis).help)));
        showText(*values, exactQString(listOf(axis)));
        values->setEnabled(!axis.name.empty());
    }

    showText(*m_latency, toQString(settingNamed("max-latency").textIn({.goal = m_goal})));
    for (QWidget* widget : std::initializer_list<QWidget*>{m_latencyLabel, m_latency})
        widget->setVisible(m_grid.isScenario() || m_goal.maxLatency);
}

void AxisBar::chooseQuestion(int index)
{
    if (index >= std::ssize(m_questions))
        return;
    const Question question = m_questions[static_cast<std::size_t>(index)];
    if (question.grid) {
        emit gridRequested(*question.grid);
        return;
    }
    showSweep();
    emit refused(toQString(question.whyNot));
}

void AxisBar::chooseSetting(std::size_t index)
{
    const std::string name = m_axes[index].setting->currentData().toString().toStdString();
    Grid grid = m_grid;
    if (name == axisAt(grid, index).name)
        return;
    if (name == axisAt(grid, 1 - index).name && !grid.isCurve()) {
        std::swap(grid.rows, grid.columns);
    } else if (name == axisAt(grid, 1 - index).name) {
        showSweep();
        return;
    } else {
        axisAt(grid, index) = name.empty() ? Axis() : usualAxisOf(m_offer, name);
    }
    emit gridRequested(grid);
}

void AxisBar::readValues(std::size_t index)
{
    QLineEdit& field = *m_axes[index].values;
    if (!field.isModified())
        return;
    field.setModified(false);
    Grid grid = m_grid;
    Axis& axis = axisAt(grid, index);
    try {
        axis = field.text().trimmed().isEmpty() ? usualAxisOf(m_offer, axis.name)
                                                : axisOf(axis.name, field.text().toStdString(), namingOf(axis));
    } catch (const Error& error) {
        emit refused(toQString(axis.name + ": " + error.cause()));
        return;
    }
    emit gridRequested(grid);
}

void AxisBar::readLatency()
{
    if (!m_latency->isModified())
        return;
    m_latency->setModified(false);
    SweepSettings settings{.goal = m_goal};
    try {
        assign(settings, {"max-latency", m_latency->text().trimmed().toStdString()});
    } catch (const Error& error) {
        emit refused(toQString(error.what()));
        return;
    }
    emit goalRequested(settings.goal);
}

} // namespace pga
