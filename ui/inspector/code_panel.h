#pragma once

#include "ui/inspector/panel.h"

namespace pga {

class LineLabel;

/// The instructions of the selected operator or tensor, before split and fuse on the left, and after them on the right.
class CodePanel final : public InspectorPanel {
    Q_OBJECT

public:
    enum class Subject : std::uint8_t { Operator, Tensor };

    explicit CodePanel(Subject subject, QWidget* parent = nullptr);

private:
    void showInspection() override;
    void showSelection() override;
    /// Of the one that is valid, or else nothing.
    void list(ModelOperatorId modelOperator, TensorId tensor);

    Subject m_subject;
    LineLabel* m_title;
    TableView* m_before;
    TableView* m_after;
    std::pair<ModelOperatorId, TensorId> m_listed;
};

} // namespace pga
