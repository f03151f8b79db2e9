#include "app/command_line.h"

#include "core/base/support/error.h"
#include "core/base/support/printable.h"

#include <CLI/CLI.hpp>

namespace pga {

Arguments Arguments::addCommand(const std::string& name, const std::string& help, std::function<void()> action)
{
    m_app->require_subcommand(0, 1);
    return Arguments(*m_app->add_subcommand(name, help)->callback(std::move(action)));
}

void Arguments::addPositional(const std::string& name, const std::string& help, std::string& value, bool required)
{
    m_app->add_option(name, value, help)->type_name("")->required(required);
}

void Arguments::addPositional(const std::string& name, const std::string& help, std::vector<std::string>& values,
                              bool required)
{
    m_app->add_option(name, values, help)->type_name("")->required(required);
}

void Arguments::addFlag(const std::string& names, const std::string& help, bool& value)
{
    m_app->add_flag(names, value, help);
}

void Arguments::addFlag(const std::string& names, const std::string& help, std::function<void()> action)
{
    m_app->add_flag_callback(names, std::move(action), help);
}

void Arguments::addOption(const std::string& names, const std::string& valueName, const std::string& help,
                          Handler handler, bool required)
{
    const auto handleAll = [names, handler = std::move(handler)](const CLI::results_t& values) {
        try {
            std::ranges::for_each(values, handler);
        } catch (const Error& error) {
            throw error.place().empty() ? Error(error.kind(), names, error.cause(), error.file()) : error;
        }
        return true;
    };
    m_app->add_option(names, CLI::callback_t(handleAll), help)->type_name(valueName)->take_all()->required(required);
}

void Arguments::addOption(const std::string& names, const std::string& valueName, const std::string& help,
                          std::string& value, bool required)
{
    addOption(names, valueName, help, [&value](const std::string& text) { value = text; }, required);
}

CommandLine::CommandLine(const std::string& program, const std::string& description, const std::string& footer)
    : m_app(std::make_unique<CLI::App>(description, program))
{
    m_app->set_version_flag("--version", program + " " PGA_VERSION);
    m_app->footer(footer);
    m_app->failure_message([program](const CLI::App*, const CLI::Error& error) {
        return program + ": " + printable(error.what()) + "\nTry --help.\n";
    });
}

CommandLine::~CommandLine() = default;

std::optional<ExitStatus> CommandLine::parse(int argc, const char* const* argv)
{
    try {
        m_app->parse(argc, argv);
    } catch (const CLI::ParseError& error) {
        return m_app->exit(error) == 0 ? ExitStatus::Done : ExitStatus::BadInput;
    }
    if (m_app->get_require_subcommand_max() > 0 && m_app->get_subcommands().empty()) {
        std::cerr << m_app->help();
        return ExitStatus::BadInput;
    }
    return std::nullopt;
}

} // namespace pga
