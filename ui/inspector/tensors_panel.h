#pragma once

#include "ui/inspector/panel.h"

class QComboBox;
class QLineEdit;

namespace pga {

class LineLabel;

/// A sortable, searchable table of what became of each tensor, and why.
class TensorsPanel final : public InspectorPanel {
    Q_OBJECT

public:
    explicit TensorsPanel(QWidget* parent = nullptr);

    void setInspection(const std::shared_ptr<const Inspection>& inspection) override;

private:
    class Model;

    void showSelection() override;
    /// Lists what the controls ask for, and `extra`.
    void list(TensorId extra);
    void showStatus();

    std::shared_ptr<const Inspection> m_inspection;
    Model* m_model;
    TensorView* m_view;
    QLineEdit* m_search;
    QComboBox* m_filter;
    LineLabel* m_status;
};

} // namespace pga
