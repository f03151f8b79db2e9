#include "ui/inspector/panel.h"

#include "core/explore/inspect/inspection.h"
#include "ui/inspector/descriptions.h"
#include "ui/inspector/table_view.h"
#include "ui/text.h"

#include <QClipboard>
#include <QContextMenuEvent>
#include <QGuiApplication>
#include <QLabel>
#include <QLineEdit>
#include <QMenu>
#include <QShortcut>
#include <QStackedLayout>

namespace pga {

InspectorPanel::InspectorPanel(Updates updates, QWidget* parent)
    : QWidget(parent)
    , m_updates(updates)
    , m_pages(new QStackedLayout(this))
    , m_message(new QLabel(this))
    , m_content(new QWidget(this))
{
    m_message->setTextFormat(Qt::PlainText);
    m_message->setTextInteractionFlags(Qt::TextSelectableByMouse);
    m_message->setAlignment(Qt::AlignCenter);
    m_message->setWordWrap(true);
    m_message->setMargin(12);
    m_message->setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Ignored);
    m_pages->addWidget(m_message);
    m_pages->addWidget(m_content);
    showContentIfRun();
}

void InspectorPanel::setInspection(std::shared_ptr<const Inspection> inspection)
{
    m_wanted = std::move(inspection);
    display(m_updates == Updates::AtOnce || isVisible() ? m_wanted : nullptr);
}

void InspectorPanel::display(std::shared_ptr<const Inspection> inspection)
{
    m_shown.swap(inspection); // The views may still read the run before.
    showInspection();
    showSelection();
    m_selectionIsShown = true;
}

void InspectorPanel::setSelection(const Selection& selection)
{
    if (std::exchange(m_selection, selection) == selection)
        return;
    m_selectionIsShown = m_updates == Updates::AtOnce || isVisible();
    if (m_selectionIsShown)
        showSelection();
}

void InspectorPanel::showEvent(QShowEvent* /*event*/)
{
    if (m_shown != m_wanted)
        display(m_wanted);
    else if (!std::exchange(m_selectionIsShown, true))
        showSelection();
}

const Inspection* InspectorPanel::run() const
{
    return m_shown && m_shown->score.feasible() ? m_shown.get() : nullptr;
}

ModelOperatorId InspectorPanel::operatorOrCostliest() const
{
    if (m_selection.modelOperator.valid())
        return m_selection.modelOperator;
    const OperatorTable& operators = m_shown->operators;
    return operators.costliest.empty() ? operators.rowOf({}) : operators.costliest.front();
}

QString InspectorPanel::operatorLine() const
{
    return (m_selection.modelOperator.valid() ? QString() : u"Costliest: "_s)
        + operatorInBrief(*m_shown, operatorOrCostliest());
}

void InspectorPanel::showMessage(const QString& text)
{
    m_message->setText(text);
    m_pages->setCurrentWidget(m_message);
}

QString InspectorPanel::message() const
{
    return m_message->text();
}

void InspectorPanel::layOut(const QList<QWidget*>& bar, QWidget* body, QLabel* key)
{
    auto* row = new QHBoxLayout;
    row->setContentsMargins(4, 0, 4, 0);
    row->setSpacing(6);
    for (QWidget* widget : bar)
        row->addWidget(widget, widget->sizePolicy().horizontalPolicy() == QSizePolicy::Ignored ? 1 : 0);
    auto* column = new QVBoxLayout(m_content);
    column->setContentsMargins(0, 2, 0, 0);
    column->setSpacing(2);
    column->addLayout(row);
    column->addWidget(body, 1);
    if (key != nullptr) {
        key->setWordWrap(true);
        key->setContentsMargins(4, 0, 0, 0);
        column->addWidget(key);
    }
    setFocusProxy(body);
}

QLineEdit* InspectorPanel::newSearchBox(const QString& placeholder)
{
    auto* box = new QLineEdit(this);
    box->setPlaceholderText(placeholder);
    box->setAccessibleName(placeholder);
    box->setClearButtonEnabled(true);
    box->setFixedWidth(fontMetrics().horizontalAdvance(placeholder) + 40);
    new QShortcut(
        QKeySequence::Find, this, [box] { box->setFocus(Qt::ShortcutFocusReason); }, Qt::WidgetWithChildrenShortcut);
    return box;
}

void InspectorPanel::showContent()
{
    m_message->clear();
    m_pages->setCurrentWidget(m_content);
}

void InspectorPanel::showContentIfRun()
{
    if (!m_shown)
        showMessage(u"Select a cell to look into it."_s);
    else if (!run())
        showMessage(sentenceOf(m_shown->infeasibleText()));
    else
        showContent();
}

void InspectorPanel::follow(TableView& view) const
{
    connect(&view, &TableView::chosen, this, &InspectorPanel::chosen);
    connect(&view, &TableView::activated, this, &InspectorPanel::codeRequested);
}

void InspectorPanel::contextMenuEvent(QContextMenuEvent* event)
{
    // The menu may outlast the inspection, so it takes only values.
    auto* menu = new QMenu(this);
    menu->setAttribute(Qt::WA_DeleteOnClose);
    const auto offerToCopy = [&](const QString& label, const QString& text) {
        menu->addAction(label, [text] { QGuiApplication::clipboard()->setText(text); });
    };
    if (m_shown && (m_selection.isOfOperator || m_selection.tensor.valid()))
        menu->addAction(u"Show &Code"_s, this, &InspectorPanel::codeRequested);
    if (m_shown && m_selection.isOfOperator) {
        offerToCopy(u"Copy &Name"_s, exactQString(m_shown->nameOf(m_selection.modelOperator)));
        offerToCopy(u"Copy &Details"_s, describeOperator(*m_shown, m_selection.modelOperator));
    } else if (m_shown && m_selection.tensor.valid()) {
        const QString name = toQString(m_shown->study.module().nameOf(m_selection.tensor));
        const Verdict verdict = m_shown->tensors[m_selection.tensor].decision.verdict;
        QAction* skip =
            menu->addAction(plainMenuText(u"Never Split "_s + fontMetrics().elidedText(name, Qt::ElideMiddle, 300)));
        skip->setCheckable(true);
        skip->setChecked(verdict == Verdict::Skipped);
        skip->setEnabled(isSkippable(verdict));
        connect(skip, &QAction::triggered, this, [this, name](bool checked) { emit skipRequested(name, checked); });
        offerToCopy(u"Copy &Name"_s, name);
        offerToCopy(u"Copy &Details"_s, describeTensor(*m_shown, m_selection.tensor));
    }
    menu->addSeparator();
    emit menuAboutToShow();
    for (QAction* action : actions()) {
        if (action->isEnabled())
            menu->addAction(action);
    }
    menu->popup(event->globalPos());
}

} // namespace pga
