#include "ui/inspector/source_panel.h"

#include "core/explore/inspect/inspection.h"
#include "core/explore/inspect/source_lines.h"
#include "ui/inspector/descriptions.h"
#include "ui/inspector/table_view.h"
#include "ui/line_label.h"

#include <QComboBox>
#include <QFontDatabase>

namespace pga {
namespace {

enum class SourceColumn : std::uint8_t { Line, Time, Busy, Traffic, Text };

Table::Entry entryOfLine(const Inspection& run, const SourceLine& line, int row, SourceColumn column)
{
    if (column == SourceColumn::Line)
        return {.text = QString::number(row + 1), .isFaint = true};
    const OperatorCosts costs = line.modelOperator.valid() ? run.operators[line.modelOperator].costs : OperatorCosts();
    if (column == SourceColumn::Text) {
        const QString text = exactQString(line.text).replace(u'\t', u"    "_s).remove(u'\r');
        return {.text = toQString(text.toStdString()), .isFaint = costs.instructions == 0};
    }
    if (costs.instructions == 0)
        return {};
    if (column == SourceColumn::Traffic)
        return bytesEntry(costs.hbmBytes, run.score.hbmBytes);
    return shareEntry(column == SourceColumn::Time ? costs.exposed : costs.busy(), run.score.cycles, run.score.cycles);
}

Table tableOfSource(const std::shared_ptr<const Inspection>& run, const SourceText& file)
{
    const auto lines = std::make_shared<const std::vector<SourceLine>>(linesOf(run->study.module(), file));
    const auto lineAt = [lines](int row) { return (*lines)[static_cast<std::size_t>(row)]; };
    return {
        .columns = {{u"Line"_s, u"Its number in the file."_s, 5, true},
                    {u"Time"_s, u"Its share of the run. Each moment counts once, so these add up."_s, 8, true},
                    {u"Busy"_s, u"The share of the run for which it keeps its busiest engine, or the DMA, at work."_s,
                     8, true},
                    {u"HBM"_s, u"What it moves to and from HBM, with the spills that it causes."_s, 11, true},
                    {u"Source"_s, u"The lines that make no instruction are faint."_s, 120}},
        .rows = static_cast<int>(lines->size()),
        .entryAt = [=](int row,
                       int column) { return entryOfLine(*run, lineAt(row), row, static_cast<SourceColumn>(column)); },
        .toolTipAt =
            [=](int row) {
                const ModelOperatorId id = lineAt(row).modelOperator;
                return id.valid() ? describeOperator(*run, id) : QString();
            },
        .selectionAt = [=](int row) { return Selection::of(*run, lineAt(row).modelOperator); },
        .rowOf =
            [lines](const Selection& selection) {
                return rowAmong(*lines, selection.modelOperator, &SourceLine::modelOperator);
            }};
}

} // namespace

SourcePanel::SourcePanel(QWidget* parent)
    : InspectorPanel(Updates::WhenShown, parent)
    , m_file(new QComboBox(this))
    , m_status(new LineLabel(u"line status"_s, this))
    , m_lines(new TableView(u"source"_s, this))
{
    m_file->setObjectName(u"source file"_s);
    m_file->setAccessibleName(u"The file to show"_s);
    m_file->setSizeAdjustPolicy(QComboBox::AdjustToContents);
    QFont fixed = QFontDatabase::systemFont(QFontDatabase::FixedFont);
    fixed.setPointSizeF(font().pointSizeF());
    m_lines->setFont(fixed);
    layOut({m_file, m_status}, m_lines);
    follow(*m_lines);
    connect(m_file, &QComboBox::activated, this, &SourcePanel::listFile);
}

void SourcePanel::showInspection()
{
    m_file->clear();
    if (run() != nullptr) {
        for (const SourceText& file : run()->study.module().tables->sources)
            m_file->addItem(toQString(file.name));
    }
    listFile();
    showContentIfRun();
    if (run() != nullptr && m_file->count() == 0)
        showMessage(u"Only an NKI kernel has its source here."_s);
    // The way to the costliest line is open.
    if (m_file->count() > 0 && !selection().modelOperator.valid()) {
        showFileOf(operatorOrCostliest());
        const int row = m_lines->table().rowOf({.modelOperator = operatorOrCostliest()});
        m_lines->scrollTo(m_lines->model()->index(row, 0), QAbstractItemView::PositionAtCenter);
    }
}

void SourcePanel::listFile()
{
    const int index = m_file->currentIndex();
    m_lines->setTable(
        index < 0
            ? Table()
            : tableOfSource(inspection(), run()->study.module().tables->sources[static_cast<std::size_t>(index)]));
}

void SourcePanel::showFileOf(ModelOperatorId id)
{
    const Module& module = run()->study.module();
    const SourceText* file = fileOf(module, id);
    const int index = file == nullptr ? m_file->currentIndex() : static_cast<int>(file - module.tables->sources.data());
    if (index != m_file->currentIndex()) {
        m_file->setCurrentIndex(index);
        listFile();
    }
}

void SourcePanel::showSelection()
{
    if (m_file->count() == 0)
        return;
    m_status->setLine(operatorLine());
    showFileOf(selection().modelOperator);
    // A line without instructions clears the selection, and the keys must still go on from there.
    if (selection().modelOperator.valid() || !m_lines->hasFocus())
        m_lines->showSelection(selection());
}

} // namespace pga
