#pragma once

#include <compare>
#include <cstdint>

namespace pga {

/// A whole number of some unit. Quantities of different units do not mix.
template <typename Tag>
struct Quantity {
    std::int64_t value = 0;

    constexpr Quantity() = default;
    constexpr explicit Quantity(std::int64_t count)
        : value(count)
    {
    }

    constexpr auto operator<=>(const Quantity&) const = default;

    constexpr Quantity& operator+=(Quantity other) { return *this = *this + other; }
    constexpr Quantity& operator-=(Quantity other) { return *this = *this - other; }
    friend constexpr Quantity operator+(Quantity a, Quantity b) { return Quantity(a.value + b.value); }
    friend constexpr Quantity operator-(Quantity a, Quantity b) { return Quantity(a.value - b.value); }
    friend constexpr Quantity operator*(Quantity a, std::int64_t factor) { return Quantity(a.value * factor); }
    friend constexpr Quantity operator/(Quantity a, std::int64_t divisor) { return Quantity(a.value / divisor); }
};

using Bytes = Quantity<struct BytesTag>;

/// Simulated time at 1 GHz, so one cycle is one nanosecond.
using Cycles = Quantity<struct CyclesTag>;

template <typename Tag>
constexpr double ratio(Quantity<Tag> numerator, Quantity<Tag> denominator)
{
    return static_cast<double>(numerator.value) / static_cast<double>(denominator.value);
}

/// For a dividend of zero or more and a positive divisor.
constexpr std::int64_t ceilDiv(std::int64_t dividend, std::int64_t divisor)
{
    return (dividend + divisor - 1) / divisor;
}

/// Rounds towards minus infinity. The divisor is positive.
constexpr std::int64_t floorDiv(std::int64_t dividend, std::int64_t divisor)
{
    return dividend / divisor - (dividend % divisor < 0 ? 1 : 0);
}

constexpr std::int64_t roundUp(std::int64_t value, std::int64_t multiple)
{
    return ceilDiv(value, multiple) * multiple;
}

/// value * numerator / denominator, rounded down, with no overflow on the way.
constexpr std::int64_t scaled(std::int64_t value, std::int64_t numerator, std::int64_t denominator)
{
    __extension__ using Wide = __int128;
    return static_cast<std::int64_t>(static_cast<Wide>(value) * numerator / denominator);
}

} // namespace pga
