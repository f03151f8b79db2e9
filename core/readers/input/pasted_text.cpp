#include "core/readers/input/pasted_text.h"

#include <algorithm>
#include <array>

namespace pga {
namespace {

constexpr std::size_t nowhere = std::string_view::npos;

constexpr std::string_view colourCode = "\x1B[";
/// No-break, narrow no-break, en, em, thin and zero-width.
constexpr auto wideSpaces =
    std::to_array<std::string_view>({"\u00A0", "\u202F", "\u2002", "\u2003", "\u2009", "\u200B"});

/// A line of XLA's log starts as "2025-01-01 10:00:00.1: I service.cc:12] " or "I0101 10:00:00.1 77 service.cc:12] ".
struct LogPrefix {
    std::size_t length = 0; ///< Zero for any other line.
    std::string_view sender{}; ///< "service.cc:12"
};

LogPrefix logPrefixOf(std::string_view line)
{
    constexpr std::size_t longest = 300;
    const std::string_view start = line.substr(0, std::min(line.find_first_of("\"="), longest));
    const std::size_t file = start.find(".cc:");
    const std::size_t end = file == nowhere ? nowhere : start.find_first_not_of("0123456789", file + 4);
    if (end == nowhere || start[end] != ']')
        return {};
    const std::size_t sender = start.rfind(' ', file) + 1;
    return {end + 1, start.substr(sender, end - sender)};
}

/// Who logged the module, if its first line comes from a log.
std::string_view moduleSenderIn(std::string_view text)
{
    const std::size_t header = std::min(text.find("] HloModule "), text.find("] module "));
    return header == nowhere ? std::string_view() : logPrefixOf(text.substr(text.rfind('\n', header) + 1)).sender;
}

/// Without wide spaces, and without a terminal's colours.
std::string plainLine(std::string_view line)
{
    std::string plain;
    bool isQuoted = false;
    while (!line.empty()) {
        if (line.starts_with(colourCode)) {
            line.remove_prefix(std::min(line.find('m'), line.size() - 1) + 1);
            continue;
        }
        const auto* wide = std::ranges::find_if(wideSpaces, [&](auto space) { return line.starts_with(space); });
        const bool isReplaced = wide != wideSpaces.end() && !isQuoted;
        isQuoted = isQuoted != (line.front() == '"' && !plain.ends_with('\\'));
        plain += isReplaced ? ' ' : line.front();
        line.remove_prefix(isReplaced ? wide->size() : 1);
    }
    return plain;
}

} // namespace

std::optional<std::string> withoutPasteMarks(std::string_view text)
{
    const std::string_view sender = moduleSenderIn(text);
    const auto holds = [&](std::string_view mark) { return text.find(mark) != nowhere; };
    if (sender.empty() && !holds("```") && !holds(colourCode) && std::ranges::none_of(wideSpaces, holds))
        return std::nullopt;
    std::string clean;
    while (!text.empty()) {
        const std::string_view line = text.substr(0, text.find('\n'));
        text.remove_prefix(std::min(line.size() + 1, text.size()));
        const LogPrefix prefix = sender.empty() ? LogPrefix() : logPrefixOf(line);
        if (!line.starts_with("```") && (prefix.length == 0 || prefix.sender == sender))
            clean.append(prefix.length, ' ').append(plainLine(line.substr(prefix.length)));
        clean += '\n';
    }
    return clean;
}

} // namespace pga
