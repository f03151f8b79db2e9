#pragma once

#include "ui/heatmap/heatmap.h"

#include <QWidget>

#include <array>
#include <functional>

class QComboBox;
class QToolButton;

namespace pga {

class AxisBar;
class HeatmapView;
class LineLabel;

enum class Side : std::uint8_t { Left, Right };
enum class ImageFormat : std::uint8_t { Png, Svg, Pdf };

/// Two heatmaps side by side under their axes' boxes, with one selection, a choice of measure over each, and the key to
/// their marks.
class HeatmapPanel : public QWidget {
    Q_OBJECT

public:
    explicit HeatmapPanel(QWidget* parent = nullptr);
    /// With these titles, and no measures to choose.
    HeatmapPanel(const QString& left, const QString& right);

    AxisBar& axisBar() const { return *m_axisBar; }
    const Measure& measure(Side side) const;
    void setMeasure(Side side, const Measure& measure);
    HeatmapView& view(Side side) const { return *column(side).view; }

    void setHeatmap(Side side, Heatmap map);
    /// A flat map shrinks to a strip, with this line to say so, until the user unfolds it. With no line it is not flat.
    void setFlatNote(const QString& note);
    bool isStrip() const;
    /// While the maps have the whole window, they stay unfolded.
    void setEnlarged(bool isEnlarged);
    void setSelected(CellId cell);
    void setHoverText(const std::function<QString(CellId)>& describeCell);

    /// The content of an image file with both maps and the key, under `title` and over `footnote`.
    QByteArray image(ImageFormat format, const QString& title, const QString& footnote) const;

signals:
    void stripChanged();
    void measureChanged();
    void cellChosen(pga::CellId cell);
    void regionChosen(pga::CellId from, pga::CellId to);
    void menuRequested(QPoint globalPosition);

private:
    class Legend;

    struct Column {
        QComboBox* chooser = nullptr;
        LineLabel* hint = nullptr;
        HeatmapView* view = nullptr;
    };

    const Column& column(Side side) const { return m_columns[static_cast<std::size_t>(side)]; }
    void layOut(const std::array<QWidget*, 2>& titles);
    QComboBox* createChooser(Side side, const Measure& measure);
    QLayout* createColumn(Column& column, QWidget* title) const;
    void arrange();
    void paintImage(QPaintDevice& device, const QString& title, const QString& footnote) const;

    std::array<Column, 2> m_columns;
    Side m_keyed = Side::Right; ///< The map whose marks the key explains.
    AxisBar* m_axisBar = nullptr;
    Legend* m_legend = nullptr;
    QWidget* m_flatBar = nullptr;
    LineLabel* m_flatNote = nullptr;
    QToolButton* m_unfold = nullptr;
    bool m_isEnlarged = false;
};

} // namespace pga
