#pragma once

#include "ui/inspector/panel.h"

class QComboBox;

namespace pga {

class LineLabel;
struct Cell;
struct Record;

/// A sortable, searchable table of what became of each tensor, and why.
class TensorsPanel final : public InspectorPanel {
    Q_OBJECT

public:
    explicit TensorsPanel(QWidget* parent = nullptr);

    /// Lists a record's decisions for one of its cells instead, until the next run is set.
    void showRecorded(std::shared_ptr<const Record> record, const Cell& cell);

private:
    void showInspection() override;
    void showSelection() override;
    /// Lists what the controls ask for, and `extra`.
    void list(TensorId extra);
    void showStatus();

    TableView* m_view;
    QLineEdit* m_search;
    QComboBox* m_filter;
    LineLabel* m_status;
    std::function<void()> m_listRecorded;
};

} // namespace pga
