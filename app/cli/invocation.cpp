#include "app/cli/invocation.h"

#include "app/complaints.h"
#include "core/base/support/error.h"
#include "core/base/support/printable.h"
#include "core/explore/sweep/settings_text.h"
#include "core/explore/sweep/summary.h"
#include "core/explore/sweep/sweep.h"
#include "core/explore/threads/pool_executor.h"
#include "core/output/report/json_report.h"
#include "core/output/report/text_report.h"
#include "core/readers/bir/bir_writer.h"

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
          "pga", "Sweeps the tensor splitter's settings for an AWS Trainium program, in simulation.",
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

void Invocation::addCellOptions(Arguments& arguments)
{
    arguments.addOption("--level", "BYTES", "The cell's level (default: the winner's)",
                        [this](const std::string& text) { level = parseBytes(text); });
    arguments.addOption("--threshold", "FACTOR", "The cell's threshold (default: the winner's)",
                        [this](const std::string& text) { threshold = parseThreshold(text); });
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
    SweepSettings chosen = settings;
    if (chosen.load.parting == Parting::IfLarge)
        chosen.load.parting = Parting::Whole;
    const Subject all = openSubject(readInput(path), chosen);
    spare(all.files());
    try {
        Subject module = all.partOf(all.studies.size() == 1 ? PartId(0) : partNamed(all.overview, {}));
        state(module);
        return module;
    } catch (const Error& error) {
        throw error.inFile(all.input.name);
    }
}

Subject Invocation::openAnySize()
{
    Subject subject = openSubject(readInput(file), settings);
    spare(subject.files());
    state(subject);
    return subject;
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
    m_advice = adviceOf(result);
    if (appliedOf(result) != Advice::Winner)
        state(std::vector{"the advice is not to use the winner. " + summarize(result).headline});
}

Executor& Invocation::executor()
{
    if (!m_executor)
        m_executor = std::make_unique<PoolExecutor>(jobs);
    return *m_executor;
}

SweepResult Invocation::sweepGrid(Studies studies, const Grid& grid)
{
    SweepListener listener;
    std::size_t done = 0;
    listener.cellScored = [&](CellId, const Cell&) {
        showProgress(++done < grid.size() ? std::to_string(done) + " of " + std::to_string(grid.size()) + " cells"
                                          : "");
    };
    SweepResult result(grid, settings.objective);
    try {
        sweep(studies, result, executor(), listener);
    } catch (const std::bad_alloc&) {
        // The finished cells are still shown, but not where a program expects other text.
        for (const std::optional<Cell>& cell : result.cells) {
            if (cell)
                (json || outputIsStandard() ? std::cerr : std::cout) << logLine(*cell) << '\n';
        }
        throw;
    }
    return result;
}

bool Invocation::sweepsByParts(const Subject& module) const
{
    const LoadOptions& load = settings.load;
    return module.isGraph() && load.parting == Parting::IfLarge && load.part.empty()
        && module.overview.stats.instructions > load.mostSweptWhole;
}

std::optional<SweepResult> Invocation::sweepForWinner(const Subject& module)
{
    SweepResult result = sweepGrid(sweepsByParts(module) ? withParting(module, Parting::Always) : module,
                                   {level ? std::vector{*level} : settings.grid.levels,
                                    threshold ? std::vector{*threshold} : settings.grid.thresholds});
    if (!winnerOf(result).valid()) {
        warn(module.input.name
             + ": no cell is feasible, so there is no winner; name a cell with --level and --threshold");
        return std::nullopt;
    }
    if (!level && !threshold && !m_advice)
        stateAdviceOf(result);
    return result;
}

std::optional<Knobs> Invocation::chosenKnobs(const Subject& module)
{
    if (level && threshold)
        return Knobs{*level, *threshold};
    const std::optional<SweepResult> result = sweepForWinner(module);
    return result ? knobsFor(Advice::Winner, *result) : std::nullopt;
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
    writeOutput([&](const TextSink& sink) { writeBir(module, sink, study.target().arch); });
}

void Invocation::report(const std::function<void(JsonWriter&)>& writeMembers,
                        const std::function<std::string()>& text) const
{
    const auto writeAll = [&](JsonWriter& writer) {
        writeMembers(writer);
        if (m_advice)
            writeAdviceMember(writer, m_advice);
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
