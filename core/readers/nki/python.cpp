#include "core/readers/nki/python.h"

#include "core/base/support/descriptor.h"
#include "core/base/support/error.h"
#include "core/base/support/stop.h"

#include <fmt/format.h>

#include <array>
#include <csignal>
#include <cstring>
#include <map>
#include <optional>
#include <vector>

#include <fcntl.h>
#include <poll.h>
#include <spawn.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

namespace pga::nki {
namespace {

constexpr std::string_view bootText =
#include "tracer_boot.inc"
    ;

constexpr int replyDescriptor = 3;
constexpr std::size_t maxReplyBytes = std::size_t{2} << 30;
constexpr std::size_t keptComplaintBytes = 2000;

[[noreturn]] void failToRun(const std::string& cause, std::vector<std::string> details = {})
{
    throw Error(ErrorKind::Unsupported, {}, cause, {}, std::move(details));
}

/// Moves it above those that the child gets, so that handing over one replaces no other.
Descriptor lifted(int opened)
{
    const Descriptor low(opened);
    const int number = ::fcntl(low.number(), F_DUPFD_CLOEXEC, replyDescriptor + 1);
    if (number < 0)
        failToRun("Python cannot be started: " + std::generic_category().message(errno));
    return Descriptor(number);
}

std::array<int, 2> openPipe()
{
    std::array ends{-1, -1};
    return ::pipe2(ends.data(), O_CLOEXEC) == 0 ? ends : std::array{-1, -1};
}

struct Pipe {
    explicit Pipe(std::array<int, 2> ends = openPipe())
        : reading(lifted(ends[0]))
        , writing(lifted(ends[1]))
    {
    }

    Descriptor reading;
    Descriptor writing;
};

std::vector<char*> pointersTo(std::vector<std::string>& texts)
{
    std::vector<char*> pointers;
    pointers.reserve(texts.size() + 1);
    for (std::string& text : texts)
        pointers.push_back(text.data());
    pointers.push_back(nullptr);
    return pointers;
}

/// The order of a set must not change from run to run, and numpy needs no threads.
std::vector<std::string> environmentOfTracer()
{
    std::map<std::string, std::string> variables{
        {"PYTHONHASHSEED", "0"}, {"PYTHONOPTIMIZE", ""}, {"OPENBLAS_NUM_THREADS", "1"}, {"OMP_NUM_THREADS", "1"}};
    for (char** entry = environ; *entry != nullptr; ++entry) {
        const std::string_view text(*entry);
        variables.emplace(text.substr(0, text.find('=')), text.substr(text.find('=') + 1));
    }
    std::vector<std::string> entries;
    entries.reserve(variables.size());
    for (const auto& [name, value] : variables)
        entries.push_back(fmt::format("{}={}", name, value));
    return entries;
}

std::string pythonToUse(const std::string& usual)
{
    const char* named = ::secure_getenv("PGA_PYTHON");
    return named != nullptr && *named != '\0' ? named : usual;
}

/// It leads a group of its own, so that what it starts can be ended with it.
class Child {
public:
    Child(const std::string& python, const Descriptor& request, const Pipe& reply, const Pipe& complaints)
    {
        std::vector<std::string> arguments{python, "-B", "-c", std::string(bootText)};
        std::vector<std::string> environment = environmentOfTracer();
        posix_spawn_file_actions_t files;
        ::posix_spawn_file_actions_init(&files);
        ::posix_spawn_file_actions_adddup2(&files, request.number(), STDIN_FILENO);
        ::posix_spawn_file_actions_addopen(&files, STDOUT_FILENO, "/dev/null", O_WRONLY, 0);
        ::posix_spawn_file_actions_adddup2(&files, complaints.writing.number(), STDERR_FILENO);
        ::posix_spawn_file_actions_adddup2(&files, reply.writing.number(), replyDescriptor);
        ::posix_spawn_file_actions_addclosefrom_np(&files, replyDescriptor + 1);
        posix_spawnattr_t attributes;
        ::posix_spawnattr_init(&attributes);
        ::posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETPGROUP);
        const int failure = ::posix_spawnp(&m_id, arguments.front().c_str(), &files, &attributes,
                                           pointersTo(arguments).data(), pointersTo(environment).data());
        ::posix_spawnattr_destroy(&attributes);
        ::posix_spawn_file_actions_destroy(&files);
        if (failure != 0)
            failToRun(fmt::format("a kernel needs Python, and {} cannot be started: {}; PGA_PYTHON may name another",
                                  arguments.front(), std::generic_category().message(failure)));
    }
    Child(const Child&) = delete;
    Child& operator=(const Child&) = delete;

    ~Child()
    {
        ::kill(-m_id, SIGKILL);
        ::waitpid(m_id, nullptr, 0);
    }

    /// Nothing while it runs. It is not reaped, so that its group's number stays its own.
    std::optional<siginfo_t> ending() const
    {
        siginfo_t info{};
        const bool isGone = ::waitid(P_PID, static_cast<id_t>(m_id), &info, WEXITED | WNOHANG | WNOWAIT) != 0;
        return isGone || info.si_pid != 0 ? std::optional(info) : std::nullopt;
    }

private:
    pid_t m_id = 0;
};

[[noreturn]] void failForEnding(const std::string& python, const siginfo_t& ending, std::string_view complaints)
{
    const bool wasKilled = ending.si_code != CLD_EXITED;
    if (wasKilled && ending.si_status == SIGXCPU)
        throw Error(ErrorKind::TooLarge, {}, "the kernel is past the limit on time");
    if (complaints.find("No module named 'numpy'") != std::string_view::npos)
        failToRun(python + " has no numpy; install python3-numpy, or name another Python in PGA_PYTHON");
    std::vector<std::string> lines;
    for (std::size_t start = 0; start < complaints.size();) {
        lines.emplace_back(complaints.substr(start, complaints.find('\n', start) - start));
        start += lines.back().size() + 1;
    }
    failToRun(
        fmt::format("Python ended without an answer, {} {}", wasKilled ? "by signal" : "with status", ending.si_status),
        lines);
}

/// Appends what is there within a moment, and says whether there was any.
bool readSome(const Pipe& reply, std::string& answer, const Pipe& complaints, std::string& complained)
{
    constexpr int patienceMs = 5;
    std::array<pollfd, 2> waits{{{reply.reading.number(), POLLIN, 0}, {complaints.reading.number(), POLLIN, 0}}};
    ::poll(waits.data(), waits.size(), patienceMs);
    std::array<char, 1 << 16> buffer{};
    for (const auto& [wait, text] : {std::pair(waits[0], &answer), std::pair(waits[1], &complained)}) {
        if (const ssize_t count = wait.revents == 0 ? 0 : ::read(wait.fd, buffer.data(), buffer.size()); count > 0)
            text->append(buffer.data(), static_cast<std::size_t>(count));
    }
    complained.erase(0, complained.size() - std::min(complained.size(), keptComplaintBytes));
    return waits[0].revents != 0;
}

} // namespace

std::string runTracer(const std::string& python, const std::string& request, const std::stop_token& stop)
{
    const Descriptor input = lifted(::memfd_create("request", MFD_CLOEXEC));
    if (::pwrite(input.number(), request.data(), request.size(), 0) != std::ssize(request))
        failToRun("the kernel cannot be handed to Python: " + std::generic_category().message(errno));
    const Pipe reply;
    const Pipe complaints;
    const std::string program = pythonToUse(python);
    const Child child(program, input, reply, complaints);
    std::string answer;
    std::string complained;
    for (std::optional<siginfo_t> ending;; ending = ending ? ending : child.ending()) {
        throwIfStopped(stop);
        if (answer.size() > maxReplyBytes)
            throw Error(ErrorKind::TooLarge, {}, "the kernel's trace is past the limit of 2 GiB");
        if (readSome(reply, answer, complaints, complained) || !ending)
            continue;
        if (ending->si_status != 0 || !answer.starts_with('{'))
            failForEnding(program, *ending, complained);
        return answer;
    }
}

} // namespace pga::nki
