#pragma once

#include <bit>
#include <cstdint>

namespace pga {

/// Folds a value into a 64-bit hash, with SplitMix64's finaliser. The same on every platform.
constexpr std::uint64_t mixInto(std::uint64_t hash, std::uint64_t value)
{
    hash += value + 0x9E3779B97F4A7C15;
    hash = (hash ^ (hash >> 30U)) * 0xBF58476D1CE4E5B9;
    hash = (hash ^ (hash >> 27U)) * 0x94D049BB133111EB;
    return hash ^ (hash >> 31U);
}

/// The same with one multiplication, for long sequences. Its low bits are poor, so finish with mixInto.
constexpr std::uint64_t quickMixInto(std::uint64_t hash, std::uint64_t value)
{
    return (std::rotl(hash, 23) ^ value) * 0x9E3779B97F4A7C15;
}

} // namespace pga
