#pragma once

#include "ui/inspector/table.h"

#include <QTableView>

namespace pga {

/// Shows a Table. Ctrl+C copies the selected row, and Escape clears the selection.
class TableView final : public QTableView, public TableSource {
    Q_OBJECT

public:
    TableView(const QString& name, QWidget* parent);

    /// Columns keep their widths unless their number changes. The last and the one with names share the spare width.
    void setTable(Table table);
    Table table() const override;

    /// Selects its row and scrolls there, or selects nothing. Emits nothing.
    void showSelection(const Selection& selection);
    /// The same for a row, or -1.
    void showRow(int row, bool scrolls = true);

signals:
    void rowChosen(int row);
    void chosen(const pga::Selection& selection);
    /// The user clicked a check box. The tick follows with the next table.
    void ticked(int row, bool isTicked);

protected:
    void selectionChanged(const QItemSelection& selected, const QItemSelection& deselected) override;
    void keyPressEvent(QKeyEvent* event) override;
    void resizeEvent(QResizeEvent* event) override;

private:
    class Model;

    void shareSpareWidth();

    Model* m_model;
    bool m_isFollowing = false; // The selection is changing for a reason other than the user.
};

} // namespace pga
