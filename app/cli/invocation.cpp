#include "app/cli/invocation.h"

#include "app/complaints.h"
#include "core/base/support/error.h"
#include "core/base/support/printable.h"
#include "core/explore/sweep/summary.h"
#include "core/explore/threads/pool_executor.h"
#include "core/output/report/json_report.h"
#include "core/output/report/text_report.h"

#include <unistd.h>

#include <iostream>

namespace pga::cli {
namespace {

void printToOutput(std::string_view text)
{
    if (!(std::cout << text << std::flush))
        throw Error(ErrorKind::Unwritable, {}, "cannot be written", "standard output");
}

} // namespace

Invocation::Invocation()
    : m_commandLine(
          "pga", "Simulates an AWS Trainium program over any two settings; by default, those of the tensor splitter.",
          "Exit status: 0 done, 1 a negative answer (nothing feasible, a check that differs), 2 bad input or usage.")
{
}

Invocation::~Invocation() = default;

Arguments Invocation::addCommand(const std::string& name, const std::string& help, std::function<ExitStatus()> action)
{
    Arguments arguments =
        m_commandLine.arguments().addCommand(name, help, [this, action = std::move(action)] { m_status = action(); });
    arguments.addFlag("--json", "Print the result as JSON", json);
    return arguments;
}

Arguments Invocation::addFileCommand(const std::string& name, const std::string& help,
                                     std::function<ExitStatus()> action)
{
    Arguments arguments = addCommand(name, help, std::move(action));
    arguments.addPositional("FILE", readableFormats() + "; - for standard input", file);
    addModuleOptions(arguments, settings);
    return arguments;
}

Arguments Invocation::addSweepCommand(const std::string& name, const std::string& help,
                                      std::function<ExitStatus()> action)
{
    Arguments arguments = addFileCommand(name, help, std::move(action));
    addSweepOptions(arguments, settings);
    addJobsOption(arguments, jobs);
    return arguments;
}

void Invocation::addOutputOption(Arguments& arguments, const std::string& help, bool required)
{
    arguments.addOption("-o,--output", "OUT", help, output, required);
}

ExitStatus Invocation::run(int argc, const char* const* argv)
{
    try {
        const std::optional<ExitStatus> early = m_commandLine.parse(argc, argv);
        return early.value_or(m_status);
    } catch (const std::bad_alloc&) {
        warn(file + ": out of memory; fewer --jobs need less");
    } catch (const std::exception& error) {
        complain("pga", error);
    }
    return ExitStatus::BadInput;
}

Subject Invocation::open(const std::string& path)
{
    Subject module = openModule(readNamedInput(path), settings);
    spare(module.files());
    state(module);
    return module;
}

Subject Invocation::openAnySize()
{
    Subject subject = openSubject(readNamedInput(file), settings);
    spare(subject.files());
    state(subject);
    return subject;
}

void Invocation::refuseKnobs() const
{
    if (settings.level || settings.threshold)
        throw Error(ErrorKind::BadSetting, "--set",
                    "this command splits nothing; for a cell, use `pga sweep` or `pga apply`");
}

void Invocation::refuseUnlessTiles(const Study& study, std::string_view what) const
{
    try {
        study.refuseUnlessTiles(what);
    } catch (const Error& error) {
        throw error.inFile(file);
    }
}

void Invocation::state(const Subject& subject)
{
    if (!m_statedSettings)
        m_statedSettings = subject.overview.premises.settings;
    state(subject.warnings());
}

void Invocation::state(const std::vector<std::string>& warnings)
{
    for (const std::string& warning : warnings) {
        if (std::ranges::count(m_warnings, warning) == 0)
            showWarnings({m_warnings.emplace_back(warning)});
    }
}

void Invocation::stateAdviceOf(const SweepResult& result)
{
    m_swept = result;
    if (appliedOf(result) != Advice::Winner)
        state(std::vector{"the advice is not to use the winner. " + summarize(result).headline});
}

Executor& Invocation::executor()
{
    if (!m_executor)
        m_executor = std::make_unique<PoolExecutor>(jobs);
    return *m_executor;
}

SweepListener Invocation::progressFor(const Grid& grid)
{
    return {.cellScored = [done = std::size_t(), total = grid.size()](CellId, const Cell&) mutable {
        showProgress(++done < total ? std::to_string(done) + " of " + std::to_string(total) + " cells" : "");
    }};
}

std::optional<SweepResult> Invocation::sweepForWinner(const Subject& module)
{
    SweepResult result = pga::sweepForWinner(module, settings.load.parting, executor(),
                                             progressFor(withGridNarrowed(module.settings).grid));
    if (!winnerOf(result).valid()) {
        warn(module.input.name
             + (result.goal.maxLatency ? ": no cell runs within the latency" : ": no cell is feasible")
             + ", so there is no winner; name a cell with --level and --threshold");
        return std::nullopt;
    }
    if (!module.settings.level && !module.settings.threshold && !m_swept)
        stateAdviceOf(result);
    return result;
}

std::optional<ChosenCell> Invocation::chooseCell(const Subject& module, bool asApplied)
{
    std::optional<ChosenCell> chosen;
    if (module.overview.compiledBy && module.settings.grid.changesOnlyKnobs()) {
        chosen = ChosenCell{module, Baseline()};
    } else if (namesOneCell(module.settings)) {
        chosen = namedCellOf(module);
    } else if (const std::optional<SweepResult> swept = sweepForWinner(module)) {
        const bool isOpen = !module.settings.level && !module.settings.threshold;
        chosen = cellFor(asApplied && isOpen ? appliedOf(*swept) : Advice::Winner, module, *swept);
    }
    if (chosen && !module.settings.grid.changesOnlyKnobs()) {
        m_statedSettings.reset();
        state(chosen->module);
    }
    return chosen;
}

bool Invocation::outputIsStandard() const
{
    return output == "-" || isStandardOutput(output);
}

void Invocation::spare(const std::vector<std::filesystem::path>& inputs) const
{
    if (output != "-")
        refuseToOverwrite(output, inputs);
}

void Invocation::writeOutput(const std::function<void(const TextSink&)>& produce) const
{
    if (!outputIsStandard())
        writeFile(output, produce);
    else if (::isatty(STDOUT_FILENO) != 0)
        produce([](std::string_view part) { printToOutput(printableJson(part)); });
    else
        produce(printToOutput);
}

void Invocation::writeModule(const Module& module, const Study& study) const
{
    refuseUnlessTiles(study, "written as BIR");
    writeOutput([&](const TextSink& sink) { pga::writeModule(module, study, sink); });
}

void Invocation::report(const std::function<void(JsonWriter&)>& writeMembers,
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
    print(json ? jsonReport(writeAll) : printableLines(text()));
}

void Invocation::print(const std::string& report) const
{
    if (outputIsStandard())
        std::cerr << report;
    else
        printToOutput(report);
}

void warn(std::string_view message)
{
    complain("pga", message);
}

void showProgress(const std::string& text)
{
    if (::isatty(STDERR_FILENO) != 0)
        std::cerr << "\r\033[K" << text;
}

void showWarnings(const std::vector<std::string>& warnings)
{
    for (const std::string& warning : warnings)
        warn("warning: " + warning);
}

} // namespace pga::cli
