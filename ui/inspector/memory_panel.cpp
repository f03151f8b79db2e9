#include "ui/inspector/memory_panel.h"

#include "ui/inspector/colors.h"
#include "ui/inspector/descriptions.h"
#include "ui/inspector/tensor_view.h"
#include "ui/inspector/time_plot.h"
#include "ui/text.h"

#include <QSplitter>

namespace pga {
namespace {

constexpr double bytesPerKib = 1024;
constexpr QColor pieceColor = colorOf(Lane::Tensor);
constexpr QColor tileColor = colorOf(Lane::DmaTrigger);

double kibOf(Bytes bytes)
{
    return static_cast<double>(bytes.value) / bytesPerKib;
}

/// A box for each stay. Above the capacity, a strip shows when spills are under way.
class MemoryPlot final : public TimePlot {
public:
    MemoryPlot()
        : TimePlot(u"memory"_s)
    {
        yAxis->setLabel(u"KiB"_s);
        yAxis->setLabelPadding(1);
        yAxis->setTickLength(0, 3);
        yAxis->ticker()->setTickCount(4);
    }

private:
    int stripHeight() const { return QFontMetrics(xAxis->tickLabelFont()).height(); }
    int pixelOfAddress(Bytes address) const { return qRound(yAxis->coordToPixel(kibOf(address))); }
    Bytes addressAt(double y) const { return Bytes(qRound64(yAxis->pixelToCoord(y) * bytesPerKib)); }

    void prepare() override
    {
        const double room = std::max(height() - 2 * stripHeight() - 8, 1);
        yAxis->setRange(0, kibOf(run()->study.target().sbufBytes) * (room + stripHeight()) / room);
    }

    QRect boxOfStay(StayId id) const
    {
        const auto& [residency, from, until] = run()->memory.stays()[id];
        const int top = pixelOfAddress(residency.address + residency.size);
        const QRect box = boxOf(from, until, top, std::max(pixelOfAddress(residency.address) - top, 1));
        return box.adjusted(0, box.height() > 3 ? 1 : 0, box.width() > 3 ? -1 : 0, 0);
    }

    void drawRun(QPainter& painter) const override
    {
        // Shades tell neighbours apart. The pieces of one tensor share theirs.
        constexpr std::array strengths{0.5F, 0.8F, 0.65F};
        std::array<std::array<QColor, strengths.size()>, 3> shades;
        for (std::size_t shade = 0; shade < strengths.size(); ++shade) {
            shades[0][shade] = faded(tileColor, palette(), strengths[shade] * 0.8F);
            shades[1][shade] = faded(pieceColor, palette(), strengths[shade]);
            shades[2][shade] = faded(spillColor, palette(), strengths[shade]);
        }
        const Cycles from = timeAt(axisRect()->left());
        const Cycles until = timeAt(axisRect()->right() + 1) + Cycles(1);
        const Cycles step = std::max((until - from) / axisRect()->width(), Cycles(1));
        for (const StayId id : run()->memory.sample(from, until, step)) {
            const Residency& residency = run()->memory.stays()[id].residency;
            const TensorId origin = run()->module->tensors[residency.tensor].origin;
            const std::size_t kind = run()->study.module().tensors[origin].onChip() ? 0 : 1;
            drawStay(painter, id, shades[residency.isEvicted ? 2 : kind][origin.value % strengths.size()],
                     palette().color(QPalette::Text));
        }
        if (selected().valid()) {
            for (const StayId id : run()->staysOf[selected()])
                drawStay(painter, id, selectionColor, Qt::black);
        }
        drawStrip(painter);
    }

    void drawStay(QPainter& painter, StayId id, const QColor& fill, const QColor& ink) const
    {
        const QRect box = boxOfStay(id);
        painter.fillRect(box, fill);
        if (box.width() > 20)
            drawLabel(
                painter, box, [&] { return run()->module->nameOf(run()->memory.stays()[id].residency.tensor); }, ink);
    }

    void drawStrip(QPainter& painter) const
    {
        const QRect area = axisRect()->rect();
        const Bytes capacity = run()->study.target().sbufBytes;
        const int ceiling = pixelOfAddress(capacity);
        int x = area.left();
        for (const double share : sharesOf(run()->timeline[Lane::Dma].spilling)) {
            const int height = qCeil(share * (ceiling - area.top() - 1));
            painter.fillRect(x++, ceiling - height, 1, height, spillColor);
        }
        painter.setPen(palette().color(QPalette::Text));
        painter.drawLine(area.left(), ceiling, area.right(), ceiling);
        if (const MemoryMap::Peak& peak = run()->memory.peak(); peak.instruction.valid())
            drawMarker(painter, peak.time, u"peak"_s, area.top());
    }

    StayId stayAt(QPoint position) const
    {
        if (!axisRect()->rect().contains(position))
            return {};
        const Bytes address = addressAt(position.y() + 0.5);
        return run()->memory.stayAt(timeAt(position.x() + 0.5), address, addressAt(position.y() - 1) - address);
    }

    QString describe(QPoint position) const override
    {
        if (const StayId id = stayAt(position); id.valid())
            return describeStay(*run(), id);
        const Bytes capacity = run()->study.target().sbufBytes;
        if (addressAt(position.y()) < capacity)
            return {};
        return u"The line is the capacity: %1 bytes per partition.\nRed bars above it show DMA busy with spills."_s.arg(
            grouped(capacity.value));
    }

    TensorId tensorAt(QPoint position) const override
    {
        const StayId id = stayAt(position);
        return id.valid() ? run()->module->tensors[run()->memory.stays()[id].residency.tensor].origin : TensorId();
    }
};

QLabel* makeLegend(QWidget* parent)
{
    auto* legend = new QLabel(
        u"<font color='%1'>■</font> moved on chip &nbsp;<font color='%2'>■</font> tile &nbsp;"
        u"<font color='%3'>■</font> spilled &nbsp;"_s.arg(pieceColor.name(), tileColor.name(), spillColor.name()),
        parent);
    legend->setTextFormat(Qt::RichText);
    return legend;
}

} // namespace

class MemoryPanel::PeakModel final : public TensorModel {
public:
    explicit PeakModel(QObject* parent)
        : TensorModel(
              {{u"Alive at the peak"_s, u"The tensors that are in SBUF when the module needs the most space."_s},
               {u"Pieces"_s, u"How many of its pieces are there."_s, 6, true},
               {u"Bytes"_s, u"Per partition."_s, 8, true}},
              parent)
    {
    }

    void show(const std::shared_ptr<const Inspection>& inspection)
    {
        reset([&] {
            m_inspection = inspection;
            std::vector<TensorId> tensors;
            for (const MemoryMap::Tenant& tenant : inspection ? tenants() : std::span<const MemoryMap::Tenant>())
                tensors.push_back(tenant.tensor);
            return tensors;
        });
    }

private:
    std::span<const MemoryMap::Tenant> tenants() const { return m_inspection->memory.peak().tenants; }

    Entry entryAt(int row, int column) const override
    {
        const MemoryMap::Tenant& tenant = tenants()[static_cast<std::size_t>(row)];
        if (column == 0)
            return {toQString(m_inspection->study.module().nameOf(tenant.tensor))};
        if (column == 1)
            return {QString::number(tenant.pieces)};
        return {grouped(tenant.bytes.value), ratio(tenant.bytes, tenants().front().bytes)};
    }

    QString toolTipAt(int row) const override { return describeTensor(*m_inspection, tensorAt(row)); }

    std::shared_ptr<const Inspection> m_inspection;
};

MemoryPanel::MemoryPanel(QWidget* parent)
    : PlotPanel(new MemoryPlot, parent)
    , m_peak(new PeakModel(this))
    , m_peakView(new TensorView(m_peak, 0, u"peak"_s, this))
{
    auto* splitter = new QSplitter(this);
    splitter->addWidget(plot());
    splitter->addWidget(m_peakView);
    splitter->setCollapsible(0, false);
    splitter->setStretchFactor(0, 1);
    splitter->setSizes({1, fontMetrics().horizontalAdvance(u'0') * 36});
    layOut(barWith({makeLegend(this)}), splitter);
    follow(*m_peakView, inspection());
}

QPoint MemoryPanel::positionOf(Bytes address, Cycles time) const
{
    return {qFloor(plot()->xAxis->coordToPixel(static_cast<double>(time.value))),
            qFloor(plot()->yAxis->coordToPixel(kibOf(address)))};
}

QString MemoryPanel::summarize(const Inspection* run)
{
    m_peak->show(inspection());
    if (!run)
        return {};
    const Bytes peak = run->score.peakSbuf;
    const Bytes capacity = run->study.target().sbufBytes;
    return u"Peak need %1 of %2 bytes per partition (%3); %4. Prefetch adds to it."_s.arg(
        grouped(peak.value), grouped(capacity.value), percentText(ratio(peak, capacity)),
        run->score.spillBytes > Bytes() ? bytesText(run->score.spillBytes) + u" of spills"_s : u"no spills"_s);
}

void MemoryPanel::showSelection()
{
    PlotPanel::showSelection();
    m_peakView->showTensor(selectedTensor());
}

} // namespace pga
