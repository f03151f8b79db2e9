#pragma once

#include "core/readers/hlo/syntax.h"

#include <stop_token>

namespace pga::hlo {

/// Whether `start`, the first part of a file, opens as an HloModuleProto does, be it bare or within an HloProto or
/// an HloSnapshot.
bool looksLikeProto(std::string_view start);

/// Throws Error or Stopped.
Program parseProto(std::string_view data, const std::stop_token& stop = {});

/// The same two, for protobuf's text form.
bool looksLikeTextProto(std::string_view start);
Program parseTextProto(std::string_view text, const std::stop_token& stop = {});

} // namespace pga::hlo
