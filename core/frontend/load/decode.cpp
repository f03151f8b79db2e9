#include "core/frontend/load/decode.h"

#include "core/base/support/error.h"
#include "core/base/support/stop.h"

#include <fmt/core.h>
#define ZLIB_CONST
#include <zlib.h>

#include <algorithm>
#include <array>
#include <bit>
#include <optional>

namespace pga {
namespace {

/// The JSON parser reads past the end, and would otherwise copy the text.
constexpr std::size_t spareBytes = 128;

bool isGzip(std::string_view content)
{
    return content.starts_with("\x1F\x8B");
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

/// The byte order, if the content is UTF-16. Without a mark it shows in the zero halves of ASCII characters.
std::optional<std::endian> utf16Order(std::string_view content)
{
    const auto opensWithAscii = [&](std::size_t low) {
        return content.size() >= 4 && content[low] != 0 && content[low + 2] != 0 && content[1 - low] == 0
            && content[3 - low] == 0;
    };
    if (content.starts_with("\xFF\xFE") || opensWithAscii(0))
        return std::endian::little;
    if (content.starts_with("\xFE\xFF") || opensWithAscii(1))
        return std::endian::big;
    return std::nullopt;
}

void appendUtf8(std::string& text, std::uint32_t code)
{
    if (code < 0x80) {
        text += static_cast<char>(code);
        return;
    }
    const int trailing = 1 + static_cast<int>(code >= 0x800) + static_cast<int>(code >= 0x10000);
    text += static_cast<char>((0xFF80U >> trailing) | (code >> (6 * trailing)));
    for (int index = trailing - 1; index >= 0; --index)
        text += static_cast<char>(0x80U | ((code >> (6 * index)) & 0x3FU));
}

/// Half of a surrogate pair becomes U+FFFD. An odd last byte is dropped: `echo >>` leaves one.
std::string utf8From(std::string_view utf16, std::endian order)
{
    const std::size_t count = utf16.size() / 2;
    const auto unit = [&](std::size_t index) -> std::uint32_t {
        const auto first = static_cast<unsigned char>(utf16[2 * index]);
        const auto second = static_cast<unsigned char>(utf16[2 * index + 1]);
        return order == std::endian::little ? second * 256U + first : first * 256U + second;
    };
    std::string text;
    text.reserve(count + spareBytes);
    for (std::size_t index = 0; index < count; ++index) {
        const std::uint32_t code = unit(index);
        if (code >> 10 == 0x36 && index + 1 < count && unit(index + 1) >> 10 == 0x37)
            appendUtf8(text, 0x10000 + ((code & 0x3FF) << 10) + (unit(++index) & 0x3FF));
        else
            appendUtf8(text, code >> 11 == 0x1B ? 0xFFFD : code);
    }
    return text;
}

std::string decodeText(std::string content)
{
    if (const std::optional<std::endian> order = utf16Order(content))
        content = utf8From(content, *order);
    constexpr std::string_view byteOrderMark = "\xEF\xBB\xBF";
    std::size_t marks = 0;
    while (std::string_view(content).substr(marks).starts_with(byteOrderMark))
        marks += byteOrderMark.size();
    content.erase(0, marks);
    return content;
}

} // namespace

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
