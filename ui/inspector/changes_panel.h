#pragma once

#include "ui/inspector/panel.h"

class QToolButton;

namespace pga {

struct Comparison;

/// The tensors that differ between two cells or modules, and what each change cost or saved.
/// Between two modules, the selected tensor is one of the first.
class ChangesPanel final : public InspectorPanel {
    Q_OBJECT

public:
    explicit ChangesPanel(QWidget* parent = nullptr);

    /// Null empties the panel.
    void setComparison(std::shared_ptr<const Comparison> comparison);

private:
    void showInspection() override { } // It shows two runs, which come with the comparison.
    void showSelection() override;
    void list();

    std::shared_ptr<const Comparison> m_comparison;
    TableView* m_view;
    QLabel* m_headline;
    QToolButton* m_culprit;
};

} // namespace pga
