#pragma once

#include <QWidget>

class QLabel;
class QProgressBar;

namespace pga {

/// For a status bar: what is going on, and how far it has come.
class ActivityBar : public QWidget {
public:
    explicit ActivityBar(QWidget* parent = nullptr);

    /// `total` is 0 if it is unknown. While there is no `activity`, `whenIdle` is shown without a bar.
    void showActivity(const QString& activity, std::size_t done, std::size_t total, const QString& whenIdle);
    QString text() const;

private:
    QLabel* m_label;
    QProgressBar* m_progress;
};

} // namespace pga
