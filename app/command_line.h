#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <vector>

namespace CLI {
class App;
}

namespace pga {

enum class ExitStatus : std::uint8_t { Done = 0, Negative = 1, BadInput = 2 };

/// Declares the arguments of a program or of one of its commands. It keeps CLI11's header out of other files.
/// Handlers throw Error for a bad value; the option's name is added to it.
class Arguments {
public:
    using Handler = std::function<void(const std::string&)>;

    explicit Arguments(CLI::App& app)
        : m_app(&app)
    {
    }

    /// `action` runs if the command is chosen, once all its arguments are read.
    Arguments addCommand(const std::string& name, const std::string& help, std::function<void()> action);
    void addPositional(const std::string& name, const std::string& help, std::string& value, bool required = true);
    /// Any number of them, or if `required` at least one.
    void addPositional(const std::string& name, const std::string& help, std::vector<std::string>& values,
                       bool required = true);
    void addFlag(const std::string& names, const std::string& help, bool& value);
    void addFlag(const std::string& names, const std::string& help, std::function<void()> action);
    /// It may be given several times. The handler gets each value in turn.
    void addOption(const std::string& names, const std::string& valueName, const std::string& help, Handler handler,
                   bool required = false);
    void addOption(const std::string& names, const std::string& valueName, const std::string& help, std::string& value,
                   bool required = false);

private:
    CLI::App* m_app;
};

class CommandLine {
public:
    CommandLine(const std::string& program, const std::string& description, const std::string& footer = {});
    ~CommandLine();

    Arguments arguments() { return Arguments(*m_app); }

    /// Reads the arguments and runs the chosen command. Returns an exit status if it has printed help, the version
    /// or a usage error instead. Errors from handlers and commands pass through.
    std::optional<ExitStatus> parse(int argc, const char* const* argv);

private:
    std::unique_ptr<CLI::App> m_app;
};

} // namespace pga
