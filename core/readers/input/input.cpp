#include "core/readers/input/input.h"

#include "core/base/support/descriptor.h"
#include "core/base/support/sha256.h"
#include "core/base/support/stop.h"
#include "core/readers/input/decode.h"
#include "core/readers/input/folder.h"
#include "core/readers/input/load_error.h"
#include "core/readers/neff/archive.h"
#include "core/readers/torch/archive.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <fstream>
#include <memory>
#include <set>

#include <fcntl.h>
#include <poll.h>
#include <unistd.h>

namespace pga {
namespace {

namespace fs = std::filesystem;

constexpr std::size_t largeInputBytes = std::size_t{16} << 20;
constexpr std::size_t maxListedModules = 40;
constexpr auto standardInputPath = "/dev/stdin";

[[noreturn]] void failWithErrno()
{
    throw Error(ErrorKind::Unreadable, {}, "cannot be read: " + std::generic_category().message(errno));
}

/// A pipe may stay silent for ever, so each wait is short enough for a stop to end it.
void awaitData(int file, const std::stop_token& stop)
{
    constexpr int patienceMs = 50;
    pollfd request{.fd = file, .events = POLLIN, .revents = 0};
    for (int ready = 0; ready <= 0;) {
        throwIfStopped(stop);
        ready = ::poll(&request, 1, patienceMs);
        if (ready < 0 && errno != EINTR)
            failWithErrno();
    }
}

/// Appends until the file ends, which gives true, or `content` is longer than `size`.
bool readPast(int file, std::size_t size, std::string& content, const std::stop_token& stop)
{
    std::array<char, 1 << 16> buffer{};
    while (content.size() <= size) {
        awaitData(file, stop);
        const ssize_t count = ::read(file, buffer.data(), buffer.size());
        if (count == 0)
            return true;
        if (count > 0)
            content.append(buffer.data(), static_cast<std::size_t>(count));
        else if (errno != EINTR && errno != EAGAIN)
            failWithErrno();
    }
    return false;
}

std::string readOpened(int file, std::optional<std::size_t> size, const std::stop_token& stop, const StartCheck& check)
{
    if (size > maxFileBytes)
        throw Error(ErrorKind::TooLarge, {}, fmt::format("the file has {} bytes, and the limit is 4 GiB", *size));
    std::string content;
    if (readPast(file, largeInputBytes, content, stop))
        return content;
    if (check)
        check(content);
    // A stream grows as it comes. Reserving its limit would take address space that a small one never needs.
    if (size)
        content.reserve(*size + (1 << 16));
    if (!readPast(file, std::max(size.value_or(0), maxStreamBytes), content, stop))
        throw Error(ErrorKind::TooLarge, {},
                    fmt::format("a stream may bring at most {} MiB; save it as a file first", maxStreamBytes >> 20));
    return content;
}

Error refusalOf(const fs::path& folder, const FolderListing& listing)
{
    std::string caveat = listing.isComplete ? "" : " (it is too large to search in full)";
    if (!listing.unreadable.empty())
        caveat += fmt::format(" ({} cannot be read)", listing.unreadable.front().string());
    if (listing.modules.empty())
        return {ErrorKind::UnknownFormat,
                {},
                fmt::format("this folder holds no {}{}", readableFormats(), caveat),
                folder.string()};
    std::vector<std::string> lines;
    for (const auto& [path, reader, size] :
         std::span(listing.modules).first(std::min(listing.modules.size(), maxListedModules)))
        lines.push_back(fmt::format("{}  ({}, {} bytes)", path.string(), reader->name, size.value));
    if (listing.modules.size() > maxListedModules)
        lines.push_back(fmt::format("and {} more", listing.modules.size() - maxListedModules));
    return {ErrorKind::BadSetting,
            {},
            fmt::format("this folder holds {} modules{}; sweep them all with `pga suite`, or open one of them:",
                        listing.modules.size(), caveat),
            folder.string(),
            lines};
}

Input readOnlyModuleIn(const fs::path& folder, const std::stop_token& stop)
{
    const FolderListing listing = findModules(folder, stop);
    if (listing.modules.size() != 1 || !listing.isComplete)
        throw LoadError(refusalOf(folder, listing), {.isFolder = true});
    Input input = readInput(listing.modules.front().path, stop);
    input.notices.push_back("opened the folder's only module, " + input.name);
    for (const fs::path& path : listing.unreadable)
        input.notices.push_back(path.string() + " cannot be read, and is left out");
    return input;
}

bool liesIn(const fs::path& file, const fs::path& folder)
{
    return !folder.empty() && std::ranges::mismatch(folder, file).in1 == folder.end();
}

bool isArchiveFile(const fs::path& path)
{
    return torch::looksLikeArchive(startOfFile(path, 4));
}

/// Some caches hold a few bytes of text where a compilation failed, or is under way.
void refuseStub(const fs::path& path, std::string_view bytes)
{
    if (path.extension() == ".neff" && bytes.size() <= neff::headerBytes && !neff::looksLikeNeff(bytes)
        && readerFor(decodeStart(bytes, largeInputBytes)) == nullptr)
        throw Error(ErrorKind::Malformed, {},
                    fmt::format("this is a stub of {} bytes, and no NEFF; compile the model again", bytes.size()));
}

std::string withoutArchive(std::string bytes, const std::stop_token& stop)
{
    if (neff::looksLikeNeff(bytes))
        return neff::bytesOf(neff::unpack(bytes, stop));
    return torch::looksLikeArchive(bytes) ? torch::programInArchive(bytes, maxStreamBytes, stop) : std::move(bytes);
}

std::string contentOf(const fs::path& path, const std::stop_token& stop)
{
    const std::string start = startOfFile(path, 2 * neff::headerBytes);
    if (torch::looksLikeArchive(start))
        return torch::programInArchiveFile(path, maxStreamBytes, stop);
    if (neff::looksLikeNeff(start)) {
        std::ifstream file(path, std::ios::binary);
        std::error_code missing;
        return neff::bytesOf(neff::unpack(file, fs::file_size(path, missing), stop));
    }
    std::string bytes =
        readBytes(path, stop, [](std::string_view first) { requireReader(decodeStart(first, largeInputBytes)); });
    refuseStub(path, bytes);
    return withoutArchive(std::move(bytes), stop);
}

/// Reads from the regular files in the folder of `model`, or below it, and from no others. Links are followed first.
std::string excerptBeside(const fs::path& model, const std::string& name, std::size_t offset, std::size_t size)
{
    std::error_code missing;
    if (model == standardInputPath || !fs::is_regular_file(model, missing))
        return {};
    const fs::path folder = fs::absolute(model, missing).parent_path();
    const fs::path file = fs::canonical(folder / name, missing);
    // In a download cache, the model and its data are both links into one store.
    const bool isInside =
        liesIn(file, fs::canonical(folder, missing)) || liesIn(file, fs::canonical(model, missing).parent_path());
    if (!isInside || !fs::is_regular_file(file, missing))
        return {};
    std::string bytes(size, '\0');
    std::ifstream stream(file, std::ios::binary);
    bytes.resize(static_cast<std::size_t>(
        stream.seekg(static_cast<std::streamoff>(offset)).read(bytes.data(), std::ssize(bytes)).gcount()));
    return bytes;
}

/// Adds the files that the content names, and what its reader will need of them.
void addOtherFiles(Input& input, const std::stop_token& stop)
{
    constexpr std::size_t enoughToRecognise = std::size_t{64} << 10;
    const Reader* reader = readerFor(decodeStart(input.content, enoughToRecognise));
    if (!reader || !reader->visitOtherFiles)
        return;
    std::set<std::string> names;
    const auto note = [&](const std::string& name, std::size_t offset, std::size_t size) {
        names.insert(name);
        std::string bytes = size == 0 ? std::string() : excerptBeside(input.path, name, offset, size);
        if (!bytes.empty())
            input.excerpts[{name, offset, size}] = bytes;
        return bytes;
    };
    const bool isPacked = needsDecoding(input.content);
    const std::string unpacked = isPacked ? decodeContent(input.content, stop) : std::string();
    reader->visitOtherFiles(isPacked ? unpacked : input.content, note, stop);

    std::error_code missing;
    for (const fs::path& folder : {input.path.parent_path(), fs::canonical(input.path, missing).parent_path()}) {
        for (const std::string& name : names)
            input.files.push_back(folder / name);
    }
    std::string hashes = input.contentSha256;
    for (const auto& [place, bytes] : input.excerpts)
        hashes += fmt::format(" {} {} {}", sha256Of(std::get<0>(place)), std::get<1>(place), sha256Of(bytes));
    if (!input.excerpts.empty())
        input.sha256 = sha256Of(hashes);
}

} // namespace

std::string readBytes(const fs::path& path, const std::stop_token& stop, const StartCheck& check)
{
    if (path == "-")
        return readOpened(STDIN_FILENO, std::nullopt, stop, check);
    // Without O_NONBLOCK, opening a FIFO would wait for its writer, and nothing could stop that.
    const Descriptor file(::open(path.c_str(), O_RDONLY | O_CLOEXEC | O_NONBLOCK));
    if (file.number() < 0)
        failWithErrno();
    std::error_code sizeless;
    const std::size_t size = fs::file_size(path, sizeless);
    return readOpened(file.number(), sizeless ? std::nullopt : std::optional(size), stop, check);
}

std::string startOfFile(const fs::path& path, std::size_t size)
{
    std::error_code missing;
    if (path == "-" || !fs::is_regular_file(path, missing))
        return {};
    std::string start(size, '\0');
    start.resize(
        static_cast<std::size_t>(std::ifstream(path, std::ios::binary).read(start.data(), std::ssize(start)).gcount()));
    return start;
}

Input::Input(std::string shownName, std::string bytes)
    : InputIdentity{std::move(shownName)}
    , content(std::move(bytes))
{
    sha256 = contentSha256 = sha256Of(content);
}

ReadBeside Input::readerOfExcerpts() const
{
    return [this](const std::string& file, std::size_t offset, std::size_t size) {
        const auto found = excerpts.find({file, offset, size});
        return found == excerpts.end() ? std::string() : found->second;
    };
}

std::uintmax_t bytesToReadOf(const fs::path& file)
{
    std::error_code missing;
    const std::uintmax_t size = fs::file_size(file, missing);
    return missing ? 0 : std::min<std::uintmax_t>(size, isArchiveFile(file) ? std::uintmax_t{2} << 20 : size);
}

Input readInput(const fs::path& path, const std::stop_token& stop)
{
    const bool isStandardInput = path == "-";
    if (std::error_code missing; !isStandardInput && fs::is_directory(path, missing))
        return readOnlyModuleIn(path, stop);
    const std::string name = isStandardInput ? "standard input" : path.string();
    try {
        Input input(name, contentOf(path, stop));
        input.path = isStandardInput ? standardInputPath : path;
        input.files = {input.path};
        addOtherFiles(input, stop);
        return input;
    } catch (const Error& error) {
        throw LoadError(error.inFile(name));
    }
}

Input readNamedInput(const fs::path& path, const std::stop_token& stop)
{
    Input input = readInput(path, stop);
    input.mayRun = path == "-" || input.path == path;
    return input;
}

std::string InputSource::start(std::size_t size) const
{
    return bytes ? bytes->substr(0, size) : startOfFile(name, size);
}

std::string InputSource::allBytes(const std::stop_token& stop) const
{
    return bytes ? *bytes : readBytes(name, stop);
}

Input InputSource::read(const std::stop_token& stop) const
{
    if (!bytes)
        return readInput(name, stop);
    try {
        return Input(name, withoutArchive(*bytes, stop));
    } catch (const Error& error) {
        throw LoadError(error.inFile(name));
    }
}

Input InputSource::readNamed(const std::stop_token& stop) const
{
    if (!bytes)
        return readNamedInput(name, stop);
    Input input = read(stop);
    input.mayRun = true;
    return input;
}

} // namespace pga
