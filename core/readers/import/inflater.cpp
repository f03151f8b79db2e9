#include "core/readers/import/inflater.h"

#include "core/base/support/error.h"

#include <fmt/format.h>
#define ZLIB_CONST
#include <zlib.h>

#include <array>
#include <utility>

namespace pga {

struct Inflater::State {
    Source source;
    std::string_view unread{};
    std::size_t used = 0;
    z_stream stream{};
    int status = Z_OK;
    std::array<char, 1 << 16> buffer{};
};

bool isGzip(std::string_view content)
{
    return content.starts_with("\x1F\x8B");
}

Inflater::Inflater(Source source)
    : m_state(std::make_unique<State>(State{std::move(source)}))
{
    if (inflateInit2(&m_state->stream, MAX_WBITS + 16) != Z_OK) // The 16 asks for gzip's header.
        throw std::bad_alloc();
}

Inflater::Inflater(std::string_view packed)
    : Inflater([packed]() mutable { return std::exchange(packed, {}); })
{
}

Inflater::~Inflater()
{
    inflateEnd(&m_state->stream);
}

std::optional<std::string_view> Inflater::next()
{
    auto& [source, unread, used, stream, status, buffer] = *m_state;
    if (unread.empty())
        unread = source();
    if (status == Z_STREAM_END && (isGzip(unread) || unread == "\x1F")) // Files joined with cat.
        status = inflateReset(&stream);
    if (status != Z_OK)
        return std::nullopt;
    const std::string_view input = unread.substr(0, buffer.size());
    stream.next_in = reinterpret_cast<const Bytef*>(input.data());
    stream.avail_in = static_cast<uInt>(input.size());
    stream.next_out = reinterpret_cast<Bytef*>(buffer.data());
    stream.avail_out = static_cast<uInt>(buffer.size());
    status = inflate(&stream, Z_NO_FLUSH);
    used += input.size() - stream.avail_in;
    unread.remove_prefix(input.size() - stream.avail_in);
    return std::string_view(buffer.data(), buffer.size() - stream.avail_out);
}

void Inflater::throwIfFaulty(std::size_t offset) const
{
    const std::string place = fmt::format("byte {}", offset + m_state->used);
    if (m_state->status == Z_BUF_ERROR)
        throw Error(ErrorKind::Malformed, place, "the gzip data ends early; is the file truncated?");
    if (m_state->status != Z_STREAM_END)
        throw Error(ErrorKind::Malformed, place, "the gzip data is damaged");
}

} // namespace pga
