#pragma once

#include <string>
#include <string_view>

namespace pga {

/// The innermost frame of a Python traceback that is the model's own. Every linear layer ends in one line of PyTorch.
std::string innermostLineIn(std::string_view trace);

} // namespace pga
