#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace pga {

/// Rows in aligned columns, two spaces apart. `alignment` has a letter for each column: 'l' for left or 'r' for right.
/// Two more are left too, and give way so that the table fits a terminal: 'n' is for names, which lose their middle,
/// and 'b' for the last columns, which go below their rows.
std::string tableText(const std::vector<std::vector<std::string>>& rows, std::string_view alignment);

} // namespace pga
