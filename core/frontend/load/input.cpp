#include "core/frontend/load/input.h"

#include "core/base/support/sha256.h"
#include "core/base/support/stop.h"
#include "core/frontend/load/decode.h"
#include "core/frontend/load/load_error.h"

#include <fmt/core.h>

#include <array>
#include <cerrno>
#include <cstdio>
#include <memory>

namespace pga {
namespace {

namespace fs = std::filesystem;

constexpr std::size_t largeInputBytes = std::size_t{16} << 20;
constexpr std::size_t maxListedModules = 40;

[[noreturn]] void failWithErrno()
{
    throw Error(ErrorKind::Unreadable, {}, "cannot be read: " + std::generic_category().message(errno));
}

/// Appends until the file ends, which gives true, or `content` is longer than `size`.
bool readPast(std::FILE* file, std::size_t size, std::string& content, const std::stop_token& stop)
{
    std::array<char, 1 << 16> buffer{};
    while (content.size() <= size) {
        throwIfStopped(stop);
        content.append(buffer.data(), std::fread(buffer.data(), 1, buffer.size(), file));
        if (std::ferror(file) != 0)
            failWithErrno();
        if (std::feof(file) != 0)
            return content.size() <= size;
    }
    return false;
}

std::string readOpened(std::FILE* file, std::optional<std::size_t> size, const std::stop_token& stop)
{
    if (size > maxFileBytes)
        throw Error(ErrorKind::TooLarge, {}, fmt::format("the file has {} bytes, and the limit is 4 GiB", *size));
    std::string content;
    if (readPast(file, largeInputBytes, content, stop))
        return content;
    requireReader(decodeStart(content, largeInputBytes));
    // A stream grows as it comes. Reserving its limit would take address space that a small one never needs.
    if (size)
        content.reserve(*size + (1 << 16));
    if (!readPast(file, std::max(size.value_or(0), maxStreamBytes), content, stop))
        throw Error(ErrorKind::TooLarge, {},
                    fmt::format("a stream may bring at most {} MiB; save it as a file first", maxStreamBytes >> 20));
    return content;
}

std::string readBytes(const fs::path& path, const std::stop_token& stop)
{
    if (path == "-")
        return readOpened(stdin, std::nullopt, stop);
    const std::unique_ptr<std::FILE, int (*)(std::FILE*)> file(std::fopen(path.c_str(), "rbe"), std::fclose);
    if (!file)
        failWithErrno();
    std::error_code sizeless;
    const std::size_t size = fs::file_size(path, sizeless);
    return readOpened(file.get(), sizeless ? std::nullopt : std::optional(size), stop);
}

Error refusalOf(const fs::path& folder, const FolderListing& listing)
{
    const std::string_view caveat = listing.isComplete ? "" : " (it is too large to search in full)";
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
            fmt::format("this folder holds {} modules{}; open one of them:", listing.modules.size(), caveat),
            folder.string(),
            lines};
}

Input readOnlyModuleIn(const fs::path& folder, const std::stop_token& stop)
{
    const FolderListing listing = findModules(folder, stop);
    if (listing.modules.size() != 1 || !listing.isComplete)
        throw LoadError(refusalOf(folder, listing), {.modules = listing.modules});
    Input input = readInput(listing.modules.front().path, stop);
    input.warnings.push_back("opened the folder's only module, " + input.name);
    return input;
}

} // namespace

Input::Input(std::string shownName, std::string bytes)
    : name(std::move(shownName))
    , content(std::move(bytes))
    , sha256(sha256Of(content))
{
}

Input readInput(const fs::path& path, const std::stop_token& stop)
{
    const bool isStandardInput = path == "-";
    if (std::error_code missing; !isStandardInput && fs::is_directory(path, missing))
        return readOnlyModuleIn(path, stop);
    const std::string name = isStandardInput ? "standard input" : path.string();
    try {
        Input input(name, readBytes(path, stop));
        input.path = isStandardInput ? "/dev/stdin" : path;
        return input;
    } catch (const Error& error) {
        throw LoadError(error.inFile(name));
    }
}

} // namespace pga
