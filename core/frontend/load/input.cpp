#include "core/frontend/load/input.h"

#include "core/base/support/error.h"
#include "core/base/support/stop.h"
#include "core/frontend/load/decode.h"

#include <fmt/core.h>

#include <array>
#include <cerrno>
#include <cstdio>
#include <memory>

namespace pga {
namespace {

namespace fs = std::filesystem;

constexpr std::size_t largeInputBytes = std::size_t{16} << 20;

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
    requireFormat(decodeStart(content, largeInputBytes));
    // Memory that is reserved but not reached costs nothing, while growing by doubling would.
    content.reserve(size.value_or(maxStreamBytes) + largeInputBytes);
    if (!readPast(file, std::max(size.value_or(0), maxStreamBytes), content, stop))
        throw Error(ErrorKind::TooLarge, {},
                    fmt::format("a stream may bring at most {} MiB; save it as a file first", maxStreamBytes >> 20));
    return content;
}

} // namespace

std::string readInput(const fs::path& path, const std::stop_token& stop)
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

Format requireFormat(std::string_view start)
{
    if (start.find_first_not_of(" \t\r\n") == std::string_view::npos)
        throw Error(ErrorKind::Unreadable, {},
                    start.empty() ? "the file is empty" : "the file is empty but for blanks");
    const std::optional<Format> format = detectFormat(start);
    if (!format)
        throw Error(ErrorKind::UnknownFormat, {}, describeForeign(start));
    return *format;
}

} // namespace pga
