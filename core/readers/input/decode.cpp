#include "core/readers/input/decode.h"

#include "core/base/support/error.h"
#include "core/base/support/invariant.h"
#include "core/base/support/stop.h"
#include "core/readers/import/inflater.h"

#include <fmt/format.h>
#include <iconv.h>

#include <algorithm>
#include <optional>

namespace pga {
namespace {

/// The JSON parser reads past the end, and would otherwise copy the text.
constexpr std::size_t spareBytes = 128;

bool isUtf16(std::string_view content)
{
    return content.starts_with("\xFF\xFE") || content.starts_with("\xFE\xFF");
}

/// Measuring first costs a second pass, but lets a bomb be refused without the memory for it.
std::size_t unpackedSize(std::string_view packed, const std::stop_token& stop)
{
    Inflater inflater(packed);
    std::size_t size = 0;
    while (const std::optional<std::string_view> part = inflater.next()) {
        throwIfStopped(stop);
        size += part->size();
        if (size > maxStreamBytes)
            throw Error(ErrorKind::TooLarge, {},
                        fmt::format("it unpacks to more than {} MiB; unpack it first", maxStreamBytes >> 20));
    }
    inflater.throwIfFaulty();
    return size;
}

std::string unpack(std::string_view packed, std::size_t size, const std::stop_token& stop)
{
    Inflater inflater(packed);
    std::string content;
    content.reserve(size + spareBytes);
    for (auto part = inflater.next(); part && content.size() < size; part = inflater.next()) {
        throwIfStopped(stop);
        content += *part;
    }
    return content;
}

/// It ends before the first unit that is no character, and the reader then says where the text breaks off.
std::string utf8From(std::string utf16)
{
    std::string text(utf16.size() / 2 * 3 + spareBytes, '\0');
    char* from = utf16.data();
    char* to = text.data();
    std::size_t unread = utf16.size();
    std::size_t room = text.size();
    iconv_t converter = iconv_open("UTF-8", "UTF-16");
    ensure(reinterpret_cast<std::intptr_t>(converter) != -1, "the C library converts UTF-16");
    iconv(converter, &from, &unread, &to, &room);
    iconv_close(converter);
    text.resize(text.size() - room);
    return text;
}

std::string decodeText(std::string content)
{
    if (isUtf16(content))
        content = utf8From(std::move(content));
    constexpr std::string_view byteOrderMark = "\xEF\xBB\xBF";
    std::size_t marks = 0;
    while (std::string_view(content).substr(marks).starts_with(byteOrderMark))
        marks += byteOrderMark.size();
    content.erase(0, marks);
    return content;
}

} // namespace

bool needsDecoding(std::string_view content)
{
    return isGzip(content) || isUtf16(content);
}

std::string decodeContent(std::string content, const std::stop_token& stop)
{
    if (isGzip(content))
        content = unpack(content, unpackedSize(content, stop), stop);
    return decodeText(std::move(content));
}

std::string decodeStart(std::string_view start, std::size_t maxBytes)
{
    return decodeText(isGzip(start) ? unpack(start, maxBytes, {}) : std::string(start.substr(0, maxBytes)));
}

} // namespace pga
