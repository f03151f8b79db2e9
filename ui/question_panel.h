#pragma once

#include <QWidget>

class QBoxLayout;
class QListWidget;
class QStackedWidget;

namespace pga {

/// The views that answer one of the user's questions. A list at the left chooses the one that is shown.
class QuestionPanel final : public QWidget {
    Q_OBJECT

public:
    explicit QuestionPanel(QWidget* parent = nullptr);

    /// It takes the view over.
    void addView(QWidget* view, const QString& title, const QString& help);
    /// A button for it stands under the list.
    void offer(QAction* action);
    QWidget* currentView() const;
    void setCurrentView(QWidget& view);

signals:
    void currentViewChanged();

protected:
    /// A ring shows that the keys go to the view.
    void paintEvent(QPaintEvent* event) override;

private:
    QBoxLayout* m_side;
    QListWidget* m_titles;
    QStackedWidget* m_views;
};

} // namespace pga
