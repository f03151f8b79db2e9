#include "ui/heatmap/heatmap_panel.h"

#include "ui/heatmap/axis_bar.h"
#include "ui/heatmap/cell_painter.h"
#include "ui/heatmap/heatmap_view.h"
#include "ui/line_label.h"
#include "ui/text.h"

#include <QBoxLayout>
#include <QBuffer>
#include <QComboBox>
#include <QPainter>
#include <QPdfWriter>
#include <QPicture>
#include <QSvgGenerator>
#include <QToolButton>

#include <utility>

namespace pga {
namespace {

/// Exports have one size, whatever the window's.
constexpr QSize imageSize(1200, 580);

/// Qt names its default font "Sans Serif", which other programs do not know. Some then draw no text at all.
QByteArray withGenericFonts(QByteArray svg)
{
    constexpr QByteArrayView key = " font-family=\"";
    for (qsizetype at = svg.indexOf(key); at >= 0; at = svg.indexOf(key, at + 1))
        svg.insert(svg.indexOf('"', at + key.size()), ", DejaVu Sans, sans-serif");
    return svg;
}

} // namespace

class HeatmapPanel::Legend final : public QWidget {
public:
    explicit Legend(const HeatmapView& view)
        : m_view(view)
    {
        setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Fixed);
    }

    void refresh()
    {
        setFixedHeight(legendHeight(m_view.heatmap(), font(), width()));
        update();
    }

protected:
    void resizeEvent(QResizeEvent* /*event*/) override { refresh(); }

    void paintEvent(QPaintEvent* /*event*/) override
    {
        QPainter painter(this);
        paintLegend(painter, m_view.heatmap(), width(), palette());
    }

private:
    const HeatmapView& m_view;
};

HeatmapPanel::HeatmapPanel(QWidget* parent)
    : QWidget(parent)
{
    layOut({createChooser(Side::Left, measureWithKey("memeff")), createChooser(Side::Right, measureWithKey("cycles"))});
}

HeatmapPanel::HeatmapPanel(const QString& left, const QString& right)
    : m_keyed(Side::Left)
{
    layOut(
        {new QLabel(u"<b>%1</b>"_s.arg(left.toHtmlEscaped())), new QLabel(u"<b>%1</b>"_s.arg(right.toHtmlEscaped()))});
}

void HeatmapPanel::layOut(const std::array<QWidget*, 2>& titles)
{
    setBackgroundRole(QPalette::Base);
    setAutoFillBackground(true);
    auto* maps = new QHBoxLayout;
    maps->setContentsMargins(2, 4, 2, 0);
    maps->addLayout(createColumn(m_columns[0], titles[0]), 1);
    maps->addLayout(createColumn(m_columns[1], titles[1]), 1);
    auto* box = new QVBoxLayout(this);
    box->setContentsMargins(0, 0, 0, 0);
    box->setSpacing(0);
    m_axisBar = new AxisBar;
    box->addWidget(m_axisBar);
    box->addLayout(maps, 1);
    m_legend = new Legend(view(m_keyed));
    box->addWidget(m_legend);
    setFocusProxy(m_columns[1].view);

    m_flatBar = new QWidget;
    m_flatNote = new LineLabel(u"flat note"_s, m_flatBar);
    m_unfold = new QToolButton;
    m_unfold->setObjectName(u"unfold"_s);
    m_unfold->setCheckable(true);
    m_unfold->setText(u"Show the Full Maps"_s);
    connect(m_unfold, &QToolButton::toggled, this, &HeatmapPanel::arrange);
    auto* bar = new QHBoxLayout(m_flatBar);
    bar->setContentsMargins(8, 0, 8, 3);
    bar->addWidget(m_flatNote, 1);
    bar->addWidget(m_unfold);
    box->addWidget(m_flatBar);
    arrange();
}

void HeatmapPanel::setFlatNote(const QString& note)
{
    m_flatNote->setLine(note);
    arrange();
}

bool HeatmapPanel::isStrip() const
{
    return view(Side::Left).isStrip();
}

void HeatmapPanel::setEnlarged(bool isEnlarged)
{
    m_isEnlarged = isEnlarged;
    arrange();
}

void HeatmapPanel::arrange()
{
    const bool mayShrink = !m_flatNote->text().isEmpty() && !m_isEnlarged;
    const bool shrinks = mayShrink && !m_unfold->isChecked();
    m_flatBar->setVisible(mayShrink);
    if (shrinks == isStrip())
        return;
    m_legend->setHidden(shrinks);
    for (const Column& each : m_columns)
        each.view->setStrip(shrinks);
    setSizePolicy(QSizePolicy::Preferred, shrinks ? QSizePolicy::Fixed : QSizePolicy::Preferred);
    emit stripChanged();
}

QComboBox* HeatmapPanel::createChooser(Side side, const Measure& measure)
{
    auto* chooser = m_columns[static_cast<std::size_t>(side)].chooser = new QComboBox;
    for (const Measure* offered : measuresFor(Measure::Heatmap))
        chooser->addItem(toQString(offered->label), toQString(offered->key));
    chooser->setCurrentText(toQString(measure.label));
    chooser->setToolTip(u"What this heatmap shows"_s);
    connect(chooser, &QComboBox::currentIndexChanged, this, &HeatmapPanel::measureChanged);
    return chooser;
}

QLayout* HeatmapPanel::createColumn(Column& column, QWidget* title) const
{
    column.hint = new LineLabel(u"hint"_s, nullptr);
    column.view = new HeatmapView;
    connect(column.view, &HeatmapView::cellChosen, this, &HeatmapPanel::cellChosen);
    connect(column.view, &HeatmapView::regionChosen, this, &HeatmapPanel::regionChosen);
    connect(column.view, &HeatmapView::menuRequested, this, &HeatmapPanel::menuRequested);

    auto* header = new QHBoxLayout;
    header->setContentsMargins(6, 0, 0, 0);
    header->setSpacing(8);
    header->addWidget(title);
    header->addWidget(column.hint, 1);
    auto* box = new QVBoxLayout;
    box->addLayout(header);
    box->addWidget(column.view, 1);
    return box;
}

const Measure& HeatmapPanel::measure(Side side) const
{
    return measureWithKey(column(side).chooser->currentData().toString().toStdString());
}

void HeatmapPanel::setMeasure(Side side, const Measure& measure)
{
    column(side).chooser->setCurrentText(toQString(measure.label));
}

void HeatmapPanel::setHeatmap(Side side, Heatmap map)
{
    column(side).hint->setLine(
        map.unit.isEmpty() ? map.hint() : (map.isFlat() ? u"%2 (%1)"_s : u"%1; %2"_s).arg(map.unit, map.hint()));
    view(side).setHeatmap(std::move(map));
    m_legend->refresh();
}

void HeatmapPanel::setSelected(CellId cell)
{
    for (const Column& each : m_columns)
        each.view->setSelected(cell);
}

void HeatmapPanel::setHoverText(const std::function<QString(CellId)>& describeCell)
{
    for (const Column& each : m_columns)
        each.view->setHoverText(describeCell);
}

QByteArray HeatmapPanel::image(ImageFormat format, const QString& title, const QString& footnote) const
{
    QBuffer file;
    file.open(QIODevice::WriteOnly);
    // A picture scales itself to a device of another resolution than its own.
    const int dotsPerInch = QPicture().logicalDpiX();
    if (format == ImageFormat::Png) {
        QImage pixels(imageSize * 2, QImage::Format_RGB32);
        pixels.setDevicePixelRatio(2);
        paintImage(pixels, title, footnote);
        pixels.save(&file, "PNG");
    } else if (format == ImageFormat::Svg) {
        QSvgGenerator svg;
        svg.setOutputDevice(&file);
        svg.setResolution(dotsPerInch);
        svg.setSize(imageSize);
        svg.setViewBox(QRect({}, imageSize));
        // The generator writes its own title unescaped, so the module's name must stay out of it.
        svg.setTitle(u"PGA Explorer heatmaps"_s);
        paintImage(svg, title, footnote);
    } else {
        QPdfWriter pdf(&file);
        pdf.setResolution(dotsPerInch);
        pdf.setPageSize(QPageSize(QSizeF(imageSize) / dotsPerInch, QPageSize::Inch, {}, QPageSize::ExactMatch));
        pdf.setPageMargins({});
        pdf.setTitle(title);
        paintImage(pdf, title, footnote);
    }
    return format == ImageFormat::Svg ? withGenericFonts(file.data()) : file.data();
}

void HeatmapPanel::paintImage(QPaintDevice& device, const QString& title, const QString& footnote) const
{
    QPainter painter(&device);
    painter.fillRect(QRect({}, imageSize), palette().base());
    painter.setPen(palette().color(QPalette::Text));
    const int line = fontMetrics().height() + 8;
    const int width = imageSize.width();
    const QStringList notes = footnote.split(u'\n');
    int noteTop = imageSize.height() - line * static_cast<int>(notes.size());
    const int legendTop = noteTop - legendHeight(view(m_keyed).heatmap(), font(), width);
    const auto write = [&](const QRect& rect, Qt::Alignment alignment, const QString& text, bool bold) {
        QFont style = font();
        style.setBold(bold);
        painter.setFont(style);
        painter.drawText(rect.adjusted(8, 0, -8, 0), static_cast<int>(alignment | Qt::AlignVCenter),
                         painter.fontMetrics().elidedText(text, Qt::ElideRight, rect.width() - 16));
    };

    write({0, 0, width, line}, Qt::AlignLeft, title, true);
    int left = 0;
    for (const Column& each : m_columns) {
        const Heatmap& map = each.view->heatmap();
        write({left, line, width / 2, line}, Qt::AlignHCenter, u"%1: %2"_s.arg(map.title(), map.hint()), false);
        painter.save();
        painter.drawPicture(left, 2 * line, each.view->picture({width / 2, legendTop - 2 * line}));
        painter.restore();
        left += width / 2;
    }
    for (const QString& note : notes)
        write({0, std::exchange(noteTop, noteTop + line), width, line}, Qt::AlignLeft, note, false);
    painter.translate(0, legendTop);
    paintLegend(painter, view(m_keyed).heatmap(), width, palette());
}

} // namespace pga
