#include "core/explore/sweep/subject.h"

#include "core/base/support/invariant.h"

#include <algorithm>
#include <set>

namespace pga {
namespace {

/// What `make` throws gets the input's name, unless it names a file already.
template <typename Make>
auto blaming(const std::string& name, const Make& make)
{
    try {
        return make();
    } catch (const Error& error) {
        if (error.file().empty())
            throw error.inFile(name);
        throw;
    }
}

Target targetOf(const std::string& name, const SweepSettings& settings, std::string_view arch)
{
    return blaming(name, [&] { return settings.target.empty() ? targetForArch(arch) : loadTarget(settings.target); });
}

/// Each part skips those of the names that it has. The first is left with any that none has, and refuses them, unless
/// they are dropped from `limits` instead.
std::vector<SplitLimits> limitsOfParts(const std::vector<LoadedPart>& parts, SplitLimits& limits, bool dropsUnknown)
{
    std::vector<SplitLimits> own(parts.size(), {.budget = limits.budget});
    const std::set<std::string> skipped(limits.skip.begin(), limits.skip.end());
    std::set<std::string> unknown = skipped;
    for (std::size_t index = 0; index < parts.size() && !skipped.empty(); ++index) {
        const Module& module = *parts[index].module;
        for (const TensorId id : module.tensors.ids()) {
            if (const auto name = skipped.find(module.nameOf(id));
                name != skipped.end() && std::ranges::count(own[index].skip, *name) == 0) {
                own[index].skip.push_back(*name);
                unknown.erase(*name);
            }
        }
    }
    if (!dropsUnknown)
        std::ranges::copy(unknown, std::back_inserter(own.front().skip));
    limits.skip.clear();
    std::ranges::set_difference(skipped, unknown, std::back_inserter(limits.skip));
    return own;
}

Overview overviewOf(const LoadedParts& loaded, const IdVector<PartId, Study>& studies)
{
    const Study& first = studies[PartId(0)];
    Overview overview{
        .premises = first.premises(), .isLowered = first.isLowered(), .lowerBound = LowerBound(), .parts = {}};
    ModuleStats& sum = overview.stats;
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
        sum.multipliesFloat8 = sum.multipliesFloat8 || stats.multipliesFloat8;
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

/// Fills in the studies and the overview.
Subject analysed(Subject subject, Target target, const std::stop_token& stop)
{
    const std::vector<LoadedPart>& parts = subject.loaded.parts;
    Premises premises{subject.settings, subject.loaded.warnings};
    std::ranges::copy(target.warnings, std::back_inserter(premises.warnings));
    SweepSettings& applied = premises.settings;
    applied.target = target.name;
    applied.load = subject.loaded.options;
    applied.load.parting = parts.front().role.name.empty() ? Parting::Whole : Parting::Always;
    target.scheduleSeed = applied.schedule;
    const std::vector<SplitLimits> limits = limitsOfParts(parts, applied.limits, applied.load.dropsUnknownNames);
    for (std::size_t index = 0; index < parts.size(); ++index) {
        Study study =
            blaming(subject.input.name, [&] { return Study(parts[index].module, target, limits[index], stop); });
        study.setPremises(premises);
        subject.studies.add(std::move(study));
    }
    subject.overview = overviewOf(subject.loaded, subject.studies);
    return subject;
}

} // namespace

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
    Subject part{input, loaded, settings};
    Study study = studies[id];
    Premises premises = study.premises();
    premises.settings.load.parting = Parting::Whole;
    premises.settings.load.part = part.settings.load.part = part.loaded.options.part = name;
    premises.settings.limits = part.settings.limits = study.limits();
    study.setPremises(std::move(premises));
    part.loaded.parts = {{study.sharedModule()}};
    part.loaded.totals.reset();
    part.overview = study.overview();
    part.studies.add(std::move(study));
    return part;
}

bool Subject::servesFor(const SweepSettings& other) const
{
    return (isGraph() ? other.load.withLoweringOf(settings.load) : other.load) == settings.load;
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
    all.emplace_back(target().file);
    return all;
}

Subject openSubject(Input input, const SweepSettings& settings, const std::stop_token& stop)
{
    validate(settings);
    const InputIdentity identity = input.identity();
    Target target = targetOf(identity.name, settings, {});
    LoadedModule loaded = loadInput(std::move(input), target, settings.load, stop);
    if (settings.target.empty() && !loaded.graph)
        target = targetOf(identity.name, settings, loaded.parts.front().module->tables->arch);
    return analysed({identity, std::move(loaded), settings}, std::move(target), stop);
}

Subject reopenSubject(const Subject& before, const SweepSettings& settings, const std::stop_token& stop)
{
    ensure(before.servesFor(settings), "a module is kept only under the settings that it was loaded with");
    validate(settings);
    const std::string& name = before.input.name;
    const bool needsLowering =
        before.isGraph() && (settings.target != before.settings.target || settings.load != before.settings.load);
    Target target = before.isGraph() && !needsLowering
        ? before.target()
        : targetOf(name, settings, before.isGraph() ? "" : before.study().module().tables->arch);
    const LoadedModule loaded =
        needsLowering ? lowerAgain(before.loaded, name, target, settings.load, stop) : before.loaded;
    return analysed({before.input, loaded, settings}, std::move(target), stop);
}

Subject withParting(const Subject& subject, Parting parting, const std::stop_token& stop)
{
    if (!subject.isGraph() || subject.overview.premises.settings.load.parting == parting)
        return subject;
    SweepSettings settings = subject.settings;
    settings.load.parting = parting;
    return reopenSubject(subject, settings, stop);
}

} // namespace pga
