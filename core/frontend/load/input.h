#pragma once

#include "core/frontend/load/format.h"

#include <filesystem>
#include <stop_token>
#include <string>

namespace pga {

/// What the JSON parser can index, which is also more than a protobuf can hold.
constexpr std::size_t maxFileBytes = (std::size_t{4} << 30) - 1;

/// All of a file, a pipe, or standard input for "-". A large file is refused as soon as its start shows it to be
/// foreign. Throws Error, without the file's name, or Stopped.
std::string readInput(const std::filesystem::path& path, const std::stop_token& stop = {});

/// Throws Error (Unreadable or UnknownFormat) unless decoded content opens as some format does.
Format requireFormat(std::string_view start);

} // namespace pga
