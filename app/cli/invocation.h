#pragma once

#include "app/options.h"
#include "core/base/support/files.h"
#include "core/base/support/json_writer.h"
#include "core/explore/sweep/executor.h"
#include "core/explore/sweep/studies.h"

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
    /// --level and --threshold, for chosenCell.
    void addCellOptions(Arguments& arguments);
    void addOutputOption(Arguments& arguments, const std::string& help, bool required = true);

    ExitStatus run(int argc, const char* const* argv);

    /// Loads a module, and prints its warnings. It refuses one that `output` would replace.
    /// A large graph goes by parts.
    Subject openAnySize() const { return open(file, settings); }
    /// The same for a command that needs one module: the whole, or the part that --part names.
    Subject open(const std::string& path) const;
    Study open() const { return open(file).study(); }
    Executor& executor();
    /// With progress on a terminal.
    SweepResult sweepGrid(Studies studies, const Grid& grid);
    /// The cell that --level and --threshold name. The winner settles what they leave open; if there is none, this
    /// says so and gives nothing.
    std::optional<Cell> chosenCell(const Study& study);

    /// Throws Error if `output` is one of these.
    void spare(const std::vector<std::filesystem::path>& inputs) const;
    /// Writes JSON to `output`, or for "-" to standard output.
    void writeOutput(const std::function<void(const TextSink&)>& produce) const;
    void writeModule(const Module& module, const Study& study) const;
    /// Prints a command's result: with --json one object with these members, and otherwise the text.
    void report(const std::function<void(JsonWriter&)>& writeMembers, const std::function<std::string()>& text) const;

    SweepSettings settings = Options().settings;
    int jobs = Options::defaultJobs();
    std::string file;
    std::string output;
    bool json = false;
    std::optional<Bytes> level;
    std::optional<Threshold> threshold;

private:
    struct Threads;

    Subject open(const std::string& path, const SweepSettings& chosen) const;
    /// Then reports give way, and go to standard error.
    bool outputIsStandard() const;

    CommandLine m_commandLine;
    ExitStatus m_status = ExitStatus::Done;
    std::unique_ptr<Threads> m_threads;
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
