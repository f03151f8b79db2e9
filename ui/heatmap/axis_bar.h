#pragma once

#include "core/explore/sweep/questions.h"

#include <QWidget>

#include <array>

class QComboBox;
class QLabel;
class QLineEdit;

namespace pga {

/// The boxes over the maps: a question by its name, each axis with its values, and the limit on latency.
/// It asks for a change, and shows what it is given.
class AxisBar : public QWidget {
    Q_OBJECT

public:
    explicit AxisBar(QWidget* parent = nullptr);

    void setSweep(const AxisOffer& offer, const Grid& grid, Goal goal);
    /// Gives the keys to the values of the rows.
    void startEditing();

signals:
    void gridRequested(const pga::Grid& grid);
    void goalRequested(pga::Goal goal);
    /// What was typed cannot be taken, or a question does not apply.
    void refused(const QString& reason);

private:
    struct Boxes {
        QComboBox* setting = nullptr;
        QLineEdit* values = nullptr;
    };

    void addAxis(std::size_t index, const QString& label, const QString& name);
    void showSweep();
    void chooseQuestion(int index);
    void chooseSetting(std::size_t index);
    void readValues(std::size_t index);
    void readLatency();

    AxisOffer m_offer;
    Grid m_grid = Grid::standard();
    Goal m_goal;
    std::vector<Question> m_questions;
    QComboBox* m_question;
    std::array<Boxes, 2> m_axes; // The rows, and the columns.
    QLabel* m_latencyLabel;
    QLineEdit* m_latency;
};

} // namespace pga
