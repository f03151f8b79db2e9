#pragma once

#include <filesystem>
#include <stop_token>
#include <string>
#include <string_view>

/// The zip archives of `torch.export.save`. Only the graph's JSON is ever read from one: no weights, and no pickles.
namespace pga::torch {

bool looksLikeArchive(std::string_view start);
/// Whether it opens as that JSON, or as an archive whose first entry is named as in an export.
bool looksLikeExport(std::string_view start);
/// Whether `start` opens as the graph's JSON does.
bool looksLikeProgram(std::string_view start);

/// The graph's JSON, of up to `maxBytes`. Throws Error, which tells what else an archive is, or Stopped.
std::string programInArchive(std::string_view bytes, std::size_t maxBytes, const std::stop_token& stop = {});
/// The same, without reading the rest of the file.
std::string programInArchiveFile(const std::filesystem::path& file, std::size_t maxBytes,
                                 const std::stop_token& stop = {});

/// Whether the file is an archive that lists a graph.
bool holdsProgram(const std::filesystem::path& file);

} // namespace pga::torch
