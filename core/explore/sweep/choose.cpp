#include "core/explore/sweep/choose.h"

#include "core/readers/bir/bir_writer.h"

namespace pga {
namespace {

Subject onlyPartOf(const Subject& all)
{
    try {
        return all.partOf(all.studies.size() == 1 ? PartId(0) : partNamed(all.overview, {}));
    } catch (const Error& error) {
        throw error.inFile(all.input.name);
    }
}

Subject moduleAt(const Subject& module, const Grid& grid, const Point& point, const std::stop_token& stop)
{
    return grid.changesOnlyKnobs() ? module : onlyPartOf(subjectAt(module, point, stop));
}

} // namespace

Subject openModule(Input input, SweepSettings settings, const std::stop_token& stop)
{
    if (settings.load.parting == Parting::IfLarge)
        settings.load.parting = Parting::Whole;
    return onlyPartOf(openSubject(std::move(input), settings, stop));
}

SweepResult sweepForWinner(const Subject& module, Parting parting, Executor& executor, const SweepListener& listener,
                           const std::stop_token& stop)
{
    SweepSettings settings = module.settings;
    if (!canHaveWinner(settings.grid, settings.goal)) {
        throw Error(ErrorKind::BadSetting, {},
                    "a map of scenarios has no winner; name one of its cells with --set, or a goal with --max-latency "
                    "or --objective");
    }
    const bool isLarge = module.overview.stats.instructions > settings.load.mostSweptWhole;
    if (!module.isGraph() || parting != Parting::IfLarge || !settings.load.part.empty()
        || (!isLarge && !settings.grid.changesModule()))
        return sweepOf(module, executor, listener, stop);
    settings.load.parting = settings.grid.changesModule() ? Parting::IfLarge : Parting::Always;
    return sweepOf(module.evaluator->open(settings, stop), executor, listener, stop);
}

bool namesOneCell(const SweepSettings& settings)
{
    const Grid& grid = settings.grid;
    return grid.isOfKnobs() ? settings.level && settings.threshold : withGridNarrowed(settings).grid.size() == 1;
}

ChosenCell namedCellOf(const Subject& module, const std::stop_token& stop)
{
    const Grid grid = withGridNarrowed(module.settings).grid;
    const Point point = grid.pointOf(CellId(0));
    return {moduleAt(module, grid, point, stop), queryAt(module, point).splitting};
}

ChosenCell cellFor(Advice advice, const Subject& module, const SweepResult& swept, const std::stop_token& stop)
{
    return {moduleAt(module, swept.grid, pointFor(advice, swept), stop), splittingFor(advice, swept)};
}

Query queryFor(Advice advice, const Subject& subject, const SweepResult& swept)
{
    return {queryAt(subject, pointFor(advice, swept)).settings, splittingFor(advice, swept)};
}

void writeModule(const Module& module, const Study& study, const TextSink& sink)
{
    study.refuseUnlessTiles("written as BIR");
    writeBir(module, sink, study.target().arch);
}

} // namespace pga
