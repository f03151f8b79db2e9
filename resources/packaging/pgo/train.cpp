// The training run of the profile-guided build. With one thread, what it executes is a pure function of the seed and
// the files: it reads no clock and no entropy.

#include "core/api/thread_executor.h"
#include "core/base/support/fingerprint.h"
#include "core/explore/sweep/settings_text.h"
#include "core/explore/sweep/sweep.h"
#include "core/frontend/bir/bir_writer.h"
#include "core/output/record/record_file.h"

#include <fmt/core.h>

#include <numeric>

namespace {

using namespace pga;

/// Hands tasks on in a seeded order. Threads reach the levels in any order, so training should not see only one.
class ShuffledExecutor final : public Executor {
public:
    ShuffledExecutor(Executor& executor, std::uint64_t seed)
        : m_executor(executor)
        , m_state(seed)
    {
    }

private:
    void run(std::size_t count, const std::function<void(std::size_t)>& step) override
    {
        std::vector<std::size_t> order(count);
        std::iota(order.begin(), order.end(), 0);
        for (std::size_t left = count; left > 1; --left) {
            m_state = mixInto(m_state, left);
            std::swap(order[left - 1], order[m_state % left]);
        }
        m_executor.forEach(count, [&](std::size_t index, const std::stop_token&) { step(order[index]); });
    }

    Executor& m_executor;
    std::uint64_t m_state;
};

void train(const std::string& file, Executor& executor)
{
    const Subject lowered = openSubject(readInput(file), {});
    // The examples are graphs. Going through BIR trains its reader and writer too.
    const Subject subject = openSubject({file, birText(lowered.study().module())}, {});
    SweepResult result;
    sweep(subject.study(), result, executor);
    fmt::print("{}: {} distinct plans\n", file, makeRecord(subject, result).plans.planCount);
}

} // namespace

int main(int argc, char** argv)
{
    try {
        const std::vector<std::string> arguments(argv + 1, argv + argc);
        if (arguments.size() < 3)
            throw Error(ErrorKind::BadSetting, {}, "usage: pga-train SEED THREADS FILE...");
        const auto seed = static_cast<std::uint64_t>(parseWholeNumber(arguments[0], 0, maxScheduleSeed));
        const auto threads = static_cast<std::size_t>(parseWholeNumber(arguments[1], 1, 1024));
        SerialExecutor serial;
        ThreadExecutor threaded(threads);
        ShuffledExecutor executor(threads == 1 ? static_cast<Executor&>(serial) : threaded, seed);
        for (const std::string& file : std::span(arguments).subspan(2))
            train(file, executor);
        return 0;
    } catch (const std::exception& error) {
        std::fprintf(stderr, "pga-train: %s\n", error.what());
        return 2;
    }
}
