#include "ui/inspector/measured_tables.h"

#include "core/explore/measured/side_by_side.h"
#include "ui/text.h"

namespace pga {
namespace {

/// One with no decimals is a count of bytes.
Table::Entry figureEntry(double value, int decimals)
{
    const QString exact = QString::number(value, 'f', decimals);
    return {decimals == 0 ? bytesText(Bytes(qRound64(value))) : exact, exact};
}

Table::Column figureColumn()
{
    return {u"Figure"_s, u"Without the launch, time runs from the first DMA trigger."_s, 17, false, true};
}

} // namespace

Table tableOfFigures(const Inspection* run, const DeviceProfile* profile)
{
    Table table{{figureColumn(),
                 {u"Simulated"_s, u"In the selected cell."_s, 9, true},
                 {u"Measured"_s, u"In the device profile."_s, 9, true},
                 {u"Error"_s, u"Simulated over measured, less one."_s, 7, true}}};
    table.namesTakeAllSpareWidth = true;
    if (!run || !profile)
        return table;
    const std::vector<FigurePair> figures = figuresOf(*run, *profile);
    table.rows = static_cast<int>(figures.size());
    table.entryAt = [figures](int row, int column) -> Table::Entry {
        const FigurePair& figure = figures[static_cast<std::size_t>(row)];
        if (column == 0 || column == 3)
            return {toQString(column == 0 ? figure.name : figure.errorText())};
        return figureEntry(column == 1 ? figure.simulated : figure.measured, figure.decimals);
    };
    table.toolTipAt = [notes = toQStrings(notesOn(*run, *profile)).join(u'\n')](int) { return notes; };
    return table;
}

Table tableOfFigures(const DeviceProfile& profile)
{
    const std::vector<FigurePair> figures = figuresOf(profile);
    return {.columns = {figureColumn(), {u"Measured"_s, u"In the device's trace."_s, 10, true}},
            .rows = static_cast<int>(figures.size()),
            .entryAt =
                [figures](int row, int column) {
                    const FigurePair& figure = figures[static_cast<std::size_t>(row)];
                    return column == 0 ? Table::Entry{toQString(figure.name)}
                                       : figureEntry(figure.measured, figure.decimals);
                },
            .namesTakeAllSpareWidth = true};
}

} // namespace pga
