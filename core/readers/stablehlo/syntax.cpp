#include "core/readers/stablehlo/syntax.h"

#include <fmt/format.h>

#include <algorithm>
#include <charconv>

namespace pga::stablehlo {

const Attribute* Attributes::find(std::initializer_list<std::string_view> names) const
{
    const auto found = std::ranges::find_first_of(list, names, {}, &Attribute::name);
    return found == list.end() ? nullptr : &*found;
}

std::string_view Attributes::word(std::initializer_list<std::string_view> names) const
{
    const Attribute* attribute = find(names);
    std::string_view text = attribute != nullptr ? attribute->text : std::string_view();
    text.remove_prefix(std::min(text.find_first_not_of("[@\""), text.size()));
    return text.substr(0, text.find_last_not_of("\"]") + 1);
}

Numbers numbersOf(const Attribute& attribute)
{
    constexpr std::size_t longest = 4096;
    std::string_view text = attribute.text;
    if (text.starts_with("array<"))
        text.remove_prefix(std::min(text.find(':'), text.size()));
    Numbers numbers;
    while (!text.empty() && numbers.size() < longest) {
        std::int64_t number = text.starts_with("true") ? 1 : 0;
        const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), number);
        if (error == std::errc() || text.starts_with("true") || text.starts_with("false"))
            numbers.push_back(number);
        text.remove_prefix(static_cast<std::size_t>(std::max<std::ptrdiff_t>(end - text.data(), 1)));
    }
    if (numbers.size() == 1 && attribute.count > 1)
        numbers.resize(std::min(static_cast<std::size_t>(attribute.count), longest), numbers.front());
    return numbers;
}

std::string Operation::place() const
{
    return fmt::format("line {}, {}.{}", line, dialect, name);
}

Location Module::resolved(Location location) const
{
    for (int steps = 0; steps < hlo::maxNesting && location.source.file.empty(); ++steps) {
        const auto next = aliases.find(location.alias);
        if (next == aliases.end())
            break;
        const Location& inner = next->second;
        if (location.name.empty() && !location.aliasIsFrame)
            location.name = inner.name;
        location.source = inner.source;
        location.alias = inner.alias;
        location.aliasIsFrame = location.aliasIsFrame || inner.aliasIsFrame;
    }
    return location;
}

} // namespace pga::stablehlo
