#pragma once

#include "ui/inspector/selection.h"

#include <QVariant>

#include <functional>

class QAbstractItemView;
class QKeyEvent;

namespace pga {

/// Rows that are made when they are asked for, so that they cost nothing until shown. The functions own all that they
/// read, and none of it changes. So a copy can be exported on another thread.
struct Table {
    struct Column {
        QString title;
        QString help;
        int width = 10; ///< In digits.
        bool isNumeric = false;
        bool hasNames = false; ///< They are of any length.

        QVariant headerData(int role) const;
    };

    struct Entry {
        QString text{};
        QString exact{}; ///< For export, where the text is rounded or has a unit.
        double bar = 0; ///< From -1 to 1: how much of the cell a bar fills. Negative ones show savings.
        bool isCost = false; ///< A positive bar shows something bad.
        bool isFaint = false;
        std::optional<bool> isTicked{}; ///< Absent for no check box.

        QVariant data(const Column& column, int role) const;
    };

    std::vector<Column> columns{};
    int rows = 0;
    std::function<Entry(int row, int column)> entryAt{};
    // These may be empty.
    std::function<QString(int row)> toolTipAt{}; ///< Plain text.
    std::function<Selection(int row)> selectionAt{};
    std::function<int(const Selection&)> rowOf{}; ///< -1 if it is not listed.
    bool namesTakeAllSpareWidth = false; ///< Otherwise the last column gets half.

    /// The titles, and then all rows or just one. No text in it reads as a formula.
    std::string separatedBy(char separator, std::optional<int> onlyRow = {}) const;
};

/// Empty for zero. The bar is against `largest`, if that is given.
Table::Entry bytesEntry(Bytes bytes, Bytes largest = {}, bool isCost = false);
/// The same for cycles, as a share of the run.
Table::Entry shareEntry(Cycles cycles, Cycles run, Cycles largest = {});

/// The position of a value among a table's rows, or -1.
template <typename Rows, typename Value, typename Projection = std::identity>
int rowAmong(const Rows& rows, const Value& value, Projection projection = {})
{
    const auto found = std::ranges::find(rows, value, projection);
    return !value.valid() || found == rows.end() ? -1 : static_cast<int>(found - rows.begin());
}

/// A view whose rows can be copied and exported.
class TableSource {
public:
    virtual ~TableSource() = default;
    virtual Table table() const = 0;
};

/// Gives a view compact rows of one height, with bars under the numbers.
void styleAsTable(QAbstractItemView& view, const QString& name);
/// With nothing selected, Down takes the row that has the focus rather than pass over it. Says whether that was so.
bool selectsFocusedRow(QAbstractItemView& view, const QKeyEvent& event);
int widthOf(const Table::Column& column, const QAbstractItemView& view);

} // namespace pga
