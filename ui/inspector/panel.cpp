#include "ui/inspector/panel.h"

#include "core/explore/inspect/inspection.h"
#include "ui/inspector/descriptions.h"
#include "ui/inspector/tensor_view.h"
#include "ui/text.h"

#include <QClipboard>
#include <QGuiApplication>
#include <QLabel>
#include <QMenu>
#include <QStackedLayout>

namespace pga {

InspectorPanel::InspectorPanel(QWidget* parent)
    : QWidget(parent)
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
    showRunOf(nullptr);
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

void InspectorPanel::selectTensor(TensorId tensor)
{
    if (std::exchange(m_selected, tensor) != tensor)
        showSelection();
}

void InspectorPanel::layOut(const QList<QWidget*>& bar, QWidget* body)
{
    auto* row = new QHBoxLayout;
    row->setContentsMargins(6, 0, 4, 0);
    row->setSpacing(6);
    for (QWidget* widget : bar)
        row->addWidget(widget, widget->sizePolicy().horizontalPolicy() == QSizePolicy::Ignored ? 1 : 0);
    auto* column = new QVBoxLayout(m_content);
    column->setContentsMargins(0, 2, 0, 0);
    column->setSpacing(2);
    column->addLayout(row);
    column->addWidget(body, 1);
}

void InspectorPanel::showContent()
{
    m_message->clear();
    m_pages->setCurrentWidget(m_content);
}

void InspectorPanel::showRunOf(const Inspection* inspection)
{
    if (!inspection)
        showMessage(u"Select a cell to look into it."_s);
    else if (!inspection->score.feasible())
        showMessage(sentenceOf(inspection->infeasibleText()));
    else
        showContent();
}

void InspectorPanel::chooseTensor(TensorId tensor)
{
    selectTensor(tensor);
    emit tensorSelected(tensor);
}

void InspectorPanel::follow(TensorView& view, const std::shared_ptr<const Inspection>& inspection)
{
    connect(&view, &TensorView::tensorChosen, this, &InspectorPanel::chooseTensor);
    connect(&view, &TensorView::menuRequested, this,
            [this, &inspection](TensorId tensor, QPoint position) { showTensorMenu(*inspection, tensor, position); });
}

void InspectorPanel::showTensorMenu(const Inspection& inspection, TensorId tensor, QPoint globalPosition)
{
    if (!tensor.valid())
        return;
    // The menu may outlast the inspection, so it takes only values.
    const QString name = toQString(inspection.study.module().nameOf(tensor));
    const Verdict verdict = inspection.tensors[tensor].decision.verdict;
    auto* menu = new QMenu(this);
    menu->setAttribute(Qt::WA_DeleteOnClose);
    QAction* skip =
        menu->addAction(plainMenuText(u"Never split "_s + fontMetrics().elidedText(name, Qt::ElideMiddle, 300)));
    skip->setCheckable(true);
    skip->setChecked(verdict == Verdict::Skipped);
    skip->setEnabled(isSkippable(verdict));
    connect(skip, &QAction::triggered, this, [this, name](bool checked) { emit skipRequested(name, checked); });
    menu->addAction(u"Copy name"_s, [name] { QGuiApplication::clipboard()->setText(name); });
    menu->addAction(u"Copy details"_s,
                    [details = describeTensor(inspection, tensor)] { QGuiApplication::clipboard()->setText(details); });
    menu->popup(globalPosition);
}

} // namespace pga
