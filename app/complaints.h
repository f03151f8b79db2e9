#pragma once

#include <exception>
#include <string_view>

namespace pga {

/// A line on standard error, after the program's name.
void complain(std::string_view program, std::string_view message);
void complain(std::string_view program, const std::exception& failure);

} // namespace pga
