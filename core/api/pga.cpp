#include "core/api/pga/pga.h"

#include "core/base/support/stop.h"
#include "core/explore/settings/axes.h"
#include "core/explore/settings/setting_table.h"
#include "core/explore/settings/values.h"
#include "core/explore/suite/suite_plan.h"
#include "core/explore/suite/suite_sweep.h"
#include "core/explore/sweep/choose.h"
#include "core/explore/sweep/summary.h"
#include "core/explore/threads/pool_executor.h"
#include "core/explore/threads/thread_pool.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

namespace pga::api {
namespace {

// Lists go through the parsers of the command line, so that both accept the same and refuse it in the same words.

/// Ten digits forgive the rounding in a sum such as 1.05 + 0.25 * i.
std::string thresholdsText(const std::vector<double>& thresholds)
{
    return fmt::format("{:.10g}", fmt::join(thresholds, ", "));
}

/// The engine's exception types are hidden in the library.
template <typename Action>
auto withPublicErrors(const Action& action)
{
    try {
        return action();
    } catch (const std::bad_alloc&) {
        throw;
    } catch (const Stopped&) {
        throw Cancelled();
    } catch (const std::exception& failure) {
        throw Error(textOf(failure));
    }
}

SweepSettings settingsOf(const Options& options, AutoCast autoCast)
{
    SweepSettings settings{
        .load = {.dimensions = options.dim, .function = options.function, .parting = Parting::IfLarge},
        .target = options.target,
        .schedule = options.schedule,
        .limits = {.skip = options.skip}};
    if (!options.dtype.empty())
        settings.load.floatType = parseFloatType(options.dtype);
    if (autoCast != AutoCast::None)
        settings.load.autoCast = autoCast == AutoCast::All ? pga::AutoCast::All : pga::AutoCast::Matmult;
    if (!options.ops.empty())
        settings.load.operators = parseOperatorRange(options.ops);
    if (options.budget)
        settings.limits.budget = Bytes(*options.budget);
    for (const auto& [name, value] : options.arg)
        bindArgument(settings, fmt::format("{}={}", name, value));
    for (const auto& [name, value] : options.set)
        assign(settings, {name, value});
    return settings;
}

SweepSettings withGrid(SweepSettings settings, const SweepOptions& options)
{
    settings.grid = gridOf({options.rows, options.columns, fmt::to_string(fmt::join(options.levels, ", ")),
                            thresholdsText(options.thresholds)},
                           settings.load);
    if (!options.objective.empty())
        assign(settings, {"objective", options.objective});
    if (!options.maxLatency.empty())
        assign(settings, {"max-latency", options.maxLatency});
    return withGridNarrowed(settings);
}

std::map<std::string, std::string> publicOf(const Point& point)
{
    std::map<std::string, std::string> settings;
    for (const auto& [name, value] : point)
        settings[name] = value;
    return settings;
}

std::vector<Axis> publicOf(const Grid& grid)
{
    std::vector<Axis> axes;
    for (const pga::Axis* axis : grid.axes())
        axes.push_back({axis->name, axis->values});
    return axes;
}

std::string publicOf(std::optional<Advice> advice)
{
    return advice ? std::string(adviceNames[*advice]) : std::string();
}

Score publicOf(const pga::Score& score)
{
    return {.memeff = score.memeff(),
            .cycles = score.cycles.value,
            .timeUs = score.timeUs(),
            .hbmBytes = score.hbmBytes.value,
            .spillBytes = score.spillBytes.value,
            .reason = score.reason,
            .fitsHbm = score.fitsHbm(),
            .itemsPerSecond = score.itemsPerSecond()};
}

Cell publicOf(const pga::Cell& cell, const Point& point)
{
    return {cell.knobs.level.value, cell.knobs.threshold.factor(), publicOf(cell.score), publicOf(point)};
}

SuiteCell publicOf(const pga::SuiteCell& cell, const Point& point)
{
    return {cell.knobs.level.value, cell.knobs.threshold.factor(), cell.geometricMean, cell.worst, cell.throughput,
            publicOf(point)};
}

Suite publicOf(const SuiteResult& result)
{
    const SuiteCells cells = cellsOf(result);
    Suite suite{
        .advice = publicOf(adviceOf(result, cells)), .warnings = result.allWarnings(), .axes = publicOf(result.grid())};
    const CellId best = bestOf(cells);
    for (const CellId id : cells.ids())
        suite.cells.push_back(publicOf(cells[id], result.grid().pointOf(id)));
    if (best.valid())
        suite.best = suite.cells[best.value];
    for (const pga::SuiteModule& module : result.modules) {
        suite.modules.push_back({result.nameOf(module), {}, module.overOwnBest(best), module.failure});
        if (module.outcome != nullptr && module.outcome->best)
            suite.modules.back().best = publicOf(*module.outcome->best, result.grid().pointOf(module.outcome->bestId));
    }
    return suite;
}

PoolExecutor executorFor(const SweepOptions& options)
{
    return PoolExecutor(options.jobs > 0 ? options.jobs : usualThreadCount());
}

} // namespace

struct Cancellation::State : std::stop_source { };

struct CancellationAccess {
    static std::stop_token tokenOf(const Control& control) { return control.cancellation.m_state->get_token(); }
};

Cancellation::Cancellation()
    : m_state(std::make_shared<State>())
{
}

void Cancellation::cancel() const
{
    m_state->request_stop();
}

bool Cancellation::isCancelled() const
{
    return m_state->stop_requested();
}

struct Module::State : Subject { };

Module::Module(const State& state)
    : m_state(std::make_shared<const State>(state))
{
}

Module::Module(const std::filesystem::path& file, const Options& options, AutoCast autoCast)
    : m_state(withPublicErrors([&] {
        Input input = options.arg.empty() ? readInput(file) : readNamedInput(file);
        return std::make_shared<const State>(State{openSubject(std::move(input), settingsOf(options, autoCast))});
    }))
{
}

std::vector<std::string> Module::warnings() const
{
    return m_state->warnings();
}

Module Module::with(const std::map<std::string, std::string>& settings) const
{
    return withPublicErrors([&] {
        SweepSettings changed = m_state->settings;
        for (const auto& [name, value] : settings)
            assign(changed, {name, value});
        if (!m_state->evaluator->servesFor(changed))
            throw pga::Error(ErrorKind::BadSetting, {},
                             "another function or range of operators needs the file opened again", m_state->input.name);
        return Module(State{m_state->evaluator->open(changed)});
    });
}

std::vector<Part> Module::parts() const
{
    std::vector<Part> parts;
    for (const PartOutline& part : m_state->overview.parts) {
        if (!part.name.empty())
            parts.push_back({part.name, part.repeats, static_cast<std::int64_t>(part.instructions)});
    }
    return parts;
}

Module Module::byParts() const
{
    return withPublicErrors([&] { return Module(State{withParting(*m_state, Parting::Always)}); });
}

Module Module::part(const std::string& name) const
{
    const std::shared_ptr<const State> all = byParts().m_state;
    return withPublicErrors([&] { return Module(State{all->partOf(partNamed(all->overview, name))}); });
}

Score Module::profile() const
{
    SerialExecutor executor;
    return withPublicErrors([&] { return publicOf(baselineOf(*m_state, executor)); });
}

Sweep Module::sweep(const SweepOptions& options, const Control& control) const
{
    return withPublicErrors([&] {
        const std::stop_token stop = CancellationAccess::tokenOf(control);
        const Subject subject = m_state->evaluator->open(withGrid(m_state->settings, options), stop);
        PoolExecutor executor = executorFor(options);
        std::size_t done = 0;
        const SweepListener listener{.cellScored = [&](CellId, const pga::Cell&) {
            if (control.progress)
                control.progress(++done, subject.settings.grid.size());
        }};
        const SweepResult result = sweepOf(subject, executor, listener, stop);

        Sweep answer{.baseline = publicOf(*result.baseline),
                     .stock = publicOf(*result.stock, {}),
                     .advice = publicOf(adviceOf(result)),
                     .axes = publicOf(result.grid),
                     .headline = summarize(result, subject.overview).headline};
        for (const CellId id : result.grid.cells())
            answer.cells.push_back(publicOf(*result.cells[id], result.grid.pointOf(id)));
        if (const CellId winner = winnerOf(result); winner.valid())
            answer.best = answer.cells[winner.value];
        return answer;
    });
}

void Module::apply(std::int64_t level, double threshold, const std::filesystem::path& output) const
{
    withPublicErrors([&] {
        refuseToOverwrite(output, m_state->files());
        const Study study = withParting(*m_state, Parting::Whole).study();
        const pga::Module applied =
            study.apply(Knobs{parseBytes(std::to_string(level)), parseThreshold(thresholdsText({threshold}))});
        writeFile(output, [&](const TextSink& sink) { writeModule(applied, study, sink); });
    });
}

Suite sweepSuite(const std::vector<std::filesystem::path>& paths, const SuiteOptions& options, const Control& control)
{
    return withPublicErrors([&] {
        SweepSettings settings = withGrid(settingsOf(options.module, options.autoCast), options.sweep);
        if (options.parts)
            settings.load.parting = Parting::Always;
        const std::stop_token stop = CancellationAccess::tokenOf(control);
        SuiteResult result = planSuite({paths, settings, options.vary}, stop);
        std::size_t done = result.doneCount();
        const SuiteListener listener{.moduleDone = [&](SuiteModuleId, const pga::SuiteModule&) {
            if (control.progress)
                control.progress(++done, result.modules.size());
        }};
        PoolExecutor executor = executorFor(options.sweep);
        pga::sweepSuite(result, options.records, executor, listener, stop);
        throwIfStopped(stop);
        return publicOf(result);
    });
}

} // namespace pga::api
