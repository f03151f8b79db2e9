#pragma once

#include "app/explorer/workbench.h"

namespace pga {
class TableSource;
} // namespace pga

namespace pga::explorer {

/// Copies and exports the table or the plot of the view that is in front.
class ViewExporter : public QObject {
public:
    explicit ViewExporter(Workbench& bench);

private:
    /// Null if there is none, like the next.
    const TableSource* table() const;
    QWidget* plot() const;
    QImage picture() const;
    /// "-operators.csv"
    QString endingWith(const QString& suffix) const;
    void updateActions();
    void copyTable();

    Workbench& m_bench;
};

} // namespace pga::explorer
