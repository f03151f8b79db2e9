#include "tests/core/readers/zip_writer.h"

#include <zlib.h>

#include <fstream>

namespace pga::test {
namespace {

std::string littleEndian(std::uint64_t value, std::size_t size)
{
    std::string bytes;
    for (; bytes.size() < size; value >>= 8)
        bytes += static_cast<char>(value & 0xFF);
    return bytes;
}

/// A full flush ends a block on a byte, so the block can be repeated.
std::string deflatedRepeats(std::string content, std::size_t repeats)
{
    z_stream stream{};
    deflateInit2(&stream, Z_BEST_SPEED, Z_DEFLATED, -MAX_WBITS, 8, Z_DEFAULT_STRATEGY);
    std::string block(content.size() + 64, '\0');
    stream.next_in = reinterpret_cast<Bytef*>(content.data());
    stream.avail_in = static_cast<uInt>(content.size());
    stream.next_out = reinterpret_cast<Bytef*>(block.data());
    stream.avail_out = static_cast<uInt>(block.size());
    deflate(&stream, Z_FULL_FLUSH);
    block.resize(stream.total_out);
    deflateEnd(&stream);
    std::string packed;
    for (std::size_t count = 0; count < repeats; ++count)
        packed += block;
    return packed + std::string("\x03\x00", 2); // An empty last block.
}

} // namespace

void writeZip(const std::filesystem::path& path, const std::vector<ZipEntry>& entries)
{
    const std::string version = littleEndian(45, 2);
    const std::string elsewhere = littleEndian(0xFFFF'FFFF, 4);
    std::ofstream file(path, std::ios::binary);
    std::string directory;
    for (const auto& [name, content, hole, repeats] : entries) {
        const std::string data = repeats > 0 ? deflatedRepeats(content, repeats) : content;
        const uLong checksum =
            crc32(0, reinterpret_cast<const Bytef*>(content.data()), static_cast<uInt>(content.size()));
        std::string common =
            version + littleEndian(0, 2) + littleEndian(repeats > 0 ? Z_DEFLATED : 0, 2) + littleEndian(0, 4);
        common.append(littleEndian(checksum, 4))
            .append(elsewhere)
            .append(elsewhere)
            .append(littleEndian(name.size(), 2));
        const std::string sizes = littleEndian(content.size() + hole, 8) + littleEndian(data.size() + hole, 8);
        directory.append("PK\1\2")
            .append(version)
            .append(common)
            .append(littleEndian(28, 2))
            .append(10, '\0')
            .append(elsewhere)
            .append(name);
        directory.append(littleEndian(0x18'0001, 4))
            .append(sizes)
            .append(littleEndian(static_cast<std::uint64_t>(file.tellp()), 8));
        file << "PK\3\4" << common << littleEndian(20, 2) << name << littleEndian(0x10'0001, 4) << sizes << data;
        file.seekp(static_cast<std::streamoff>(hole), std::ios::cur);
    }
    const auto start = static_cast<std::uint64_t>(file.tellp());
    const std::string count = littleEndian(entries.size(), 8);
    file << directory << "PK\6\6" << littleEndian(44, 8) << version << version << littleEndian(0, 8) << count << count
         << littleEndian(directory.size(), 8) << littleEndian(start, 8);
    file << "PK\6\7" << littleEndian(0, 4) << littleEndian(start + directory.size(), 8) << littleEndian(1, 4);
    file << "PK\5\6" << littleEndian(0, 4) << elsewhere << elsewhere << elsewhere << littleEndian(0, 2);
}

} // namespace pga::test
