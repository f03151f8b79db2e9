#pragma once

#include "app/options.h"
#include "core/base/support/json_writer.h"
#include "core/explore/sweep/choose.h"

namespace pga::cli {

/// One run of `pga`: the arguments that its commands share, and the steps that they have in common.
class Invocation {
public:
    Invocation();
    ~Invocation();

    /// A command with --json and the module options. It adds its own positional arguments.
    Arguments addCommand(const std::string& name, const std::string& help, std::function<ExitStatus()> action);
    /// The same with FILE, and with the sweep's options too.
    Arguments addFileCommand(const std::string& name, const std::string& help, std::function<ExitStatus()> action);
    Arguments addSweepCommand(const std::string& name, const std::string& help, std::function<ExitStatus()> action);
    void addOutputOption(Arguments& arguments, const std::string& help, bool required = true);

    ExitStatus run(int argc, const char* const* argv);

    /// Loads a module, and prints its warnings. It refuses one that `output` would replace.
    /// A large graph goes by parts.
    Subject openAnySize();
    /// The same for a command that needs one module: the whole, or the part that --part names.
    Subject open(const std::string& path);
    Subject open() { return open(file); }
    /// For a command that takes the module as it is, and so would not heed a knob that --set gives.
    void refuseKnobs() const;
    /// As Study::refuseUnlessTiles, with the name of FILE.
    void refuseUnlessTiles(const Study& study, std::string_view what) const;
    /// Prints the warnings that are new, and keeps them and the first settings for the report.
    void state(const Subject& subject);
    void state(const std::vector<std::string>& warnings);
    /// For a sweep that has a winner. It warns if the advice is for something clearly better.
    void stateAdviceOf(const SweepResult& result);

    Executor& executor();
    /// Shows a sweep's progress on a terminal.
    static SweepListener progressFor(const Grid& grid);
    /// The report gives its advice. Without a winner, this says so and gives nothing.
    std::optional<SweepResult> sweepForWinner(const Subject& module);
    /// The cell that the options name, or else that winner. With `asApplied`, it is what the advice prefers to the
    /// winner.
    std::optional<ChosenCell> chooseCell(const Subject& module, bool asApplied = false);

    /// The sweep that sweepForWinner made, unless the options narrowed it to one level or threshold.
    const std::optional<SweepResult>& swept() const { return m_swept; }

    /// Prints a finished report where reports go.
    void print(const std::string& report) const;

    /// Then reports give way, and go to standard error.
    bool outputIsStandard() const;
    /// Throws Error if `output` is one of these.
    void spare(const std::vector<std::filesystem::path>& inputs) const;
    /// Writes JSON to `output`, or for "-" to standard output.
    void writeOutput(const std::function<void(const TextSink&)>& produce) const;
    void writeModule(const Module& module, const Study& study) const;
    /// Prints a command's result: with --json one object with these members and all that was stated, and otherwise the
    /// text.
    void report(const std::function<void(JsonWriter&)>& writeMembers, const std::function<std::string()>& text) const;

    SweepSettings settings = Options().settings;
    std::size_t jobs = usualThreadCount();
    std::string file;
    std::string output;
    bool json = false;

private:
    CommandLine m_commandLine;
    ExitStatus m_status = ExitStatus::Done;
    std::unique_ptr<Executor> m_executor;
    std::optional<SweepSettings> m_statedSettings;
    std::vector<std::string> m_warnings;
    std::optional<SweepResult> m_swept;
};

/// A line on standard error, after "pga: ".
void warn(std::string_view message);
/// On a terminal, in place of the last one.
void showProgress(const std::string& text);
void showWarnings(const std::vector<std::string>& warnings);

inline ExitStatus statusOf(bool isPositive)
{
    return isPositive ? ExitStatus::Done : ExitStatus::Negative;
}

} // namespace pga::cli
