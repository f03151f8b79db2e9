#pragma once

#include "core/readers/import/imported_graph.h"

#include <filesystem>
#include <functional>
#include <memory>
#include <stop_token>
#include <string>
#include <vector>

namespace pga {

/// What the JSON parser can index, which is also more than a protobuf can hold.
constexpr std::size_t maxFileBytes = (std::size_t{4} << 30) - 1;

/// Which files an input is, and what was read of them. This serves the records, and keeps outputs from replacing them.
struct InputIdentity {
    std::string name; ///< For messages.
    std::filesystem::path path{}; ///< The main file, if there was one.
    std::vector<std::filesystem::path> files{}; ///< That one and all that it names, such as its weights, read or not.
    std::string sha256{}; ///< Of all that was read. It is `contentSha256` unless other files gave something.
    std::string contentSha256{};
    std::vector<std::string>
        notices{}; ///< How it was found. These name paths, so unlike warnings they go into no record.
};

/// A module's bytes, read once, so that the hash is that of what is loaded even if it came through a pipe.
/// Of an archive they are the program's alone, so its weights are neither read nor hashed.
struct Input : InputIdentity {
    Input(std::string shownName, std::string bytes);

    const InputIdentity& identity() const { return *this; }
    /// Gives what was read of the other files. The input must outlive it.
    ReadBeside readerOfExcerpts() const;

    std::string content;
    bool mayRun = false; ///< The user has asked for this very file, so if it is a kernel, its code may run.
    /// The small constants in other files, by the file's name, their offset and their size.
    std::map<std::tuple<std::string, std::size_t, std::size_t>, std::string> excerpts;
};

/// Sees the first bytes of a large file, and throws if the rest is not worth reading.
using StartCheck = std::function<void(std::string_view)>;

/// All of a file, a pipe, or standard input for "-". Throws Error, without the file's name, or Stopped.
std::string readBytes(const std::filesystem::path& path, const std::stop_token& stop = {},
                      const StartCheck& check = {});

/// Up to `size` bytes. It is empty unless this is a regular file, which can be read again.
std::string startOfFile(const std::filesystem::path& path, std::size_t size);

/// All of a file, a pipe, standard input for "-", or the only module in a folder. A large file is refused as soon as
/// its start shows it to be foreign. Throws LoadError, which for a folder lists its modules, or Stopped.
Input readInput(const std::filesystem::path& path, const std::stop_token& stop = {});

/// The same for a path that the user has named, with leave to run it. A folder's module does not get that.
Input readNamedInput(const std::filesystem::path& path, const std::stop_token& stop = {});

/// Where an input comes from: a path, or bytes that a program holds.
struct InputSource {
    std::string name; ///< The path, unless it has bytes.
    std::shared_ptr<const std::string> bytes{};

    /// As startOfFile, readBytes, readInput and readNamedInput do for a path.
    std::string start(std::size_t size) const;
    std::string allBytes(const std::stop_token& stop = {}) const;
    Input read(const std::stop_token& stop = {}) const;
    Input readNamed(const std::stop_token& stop = {}) const;
};

/// About how much readInput has to read of a regular file: of an archive, little.
std::uintmax_t bytesToReadOf(const std::filesystem::path& file);

} // namespace pga
