#pragma once

#include "core/base/support/files.h"
#include "core/explore/record/record.h"

namespace pga {

/// The value of "format", by which a record is known.
constexpr std::string_view recordFormatName = "pga-record";
/// The same record always gives the same bytes. Save them with writeFile.
std::string recordText(const Record& record);

/// Throws Error: UnknownFormat for other JSON, Unsupported for a newer format, and Malformed for a damaged record.
Record parseRecord(std::string text);
/// The same, with the file's name in the error.
Record readRecord(const std::filesystem::path& path);
Record readRecord(const InputSource& source);

/// Whether a regular file starts as a record does, be it whole or damaged. It never throws.
bool isRecordFile(const std::filesystem::path& path);
bool isRecord(const InputSource& source);

/// For an output that is no record. Throws Error (BadSetting) if one is there, since it took long to make.
void refuseToOverwriteRecord(const std::filesystem::path& output);

} // namespace pga
