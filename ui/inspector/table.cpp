#include "ui/inspector/table.h"

#include "core/output/report/csv_report.h"
#include "ui/inspector/colors.h"
#include "ui/inspector/descriptions.h"
#include "ui/text.h"

#include <QAbstractItemView>
#include <QKeyEvent>
#include <QPainter>
#include <QStyledItemDelegate>

namespace pga {
namespace {

enum EntryRole : std::uint16_t { BarRole = Qt::UserRole, CostRole, FaintRole };

/// A number stands clear of the text in the next column.
QString padded(const QString& text, bool isNumeric)
{
    return isNumeric ? text + u' ' : u' ' + text;
}

class BarDelegate final : public QStyledItemDelegate {
public:
    using QStyledItemDelegate::QStyledItemDelegate;

    void paint(QPainter* painter, const QStyleOptionViewItem& option, const QModelIndex& index) const override
    {
        QStyleOptionViewItem item = option;
        item.state.setFlag(QStyle::State_HasFocus, false);
        if (index.data(FaintRole).toBool())
            item.palette.setColor(QPalette::Text, greyOf(option.palette, 0.65F));
        QStyledItemDelegate::paint(painter, item, index);

        // Beneath the digits, so that its edge cuts through none.
        const double bar = index.data(BarRole).toDouble();
        const QColor growthColor = index.data(CostRole).toBool() ? spillColor : colorOf(Lane::Tensor);
        QRectF area = option.rect.adjusted(3, option.rect.height() - 3, -6, 0);
        area.setLeft(area.right() - area.width() * std::min(std::abs(bar), 1.0));
        const bool isSelected = option.state.testFlag(QStyle::State_Selected);
        painter->fillRect(
            area, isSelected ? QColor(Qt::white) : faded(bar < 0 ? savingColor : growthColor, option.palette, 0.8F));
    }

    QString displayText(const QVariant& value, const QLocale& /*locale*/) const override
    {
        return value.toString().replace(u'\n', u' ');
    }

    QSize sizeHint(const QStyleOptionViewItem& option, const QModelIndex& index) const override
    {
        return {QStyledItemDelegate::sizeHint(option, index).width(), option.fontMetrics.height() + 4};
    }

protected:
    void initStyleOption(QStyleOptionViewItem* option, const QModelIndex& index) const override
    {
        QStyledItemDelegate::initStyleOption(option, index);
        const int room = option->rect.width() - 6 - option->fontMetrics.horizontalAdvance(u' ');
        option->text = padded(elidedName(option->text, option->fontMetrics, room),
                              option->displayAlignment.testFlag(Qt::AlignRight));
    }
};

} // namespace

QVariant Table::Column::headerData(int role) const
{
    switch (role) {
    case Qt::DisplayRole:
        return padded(title, isNumeric);
    case Qt::ToolTipRole:
        return plainToolTip(help);
    case Qt::TextAlignmentRole:
        return ((isNumeric ? Qt::AlignRight : Qt::AlignLeft) | Qt::AlignVCenter).toInt();
    default:
        return {};
    }
}

QVariant Table::Entry::data(const Column& column, int role) const
{
    switch (role) {
    case Qt::DisplayRole:
        return text;
    case Qt::TextAlignmentRole:
        return column.headerData(role);
    case Qt::CheckStateRole:
        return isTicked ? QVariant(*isTicked ? Qt::Checked : Qt::Unchecked) : QVariant();
    case BarRole:
        return bar;
    case CostRole:
        return isCost;
    case FaintRole:
        return isFaint;
    default:
        return {};
    }
}

std::string Table::separatedBy(char separator, std::optional<int> onlyRow) const
{
    std::string text;
    const auto addLine = [&](const auto& fieldAt) {
        for (std::size_t column = 0; column < columns.size(); ++column)
            text.append(column == 0 ? 0 : 1, separator).append(fieldAt(column));
        text += "\r\n";
    };
    addLine([&](std::size_t column) { return csvText(columns[column].title.toStdString()); });
    for (int row = onlyRow.value_or(0); row < (onlyRow ? *onlyRow + 1 : rows); ++row) {
        addLine([&](std::size_t column) {
            const Entry entry = entryAt(row, static_cast<int>(column));
            const std::string field = (entry.exact.isEmpty() ? entry.text : entry.exact).toStdString();
            return columns[column].isNumeric ? field : csvText(field);
        });
    }
    return text;
}

Table::Entry bytesEntry(Bytes bytes, Bytes largest, bool isCost)
{
    return {.text = bytes == Bytes() ? QString() : bytesText(bytes),
            .exact = QString::number(bytes.value),
            .bar = largest > Bytes() ? ratio(bytes, largest) : 0,
            .isCost = isCost};
}

Table::Entry shareEntry(Cycles cycles, Cycles run, Cycles largest)
{
    if (cycles == Cycles())
        return {.exact = u"0"_s};
    return {percentText(ratio(cycles, std::max(run, cycles))), QString::number(cycles.value),
            largest > Cycles() ? ratio(cycles, largest) : 0};
}

void styleAsTable(QAbstractItemView& view, const QString& name)
{
    view.setObjectName(name);
    view.setAccessibleName(name);
    view.setItemDelegate(new BarDelegate(&view));
    view.setSelectionBehavior(QAbstractItemView::SelectRows);
    view.setSelectionMode(QAbstractItemView::SingleSelection);
    view.setAlternatingRowColors(true);
    view.setTabKeyNavigation(false);
    view.setHorizontalScrollMode(QAbstractItemView::ScrollPerPixel);
    view.setFrameShape(QFrame::NoFrame);
    view.setMinimumHeight(40);
}

bool selectsFocusedRow(QAbstractItemView& view, const QKeyEvent& event)
{
    if (event.key() != Qt::Key_Down || view.selectionModel()->hasSelection() || !view.currentIndex().isValid())
        return false;
    view.selectionModel()->select(view.currentIndex(), QItemSelectionModel::Select | QItemSelectionModel::Rows);
    return true;
}

int widthOf(const Table::Column& column, const QAbstractItemView& view)
{
    return view.fontMetrics().horizontalAdvance(QString(column.width, u'0')) + 12;
}

} // namespace pga
