#include "core/output/report/table_text.h"

#include "core/base/support/printable.h"

#include <algorithm>
#include <numeric>
#include <set>

namespace pga {
namespace {

using Table = std::vector<std::vector<std::string>>;

constexpr std::size_t terminalWidth = 120;
constexpr std::size_t narrowestNames = 24;
constexpr std::string_view columnGap = "  ";
constexpr std::string_view elision = "...";

/// UTF-8's continuation bytes take no room.
bool startsCharacter(char byte)
{
    return (static_cast<unsigned char>(byte) & 0xC0U) != 0x80;
}

std::size_t widthOf(std::string_view text)
{
    return static_cast<std::size_t>(std::ranges::count_if(text, startsCharacter));
}

/// The offset of the character that has so many before it.
std::size_t offsetAfter(std::string_view text, std::size_t characters)
{
    std::size_t offset = 0;
    while (offset < text.size() && (!startsCharacter(text[offset]) || characters-- > 0))
        ++offset;
    return offset;
}

/// Keeps `head` characters, and as many of the last as there is room for.
std::string elided(const std::string& name, std::size_t width, std::size_t head)
{
    if (widthOf(name) <= width)
        return name;
    const std::size_t tail = width - head - elision.size();
    return name.substr(0, offsetAfter(name, head))
        .append(elision)
        .append(name, offsetAfter(name, widthOf(name) - tail));
}

/// Names mostly differ at their ends, so those get the more room, unless another cut keeps more names apart.
void shortenNames(Table& rows, std::size_t column, std::size_t width)
{
    std::set<std::string> names;
    for (const std::vector<std::string>& row : rows) {
        if (column < row.size() && widthOf(row[column]) > width)
            names.insert(row[column]);
    }
    const auto distinctWith = [&](std::size_t head) {
        std::set<std::string> shown;
        for (const std::string& name : names)
            shown.insert(elided(name, width, head));
        return shown.size();
    };
    const std::size_t room = width - elision.size();
    const std::size_t head =
        std::ranges::max({room / 3, room / 2, room - room / 3, std::size_t{0}, room}, {}, distinctWith);
    for (std::vector<std::string>& row : rows) {
        if (column < row.size())
            row[column] = elided(row[column], width, head);
    }
}

std::size_t totalOf(const std::vector<std::size_t>& widths)
{
    return std::reduce(widths.begin(), widths.end()) + columnGap.size() * (widths.size() - 1);
}

/// The widest column of names gives way first.
void narrowNames(Table& rows, std::string_view alignment, std::vector<std::size_t>& widths)
{
    std::vector<std::size_t> named;
    for (std::size_t column = 0; column < widths.size(); ++column) {
        if (alignment[column] == 'n' && widths[column] > narrowestNames) {
            named.push_back(column);
            widths[column] = std::min(widths[column], terminalWidth);
        }
    }
    while (!named.empty() && totalOf(widths) > terminalWidth) {
        std::size_t& widest = widths[std::ranges::max(named, {}, [&](std::size_t column) { return widths[column]; })];
        if (widest == narrowestNames)
            break;
        --widest;
    }
    for (const std::size_t column : named)
        shortenNames(rows, column, widths[column]);
}

/// Indented, and broken between words.
std::string sentenceText(std::string_view sentence)
{
    constexpr std::string_view indent = "    ";
    constexpr std::size_t room = terminalWidth - indent.size();
    std::string text;
    while (!sentence.empty()) {
        const std::size_t fitting = offsetAfter(sentence, room);
        const std::size_t end = fitting == sentence.size() ? fitting : std::min(sentence.rfind(' ', fitting), fitting);
        text.append(indent).append(sentence.substr(0, end)) += '\n';
        sentence.remove_prefix(std::min(sentence.find_first_not_of(' ', end), sentence.size()));
    }
    return text;
}

std::string rowText(const std::vector<std::string>& row, std::string_view alignment,
                    const std::vector<std::size_t>& widths)
{
    std::string text;
    for (std::size_t column = 0; column < std::min(row.size(), widths.size()); ++column) {
        const std::string padding(widths[column] - widthOf(row[column]), ' ');
        text.append(alignment[column] == 'r' ? padding + row[column] : row[column] + padding).append(columnGap);
    }
    text.erase(text.find_last_not_of(' ') + 1);
    std::string below;
    for (std::size_t column = widths.size(); column < row.size(); ++column)
        below.append(below.empty() || row[column].empty() ? "" : ": ").append(row[column]);
    return text + '\n' + sentenceText(below);
}

} // namespace

std::string tableText(const std::vector<std::vector<std::string>>& rows, std::string_view alignment)
{
    Table shown = rows;
    std::vector<std::size_t> widths(alignment.size());
    for (std::vector<std::string>& row : shown) {
        for (std::size_t column = 0; column < row.size(); ++column) {
            row[column] = printable(row[column]);
            widths[column] = std::max(widths[column], widthOf(row[column]));
        }
    }
    if (totalOf(widths) > terminalWidth)
        widths.resize(alignment.find_last_not_of('b') + 1);
    narrowNames(shown, alignment, widths);
    std::string text;
    for (const std::vector<std::string>& row : shown)
        text += rowText(row, alignment, widths);
    return text;
}

} // namespace pga
