#include "ui/inspector/code_panel.h"

#include "core/explore/inspect/listing.h"
#include "ui/inspector/descriptions.h"
#include "ui/inspector/table_view.h"
#include "ui/line_label.h"

#include <QSplitter>

namespace pga {
namespace {

std::vector<Table::Column> codeColumns(const QString& side, const QString& order, const std::string& tally)
{
    return {{side, order, 7},
            {toQString(tally),
             toQString(tally)
                 + u".\nAn access is its whole tensor, [rows, columns], or [offset; count*step …] in elements."_s,
             80}};
}

Table tableBefore(const std::shared_ptr<const Inspection>& run, const std::shared_ptr<const Listing>& listing)
{
    const auto idAt = [listing](int row) { return listing->before[static_cast<std::size_t>(row)]; };
    return {.columns = codeColumns(u"Before"_s, u"In the untouched module, in program order."_s,
                                   tallyOf(run->study.module(), listing->before)),
            .rows = static_cast<int>(listing->before.size()),
            .entryAt = [=](int row, int column) -> Table::Entry {
                const Module& module = run->study.module();
                return {.text = toQString(column == 0 ? module.nameOf(idAt(row)) : codeOf(module, idAt(row))),
                        .isFaint = column == 0};
            },
            .toolTipAt = [=](int row) { return toQString(codeOf(run->study.module(), idAt(row))); }};
}

/// Choosing a row adds its event to `subject`, which stays what is listed.
Table tableAfter(const std::shared_ptr<const Inspection>& run, const std::shared_ptr<const Listing>& listing,
                 const Selection& subject)
{
    const auto idAt = [listing](int row) { return listing->after[static_cast<std::size_t>(row)]; };
    return {.columns = codeColumns(run->study.compiled() ? u"Compiled"_s : u"After"_s,
                                   run->study.compiled()
                                       ? u"In the order in which they start."_s
                                       : u"After split and fuse, with the spills, in the order in which they start."_s,
                                   tallyOf(*run, listing->after)),
            .rows = static_cast<int>(listing->after.size()),
            .entryAt = [=](int row, int column) -> Table::Entry {
                const Event& event = run->timeline.events[idAt(row)];
                return {.text = toQString(column == 0 ? run->module->nameOf(event.instruction)
                                                      : codeOf(*run->module, event)),
                        .isFaint = column == 0};
            },
            .toolTipAt = [=](int row) { return describeEvent(*run, idAt(row)); },
            .selectionAt =
                [=](int row) {
                    Selection chosen = Selection::of(*run, idAt(row));
                    chosen.tensor = subject.isOfOperator ? chosen.tensor : subject.tensor;
                    return chosen;
                },
            .rowOf = [listing](const Selection& selection) { return rowAmong(listing->after, selection.event); }};
}

} // namespace

CodePanel::CodePanel(Subject subject, QWidget* parent)
    : InspectorPanel(Updates::WhenShown, parent)
    , m_subject(subject)
    , m_title(new LineLabel(u"subject"_s, this))
    , m_before(new TableView(u"code before"_s, this))
    , m_after(new TableView(u"code after"_s, this))
{
    auto* splitter = new QSplitter(this);
    splitter->addWidget(m_before);
    splitter->addWidget(m_after);
    splitter->setSizes({1, 1});
    m_title->setMinimumHeight(fontMetrics().height() + 6);
    layOut({m_title}, splitter);
    setFocusProxy(m_after);
    connect(m_after, &TableView::chosen, this, &InspectorPanel::chosen);
}

void CodePanel::showInspection()
{
    list({}, {});
}

void CodePanel::showSelection()
{
    const bool isOfOperator = m_subject == Subject::Operator;
    if (run() != nullptr && isOfOperator && m_listed.first != operatorOrCostliest())
        list(operatorOrCostliest(), {});
    else if (run() != nullptr && !isOfOperator && m_listed.second != selection().tensor)
        list({}, selection().tensor);
    m_after->showSelection(selection());
    if (run() != nullptr && !isOfOperator && !selection().tensor.valid())
        showMessage(u"Select a tensor to see the instructions that touch it."_s);
    else
        showContentIfRun();
}

void CodePanel::list(ModelOperatorId modelOperator, TensorId tensor)
{
    m_listed = {modelOperator, tensor};
    if (!modelOperator.valid() && !tensor.valid()) {
        m_before->setTable({});
        m_after->setTable({});
        return;
    }
    const Inspection& shown = *run();
    const auto listing =
        std::make_shared<const Listing>(tensor.valid() ? listingOf(shown, tensor) : listingOf(shown, modelOperator));
    m_before->setVisible(shown.study.compiled() == nullptr);
    m_before->setTable(tableBefore(inspection(), listing));
    m_after->setTable(tableAfter(inspection(), listing, {.tensor = tensor, .isOfOperator = !tensor.valid()}));
    m_title->setLine(tensor.valid() ? toQString(shown.study.module().nameOf(tensor) + ": " + shown.reasonFor(tensor))
                                    : operatorLine());
}

} // namespace pga
