#include "app/cli/invocation.h"

#include "app/complaints.h"
#include "core/base/support/error.h"
#include "core/base/support/printable.h"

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
    wants.text = true;
}

Arguments Invocation::addCommand(const std::string& name, const std::string& help, std::function<ExitStatus()> action)
{
    Arguments arguments =
        m_commandLine.arguments().addCommand(name, help, [this, action = std::move(action)] { m_status = action(); });
    arguments.addFlag("--json", "Print the result as JSON", [this] { wants = {.json = true}; });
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

std::shared_ptr<const Inspection> Invocation::chosenInspection(bool baseline, bool isOfSplitter)
{
    const std::optional<ChosenCell> cell = cellToInspect(open(), baseline, isOfSplitter);
    return cell ? inspectionOf(*cell) : nullptr;
}

std::shared_ptr<const Inspection> Invocation::chosenRun(bool baseline)
{
    std::shared_ptr<const Inspection> inspection = chosenInspection(baseline);
    if (!inspection || inspection->score.feasible())
        return inspection;
    warn(file + ": " + inspection->infeasibleText());
    return nullptr;
}

void Invocation::refuseUnlessTiles(const Study& study, std::string_view what) const
{
    try {
        study.refuseUnlessTiles(what);
    } catch (const Error& error) {
        throw error.inFile(file);
    }
}

bool Invocation::outputIsStandard() const
{
    return output == "-" || isStandardOutput(output);
}

void Invocation::spare(const std::vector<std::filesystem::path>& inputs)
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
    print(reportOf(uses::Outcome::Positive, writeMembers, text));
}

ExitStatus Invocation::print(const uses::Report& report) const
{
    const std::string& shown = wants.json ? report.json : report.text;
    if (outputIsStandard())
        std::cerr << shown;
    else
        printToOutput(shown);
    return report.outcome == uses::Outcome::AllFailed ? ExitStatus::BadInput
                                                      : statusOf(report.outcome == uses::Outcome::Positive);
}

void Invocation::showWarning(const std::string& warning)
{
    showNote("warning: " + warning);
}

void Invocation::showNote(const std::string& note)
{
    if (m_showsProgress)
        showProgress({});
    warn(note);
}

void Invocation::showProgress(const uses::Progress& progress)
{
    m_showsProgress = !progress.text.empty();
    if (::isatty(STDERR_FILENO) != 0)
        std::cerr << "\r\033[K" << progress.text;
}

void warn(std::string_view message)
{
    complain("pga", message);
}

} // namespace pga::cli
