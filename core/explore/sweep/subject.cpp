#include "core/explore/sweep/subject.h"

#include "core/base/support/invariant.h"
#include "core/explore/sweep/settings_text.h"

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

Study studyFor(const std::string& name, const LoadedModule& loaded, Target target, const SweepSettings& settings,
               const std::stop_token& stop)
{
    target.scheduleSeed = settings.schedule;
    Study study = blaming(name, [&] { return Study(loaded.module, std::move(target), settings.limits, stop); });
    study.setLoading(loadingTextOf(settings.load));
    return study;
}

} // namespace

bool Subject::servesFor(const SweepSettings& other) const
{
    LoadOptions read = other.load;
    if (isGraph()) {
        read.floatType = settings.load.floatType;
        read.autoCast = settings.load.autoCast;
    }
    return read == settings.load;
}

std::vector<std::string> Subject::warnings() const
{
    std::vector<std::string> all = loaded.warnings;
    all.insert(all.end(), study.target().warnings.begin(), study.target().warnings.end());
    return all;
}

Subject openSubject(Input input, const SweepSettings& settings, const std::stop_token& stop)
{
    validate(settings);
    Target target = targetOf(input.name, settings, {});
    LoadedModule loaded = loadContent(std::move(input.content), input.name, target, settings.load, stop);
    if (settings.target.empty() && !loaded.graph)
        target = targetOf(input.name, settings, loaded.module->tables->arch);
    loaded.warnings.insert(loaded.warnings.end(), input.warnings.begin(), input.warnings.end());
    return {input.name, input.path, input.sha256,
            loaded,     settings,   studyFor(input.name, loaded, std::move(target), settings, stop)};
}

Subject reopenSubject(const Subject& before, const SweepSettings& settings, const std::stop_token& stop)
{
    ensure(before.servesFor(settings), "a module is kept only under the settings that it was loaded with");
    validate(settings);
    const bool needsLowering =
        before.isGraph() && (settings.target != before.settings.target || settings.load != before.settings.load);
    Target target = before.isGraph() && !needsLowering
        ? before.study.target()
        : targetOf(before.name, settings, before.isGraph() ? "" : before.loaded.module->tables->arch);
    const LoadedModule loaded =
        needsLowering ? lowerAgain(before.loaded, before.name, target, settings.load, stop) : before.loaded;
    return {before.name, before.path, before.sha256,
            loaded,      settings,    studyFor(before.name, loaded, std::move(target), settings, stop)};
}

} // namespace pga
