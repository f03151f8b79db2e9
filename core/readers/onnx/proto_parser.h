#pragma once

#include "core/readers/import/imported_graph.h"
#include "core/readers/onnx/syntax.h"

#include <stop_token>

namespace pga::onnx {

/// Whether a file that starts so is a ModelProto.
bool looksLikeModel(std::string_view start);

/// The same, in protobuf's text form.
bool looksLikeTextModel(std::string_view start);
/// Throws Error.
std::string binaryFormOf(std::string_view text);

/// Throws Error, or Stopped.
Model parseModel(std::string_view data, const ReadBeside& readBeside = {}, const std::stop_token& stop = {});

} // namespace pga::onnx
