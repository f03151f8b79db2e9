#pragma once

#include <QWidget>

#include <functional>

class QLabel;
class QPushButton;

namespace pga {

class LineLabel;

/// Something that the user can ask for with one click.
struct Offer {
    QString label{};
    std::function<void()> follow{};
};

/// What to do. All text is plain.
struct Headline {
    QString subject{}; ///< What is open, and on which target.
    QString text{};
    QString detail{}; ///< The price, or why there is nothing to do.
    Offer apply{}; ///< Either of these may be empty.
    Offer copyFlags{};
};

/// Stays above the summary, however far that is scrolled.
class HeadlineCard : public QWidget {
    Q_OBJECT

public:
    explicit HeadlineCard(QWidget* parent);

    void setHeadline(Headline headline);
    /// Null if there is nothing to apply.
    QWidget* applyButton() const;

protected:
    void paintEvent(QPaintEvent* event) override;

private:
    Headline m_headline;
    LineLabel* m_subject;
    QLabel* m_text;
    QLabel* m_detail;
    QPushButton* m_apply;
    QPushButton* m_copyFlags;
};

} // namespace pga
