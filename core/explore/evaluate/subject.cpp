#include "core/explore/evaluate/subject.h"

#include "core/base/support/invariant.h"
#include "core/explore/evaluate/combination.h"

#include <algorithm>
#include <set>

namespace pga {

const Study& Subject::study() const
{
    ensure(studies.size() == 1, "a graph in several parts has no one module");
    return studies[PartId(0)];
}

Subject Subject::partOf(PartId id) const
{
    const std::string& name = overview.parts[id].name;
    if (name.empty())
        return *this;
    Study study = studies[id];
    Subject part{evaluator, input, model, std::make_shared<const LoadedParts>(LoadedParts{{{study.sharedModule()}}}),
                 settings};
    Premises premises = study.premises();
    premises.settings.load.parting = Parting::Whole;
    premises.settings.load.part = part.settings.load.part = name;
    premises.settings.limits = part.settings.limits = study.limits();
    study.setPremises(std::make_shared<const Premises>(std::move(premises)));
    part.overview = study.overview();
    part.overview.ownTarget = overview.ownTarget;
    part.studies.add(std::move(study));
    return part;
}

Cell Subject::combine(const IdVector<PartId, Cell>& cells) const
{
    if (!loaded->totals) {
        Cell only = cells[PartId(0)];
        only.score.isOfKernel = isKernel();
        return only;
    }
    Combination all;
    for (const PartId id : studies.ids()) {
        const PartRole& role = loaded->parts[id.value].role;
        Cell cell = cells[id];
        // The part's own inputs and outputs are among what the model holds.
        const Bytes scratch = std::max(cell.score.peakHbm - studies[id].residentHbm(), Bytes());
        constexpr std::int64_t mostCounted = std::int64_t{1} << 60;
        cell.score.peakHbm = Bytes(
            std::min(saturatingSum(role.hbmHeld.value, saturatingProduct(scratch.value, role.slices)), mostCounted));
        all.add("part " + role.name, cell, role.repeats);
    }
    return all.sum(loaded->totals->ioBytes);
}

std::vector<std::string> Subject::warnings() const
{
    std::vector<std::string> all = overview.premises.warnings;
    all.insert(all.end(), input.notices.begin(), input.notices.end());
    return all;
}

std::vector<std::filesystem::path> Subject::files() const
{
    std::vector<std::filesystem::path> all = input.files;
    all.emplace_back(overview.ownTarget->file);
    if (const Axis* targets = settings.grid.axisNamed("target"))
        all.insert(all.end(), targets->values.begin(), targets->values.end());
    return all;
}

Overview overviewOf(const LoadedParts& loaded, const IdVector<PartId, Study>& studies)
{
    const Study& first = studies[PartId(0)];
    Overview overview{
        .premises = first.premises(), .isLowered = first.isLowered(), .lowerBound = LowerBound(), .parts = {}};
    overview.compiledBy = first.module().tables->compiledBy;
    ModuleStats& sum = overview.stats;
    sum.items = first.stats().items;
    Cycles macTime;
    std::set<std::string> approximated;
    for (const PartId id : studies.ids()) {
        const PartRole& role = loaded.parts[id.value].role;
        const ModuleStats& stats = studies[id].stats();
        overview.parts.add({role.name, role.repeats, role.isSlice, stats.instructions});
        sum.instructions += stats.instructions * static_cast<std::size_t>(role.repeats);
        sum.tensors += stats.tensors * static_cast<std::size_t>(role.repeats);
        sum.macs = saturatingSum(sum.macs, saturatingProduct(stats.macs, role.repeats));
        sum.ioBytes += stats.ioBytes * role.repeats;
        for (const auto& [type, macs] : stats.matmulMacs)
            sum.matmulMacs[type] += macs * static_cast<double>(role.repeats);
        std::ranges::copy_if(stats.approximated, std::back_inserter(sum.approximated),
                             [&](const ApproximatedOperator& entry) { return !approximated.contains(entry.name); });
        for (const ApproximatedOperator& entry : stats.approximated)
            approximated.insert(entry.name);
        macTime += studies[id].roofline().value_or(Roofline()).macs * role.repeats;
        for (Cycles LowerBound::* const resource :
             {&LowerBound::traffic, &LowerBound::tensor, &LowerBound::scalar, &LowerBound::vector, &LowerBound::gpSimd,
              &LowerBound::scalarAndVector})
            (*overview.lowerBound).*resource += studies[id].lowerBound().*resource * role.repeats;
    }
    const GraphTotals totals = loaded.totals.value_or(GraphTotals{sum.macs, sum.ioBytes});
    overview.cutBytes = std::max(sum.ioBytes - totals.ioBytes, Bytes());
    sum.macs = totals.macs;
    // The model's I/O is counted without lowering it, and may include bytes that no instruction touches.
    sum.ioBytes = std::min(sum.ioBytes, totals.ioBytes);
    if (first.roofline())
        overview.roofline = {macTime, timeToMove(sum.ioBytes, first.target())};
    return overview;
}

} // namespace pga
