#pragma once

#include <QScrollArea>

class QVBoxLayout;

namespace pga {

/// For a newcomer: a few examples with a line each, and the words that the maps use.
class StartPanel : public QScrollArea {
    Q_OBJECT

public:
    explicit StartPanel(QWidget* parent = nullptr);

    /// The action opens it. Its text is the title, and its status tip the line.
    void addExample(QAction& action);

private:
    QVBoxLayout* m_examples;
};

} // namespace pga
