#pragma once

#include "core/passes/profile/score.h"

#include <QTextBrowser>

#include <optional>
#include <vector>

namespace pga {

/// What the summary shows. All text is plain.
struct SummaryContent {
    struct Row {
        QString role; ///< "Winner"
        QString detail; ///< "(2560, 1.30)"
        std::optional<Score> score;
        bool isBounded = true; ///< Whether the lower bound holds for it.
    };
    struct Section {
        QString title;
        QStringList items;
    };

    QString subject{}; ///< The module, its size and the target.
    QString headline{};
    std::vector<Row> rows{};
    Cycles bound{}; ///< The lower bound; 0 if it is unknown.
    Cycles roofline{}; ///< 0 unless it is a graph.
    std::vector<Section> sections{};
};

/// The winner against the stock cell and the baseline, and what a reader must know about the numbers.
class SummaryPanel : public QTextBrowser {
    Q_OBJECT

public:
    explicit SummaryPanel(QWidget* parent = nullptr);

    void setContent(SummaryContent content);

    QSize sizeHint() const override { return {fontMetrics().horizontalAdvance(u'0') * 50, 400}; }

protected:
    void changeEvent(QEvent* event) override;

private:
    void layOut();

    SummaryContent m_content;
    QString m_html;
};

} // namespace pga
