#pragma once

#include "core/explore/evaluate/overview.h"
#include "core/passes/profile/score.h"

#include <QWidget>

class QPushButton;

namespace pga {

class LineLabel;
class TableView;

/// The parts of a graph, costliest first. It asks for a selection, and shows the one that it is given.
class PartsPanel : public QWidget {
    Q_OBJECT

public:
    explicit PartsPanel(QWidget* parent = nullptr);

    /// The shares are those of `score`, which `label` names.
    void setParts(const Overview& overview, const Score& score, const QString& label);
    /// With no valid id there is nothing to open: a record has no instructions.
    void setSelected(PartId part);

signals:
    void partChosen(pga::PartId part);
    void openAloneRequested();

private:
    LineLabel* m_caption;
    TableView* m_table;
    QPushButton* m_openAlone;
    IdVector<PartId, PartOutline> m_parts;
    Score m_score;
    std::vector<PartId> m_order;
};

} // namespace pga
