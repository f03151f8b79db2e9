#include "core/api/uses/uses.h"
#include "core/explore/diagnose/remedies.h"
#include "core/output/report/diagnosis_report.h"
#include "core/output/report/inspection_report.h"
#include "core/output/report/inspection_text.h"
#include "core/output/report/json_report.h"
#include "core/output/report/operator_report.h"
#include "core/output/report/text_report.h"

namespace pga::uses {
namespace {

std::string breakdownText(const Inspection& inspection, const Diagnosis& diagnosis,
                          const std::vector<TensorId>& tensors, bool listsAll)
{
    std::string text;
    if (inspection.score.feasible()) {
        text = diagnosisText(diagnosis) + "\n"
            + operatorsText(inspection, listsAll ? inspection.operators.costliest.size() : listedEntries) + "\n"
            + lanesText(inspection) + "\n" + peakText(inspection) + "\n";
    }
    if (!tensors.empty())
        text += "By HBM traffic:\n" + tensorsText(inspection, listsAll ? tensors : headOf(tensors)) + "\n";
    return text;
}

} // namespace

std::optional<Report> inspectUse(Call& call, const InputSource& input, const InspectRequest& request)
{
    if (const std::optional<DeviceProfile> trace = call.openIfMeasured(input))
        return measuredReportOf(call, *trace);
    const Subject module = call.open(input);
    const std::optional<ChosenCell> cell = call.cellToInspect(module, request.baseline);
    if (!cell)
        return std::nullopt;
    const auto chosen = call.inspectionOf(*cell);
    const Inspection& inspection = *chosen;
    const Study& study = inspection.study;
    const Knobs* knobs = study.compiled() ? nullptr : inspection.knobs();
    const std::vector<TensorId> tensors = inspection.tensorIndex.find(
        inspection, {.filter = request.listsAll ? TensorFilter::All : TensorFilter::Notable});
    Executor& executor = call.executor();
    const Diagnosis diagnosis = diagnose(cell->module, cell->splitting, executor, call.stop, chosen);
    const std::optional<SweepResult>& swept = call.swept();
    const bool hasAdvice = swept && asksForSpeed(module.overview, *swept);
    std::optional<Remedies> remedies;
    if (request.triesRemedies && study.compiled() == nullptr) {
        remedies = hasAdvice ? findRemedies(module, *swept, diagnosis, executor, call.stop)
                             : findRemedies(cell->module, cell->splitting, diagnosis, executor, call.stop);
    }
    const Query advised = hasAdvice ? queryFor(*adviceOf(*swept), module, *swept)
                                    : Query{queryAt(cell->module, {}).settings, cell->splitting};
    const auto breakpoints = knobs ? breakpointsOf(study, knobs->level, call.stop) : std::vector<Breakpoint>();
    const auto writeMembers = [&](JsonWriter& json) {
        writeRunMembers(json, inspection);
        writeOverviewMembers(json, study.overview());
        if (inspection.score.feasible()) {
            writeBreakdownMembers(json, inspection);
            writeDiagnosisMembers(json, diagnosis, remedies);
            writeOperatorsMember(json, inspection);
        }
        if (knobs) {
            writeBreakpointMembers(json, breakpoints, study.module());
            writeFlagMembers(json, compilerFlagsOf(cell->module.overview, advised));
        }
        writeTensorMembers(json, inspection, tensors);
    };
    const auto makeText = [&] {
        std::string text = (remedies ? remediesText(*remedies, diagnosis) + "\n" : "") + runText(inspection) + "\n";
        text += breakdownText(inspection, diagnosis, tensors, request.listsAll);
        if (knobs) {
            text += breakpointsText(breakpoints, knobs->level) + "\n"
                + flagsText(compilerFlagsOf(cell->module.overview, advised));
        }
        return text + notesText(caveatsFor(study.overview()));
    };
    return call.reportOf(outcomeOf(inspection.score.feasible()), writeMembers, makeText);
}

} // namespace pga::uses
