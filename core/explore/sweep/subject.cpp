#include "core/explore/sweep/subject.h"

#include "core/base/support/invariant.h"
#include "core/explore/sweep/settings_text.h"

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

/// Each part skips those of the names that it has. The first is left with any that none has, and refuses them.
std::vector<SplitLimits> limitsOfParts(const std::vector<LoadedPart>& parts, const SplitLimits& limits)
{
    std::vector<SplitLimits> own(parts.size(), {.budget = limits.budget});
    const std::set<std::string> skipped(limits.skip.begin(), limits.skip.end());
    std::set<std::string> unknown = skipped;
    for (std::size_t index = 0; index < parts.size() && !skipped.empty(); ++index) {
        const Module& module = *parts[index].module;
        for (const TensorId id : module.tensors.ids()) {
            if (const auto name = skipped.find(module.nameOf(id)); name != skipped.end()) {
                own[index].skip.push_back(*name);
                unknown.erase(*name);
            }
        }
    }
    std::ranges::copy(unknown, std::back_inserter(own.front().skip));
    return own;
}

Overview overviewOfParts(const LoadedParts& loaded, const IdVector<PartId, Study>& studies)
{
    const Study& first = studies[PartId(0)];
    Overview overview{.stats = {.macs = loaded.macs, .ioBytes = loaded.ioBytes},
                      .targetName = first.target().name,
                      .loading = first.loading(),
                      .isLowered = true,
                      .roofline = Roofline{.traffic = timeToMove(loaded.ioBytes, first.target())}};
    std::set<std::string> approximated;
    for (const PartId id : studies.ids()) {
        const LoadedPart& part = loaded.parts[id.value];
        const ModuleStats& stats = studies[id].stats();
        overview.parts.add({part.name, part.repeats, part.isSlice, stats.instructions});
        overview.cutBytes += stats.ioBytes * part.repeats;
        overview.stats.instructions += stats.instructions * static_cast<std::size_t>(part.repeats);
        overview.stats.tensors += stats.tensors * static_cast<std::size_t>(part.repeats);
        std::ranges::copy_if(stats.approximated, std::back_inserter(overview.stats.approximated),
                             [&](const ApproximatedOperator& entry) { return approximated.insert(entry.name).second; });
        overview.roofline->macs += studies[id].roofline().value_or(Roofline()).macs * part.repeats;
        for (Cycles LowerBound::* const resource :
             {&LowerBound::traffic, &LowerBound::tensor, &LowerBound::scalar, &LowerBound::vector, &LowerBound::gpSimd,
              &LowerBound::scalarAndVector})
            overview.lowerBound.*resource += studies[id].lowerBound().*resource * part.repeats;
    }
    overview.cutBytes = std::max(overview.cutBytes - loaded.ioBytes, Bytes());
    return overview;
}

/// Fills in the studies and the overview.
Subject analysed(Subject subject, Target target, const std::stop_token& stop)
{
    const SweepSettings& settings = subject.settings;
    target.scheduleSeed = settings.schedule;
    const auto addStudy = [&](const std::shared_ptr<const Module>& module, const SplitLimits& limits) {
        Study study = blaming(subject.name, [&] { return Study(module, target, limits, stop); });
        study.setLoading(loadingTextOf(settings.load));
        subject.studies.add(std::move(study));
    };
    if (subject.loaded.module) {
        addStudy(subject.loaded.module, settings.limits);
        subject.overview = subject.studies[PartId(0)].overview();
        return subject;
    }
    const std::vector<LoadedPart>& parts = subject.loaded.byParts.parts;
    const std::vector<SplitLimits> limits = limitsOfParts(parts, settings.limits);
    for (std::size_t index = 0; index < parts.size(); ++index)
        addStudy(parts[index].module, limits[index]);
    subject.overview = overviewOfParts(subject.loaded.byParts, subject.studies);
    return subject;
}

} // namespace

const Study& Subject::study() const
{
    ensure(!overview.isByParts(), "only a part of a graph that is taken by parts has a module");
    return studies[PartId(0)];
}

Subject Subject::partOf(PartId id) const
{
    Subject part{name, path, sha256, loaded, settings};
    Study study = studies[id];
    part.settings.load.part = overview.parts[id].name;
    part.settings.limits = study.limits();
    part.loaded.module = study.sharedModule();
    part.loaded.byParts = {};
    study.setLoading(loadingTextOf(part.settings.load));
    part.overview = study.overview();
    part.studies.add(std::move(study));
    return part;
}

bool Subject::servesFor(const SweepSettings& other) const
{
    LoadOptions read = other.load;
    if (isGraph()) {
        read.floatType = settings.load.floatType;
        read.autoCast = settings.load.autoCast;
        // The graph is the same, unless a long loop has been or might be folded.
        if (settings.load.foldsLoops() == read.foldsLoops() || (!read.foldsLoops() && !isFolded(*loaded.graph))) {
            read.parting = settings.load.parting;
            read.part = settings.load.part;
        }
    }
    return read == settings.load;
}

std::vector<std::string> Subject::warnings() const
{
    std::vector<std::string> all = loaded.warnings;
    all.insert(all.end(), target().warnings.begin(), target().warnings.end());
    return all;
}

Subject openSubject(Input input, const SweepSettings& settings, const std::stop_token& stop)
{
    validate(settings);
    Target target = targetOf(input.name, settings, {});
    LoadedModule loaded =
        loadContent(std::move(input.content), input.name, target, settings.load, stop, filesBeside(input.path));
    if (settings.target.empty() && !loaded.graph)
        target = targetOf(input.name, settings, loaded.module->tables->arch);
    loaded.warnings.insert(loaded.warnings.end(), input.warnings.begin(), input.warnings.end());
    return analysed({input.name, input.path, input.sha256, std::move(loaded), settings}, std::move(target), stop);
}

Subject reopenSubject(const Subject& before, const SweepSettings& settings, const std::stop_token& stop)
{
    ensure(before.servesFor(settings), "a module is kept only under the settings that it was loaded with");
    validate(settings);
    const bool needsLowering =
        before.isGraph() && (settings.target != before.settings.target || settings.load != before.settings.load);
    Target target = before.isGraph() && !needsLowering
        ? before.target()
        : targetOf(before.name, settings, before.isGraph() ? "" : before.loaded.module->tables->arch);
    const LoadedModule loaded =
        needsLowering ? lowerAgain(before.loaded, before.name, target, settings.load, stop) : before.loaded;
    return analysed({before.name, before.path, before.sha256, loaded, settings}, std::move(target), stop);
}

} // namespace pga
