#pragma once

#include "core/api/uses/call.h"
#include "core/base/support/descriptor.h"

#include <mutex>
#include <thread>

namespace pga::python {

/// Runs one use on a thread of its own, which never touches Python. The caller waits on a file descriptor, so the
/// interpreter's lock is free meanwhile, and Ctrl-C ends the wait as it ends any other.
class BackgroundCall final : public uses::Call {
public:
    /// All that the use left, once it has ended.
    struct Ending {
        std::optional<uses::Report> report;
        std::exception_ptr failure;
        std::vector<std::string> warnings;
        std::string note;
        std::vector<std::filesystem::path> spared; ///< Absolute.
    };

    BackgroundCall();

    /// At most once.
    void start(std::function<std::optional<uses::Report>()> use);
    /// It becomes readable when the use has ended.
    int descriptor() const { return m_ended.number(); }
    uses::Progress progress() const;
    /// Stops the use if it still runs, and waits for it.
    const Ending& finish();

    void showWarning(const std::string& warning) override;
    void showNote(const std::string& note) override;
    void showProgress(const uses::Progress& progress) override;
    void spare(const std::vector<std::filesystem::path>& inputs) override;

private:
    Descriptor m_ended;
    Ending m_ending;
    mutable std::mutex m_mutex; // Guards the progress.
    uses::Progress m_progress;
    std::jthread m_thread; // Last, so that it is stopped before the rest goes.
};

} // namespace pga::python
