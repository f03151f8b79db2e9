#pragma once

#include <string>

namespace pga::test {

/// An ONNX file in float32, with the dimensions batch, seq and total. It takes x[batch, seq, 256] through 1024 features
/// and back, with weights of its own. Beside that it takes the tanh of cache[batch, total, 64].
std::string dynamicModel();

} // namespace pga::test
