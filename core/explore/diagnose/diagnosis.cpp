#include "core/explore/diagnose/diagnosis.h"

#include <algorithm>

namespace pga {
namespace {

constexpr std::size_t mostSuspects = 4;
constexpr std::size_t mostGroups = 5;

struct PartDiagnosis {
    Cell cell;
    CyclesByCause time;
    std::vector<Finding> findings;
    std::vector<std::string> suspects;
};

std::vector<std::string> suspectsOf(const Inspection& inspection, const std::vector<Finding>& findings)
{
    std::vector<TensorId> spilled =
        inspection.tensorIndex.find(inspection, {.filter = TensorFilter::Spilled, .column = TensorColumn::Spill});
    std::ranges::stable_partition(spilled, [&](TensorId id) {
        return std::ranges::any_of(findings, [&](const Finding& finding) {
            return finding.cause == Cause::Spills
                && inspection.subjectOf(inspection.timeline.events[finding.evidence.event]) == id;
        });
    });
    const Module& module = inspection.study.module();
    std::vector<std::string> names;
    for (const TensorId id : spilled) {
        if (names.size() < mostSuspects && passes(inspection.tensors[id], module.tensors[id], TensorFilter::Split))
            names.push_back(module.nameOf(id));
    }
    return names;
}

PartDiagnosis diagnosePart(const Inspection& inspection, const PartOutline& part, Executor& executor,
                           const std::stop_token& stop)
{
    PartDiagnosis result{{.score = inspection.score}, inspection.totalCosts().exposedBy, {}, {}};
    if (inspection.score.cycles <= Cycles())
        return result;
    for (Cycles& cycles : result.time.cycles)
        cycles = cycles * part.repeats;
    result.findings = findingsOf(inspection, part, executor, stop);
    result.suspects = suspectsOf(inspection, result.findings);
    return result;
}

Cycles savedBy(const Finding& finding)
{
    return finding.saving.cycles;
}

/// Parts run one after another, so a cause's savings add up. Its evidence is that of the part which saves most.
void addFindings(Diagnosis& diagnosis, std::vector<Finding> findings)
{
    std::ranges::stable_sort(findings, std::greater(), savedBy);
    for (Finding& finding : findings) {
        const auto earlier = std::ranges::find(diagnosis.causes, finding.cause, &Finding::cause);
        if (finding.isOfGroup) {
            if (diagnosis.groups.size() < mostGroups)
                diagnosis.groups.push_back(std::move(finding));
        } else if (earlier == diagnosis.causes.end()) {
            diagnosis.causes.push_back(std::move(finding));
        } else {
            earlier->saving.cycles += finding.saving.cycles;
            earlier->allCritical += finding.allCritical;
        }
    }
    std::ranges::stable_sort(diagnosis.causes, std::greater(), savedBy);
}

} // namespace

Diagnosis diagnose(const Subject& subject, const Splitting& splitting, Executor& executor, const std::stop_token& stop,
                   const std::shared_ptr<const Inspection>& inspected)
{
    IdVector<PartId, PartDiagnosis> parts(subject.studies.size());
    const auto diagnoseOne = [&](std::size_t index, const std::stop_token& halt) {
        const PartId id(index);
        const Study& study = subject.studies[id];
        const bool isKnown = inspected && &inspected->study.module() == &study.module();
        parts[id] = diagnosePart(isKnown ? *inspected : *inspect(study, splitting, halt, {}),
                                 subject.overview.parts[id], executor, halt);
    };
    executor.forEach(parts.size(), diagnoseOne, stop);

    IdVector<PartId, Cell> cells;
    for (const PartDiagnosis& part : parts)
        cells.add(part.cell);
    Diagnosis diagnosis{.score = subject.combine(cells).score};
    if (!diagnosis.score.feasible())
        return diagnosis;
    diagnosis.rates = Rates(subject.overview, subject.target(), diagnosis.score);
    std::vector<Finding> findings;
    for (const PartId id : costliestParts(subject.overview, diagnosis.score)) {
        diagnosis.time += parts[id].time;
        for (Finding& finding : parts[id].findings) {
            finding.part = id;
            findings.push_back(std::move(finding));
        }
        for (std::string& name : parts[id].suspects) {
            if (diagnosis.suspects.size() < mostSuspects && std::ranges::count(diagnosis.suspects, name) == 0)
                diagnosis.suspects.push_back(std::move(name));
        }
    }
    addFindings(diagnosis, std::move(findings));
    return diagnosis;
}

} // namespace pga
