#include "core/readers/input/decode.h"

#include "core/base/support/error.h"
#include "core/base/support/invariant.h"
#include "core/base/support/stop.h"

#include <fmt/core.h>
#define ZLIB_CONST
#include <iconv.h>
#include <zlib.h>

#include <algorithm>
#include <array>
#include <optional>

namespace pga {
namespace {

/// The JSON parser reads past the end, and would otherwise copy the text.
constexpr std::size_t spareBytes = 128;

bool isGzip(std::string_view content)
{
    return content.starts_with("\x1F\x8B");
}

bool isUtf16(std::string_view content)
{
    return content.starts_with("\xFF\xFE") || content.starts_with("\xFE\xFF");
}

class Inflater {
public:
    explicit Inflater(std::string_view packed)
        : m_packed(packed)
    {
        if (inflateInit2(&m_stream, MAX_WBITS + 16) != Z_OK) // The 16 asks for gzip's header.
            throw std::bad_alloc();
    }
    Inflater(const Inflater&) = delete;
    Inflater& operator=(const Inflater&) = delete;
    ~Inflater() { inflateEnd(&m_stream); }

    /// The next part of the content; nothing at its end, or at a fault.
    std::optional<std::string_view> next()
    {
        if (m_status == Z_STREAM_END && isGzip(m_packed.substr(m_used))) // Files joined with cat.
            m_status = inflateReset(&m_stream);
        if (m_status != Z_OK)
            return std::nullopt;
        const std::string_view input = m_packed.substr(m_used, m_buffer.size());
        m_stream.next_in = reinterpret_cast<const Bytef*>(input.data());
        m_stream.avail_in = static_cast<uInt>(input.size());
        m_stream.next_out = reinterpret_cast<Bytef*>(m_buffer.data());
        m_stream.avail_out = static_cast<uInt>(m_buffer.size());
        m_status = inflate(&m_stream, Z_NO_FLUSH);
        m_used += input.size() - m_stream.avail_in;
        return std::string_view(m_buffer.data(), m_buffer.size() - m_stream.avail_out);
    }

    void throwIfFaulty() const
    {
        const std::string place = fmt::format("byte {}", m_used);
        if (m_status == Z_BUF_ERROR)
            throw Error(ErrorKind::Malformed, place, "the gzip data ends early; is the file truncated?");
        if (m_status != Z_STREAM_END)
            throw Error(ErrorKind::Malformed, place, "the gzip data is damaged");
    }

private:
    std::string_view m_packed;
    std::size_t m_used = 0;
    z_stream m_stream{};
    int m_status = Z_OK;
    std::array<char, 1 << 16> m_buffer{};
};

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
