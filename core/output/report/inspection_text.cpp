#include "core/output/report/inspection_text.h"

#include "core/base/support/figures.h"
#include "core/base/support/printable.h"
#include "core/explore/sweep/summary.h"
#include "core/output/report/approximation_report.h"
#include "core/output/report/text_report.h"

#include <fmt/format.h>

namespace pga {
namespace {

using Rows = std::vector<std::vector<std::string>>;

template <typename Tag>
std::string numberText(Quantity<Tag> quantity)
{
    return std::to_string(quantity.value);
}

std::string shareText(const Inspection& inspection, Cycles cycles)
{
    return figure::percent(inspection.shareOf(cycles));
}

} // namespace

std::string runText(const Inspection& inspection)
{
    const std::string misfit = hbmNote(inspection.score);
    return overviewText(inspection.study.overview()) + (misfit.empty() ? misfit : misfit + "\n") + "\n"
        + scoresText({{inspection.label(), inspection.score}})
        + approximationText(inspection.study.stats(), inspection.score);
}

std::string tensorsText(const Inspection& inspection, std::span<const TensorId> tensors)
{
    const Module& module = inspection.study.module();
    Rows rows{
        {"tensor", "in", "bytes", "split", "pieces", "duplication", "HBM bytes", "spill bytes", "operator", "reason"}};
    for (const TensorId id : tensors) {
        const Tensor& tensor = module.tensors[id];
        const TensorRow& row = inspection.tensors[id];
        const std::optional<GroupingFigures>& figures = row.decision.figures;
        rows.push_back({module.nameOf(id), std::string(nameOf(tensor.memory)), numberText(tensor.bytes()),
                        row.decision.split() ? "yes" : "no", figures ? std::to_string(figures->pieces) : "",
                        figures ? fmt::format("{:.2f}", figures->duplication.factor()) : "",
                        numberText(row.costs.hbmBytes), numberText(row.costs.spillBytes),
                        std::string(module.nameOf(tensor.modelOperator)), inspection.reasonFor(id)});
    }
    return tableText(rows, "nlrlrrrrbb");
}

std::string lanesText(const Inspection& inspection)
{
    Rows rows{{"lane", "busy", "critical path"}};
    for (std::size_t cause = 1; cause < waitCauseCount; ++cause)
        rows[0].push_back((cause == 1 ? "idle for " : "") + std::string(nameOf(static_cast<WaitCause>(cause))));
    for (std::size_t index = 0; index < laneCount; ++index) {
        const LaneTimeline& lane = inspection.timeline.lanes[index];
        rows.push_back({std::string(nameOf(static_cast<Lane>(index))), shareText(inspection, lane.busy.total()),
                        shareText(inspection, lane.critical.total())});
        for (std::size_t cause = 1; cause < waitCauseCount; ++cause)
            rows.back().push_back(shareText(inspection, lane.idle[cause]));
    }
    rows.push_back({"spills", shareText(inspection, inspection.timeline[Lane::Dma].spilling.total()),
                    shareText(inspection, inspection.timeline.criticalSpills.total())});
    return inspection.lowerBoundText() + "\n" + tableText(rows, "l" + std::string(rows[0].size() - 1, 'r'));
}

std::string peakText(const Inspection& inspection)
{
    const MemoryMap::Peak& peak = inspection.memory.peak();
    if (inspection.study.compiled() != nullptr)
        return fmt::format("Its addresses cover {} bytes of each partition of SBUF.\n",
                           inspection.score.peakSbuf.value);
    if (peak.stays.empty())
        return "Nothing is in SBUF.\n";
    Rows rows{{"largest at the peak", "address", "bytes"}};
    for (const StayId id : headOf(peak.stays)) {
        const Residency& residency = inspection.memory.stays()[id].residency;
        rows.push_back(
            {inspection.module->nameOf(residency.tensor), numberText(residency.address), numberText(residency.size)});
    }
    return fmt::format("SBUF peaks at {} of {} bytes per partition, in {} tensors, at {} (cycle {}).\n{}",
                       peak.bytes.value, inspection.study.target().sbufBytes.value, peak.stays.size(),
                       printable(inspection.module->nameOf(peak.instruction)), peak.time.value, tableText(rows, "nrr"));
}

std::string breakpointsText(const std::vector<Breakpoint>& breakpoints, Bytes level)
{
    if (breakpoints.empty())
        return fmt::format("At level {} every threshold gives the same plan.\n", level.value);
    std::string text = fmt::format("At level {} the plan changes only at these thresholds:", level.value);
    for (const Breakpoint& breakpoint : breakpoints)
        text += fmt::format(" {:.2f}", breakpoint.threshold.factor());
    return text + "\n";
}

} // namespace pga
