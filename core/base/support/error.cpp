#include "core/base/support/error.h"

#include <algorithm>

namespace pga {
namespace {

std::string prefix(const std::string& part)
{
    return part.empty() ? part : part + ": ";
}

} // namespace

Error::Error(ErrorKind kind, const std::string& place, const std::string& cause, const std::string& file)
    : std::runtime_error(prefix(file) + prefix(place) + cause)
    , m_kind(kind)
    , m_file(file)
    , m_place(place)
    , m_cause(cause)
{
}

std::string placeInText(std::string_view text, std::size_t offset)
{
    const std::string_view before = text.substr(0, offset);
    const std::size_t lastBreak = before.rfind('\n');
    const std::size_t column = lastBreak == std::string_view::npos ? before.size() + 1 : before.size() - lastBreak;
    return "line " + std::to_string(std::ranges::count(before, '\n') + 1) + ", column " + std::to_string(column);
}

} // namespace pga
