#pragma once

#include "app/options.h"
#include "core/api/uses/uses.h"

namespace pga::cli {

/// One run of `pga`: the arguments that its commands share, and where their results go.
class Invocation final : public uses::Call {
public:
    Invocation();

    /// A command with --json and the module options. It adds its own positional arguments.
    Arguments addCommand(const std::string& name, const std::string& help, std::function<ExitStatus()> action);
    /// The same with FILE, and with the sweep's options too.
    Arguments addFileCommand(const std::string& name, const std::string& help, std::function<ExitStatus()> action);
    Arguments addSweepCommand(const std::string& name, const std::string& help, std::function<ExitStatus()> action);
    void addOutputOption(Arguments& arguments, const std::string& help, bool required = true);

    ExitStatus run(int argc, const char* const* argv);

    void showWarning(const std::string& warning) override;
    void showNote(const std::string& note) override;
    /// On a terminal, in place of the last one.
    void showProgress(const uses::Progress& progress) override;
    /// Throws Error if `output` is one of these.
    void spare(const std::vector<std::filesystem::path>& inputs) override;

    using Call::open;
    Subject open() { return open({file}); }
    /// As Study::refuseUnlessTiles, with the name of FILE.
    void refuseUnlessTiles(const Study& study, std::string_view what) const;
    /// Of FILE's cellToInspect. Null if there is no such cell.
    std::shared_ptr<const Inspection> chosenInspection(bool baseline, bool isOfSplitter = false);
    /// The same for a command that needs a run. Null, with a warning, also if the cell is infeasible.
    std::shared_ptr<const Inspection> chosenRun(bool baseline);

    /// Prints it where reports go, and gives the status that its outcome asks for.
    ExitStatus print(const uses::Report& report) const;

    /// Then reports give way, and go to standard error.
    bool outputIsStandard() const;
    /// Writes JSON to `output`, or for "-" to standard output.
    void writeOutput(const std::function<void(const TextSink&)>& produce) const;
    void writeModule(const Module& module, const Study& study) const;
    /// Prints a command's result: with --json one object with these members and all that was stated, and otherwise the
    /// text.
    void report(const std::function<void(JsonWriter&)>& writeMembers, const std::function<std::string()>& text) const;

    std::string file;
    std::string output;

private:
    CommandLine m_commandLine;
    ExitStatus m_status = ExitStatus::Done;
    bool m_showsProgress = false;
};

constexpr const char* baselineHelp = "Take the module as it is, instead of a cell";

/// A line on standard error, after "pga: ".
void warn(std::string_view message);

inline ExitStatus statusOf(bool isPositive)
{
    return isPositive ? ExitStatus::Done : ExitStatus::Negative;
}

} // namespace pga::cli
