#pragma once

#include "core/output/report/palette.h"

#include <fmt/format.h>

#include <string>
#include <type_traits>
#include <vector>

namespace pga {

/// Markup. Text gets into it only through html(), which escapes it, so a name from a model can never be markup.
struct Html {
    std::string markup;

    Html& operator+=(const Html& other)
    {
        markup += other.markup;
        return *this;
    }
};

std::string escapedForHtml(std::string_view text);

template <typename Value>
auto htmlArgumentOf(const Value& value)
{
    if constexpr (std::is_same_v<Value, Html>)
        return value.markup;
    else if constexpr (std::is_arithmetic_v<Value>)
        return value;
    else
        return escapedForHtml(value);
}

/// As fmt::format. The arguments are markup, numbers or text.
template <typename... Values>
Html html(fmt::format_string<decltype(htmlArgumentOf(std::declval<Values>()))...> form, const Values&... values)
{
    return {fmt::format(form, htmlArgumentOf(values)...)};
}

/// The style of a box of this colour, with text that can be read on it.
Html fillOf(Rgb color);

/// These three are empty if they would have no content.
Html sectionHtml(std::string_view title, const Html& content);
Html listHtml(const std::vector<std::string>& items);
/// The first row has the titles. `alignment` has an 'l' or an 'r' for each column.
Html tableHtml(const std::vector<std::vector<std::string>>& rows, std::string_view alignment);

/// What to do, in bold, and more about it.
Html headlineHtml(std::string_view headline, const Html& detail = {});

/// A whole file, which needs no other and has no script.
std::string pageOf(std::string_view title, std::string_view subtitle, const Html& body);

} // namespace pga
