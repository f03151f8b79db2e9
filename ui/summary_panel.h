#pragma once

#include "core/explore/diagnose/glance.h"
#include "ui/headline_card.h"

#include <QSet>

#include <optional>
#include <vector>

class QTextBrowser;
class QToolButton;

namespace pga {

/// What the summary shows. All text is plain.
struct SummaryContent {
    struct Row {
        QString role; ///< "Winner"
        QString detail; ///< "(2560, 1.30)"
        std::optional<Score> score;
    };
    struct Table {
        std::vector<Row> rows{};
        Cycles bound{}; ///< The lower bound of the selected cell; 0 if it is unknown.
        Cycles roofline{}; ///< 0 unless it is a graph.
        bool showsThroughput = false; ///< It takes the place of memeff.
    };
    /// A paragraph. One with a figure is a line of a ranking instead, whose text opens when its title is followed.
    struct Item {
        QString text{};
        std::vector<Offer> links{}; ///< After the text.
        QString figure{};
        Offer title{};
    };
    struct Section {
        QString title;
        std::vector<Item> items;
        bool isFolded = false; ///< Until its title is followed.
        Table table{};
    };

    Headline headline{};
    std::vector<Section> leading{}; ///< What cannot wait for the overview.
    QString overviewTitle{};
    std::vector<KeyFigure> figures{};
    std::vector<TimeShare> time{};
    std::vector<Section> sections{};
    bool isLowered = false;
    QStringList caveats{}; ///< What the numbers are and are not.
};

/// A paragraph for each text.
std::vector<SummaryContent::Item> itemsOf(const QStringList& texts);

/// What to do, how the run does, and what could be saved. Sentences open on demand, and so do the standing caveats.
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
    bool isOpen(const QString& key) const { return m_showsAll != m_toggled.contains(key); }
    QString htmlOf(const Offer& link);
    /// A link that opens or closes what has this key, and on opening follows `title`.
    QString toggleOf(const QString& key, const Offer& title);
    QString htmlOf(const SummaryContent::Item& item, const QString& sectionTitle);
    QString htmlOf(const SummaryContent::Section& section);

    SummaryContent m_content;
    QString m_html;
    std::vector<std::function<void()>> m_links; // By the numbers in their addresses.
    bool m_showsAll = false;
    QSet<QString> m_toggled; // What is not as m_showsAll says.
    HeadlineCard* m_card;
    QTextBrowser* m_browser;
    QToolButton* m_caveatLine;
    QLabel* m_caveats;
};

} // namespace pga
