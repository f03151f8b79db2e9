#include "core/base/support/files.h"

#include "core/base/support/descriptor.h"
#include "core/base/support/error.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <system_error>

namespace pga {
namespace {

namespace fs = std::filesystem;

[[noreturn]] void failWithErrno(ErrorKind kind, const fs::path& path)
{
    const std::string reason = std::generic_category().message(errno);
    throw Error(kind, {}, (kind == ErrorKind::Unreadable ? "cannot be read: " : "cannot be written: ") + reason,
                path.string());
}

TextSink sinkInto(const Descriptor& file, const fs::path& shownPath)
{
    return [&](std::string_view text) {
        while (!text.empty()) {
            const ssize_t written = ::write(file.number(), text.data(), text.size());
            if (written >= 0)
                text.remove_prefix(static_cast<std::size_t>(written));
            else if (errno != EINTR)
                failWithErrno(ErrorKind::Unwritable, shownPath);
        }
    };
}

/// A new file in `destination`'s folder, which a rename can put in its place in one step. Where the file system
/// allows, it has no name until it is whole, so that even a kill leaves nothing behind.
class Replacement {
public:
    explicit Replacement(fs::path destination)
        : m_destination(std::move(destination))
        , m_folder(m_destination.has_parent_path() ? m_destination.parent_path() : ".")
        , m_file(create())
    {
    }
    Replacement(const Replacement&) = delete;
    Replacement& operator=(const Replacement&) = delete;
    ~Replacement()
    {
        if (!m_name.empty())
            ::unlink(m_name.c_str());
    }

    const Descriptor& file() const { return m_file; }

    /// False, with errno, if the destination is still as it was.
    bool commit()
    {
        const std::string self = "/proc/self/fd/" + std::to_string(m_file.number());
        const auto link = [&](const char* name) {
            return ::linkat(AT_FDCWD, self.c_str(), AT_FDCWD, name, AT_SYMLINK_FOLLOW);
        };
        if (::fsync(m_file.number()) != 0 || (m_name.empty() && takeFreeName(link) < 0)
            || ::rename(m_name.c_str(), m_destination.c_str()) != 0)
            return false;
        m_name.clear();
        // This makes the rename outlast a power cut. Either file is whole, so a failure loses nothing.
        const Descriptor folder(::open(m_folder.c_str(), O_RDONLY | O_DIRECTORY | O_CLOEXEC));
        if (folder.number() >= 0)
            ::fsync(folder.number());
        return true;
    }

private:
    int create()
    {
#ifdef O_TMPFILE
        if (::access("/proc/self/fd", X_OK) == 0) {
            if (const int number = ::open(m_folder.c_str(), O_WRONLY | O_TMPFILE | O_CLOEXEC, 0666); number >= 0)
                return number;
        }
#endif
        return takeFreeName(
            [](const char* name) { return ::open(name, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666); });
    }

    int takeFreeName(const std::function<int(const char*)>& make)
    {
        for (int attempt = 0;; ++attempt) {
            const fs::path name = m_folder / (".pga-" + std::to_string(::getpid()) + "-" + std::to_string(attempt));
            const int result = make(name.c_str());
            if (result >= 0)
                m_name = name;
            if (result >= 0 || errno != EEXIST)
                return result;
        }
    }

    fs::path m_destination;
    fs::path m_folder;
    fs::path m_name;
    Descriptor m_file;
};

bool isOpenAsOutput(const struct stat& file)
{
    struct stat output = {};
    return ::fstat(STDOUT_FILENO, &output) == 0 && output.st_dev == file.st_dev && output.st_ino == file.st_ino;
}

/// What a symbolic link points to, even if that does not exist yet. The link itself must stay.
fs::path followLinks(fs::path path)
{
    for (int depth = 0; depth < 40; ++depth) {
        std::error_code isNoLink;
        const fs::path target = fs::read_symlink(path, isNoLink);
        if (isNoLink)
            break;
        path = path.parent_path() / target;
    }
    return path;
}

} // namespace

std::string readFile(const fs::path& path)
{
    const Descriptor file(::open(path.c_str(), O_RDONLY | O_CLOEXEC));
    struct stat status = {};
    if (file.number() < 0 || ::fstat(file.number(), &status) != 0)
        failWithErrno(ErrorKind::Unreadable, path);

    // The spare capacity lets the JSON parser, which reads past the end, work without a copy.
    std::string content;
    content.reserve(static_cast<std::size_t>(status.st_size) + 128);
    std::array<char, 1 << 16> buffer;
    while (const ssize_t count = ::read(file.number(), buffer.data(), buffer.size())) {
        if (count > 0)
            content.append(buffer.data(), static_cast<std::size_t>(count));
        else if (errno != EINTR)
            failWithErrno(ErrorKind::Unreadable, path);
    }
    return content;
}

void writeFile(const fs::path& path, const std::function<void(const TextSink&)>& produce)
{
    struct stat existing = {};
    const bool exists = ::stat(path.c_str(), &existing) == 0;
    if (exists && (!S_ISREG(existing.st_mode) || isOpenAsOutput(existing))) {
        // A pipe, a device, or the file behind /dev/stdout must be written to, not replaced.
        const Descriptor stream(isOpenAsOutput(existing) ? ::dup(STDOUT_FILENO)
                                                         : ::open(path.c_str(), O_WRONLY | O_CLOEXEC));
        if (stream.number() < 0)
            failWithErrno(ErrorKind::Unwritable, path);
        produce(sinkInto(stream, path));
        return;
    }
    // A rename asks only the folder's permission, and would replace a file that its owner protected.
    if (exists ? ::access(path.c_str(), W_OK) != 0 : errno != ENOENT)
        failWithErrno(ErrorKind::Unwritable, path);

    Replacement replacement(followLinks(path));
    if (replacement.file().number() < 0)
        failWithErrno(ErrorKind::Unwritable, path);
    if (exists)
        ::fchmod(replacement.file().number(), existing.st_mode & 0777);
    produce(sinkInto(replacement.file(), path));
    if (!replacement.commit())
        failWithErrno(ErrorKind::Unwritable, path);
}

void writeFile(const fs::path& path, std::string_view content)
{
    writeFile(path, [content](const TextSink& sink) { sink(content); });
}

void refuseToOverwrite(const fs::path& output, const std::vector<fs::path>& inputs)
{
    // A terminal may well be both.
    std::error_code absent;
    for (const fs::path& input : inputs) {
        if (fs::is_regular_file(input, absent) && fs::equivalent(input, output, absent))
            throw Error(ErrorKind::BadSetting, {},
                        "this would overwrite the input " + input.string() + "; choose another name", output.string());
    }
}

bool isStandardOutput(const fs::path& path)
{
    // Both may be /dev/null, and then nothing is in anything's way.
    struct stat file = {};
    return ::stat(path.c_str(), &file) == 0 && isOpenAsOutput(file)
        && (!S_ISCHR(file.st_mode) || ::isatty(STDOUT_FILENO) != 0);
}

} // namespace pga
