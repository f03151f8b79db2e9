#include "core/readers/neff/archive.h"

#include "core/base/support/error.h"
#include "core/base/support/invariant.h"
#include "core/base/support/stop.h"
#include "core/readers/import/inflater.h"

#include <archive.h>
#include <archive_entry.h>
#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <sstream>

namespace pga::neff {
namespace {

/// A header opens with a version and its own size, in 64 bits each. These are the bytes after the first.
constexpr std::string_view sizeOfHeader("\0\0\0\0\0\0\0\0\4\0\0\0\0\0\0", 15);

// A tar states each member's size before its data, so a bomb is refused without unpacking it.
constexpr std::int64_t mostKeptBytes = std::int64_t{512} << 20;
constexpr std::size_t mostMembers = 100'000;
/// Weights hardly shrink, but constants such as masks do. So all members may come to this, and 20 times the file.
constexpr std::int64_t freeBytes = std::int64_t{1} << 30;
constexpr std::int64_t greatestShrinking = 20;

bool describesProgram(std::string_view path)
{
    constexpr std::array engines{"PE", "Activation", "Pool", "DVE", "SP"};
    const std::string_view name = path.substr(path.rfind('/') + 1);
    const auto startsName = [&](std::string_view engine) { return name.starts_with(engine); };
    return name.ends_with(".json") || name.find(".dbg") != std::string_view::npos
        || (name.ends_with(".bin") && std::ranges::any_of(engines, startsName));
}

/// The tar's bytes, a part at a time. libarchive could undo gzip itself, but does not check its CRC.
class Payload {
public:
    Payload(std::istream& file, std::int64_t limit, const std::stop_token& stop)
        : m_file(file)
        , m_limit(limit)
        , m_stop(stop)
    {
        if (file.peek() == 0x1F)
            m_inflater.emplace([this] { return readPacked(); });
    }

    /// Empty at the end, at a fault, or past the limit. It is called from C, and so throws nothing.
    std::string_view next()
    {
        std::string_view part;
        while (part.empty() && m_given <= m_limit && !m_stop.stop_requested()) {
            const std::optional<std::string_view> more = m_inflater ? m_inflater->next() : readPacked();
            if (!more || (!m_inflater && more->empty()))
                break;
            part = *more;
        }
        m_given += std::ssize(part);
        return part;
    }

    void expect(std::int64_t more, std::string_view member) const
    {
        if (more > m_limit - m_given)
            throw Error(
                ErrorKind::TooLarge, std::string(member),
                fmt::format("the NEFF unpacks to more than {} MiB, which is too much for its size", m_limit >> 20));
    }

    /// Reads to the end, where the CRC is.
    void finish()
    {
        while (!next().empty()) { }
        throwIfStopped(m_stop);
        expect(0, {});
        if (m_inflater)
            m_inflater->throwIfFaulty(headerBytes);
    }

private:
    std::string_view readPacked()
    {
        return {m_buffer.data(), static_cast<std::size_t>(m_file.read(m_buffer.data(), std::ssize(m_buffer)).gcount())};
    }

    std::istream& m_file;
    std::int64_t m_limit;
    const std::stop_token& m_stop;
    std::optional<Inflater> m_inflater;
    std::int64_t m_given = 0;
    std::array<char, 1 << 16> m_buffer{};
};

class TarReader {
public:
    explicit TarReader(Payload& payload)
        : m_payload(payload)
    {
        const auto read = [](archive*, void* source, const void** bytes) -> la_ssize_t {
            const std::string_view part = static_cast<Payload*>(source)->next();
            *bytes = part.data();
            return std::ssize(part);
        };
        archive_read_support_format_tar(m_tar.get());
        check(archive_read_open(m_tar.get(), &payload, nullptr, read, nullptr));
    }

    void readInto(Archive& result)
    {
        std::int64_t kept = 0;
        archive_entry* entry = nullptr;
        for (std::size_t count = 0; check(archive_read_next_header(m_tar.get(), &entry)) != ARCHIVE_EOF; ++count) {
            const char* path = archive_entry_pathname(entry);
            m_member = path == nullptr ? "" : path;
            if (m_member.starts_with("./"))
                m_member.erase(0, 2);
            const std::int64_t size = archive_entry_size(entry);
            m_payload.expect(size, m_member);
            if (count == mostMembers)
                throw Error(ErrorKind::TooLarge, {}, fmt::format("the NEFF has more than {} members", mostMembers));
            if (!describesProgram(m_member) || size <= 0)
                continue;
            kept += size;
            if (kept > mostKeptBytes)
                throw Error(ErrorKind::TooLarge, m_member,
                            fmt::format("the NEFF's code and descriptions come to more than the limit of {} MiB",
                                        mostKeptBytes >> 20));
            std::string& bytes = result.members[m_member];
            bytes.resize(static_cast<std::size_t>(size));
            check(archive_read_data(m_tar.get(), bytes.data(), bytes.size()) == size ? ARCHIVE_OK : ARCHIVE_FATAL);
        }
    }

private:
    /// A fault of the gzip around the tar is the likelier cause, and is told first.
    int check(int status)
    {
        if (status >= ARCHIVE_WARN && status != ARCHIVE_RETRY)
            return status;
        m_payload.finish();
        throw Error(ErrorKind::Malformed, m_member, "the NEFF's archive is damaged, or ends early");
    }

    Payload& m_payload;
    std::unique_ptr<archive, int (*)(archive*)> m_tar{archive_read_new(), archive_read_free};
    std::string m_member;
};

} // namespace

bool looksLikeNeff(std::string_view start)
{
    const bool statesSize = !start.empty() && start.substr(1).starts_with(sizeOfHeader);
    return statesSize || start.substr(std::min(start.size(), headerBytes)).starts_with("\x1F\x8B\x08");
}

std::string_view Archive::find(std::string_view name) const
{
    const auto found = members.find(name);
    return found == members.end() ? std::string_view() : found->second;
}

const std::string& Archive::require(std::string_view name) const
{
    const auto found = members.find(name);
    if (found == members.end())
        throw Error(ErrorKind::Malformed, std::string(name), "the NEFF lacks this member, or it is empty");
    return found->second;
}

Archive unpack(std::istream& file, std::size_t fileBytes, const std::stop_token& stop)
{
    Archive result{std::string(headerBytes, '\0'), {}};
    if (!file.read(result.header.data(), headerBytes) || file.peek() == EOF)
        throw Error(ErrorKind::Malformed, fmt::format("byte {}", fileBytes),
                    "the NEFF ends with its header, and holds no program; is the file truncated?");
    Payload payload(file, freeBytes + greatestShrinking * static_cast<std::int64_t>(fileBytes), stop);
    TarReader(payload).readInto(result);
    payload.finish();
    return result;
}

Archive unpack(std::string_view bytes, const std::stop_token& stop)
{
    std::istringstream file{std::string(bytes)};
    return unpack(file, bytes.size(), stop);
}

std::string bytesOf(const Archive& source)
{
    std::string bytes = source.header;
    bytes.replace(1, sizeOfHeader.size(), sizeOfHeader); // With no gzip, this is all that it is known by.
    const auto write = [](archive*, void* text, const void* data, std::size_t size) {
        static_cast<std::string*>(text)->append(static_cast<const char*>(data), size);
        return static_cast<la_ssize_t>(size);
    };
    const std::unique_ptr<archive, int (*)(archive*)> tar(archive_write_new(), archive_write_free);
    archive_write_set_format_gnutar(tar.get());
    archive_write_open(tar.get(), &bytes, nullptr, write, nullptr);
    for (const auto& [name, content] : source.members) {
        const std::unique_ptr<archive_entry, void (*)(archive_entry*)> entry(archive_entry_new(), archive_entry_free);
        archive_entry_set_pathname(entry.get(), name.c_str());
        archive_entry_set_filetype(entry.get(), AE_IFREG);
        archive_entry_set_size(entry.get(), std::ssize(content));
        archive_write_header(tar.get(), entry.get());
        archive_write_data(tar.get(), content.data(), content.size());
    }
    ensure(archive_write_close(tar.get()) == ARCHIVE_OK, "a tar can be written to memory");
    return bytes;
}

} // namespace pga::neff
