#pragma once

#include <cstdint>
#include <filesystem>
#include <string>
#include <vector>

namespace pga::test {

struct ZipEntry {
    std::string name;
    std::string content{};
    std::uint64_t hole =
        0; ///< So many zeros follow the content. They take no room on the disk, and spoil the checksum.
    std::size_t repeats = 0; ///< If set, it is deflated, and unpacks to the content so many times, but states it once.
};

/// Writes a zip64 archive straight from PKWARE's APPNOTE, so that it shares nothing with the library that reads it.
void writeZip(const std::filesystem::path& path, const std::vector<ZipEntry>& entries);

} // namespace pga::test
