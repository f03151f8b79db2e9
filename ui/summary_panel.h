#pragma once

#include "core/passes/profile/score.h"

#include <QWidget>

#include <functional>
#include <optional>
#include <vector>

class QLabel;
class QTextBrowser;
class QToolButton;

namespace pga {

/// What the summary shows. All text is plain.
struct SummaryContent {
    struct Row {
        QString role; ///< "Winner"
        QString detail; ///< "(2560, 1.30)"
        std::optional<Score> score;
        Cycles bound{}; ///< Its own lower bound; 0 if that is unknown.
    };
    struct Link {
        QString label{};
        std::function<void()> follow{};
    };
    /// A paragraph. Any of its parts may be empty.
    struct Item {
        QString text{};
        Link title{}; ///< In bold, on a line above the text.
        QString aside{}; ///< Faint, after the title.
        std::vector<Link> links{}; ///< After the text.
    };
    struct Section {
        QString title;
        std::vector<Item> items;
    };

    QString subject{}; ///< The module, its size and the target.
    QString introduction{}; ///< For a newcomer.
    QString headline{};
    std::vector<Row> rows{};
    Cycles bound{}; ///< The lower bound of the selected cell; 0 if it is unknown.
    Cycles roofline{}; ///< 0 unless it is a graph.
    bool isLowered = false;
    bool showsThroughput = false; ///< Latency and throughput take the place of memeff and cycles.
    std::vector<Section> sections{};
    QStringList caveats{}; ///< What the numbers are and are not.
};

/// A paragraph for each text.
std::vector<SummaryContent::Item> itemsOf(const QStringList& texts);

/// Which setting to use, and why the model is slow. The standing caveats take one line, which opens.
class SummaryPanel : public QWidget {
    Q_OBJECT

public:
    explicit SummaryPanel(QWidget* parent = nullptr);

    void setContent(SummaryContent content);

    QSize sizeHint() const override { return {fontMetrics().horizontalAdvance(u'0') * 50, 400}; }

protected:
    void changeEvent(QEvent* event) override;
    void resizeEvent(QResizeEvent* event) override;

private:
    void layOut();
    QString htmlOf(const SummaryContent::Link& link);
    QString htmlOf(const SummaryContent::Section& section);

    SummaryContent m_content;
    QString m_html;
    std::vector<std::function<void()>> m_links; // By the numbers in their addresses.
    QTextBrowser* m_browser;
    QToolButton* m_caveatLine;
    QLabel* m_caveats;
};

} // namespace pga
