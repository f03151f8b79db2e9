#include "core/api/pga/pga.h"

#include "core/api/thread_executor.h"
#include "core/explore/sweep/settings_text.h"
#include "core/explore/sweep/subject.h"
#include "core/explore/sweep/sweep.h"
#include "core/frontend/bir/bir_writer.h"

#include <fmt/format.h>

namespace pga::api {
namespace {

// Lists go through the parsers of the command line, so that both accept the same and refuse it in the same words.

/// Ten digits forgive the rounding in a sum such as 1.05 + 0.25 * i.
std::string thresholdsText(const std::vector<double>& thresholds)
{
    return fmt::format("{:.10g}", fmt::join(thresholds, ","));
}

/// The engine's exception types are hidden in the library.
template <typename Action>
auto withPublicErrors(const Action& action)
{
    try {
        return action();
    } catch (const std::bad_alloc&) {
        throw;
    } catch (const std::exception& failure) {
        throw Error(textOf(failure));
    }
}

SweepSettings settingsOf(const Options& options, AutoCast autoCast)
{
    SweepSettings settings{.load = {.dimensions = options.dim, .function = options.function},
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
    return settings;
}

SweepSettings withGrid(SweepSettings settings, const SweepOptions& options)
{
    if (!options.levels.empty())
        settings.grid.levels = parseLevels(fmt::format("{}", fmt::join(options.levels, ",")));
    if (!options.thresholds.empty())
        settings.grid.thresholds = parseThresholds(thresholdsText(options.thresholds));
    if (!options.objective.empty())
        settings.objective = parseObjective(options.objective);
    return settings;
}

Score publicOf(const pga::Score& score)
{
    return {.memeff = score.memeff(),
            .cycles = score.cycles.value,
            .timeUs = score.timeUs(),
            .hbmBytes = score.hbmBytes.value,
            .spillBytes = score.spillBytes.value,
            .reason = score.reason};
}

Cell publicOf(const pga::Cell& cell)
{
    return {cell.knobs.level.value, cell.knobs.threshold.factor(), publicOf(cell.score)};
}

} // namespace

struct Module::State : Subject { };

Module::Module(const std::filesystem::path& file, const Options& options)
    : Module(file, options, AutoCast::None)
{
}

Module::Module(const std::filesystem::path& file, const Options& options, AutoCast autoCast)
    : m_state(withPublicErrors([&] {
        return std::make_shared<const State>(State{openSubject(readInput(file), settingsOf(options, autoCast))});
    }))
{
}

std::vector<std::string> Module::warnings() const
{
    return m_state->warnings();
}

Score Module::profile() const
{
    return withPublicErrors([&] { return publicOf(m_state->study().baseline()); });
}

Sweep Module::sweep(const SweepOptions& options) const
{
    return withPublicErrors([&] {
        SweepResult result = withGrid(m_state->settings, options).emptyResult();
        ThreadExecutor executor(options.jobs > 0 ? options.jobs : std::thread::hardware_concurrency());
        pga::sweep(m_state->study(), result, executor);

        Sweep answer{.baseline = publicOf(*result.baseline), .stock = publicOf(*result.stock)};
        for (const std::optional<pga::Cell>& cell : result.cells)
            answer.cells.push_back(publicOf(*cell));
        if (const CellId winner = winnerOf(result); winner.valid())
            answer.best = answer.cells[winner.value];
        return answer;
    });
}

void Module::apply(std::int64_t level, double threshold, const std::filesystem::path& output) const
{
    withPublicErrors([&] {
        refuseToOverwrite(output, m_state->files());
        const Study& study = m_state->study();
        const pga::Module applied =
            study.apply(Knobs{parseBytes(std::to_string(level)), parseThreshold(thresholdsText({threshold}))});
        writeFile(output, [&](const TextSink& sink) { writeBir(applied, sink, study.target().arch); });
    });
}

} // namespace pga::api
