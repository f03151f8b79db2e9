#include "ui/inspector/memory_panel.h"

#include "ui/inspector/colors.h"
#include "ui/inspector/descriptions.h"
#include "ui/inspector/legend.h"
#include "ui/inspector/table_view.h"
#include "ui/inspector/tensor_tables.h"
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
            if (selection().isOfOperator && operatorOf(id) == selection().modelOperator)
                drawStay(painter, id, selectionColor, Qt::black);
            else
                drawStay(painter, id, shades[residency.isEvicted ? 2 : kind][origin.value % strengths.size()],
                         palette().color(QPalette::Text));
        }
        if (selection().tensor.valid()) {
            for (const StayId id : run()->staysOf[selection().tensor])
                drawStay(painter, id, selectionColor, Qt::black);
        }
        drawStrip(painter);
    }

    void drawStay(QPainter& painter, StayId id, const QColor& fill, const QColor& ink) const
    {
        const QRect box = boxOfStay(id);
        painter.fillRect(box, fill);
        if (box.width() > 20)
            drawLabel(painter, box, [&] { return labelOf(id); }, ink);
    }

    ModelOperatorId operatorOf(StayId id) const
    {
        return run()->operators.rowOf(run()->module->tensors[run()->memory.stays()[id].residency.tensor].modelOperator);
    }

    /// A tile's own name is only a number.
    std::string labelOf(StayId id) const
    {
        const std::string& name = run()->sourceOf(operatorOf(id)).name;
        return name.empty() ? run()->module->nameOf(run()->memory.stays()[id].residency.tensor) : name;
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

    Selection selectionAt(QPoint position) const override
    {
        const StayId id = stayAt(position);
        return id.valid()
            ? Selection::of(*run(), run()->module->tensors[run()->memory.stays()[id].residency.tensor].origin)
            : Selection();
    }
};

Table tableOfPeak(const std::shared_ptr<const Inspection>& inspection)
{
    Table table{
        {{u"Alive at the peak"_s,
          u"The tensors that are in SBUF when the module needs the most space. A tile goes by its operator."_s, 18},
         {u"Pieces"_s, u"How many of its pieces are there."_s, 6, true},
         {u"Bytes"_s, u"Per partition."_s, 7, true}}};
    if (!inspection)
        return table;
    std::vector<TensorId> tensors;
    for (const MemoryMap::Tenant& tenant : inspection->memory.peak().tenants)
        tensors.push_back(tenant.tensor);
    listTensors(table, inspection, std::move(tensors));
    table.entryAt = [inspection](int row, int column) -> Table::Entry {
        const std::span<const MemoryMap::Tenant> tenants = inspection->memory.peak().tenants;
        const MemoryMap::Tenant& tenant = tenants[static_cast<std::size_t>(row)];
        if (column == 1)
            return {QString::number(tenant.pieces)};
        if (column == 2)
            return {grouped(tenant.bytes.value), QString::number(tenant.bytes.value),
                    ratio(tenant.bytes, tenants.front().bytes)};
        const Module& module = inspection->study.module();
        const Tensor& tensor = module.tensors[tenant.tensor];
        const std::string_view owner = tensor.onChip() ? module.nameOf(tensor.modelOperator) : "";
        return {toQString(owner.empty() ? module.nameOf(tenant.tensor)
                                        : std::string(owner) + ":" + module.nameOf(tenant.tensor))};
    };
    return table;
}

} // namespace

MemoryPanel::MemoryPanel(QWidget* parent)
    : PlotPanel(new MemoryPlot, parent)
    , m_peakView(new TableView(u"peak"_s, this))
{
    auto* splitter = new QSplitter(this);
    splitter->addWidget(plot());
    splitter->addWidget(m_peakView);
    splitter->setCollapsible(0, false);
    splitter->setStretchFactor(0, 1);
    splitter->setSizes({1, fontMetrics().horizontalAdvance(u'0') * 36});
    QLabel* legend =
        newLegend({{pieceColor, u"■ moved on chip"_s}, {tileColor, u"■ tile"_s}, {spillColor, u"■ spilled"_s}}, this);
    layOut(barWith({legend}), splitter);
    setFocusProxy(plot());
    follow(*m_peakView);
}

QPoint MemoryPanel::positionOf(Bytes address, Cycles time) const
{
    return {qFloor(plot()->xAxis->coordToPixel(static_cast<double>(time.value))),
            qFloor(plot()->yAxis->coordToPixel(kibOf(address)))};
}

QString MemoryPanel::summarize()
{
    m_peakView->setTable(tableOfPeak(inspection()));
    if (!run())
        return {};
    const Bytes peak = run()->score.peakSbuf;
    const Bytes capacity = run()->study.target().sbufBytes;
    return u"Peak need %1 of %2 bytes per partition (%3); %4. Prefetch adds to it."_s.arg(
        grouped(peak.value), grouped(capacity.value), percentText(ratio(peak, capacity)),
        run()->score.spillBytes > Bytes() ? bytesText(run()->score.spillBytes) + u" of spills"_s : u"no spills"_s);
}

void MemoryPanel::showInspection()
{
    PlotPanel::showInspection();
    if (run() != nullptr && run()->study.compiled() != nullptr)
        showMessage(
            u"A NEFF names no tensors on chip, so their lives cannot be drawn. Its addresses cover %1 bytes of each partition of SBUF."_s
                .arg(grouped(run()->score.peakSbuf.value)));
}

void MemoryPanel::showSelection()
{
    PlotPanel::showSelection();
    m_peakView->showSelection(selection());
}

} // namespace pga
