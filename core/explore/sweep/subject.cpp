#include "core/explore/sweep/subject.h"

#include "core/base/support/invariant.h"

namespace pga {
namespace {

Study studyFor(const std::string& name, const LoadedModule& loaded, const SweepSettings& settings,
               const std::stop_token& stop)
{
    try {
        Target target =
            settings.target.empty() ? targetForArch(loaded.module->tables->arch) : loadTarget(settings.target);
        target.scheduleSeed = settings.schedule;
        return {loaded.module, std::move(target), settings.limits, stop};
    } catch (const Error& error) {
        if (error.file().empty())
            throw error.inFile(name);
        throw;
    }
}

} // namespace

std::vector<std::string> Subject::warnings() const
{
    std::vector<std::string> all = loaded.warnings;
    all.insert(all.end(), study.target().warnings.begin(), study.target().warnings.end());
    return all;
}

Subject openSubject(Input input, const SweepSettings& settings, const std::stop_token& stop)
{
    validate(settings);
    LoadedModule loaded = loadContent(std::move(input.content), input.name, settings.load, stop);
    loaded.warnings.insert(loaded.warnings.end(), input.warnings.begin(), input.warnings.end());
    return {input.name, input.path, input.sha256, loaded, settings, studyFor(input.name, loaded, settings, stop)};
}

Subject reopenSubject(const Subject& before, const SweepSettings& settings, const std::stop_token& stop)
{
    ensure(settings.load == before.settings.load, "a module is kept only under the options that it was loaded with");
    validate(settings);
    return {before.name,   before.path, before.sha256,
            before.loaded, settings,    studyFor(before.name, before.loaded, settings, stop)};
}

} // namespace pga
