#include "core/explore/settings/axes.h"

#include "core/base/support/ascii.h"
#include "core/base/support/error.h"
#include "core/explore/settings/setting_table.h"
#include "core/explore/settings/values.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <set>

namespace pga {
namespace {

/// "10,240" and "2,05" are each one number to many people. A comma is in doubt between at most `before` digits and just
/// `after`, before a leading zero, or between one digit and a multiple, as in "1,5x".
void refuseAmbiguousComma(std::string_view text, std::size_t before, std::size_t after, std::string_view joint)
{
    constexpr std::string_view numerals = "0123456789.";
    for (std::size_t comma = text.find(','); comma != std::string_view::npos; comma = text.find(',', comma + 1)) {
        const std::string_view left =
            text.substr(0, comma).substr(text.substr(0, comma).find_last_not_of(numerals) + 1);
        const std::string_view right = text.substr(comma + 1, text.substr(comma + 1).find_first_not_of(numerals));
        if (left.empty() || right.empty() || (std::string(left) + std::string(right)).find('.') != std::string::npos)
            continue;
        const std::string_view rest = text.substr(comma + 1 + right.size());
        const bool isMultiple =
            left.size() == 1 && (rest.starts_with('x') || rest.starts_with('X') || rest.starts_with("×"));
        if (isMultiple || (right.size() > 1 && right.front() == '0')
            || (left.size() <= before && right.size() == after)) {
            throw Error(
                ErrorKind::BadSetting, {},
                fmt::format("'{0},{1}' is ambiguous: write {0}{2}{1} for one value, or '{0}, {1}' with a space for two",
                            left, right, isMultiple ? "." : joint));
        }
    }
}

std::string spellingOf(const Setting& setting, std::string_view value)
{
    if (value.empty())
        refuseValue(value, "a value");
    SweepSettings scratch{.grid = {}};
    setting.set(scratch, value);
    if (!scratch.load.followers.empty())
        refuseValue(value, "a whole number, as the size on an axis must be");
    return setting.textIn(scratch);
}

void addRange(std::vector<std::string>& values, const Setting& setting, std::string_view range)
{
    const std::vector<std::string_view> parts = separated(range, ':');
    if (parts.size() != 3)
        refuseValue(range, "a value or a range FIRST:LAST:STEP");
    const Amount first = parseAmount(spellingOf(setting, parts[0]));
    const Amount last = parseAmount(spellingOf(setting, parts[1]));
    const bool multiplies = parts[2].starts_with('*');
    const std::int64_t step = parseAmount(parts[2].substr(multiplies ? 1 : 0)).millionths;
    if (last.millionths < first.millionths || last.isRelative != first.isRelative)
        refuseValue(range, "an ascending range");
    for (Amount value = first; value.millionths <= last.millionths && values.size() <= maxValuesPerAxis;) {
        values.push_back(value.text());
        const std::int64_t next = multiplies ? scaled(value.millionths, step, Amount::one) : value.millionths + step;
        if (next <= value.millionths)
            refuseValue(range, "a range whose step leads on");
        value.millionths = next;
    }
}

/// A comma within brackets is part of a value, as in "bf16[8,8],f32[8,8]".
std::vector<std::string_view> itemsOfList(std::string_view list)
{
    std::vector<std::string_view> items;
    std::size_t start = 0;
    int depth = 0;
    for (std::size_t at = 0; at <= list.size(); ++at) {
        const char next = at < list.size() ? list[at] : ',';
        depth += (next == '[' || next == '(' ? 1 : 0) - (next == ']' || next == ')' ? 1 : 0);
        if (at == list.size() || (next == ',' && depth <= 0)) {
            items.push_back(trimmed(list.substr(start, at - start)));
            start = at + 1;
        }
    }
    return items;
}

Axis parseAxis(std::string_view text, const LoadOptions& load)
{
    if (text.find('=') == std::string_view::npos)
        return axisOf(trimmed(text), std::string_view(), load);
    const auto [name, list] = parseAssignment(text, "NAME=LIST");
    if (list.empty())
        refuseValue(text, "NAME=LIST");
    return axisOf(name, list, load);
}

/// Values `a` to `b` of an axis with each step cut into equal parts, for about as many values as the standard grid's.
/// The old values stay, and so do their scores.
Axis refinedAxis(const Axis& axis, std::size_t a, std::size_t b)
{
    if (axis.name.empty())
        return axis;
    const auto [first, last] = std::minmax(a, b);
    const std::int64_t parts =
        std::max<std::int64_t>(2, 8 / std::max<std::int64_t>(1, static_cast<std::int64_t>(last - first)));
    std::vector<std::string> values{axis.values[first]};
    for (std::size_t index = first; index < last; ++index) {
        values.push_back(axis.values[index + 1]);
        if (!settingOf(axis).isNumeric)
            continue;
        const Amount from = parseAmount(axis.values[index]);
        const Amount to = parseAmount(axis.values[index + 1]);
        const std::int64_t grain = from.isRelative || axis.name == "threshold" ? Amount::one / 100 : Amount::one;
        const std::int64_t grains = from.isRelative == to.isRelative ? (to.millionths - from.millionths) / grain : 0;
        for (std::int64_t part = 1; part < parts; ++part)
            values.push_back(Amount{from.millionths + grains * part / parts * grain, from.isRelative}.text());
    }
    return axisOf(axis.name, values, namingOf(axis));
}

} // namespace

Axis axisOf(std::string_view name, const std::vector<std::string>& values, const LoadOptions& load)
{
    const Setting setting = settingNamed(name, load);
    if (setting.kind == SettingKind::Fixed || setting.name.empty())
        refuseValue(name, "a setting that can be an axis; `pga settings` lists those");
    Axis axis{setting.name, {}, setting.kind, setting.stage};
    std::set<std::string> labels;
    for (const std::string& value : values) {
        const std::string spelling = spellingOf(setting, value);
        if (std::ranges::count(axis.values, spelling) > 0)
            continue;
        axis.values.push_back(spelling);
        if (!labels.insert(axis.labelAt(axis.values.size() - 1)).second)
            refuseValue(value, "a file with a name of its own; maps and records show only that");
        if (axis.values.size() > maxValuesPerAxis)
            throw Error(ErrorKind::BadSetting, {},
                        fmt::format("the list is not within the limit of {} values", maxValuesPerAxis));
    }
    if (settingOf(axis).isNumeric) {
        std::ranges::sort(axis.values, {}, [](const std::string& value) {
            const Amount amount = parseAmount(value);
            return std::pair(amount.isRelative, amount.millionths);
        });
    }
    return axis;
}

Axis axisOf(std::string_view name, std::string_view list, const LoadOptions& load)
{
    const Setting setting = settingNamed(name, load);
    const bool isParameter = !setting.parameter.empty();
    if (setting.name == "threshold")
        refuseAmbiguousComma(list, 1, 2, ".");
    else if (setting.isNumeric)
        refuseAmbiguousComma(list, setting.name == "level" || setting.name == "budget" ? 2 : 0, 3, "");
    std::vector<std::string> values;
    const bool awaitsValues = isParameter && trimmed(list).empty();
    list = trimmed(list).empty() ? setting.usualValues : list;
    for (const std::string_view item : isParameter ? itemsOfList(list) : separated(list, ',')) {
        if ((setting.isNumeric || isParameter) && item.find(':') != std::string_view::npos) {
            std::vector<std::string> range;
            addRange(range, setting, item);
            std::ranges::move(range, std::back_inserter(values));
        } else {
            values.emplace_back(item);
        }
    }
    Axis axis = axisOf(name, values, load);
    axis.awaitsValues = awaitsValues;
    return axis;
}

Axis axisAround(const std::string& parameter, const std::string& value)
{
    const Setting setting = parameterSetting(parameter);
    std::string list = value.empty() ? setting.usualValues : value;
    if (value == "True" || value == "False") {
        list = "False,True";
    } else if (isCount(value)) {
        std::int64_t first = std::stoll(value);
        for (int halvings = 0; halvings < 2 && first % 2 == 0; ++halvings)
            first /= 2;
        list = fmt::format("{}:{}:*2", first, first * 8);
    }
    return axisOf(setting.name, list, {.isKernel = true});
}

std::string listOf(const Axis& axis)
{
    std::string list = fmt::to_string(fmt::join(axis.values, ", "));
    constexpr std::size_t fewestInARange = 5;
    if (axis.values.size() < fewestInARange || !settingOf(axis).isNumeric)
        return list;
    const auto stepAt = [&](std::size_t index) {
        const Amount from = parseAmount(axis.values[index - 1]);
        const Amount to = parseAmount(axis.values[index]);
        return Amount{from.isRelative == to.isRelative ? to.millionths - from.millionths : 0, to.isRelative};
    };
    for (std::size_t index = 2; index < axis.values.size(); ++index) {
        if (stepAt(index) != stepAt(1))
            return list;
    }
    return fmt::format("{}:{}:{}", axis.values.front(), axis.values.back(), stepAt(1).text());
}

Grid gridOf(const GridFlags& flags, const LoadOptions& load)
{
    if (flags.rows.empty() && flags.columns.empty())
        return {axisOf("level", flags.levels), axisOf("threshold", flags.thresholds)};
    std::vector<Axis> axes;
    for (const std::string* text : {&flags.rows, &flags.columns}) {
        if (!text->empty())
            axes.push_back(parseAxis(*text, load));
    }
    for (const auto& [knob, list] : {std::pair("level", flags.levels), std::pair("threshold", flags.thresholds)}) {
        if (!list.empty())
            axes.insert(flags.rows.empty() ? axes.begin() : axes.end(), axisOf(knob, list));
    }
    if (axes.size() > 2)
        throw Error(ErrorKind::BadSetting, {}, "a map has two axes; to fix a knob, use --level or --threshold");
    if (axes.size() == 2 && axes[0].name == axes[1].name)
        throw Error(ErrorKind::BadSetting, {}, fmt::format("'{}' cannot be both axes", axes[0].name));
    return {axes[0], axes.size() == 2 ? axes[1] : Axis()};
}

Grid refinedGrid(const Grid& grid, CellId from, CellId to)
{
    return {refinedAxis(grid.rows, grid.rowOf(from), grid.rowOf(to)),
            refinedAxis(grid.columns, grid.columnOf(from), grid.columnOf(to))};
}

Grid refinedAround(const Grid& grid, CellId cell)
{
    const std::size_t row = grid.rowOf(cell);
    const std::size_t column = grid.columnOf(cell);
    const auto below = [](std::size_t index) { return std::max<std::size_t>(index, 1) - 1; };
    return refinedGrid(
        grid, grid.cellAt(below(row), below(column)),
        grid.cellAt(std::min(row + 1, grid.rowCount() - 1), std::min(column + 1, grid.columnCount() - 1)));
}

std::vector<Bytes> levelsOf(const Grid& grid)
{
    const Axis* axis = grid.axisNamed("level");
    if (axis == nullptr)
        return levelsOf(Grid::standard());
    std::vector<Bytes> levels(axis->values.size());
    std::ranges::transform(axis->values, levels.begin(), parseBytes);
    return levels;
}

} // namespace pga
