#pragma once

#include "core/base/ir/module.h"

#include <QAbstractTableModel>
#include <QTableView>

namespace pga {

/// A table with a tensor in each row. Entries are made when they are asked for, so rows cost nothing until shown.
class TensorModel : public QAbstractTableModel {
public:
    struct Column {
        QString title;
        QString help;
        int width = 10; ///< In digits.
        bool isNumeric = false;
    };

    struct Entry {
        QString text{};
        double bar = 0; ///< From -1 to 1: how much of the cell a bar fills. Negative ones show savings.
        bool isCost = false; ///< A positive bar shows something bad.
        bool isFaint = false;
    };

    enum DataRole : std::uint16_t { BarRole = Qt::UserRole, CostRole, FaintRole };

    TensorModel(std::vector<Column> columns, QObject* parent);

    const std::vector<Column>& columns() const { return m_columns; }
    int rowCount(const QModelIndex& parent = {}) const override;
    int columnCount(const QModelIndex& parent = {}) const override;
    QVariant headerData(int section, Qt::Orientation orientation, int role) const override;
    QVariant data(const QModelIndex& index, int role) const override;

    TensorId tensorAt(int row) const { return m_tensors[static_cast<std::size_t>(row)]; }
    /// -1 if it is not listed.
    int rowOf(TensorId tensor) const;

protected:
    /// Resets the model around `change`, which gives the new rows.
    void reset(const std::function<std::vector<TensorId>()>& change);

    virtual Entry entryAt(int row, int column) const = 0;
    /// Plain text.
    virtual QString toolTipAt(int row) const = 0;

private:
    std::vector<Column> m_columns;
    std::vector<TensorId> m_tensors;
};

/// Shows a TensorModel in compact rows of one height, with bars behind the numbers.
class TensorView final : public QTableView {
    Q_OBJECT

public:
    /// `stretched` is the column that takes the spare width.
    TensorView(TensorModel* model, int stretched, const QString& name, QWidget* parent);

    /// Selects its row and scrolls there, or selects nothing. Emits nothing.
    void showTensor(TensorId tensor);

signals:
    void tensorChosen(pga::TensorId tensor);
    void menuRequested(pga::TensorId tensor, QPoint globalPosition);

protected:
    void selectionChanged(const QItemSelection& selected, const QItemSelection& deselected) override;
    void contextMenuEvent(QContextMenuEvent* event) override;
    void keyPressEvent(QKeyEvent* event) override;

private:
    TensorModel* m_model;
    bool m_isFollowing = false; // The selection is changing for a reason other than the user.
};

} // namespace pga
