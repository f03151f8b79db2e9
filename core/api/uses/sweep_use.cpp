#include "core/api/uses/uses.h"
#include "core/base/support/stop.h"
#include "core/explore/record/record_file.h"
#include "core/explore/sweep/reference.h"
#include "core/output/html/maps.h"
#include "core/output/report/compiled_report.h"
#include "core/output/report/json_report.h"
#include "core/output/report/sensitivity_report.h"
#include "core/output/report/text_report.h"

namespace pga::uses {
namespace {

void sweepAsFarAsMemoryLasts(Call& call, const Subject& subject, SweepResult& result, const SweepRequest& request)
{
    try {
        sweep(subject, result, call.executor(), call.progressFor(result.grid), call.stop);
    } catch (const std::bad_alloc&) {
        if (request.ranOutOfMemory)
            request.ranOutOfMemory(result);
        throw;
    }
    throwIfStopped(call.stop);
}

} // namespace

Report sweepUse(Call& call, const InputSource& input, const SweepRequest& request)
{
    call.settings = withGridNarrowed(call.settings);
    std::optional<Subject> compiled;
    if (!request.compiled.empty()) {
        call.spare({request.compiled});
        compiled = openCompiled(request.compiled, call.stop);
        if (call.settings.target.empty() && call.settings.grid.axisNamed("target") == nullptr)
            call.settings.target = compiled->target().name;
    }
    const Subject subject = call.openAnySize(input);
    call.spare({neffBeside(subject)});
    SweepResult result(subject.settings.grid, subject.settings.goal);
    if (request.reference)
        referenceSweep(subject, result);
    else
        sweepAsFarAsMemoryLasts(call, subject, result, request);
    call.state(cellWarningsOf(result, subject.overview));

    std::optional<Sensitivity> sensitivity;
    if (request.schedules > 0)
        sensitivity = testSensitivity(subject, result, request.schedules, call.executor(), {}, call.stop);

    const Beside beside = besideCompiled(subject, result, compiled, call.stop);
    if (!beside.warning.empty())
        call.state(std::vector{beside.warning});

    Report report = call.reportOf(
        outcomeOf(hasAnswer(result)),
        [&](JsonWriter& json) {
            writeSweepMembers(json, subject.overview, result);
            if (sensitivity)
                writeSensitivity(json.key("sensitivity"), *sensitivity, result);
            if (beside.comparison)
                writeCompiledMember(json, *beside.comparison);
        },
        [&] {
            return sweepText(subject, result) + (sensitivity ? "\n" + sensitivityText(*sensitivity, result) : "")
                + (beside.comparison ? "\n" + compiledText(*beside.comparison) : "");
        });
    if (call.wants.maps)
        report.maps = svgOf(mapsOf(result));
    if (request.records) {
        Record record = makeRecord(subject, result, call.stop);
        record.sensitivity = sensitivity;
        report.file = recordText(record);
    }
    return report;
}

} // namespace pga::uses
