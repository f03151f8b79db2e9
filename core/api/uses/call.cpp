#include "core/api/uses/call.h"

#include "core/base/support/printable.h"
#include "core/explore/settings/axes.h"
#include "core/explore/settings/settings_text.h"
#include "core/explore/threads/pool_executor.h"
#include "core/output/report/json_report.h"

#include <fmt/format.h>

namespace pga::uses {

Subject Call::open(const InputSource& input)
{
    Subject module = openModule(input.readNamed(stop), settings, stop);
    spare(module.files());
    state(module);
    return module;
}

Subject Call::openAnySize(const InputSource& input)
{
    Subject subject = openSubject(input.readNamed(stop), settings, stop);
    spare(subject.files());
    state(subject);
    return subject;
}

std::optional<DeviceProfile> Call::openIfMeasured(const InputSource& input)
{
    if (!isDeviceTrace(input))
        return std::nullopt;
    refuseUnknownNames(input);
    spare({input.name});
    DeviceProfile profile = readDeviceProfile(input, stop);
    state(profile.warnings);
    return profile;
}

void Call::refuseKnobs() const
{
    if (settings.level || settings.threshold || settings.grid != Grid::standard())
        throw Error(ErrorKind::BadSetting, "--set",
                    "this command splits nothing; for a cell, use `pga sweep` or `pga apply`");
}

void Call::refuseUnknownNames(const InputSource& input, const SweepSettings& own) const
{
    for (const auto& [name, value] : settings.load.insistsOnDimensions ? bindingsOf(settings.load) : Point()) {
        if (std::ranges::count(bindingsOf(own.load), name, &Assignment::name) == 0)
            throw Error(ErrorKind::BadSetting, {}, fmt::format("no setting or dimension is named '{}'", name),
                        input.name);
    }
}

void Call::state(const Subject& subject)
{
    if (!m_statedSettings)
        m_statedSettings = subject.overview.premises.settings;
    state(subject.warnings());
}

void Call::state(const std::vector<std::string>& warnings)
{
    for (const std::string& warning : warnings) {
        if (std::ranges::count(m_warnings, warning) == 0)
            showWarning(m_warnings.emplace_back(warning));
    }
}

void Call::stateAdviceOf(const SweepResult& result)
{
    m_swept = result;
    if (appliedOf(result) != Advice::Winner)
        state(std::vector{"the advice is not to use the winner. " + summarize(result).headline});
}

Executor& Call::executor()
{
    if (!m_executor)
        m_executor = std::make_unique<PoolExecutor>(jobs);
    return *m_executor;
}

SweepListener Call::progressFor(const Grid& grid)
{
    return {.cellScored = [this, done = std::size_t(), total = grid.size()](CellId, const Cell&) mutable {
        ++done;
        showProgress({done, total, done < total ? fmt::format("{} of {} cells", done, total) : ""});
    }};
}

std::optional<SweepResult> Call::sweepForWinner(const Subject& module)
{
    SweepResult result = pga::sweepForWinner(module, settings.load.parting, executor(),
                                             progressFor(withGridNarrowed(module.settings).grid), stop);
    if (!winnerOf(result).valid()) {
        showNote(module.input.name
                 + (result.goal.maxLatency ? ": no cell runs within the latency" : ": no cell is feasible")
                 + ", so there is no winner; name a cell with --level and --threshold");
        return std::nullopt;
    }
    if (!module.settings.level && !module.settings.threshold && !m_swept)
        stateAdviceOf(result);
    return result;
}

std::optional<ChosenCell> Call::chooseCell(const Subject& module, bool asApplied)
{
    std::optional<ChosenCell> chosen;
    if (module.overview.compiledBy && module.settings.grid.changesOnlyKnobs()) {
        chosen = ChosenCell{module, Baseline()};
    } else if (namesOneCell(module.settings)) {
        chosen = namedCellOf(module, stop);
    } else if (const std::optional<SweepResult> swept = sweepForWinner(module)) {
        const bool isOpen = !module.settings.level && !module.settings.threshold;
        chosen = cellFor(asApplied && isOpen ? appliedOf(*swept) : Advice::Winner, module, *swept, stop);
    }
    if (chosen && !module.settings.grid.changesOnlyKnobs()) {
        m_statedSettings.reset();
        state(chosen->module);
    }
    return chosen;
}

std::optional<ChosenCell> Call::cellToInspect(const Subject& module, bool baseline, bool isOfSplitter)
{
    if (baseline && (settings.level || settings.threshold || !settings.grid.isOfKnobs()))
        throw Error(ErrorKind::BadSetting, "--baseline", "the baseline has no --level or --threshold, and no axes");
    const bool isAsWritten = !isOfSplitter && settings.grid == Grid::standard() && !module.settings.knobs().areSet();
    return baseline || isAsWritten ? ChosenCell{module, Baseline()} : chooseCell(module);
}

std::shared_ptr<const Inspection> Call::inspectionOf(const ChosenCell& cell) const
{
    return inspect(cell.study(), cell.splitting, stop, levelsOf(settings.grid));
}

Report Call::reportOf(Outcome outcome, const std::function<void(JsonWriter&)>& writeMembers,
                      const std::function<std::string()>& text) const
{
    const auto writeAll = [&](JsonWriter& writer) {
        writeMembers(writer);
        if (m_swept && adviceOf(*m_swept))
            writeAdviceMember(writer, adviceOf(*m_swept));
        if (m_statedSettings)
            writeSettingsMember(writer, *m_statedSettings);
        writer.member("warnings", m_warnings);
    };
    return {outcome, wants.json ? jsonReport(writeAll) : "", wants.text ? printableLines(text()) : ""};
}

} // namespace pga::uses
