#pragma once

#include "ui/inspector/panel.h"

class QComboBox;

namespace pga {

class LineLabel;

/// A kernel's text, with the time of each line. A line is an operator, and is selected as one.
class SourcePanel final : public InspectorPanel {
    Q_OBJECT

public:
    explicit SourcePanel(QWidget* parent = nullptr);

private:
    void showInspection() override;
    void showSelection() override;
    void listFile();
    void showFileOf(ModelOperatorId id);

    QComboBox* m_file;
    LineLabel* m_status;
    TableView* m_lines;
};

} // namespace pga
