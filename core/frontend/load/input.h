#pragma once

#include "core/frontend/import/imported_graph.h"

#include <filesystem>
#include <functional>
#include <stop_token>
#include <string>
#include <vector>

namespace pga {

/// What the JSON parser can index, which is also more than a protobuf can hold.
constexpr std::size_t maxFileBytes = (std::size_t{4} << 30) - 1;

/// A module's bytes, read once, so that the hash is that of what is loaded even if it came through a pipe.
/// Of an archive they are the graph's alone, so its weights are neither read nor hashed.
struct Input {
    Input(std::string shownName, std::string bytes);

    std::string name; ///< For messages.
    std::string content;
    std::string sha256;
    std::filesystem::path path; ///< The file that was read, if there was one.
    std::vector<std::string> warnings;
};

/// Sees the first bytes of a large file, and throws if the rest is not worth reading.
using StartCheck = std::function<void(std::string_view)>;

/// All of a file, a pipe, or standard input for "-". Throws Error, without the file's name, or Stopped.
std::string readBytes(const std::filesystem::path& path, const std::stop_token& stop = {},
                      const StartCheck& check = {});

/// All of a file, a pipe, standard input for "-", or the only module in a folder. A large file is refused as soon as
/// its start shows it to be foreign. Throws LoadError, which for a folder lists its modules, or Stopped.
Input readInput(const std::filesystem::path& path, const std::stop_token& stop = {});

/// Reads from the regular files in the folder of `model`, or below it, and from no others. Links are followed first.
ReadBeside filesBeside(const std::filesystem::path& model);

} // namespace pga
