#pragma once

#include <filesystem>
#include <functional>
#include <string>
#include <string_view>
#include <vector>

namespace pga {

/// Receives a long text in parts, so that it need never be in memory at once.
using TextSink = std::function<void(std::string_view)>;

/// Throws Error (Unreadable), naming the file.
std::string readFile(const std::filesystem::path& path);

/// Writes whole or not at all: on any failure an existing file stays as it was. Throws Error (Unwritable).
void writeFile(const std::filesystem::path& path, const std::function<void(const TextSink&)>& produce);
void writeFile(const std::filesystem::path& path, std::string_view content);

/// Throws Error (BadSetting) if `output` is one of these files, by any name or link.
void refuseToOverwrite(const std::filesystem::path& output, const std::vector<std::filesystem::path>& inputs);

/// Whether writing there is writing to standard output, as for /dev/stdout.
bool isStandardOutput(const std::filesystem::path& path);

} // namespace pga
