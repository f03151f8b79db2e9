#pragma once

#include "core/explore/suite/suite_result.h"

#include <QWidget>

class QLineEdit;
class QPushButton;

namespace pga {

class TableView;

/// A row for each module of a suite, which can be sorted and filtered.
class ModulesPanel : public QWidget {
    Q_OBJECT

public:
    explicit ModulesPanel(QWidget* parent = nullptr);

    /// Each row says what `shared` costs its module. `running` may have no valid id.
    void setSuite(std::shared_ptr<const SuiteResult> suite, CellId shared, SuiteModuleId running);

signals:
    void openRequested(pga::SuiteModuleId module);

private:
    void refill();
    void openCurrent();

    QLineEdit* m_filter;
    QPushButton* m_open;
    TableView* m_table;
    std::shared_ptr<const SuiteResult> m_suite;
    CellId m_shared;
    SuiteModuleId m_running;
    SuiteModuleId m_current;
    std::vector<SuiteModuleId> m_order;
};

} // namespace pga
