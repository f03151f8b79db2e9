#pragma once

#include "ui/inspector/panel.h"

class QComboBox;

namespace pga {

class LineLabel;
class OperatorModel;

/// The model's operators in a tree, with what each costs and what limits it.
class OperatorsPanel final : public InspectorPanel {
    Q_OBJECT

public:
    explicit OperatorsPanel(QWidget* parent = nullptr);

private:
    class View;

    void showInspection() override;
    void showSelection() override;
    void list();

    OperatorModel* m_model;
    View* m_view;
    QLineEdit* m_search;
    QComboBox* m_grouping;
    LineLabel* m_status;
    bool m_isFollowing = false; // The view's selection is changing for a reason other than the user.
    std::weak_ptr<const Module> m_module; // For which the grouping was chosen.
};

} // namespace pga
