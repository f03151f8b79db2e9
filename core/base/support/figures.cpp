#include "core/base/support/figures.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <span>

namespace pga::figure {
namespace {

/// In the largest of the units, each `step` times the one before, that leaves at most three digits before the point.
std::string inUnits(double number, double step, std::span<const char* const> units)
{
    std::size_t power = 0;
    for (; std::abs(number) >= 999.5 && power + 1 < units.size(); ++power)
        number /= step;
    return (power == 0 ? fmt::format("{:.3g}", number) : plain(number)) + units[power];
}

} // namespace

std::string plain(double number)
{
    if (number < 0)
        return '-' + plain(-number);
    if (number >= 99.95)
        return fmt::to_string(fmt::group_digits(static_cast<std::uint64_t>(std::round(std::min(number, 1e19)))));
    return number == 0 ? "0" : fmt::format("{:#.3g}", number);
}

std::string exact(std::int64_t number)
{
    return fmt::format("{}{}", number < 0 ? "-" : "", fmt::group_digits(std::abs(number)));
}

std::string count(double number)
{
    return inUnits(number, 1000, std::array{"", " k", " M", " G", " T", " P", " E"});
}

std::string size(Bytes bytes)
{
    return inUnits(static_cast<double>(bytes.value), 1024, std::array{" B", " KiB", " MiB", " GiB", " TiB", " PiB"});
}

std::string duration(Cycles time)
{
    return inUnits(static_cast<double>(time.value), 1000, std::array{" ns", " µs", " ms", " s"});
}

std::string durationChange(Cycles change)
{
    return (change > Cycles() ? "+" : "") + duration(change);
}

std::string percent(double share)
{
    return share > 0 && share < 0.0005 ? "<0.1%" : fmt::format("{:.1f}%", share * 100);
}

std::string times(double factor)
{
    const int decimals = factor < 1.95 ? 2 : 1;
    return fmt::format("{:.{}f} times", factor, factor < 9.95 ? decimals : 0);
}

} // namespace pga::figure
