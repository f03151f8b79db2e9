#include "core/base/support/error.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <system_error>

namespace pga {
namespace {

std::string prefix(const std::string& part)
{
    return part.empty() ? part : part + ": ";
}

std::vector<std::string> messageLines(const std::string& file, const std::string& place, const std::string& cause,
                                      const std::vector<std::string>& details)
{
    std::vector<std::string> lines{prefix(file) + prefix(place) + cause};
    for (const std::string& detail : details)
        lines.push_back("  " + detail);
    return lines;
}

std::string joined(const std::vector<std::string>& lines)
{
    return fmt::to_string(fmt::join(lines, "\n"));
}

} // namespace

Error::Error(ErrorKind kind, const std::string& place, const std::string& cause, const std::string& file,
             std::vector<std::string> details)
    : std::runtime_error(joined(messageLines(file, place, cause, details)))
    , m_kind(kind)
    , m_file(file)
    , m_place(place)
    , m_cause(cause)
    , m_details(std::move(details))
{
}

std::vector<std::string> Error::lines() const
{
    return messageLines(m_file, m_place, m_cause, m_details);
}

std::vector<std::string> linesOf(const std::exception& failure)
{
    if (const auto* error = dynamic_cast<const Error*>(&failure))
        return error->lines();
    if (dynamic_cast<const std::bad_alloc*>(&failure))
        return {"out of memory"};
    if (dynamic_cast<const std::system_error*>(&failure))
        return {failure.what()};
    return {std::string("internal error: ") + failure.what(),
            "This is our fault, not your input's. Please report it, with the file and the options if you can."};
}

std::string textOf(const std::exception& failure)
{
    return joined(linesOf(failure));
}

std::string placeInText(std::string_view text, std::size_t offset)
{
    const std::string_view before = text.substr(0, offset);
    const std::size_t lastBreak = before.rfind('\n');
    const std::size_t column = lastBreak == std::string_view::npos ? before.size() + 1 : before.size() - lastBreak;
    return "line " + std::to_string(std::ranges::count(before, '\n') + 1) + ", column " + std::to_string(column);
}

} // namespace pga
