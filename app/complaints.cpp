#include "app/complaints.h"

#include "core/base/support/error.h"
#include "core/base/support/printable.h"

#include <iostream>

namespace pga {

void complain(std::string_view program, std::string_view message)
{
    std::cerr << program << ": " << printable(message) << '\n';
}

void complain(std::string_view program, const std::exception& failure)
{
    std::cerr << program << ": ";
    for (const std::string& line : linesOf(failure))
        std::cerr << printable(line) << '\n';
}

} // namespace pga
