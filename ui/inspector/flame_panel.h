#pragma once

#include "ui/inspector/panel.h"

class QToolButton;

namespace pga {

class LineLabel;

/// The run's time by the model's scopes, each above its members.
class FlamePanel final : public InspectorPanel {
    Q_OBJECT

public:
    explicit FlamePanel(QWidget* parent = nullptr);

private:
    class View;

    void showInspection() override;
    void showSelection() override;

    View* m_view;
    LineLabel* m_status;
    QLabel* m_legend;
    QToolButton* m_zoomOut;
};

} // namespace pga
