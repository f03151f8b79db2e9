#include "app/cli/chosen_run.h"
#include "app/cli/commands.h"
#include "app/cli/measured_run.h"
#include "core/base/support/figures.h"
#include "core/base/support/printable.h"
#include "core/explore/diagnose/remedies.h"
#include "core/explore/sweep/summary.h"
#include "core/output/report/approximation_report.h"
#include "core/output/report/chrome_trace.h"
#include "core/output/report/diagnosis_report.h"
#include "core/output/report/inspection_report.h"
#include "core/output/report/json_report.h"
#include "core/output/report/operator_report.h"
#include "core/output/report/text_report.h"

#include <fmt/core.h>

namespace pga::cli {
namespace {

using Rows = std::vector<std::vector<std::string>>;

/// How many entries of each long list `inspect` prints as text.
constexpr std::size_t listedEntries = 8;

struct InspectFlags {
    bool baseline = false;
    bool all = false;
    bool noRemedies = false;
};

template <typename Value>
std::span<const Value> headOf(const std::vector<Value>& values)
{
    return std::span(values).first(std::min(values.size(), listedEntries));
}

template <typename Tag>
std::string numberText(Quantity<Tag> quantity)
{
    return std::to_string(quantity.value);
}

std::string shareText(const Inspection& inspection, Cycles cycles)
{
    return figure::percent(inspection.shareOf(cycles));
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

std::string scoreText(const Inspection& inspection)
{
    const std::string misfit = hbmNote(inspection.score);
    return overviewText(inspection.study.overview()) + (misfit.empty() ? misfit : misfit + "\n") + "\n"
        + scoresText({{inspection.label(), inspection.score}})
        + approximationText(inspection.study.stats(), inspection.score);
}

ExitStatus runExplain(Invocation& invocation, const InspectFlags& flags)
{
    const auto inspection = chosenInspection(invocation, flags.baseline, true);
    if (!inspection)
        return ExitStatus::Negative;
    const TensorFilter filter = flags.all || invocation.json ? TensorFilter::All : TensorFilter::Notable;
    std::vector<TensorId> listed;
    std::size_t hidden = 0;
    for (const TensorId id : inspection->tensors.ids()) {
        if (inspection->tensors[id].decision.verdict == Verdict::NotConsidered)
            continue;
        if (passes(inspection->tensors[id], inspection->study.module().tensors[id], filter))
            listed.push_back(id);
        else
            ++hidden;
    }
    invocation.report(
        [&](JsonWriter& json) {
            writeRunMembers(json, *inspection);
            writeTensorMembers(json, *inspection, listed);
        },
        [&] {
            return scoreText(*inspection) + "\n" + tensorsText(*inspection, listed)
                + (hidden > 0 ? fmt::format("\n{} SBUF tiles stay in one piece; --all lists them.\n", hidden) : "");
        });
    return ExitStatus::Done;
}

ExitStatus runInspect(Invocation& invocation, const InspectFlags& flags)
{
    if (reportIfMeasured(invocation))
        return ExitStatus::Done;
    const Subject module = invocation.open();
    const std::optional<ChosenCell> cell = chosenCell(invocation, module, flags.baseline);
    if (!cell)
        return ExitStatus::Negative;
    const auto chosen = inspectionOf(invocation, *cell);
    const Inspection& inspection = *chosen;
    const Study& study = inspection.study;
    const Knobs* knobs = study.compiled() ? nullptr : inspection.knobs();
    const std::vector<TensorId> tensors =
        inspection.tensorIndex.find(inspection, {.filter = flags.all ? TensorFilter::All : TensorFilter::Notable});
    Executor& executor = invocation.executor();
    const Diagnosis diagnosis = diagnose(cell->module, cell->splitting, executor, {}, chosen);
    const std::optional<SweepResult>& swept = invocation.swept();
    const bool hasAdvice = swept && asksForSpeed(module.overview, *swept);
    std::optional<Remedies> remedies;
    if (!flags.noRemedies && study.compiled() == nullptr) {
        remedies = hasAdvice ? findRemedies(module, *swept, diagnosis, executor)
                             : findRemedies(cell->module, cell->splitting, diagnosis, executor);
    }
    const Query advised = hasAdvice ? queryFor(*adviceOf(*swept), module, *swept)
                                    : Query{queryAt(cell->module, {}).settings, cell->splitting};
    const auto writeMembers = [&](JsonWriter& json) {
        writeRunMembers(json, inspection);
        writeOverviewMembers(json, study.overview());
        if (inspection.score.feasible()) {
            writeBreakdownMembers(json, inspection);
            writeDiagnosisMembers(json, diagnosis, remedies);
            writeOperatorsMember(json, inspection);
        }
        if (knobs) {
            writeBreakpointMembers(json, breakpointsOf(study, knobs->level), study.module());
            writeFlagMembers(json, compilerFlagsOf(cell->module.overview, advised));
        }
        writeTensorMembers(json, inspection, tensors);
    };
    const auto makeText = [&] {
        std::string text = (remedies ? remediesText(*remedies, diagnosis) + "\n" : "") + scoreText(inspection) + "\n";
        if (inspection.score.feasible()) {
            text += diagnosisText(diagnosis) + "\n"
                + operatorsText(inspection, flags.all ? inspection.operators.costliest.size() : listedEntries) + "\n"
                + lanesText(inspection) + "\n" + peakText(inspection) + "\n";
        }
        text += "By HBM traffic:\n" + tensorsText(inspection, flags.all ? tensors : headOf(tensors)) + "\n";
        if (knobs) {
            text += breakpointsText(breakpointsOf(study, knobs->level), knobs->level) + "\n"
                + flagsText(compilerFlagsOf(cell->module.overview, advised));
        }
        return text + notesText(caveatsFor(study.overview()));
    };
    invocation.report(writeMembers, makeText);
    return statusOf(inspection.score.feasible());
}

ExitStatus runTrace(Invocation& invocation, const InspectFlags& flags)
{
    if (reportIfMeasured(invocation))
        return ExitStatus::Done;
    const auto inspection = chosenInspection(invocation, flags.baseline);
    if (!inspection)
        return ExitStatus::Negative;
    if (inspection->score.feasible())
        invocation.writeOutput([&](const TextSink& sink) { writeChromeTrace(*inspection, sink); });
    else
        warn(invocation.file + ": " + inspection->label() + " is infeasible, so there is no trace to write");
    invocation.report([&](JsonWriter& json) { writeRunMembers(json, *inspection); },
                      [&] { return scoreText(*inspection); });
    return statusOf(inspection->score.feasible());
}

} // namespace

void addInspectCommands(Invocation& invocation)
{
    const auto flags = std::make_shared<InspectFlags>();
    const auto add = [&](const std::string& name, const std::string& help,
                         ExitStatus (*run)(Invocation&, const InspectFlags&)) {
        return invocation.addSweepCommand(name, help, [&invocation, flags, run] { return run(invocation, *flags); });
    };

    add("explain", "Give one cell's decision on each tensor", runExplain)
        .addFlag("--all", "Also list the SBUF tiles that stay in one piece, as --json always does", flags->all);

    Arguments inspectArguments =
        add("inspect", "Say what to do, what could be saved, and where one cell's time goes", runInspect);
    inspectArguments.addFlag("--baseline", baselineHelp, flags->baseline);
    inspectArguments.addFlag("--all", "List every operator and tensor", flags->all);
    inspectArguments.addFlag("--no-remedies", "Do not try casts, a larger batch, skips or a kernel's counts",
                             flags->noRemedies);

    Arguments traceArguments = add("trace", "Write one cell's timeline as a Chrome trace, for Perfetto", runTrace);
    traceArguments.addFlag("--baseline", baselineHelp, flags->baseline);
    invocation.addOutputOption(traceArguments, "The file to write; - for standard output");
}

} // namespace pga::cli
