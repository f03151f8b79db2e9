#include "core/api/python/background_call.h"

#include "core/base/support/invariant.h"

#include <sys/eventfd.h>

namespace pga::python {

BackgroundCall::BackgroundCall()
    : m_ended(::eventfd(0, EFD_CLOEXEC))
{
    if (m_ended.number() < 0)
        throw std::system_error(errno, std::generic_category());
    wants = {.json = true, .text = true, .maps = true};
}

void BackgroundCall::start(std::function<std::optional<uses::Report>()> use)
{
    ensure(!m_thread.joinable(), "a call runs one use");
    m_thread = std::jthread([this, use = std::move(use)](const std::stop_token& token) {
        stop = token;
        try {
            m_ending.report = use();
        } catch (...) {
            m_ending.failure = std::current_exception();
        }
        ::eventfd_write(m_ended.number(), 1);
    });
}

uses::Progress BackgroundCall::progress() const
{
    const std::scoped_lock lock(m_mutex);
    return m_progress;
}

const BackgroundCall::Ending& BackgroundCall::finish()
{
    m_thread = {};
    return m_ending;
}

void BackgroundCall::showWarning(const std::string& warning)
{
    m_ending.warnings.push_back(warning);
}

void BackgroundCall::showNote(const std::string& note)
{
    m_ending.note = note;
}

void BackgroundCall::showProgress(const uses::Progress& progress)
{
    const std::scoped_lock lock(m_mutex);
    m_progress = progress;
}

void BackgroundCall::spare(const std::vector<std::filesystem::path>& inputs)
{
    for (const std::filesystem::path& input : inputs) {
        if (!input.empty())
            m_ending.spared.push_back(std::filesystem::absolute(input));
    }
}

} // namespace pga::python
