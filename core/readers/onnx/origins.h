#pragma once

#include "core/readers/onnx/syntax.h"

namespace pga::onnx {

/// Takes what one entry of a node's metadata says, if it is one that PyTorch's exporter writes.
void readOrigin(std::string_view key, std::string_view value, Origin& origin);

/// The exporter's optimiser makes nodes with no metadata, such as the MatMul of a linear layer. Each takes the origin
/// of its first user that has one. Producers must come before their users.
void inheritOrigins(std::vector<Operation>& operations);

} // namespace pga::onnx
