#include "core/explore/sweep/subject.h"

#include "core/base/support/invariant.h"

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
    return blaming(name, [&] { return Study(loaded.module, std::move(target), settings.limits, stop); });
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
    Target target = targetOf(input.name, settings, {});
    LoadedModule loaded = loadContent(std::move(input.content), input.name, target, settings.load, stop);
    if (settings.target.empty())
        target = targetOf(input.name, settings, loaded.module->tables->arch);
    loaded.warnings.insert(loaded.warnings.end(), input.warnings.begin(), input.warnings.end());
    return {input.name, input.path, input.sha256,
            loaded,     settings,   studyFor(input.name, loaded, std::move(target), settings, stop)};
}

Subject reopenSubject(const Subject& before, const SweepSettings& settings, const std::stop_token& stop)
{
    ensure(before.servesFor(settings), "a module is kept only under the settings that it was loaded with");
    validate(settings);
    Target target =
        before.isGraph() ? before.study.target() : targetOf(before.name, settings, before.loaded.module->tables->arch);
    return {before.name,   before.path, before.sha256,
            before.loaded, settings,    studyFor(before.name, before.loaded, std::move(target), settings, stop)};
}

} // namespace pga
