#include "core/readers/import/raw_elements.h"

#include "core/graph/ir/arithmetic.h"
#include "core/graph/ir/shape.h"

#include <bit>
#include <cmath>
#include <limits>

namespace pga {
namespace {

std::uint64_t littleEndian(std::string_view bytes)
{
    std::uint64_t bits = 0;
    for (std::size_t index = 0; index < bytes.size(); ++index)
        bits |= std::uint64_t{static_cast<unsigned char>(bytes[index])} << (8 * index);
    return bits;
}

double halfFromBits(std::uint16_t bits)
{
    const int exponent = (bits >> 10) & 0x1F;
    const int fraction = bits & 0x3FF;
    double magnitude = exponent == 0 ? std::ldexp(fraction, -24) : std::ldexp(fraction + 1024, exponent - 25);
    if (exponent == 0x1F)
        magnitude = fraction == 0 ? std::numeric_limits<double>::infinity() : std::numeric_limits<double>::quiet_NaN();
    return (bits & 0x8000) != 0 ? -magnitude : magnitude;
}

} // namespace

std::optional<double> decodeElement(std::string_view bytes, DType type)
{
    const auto size = static_cast<std::size_t>(sizeOf(type));
    if (bytes.size() < size)
        return std::nullopt;
    const std::uint64_t bits = littleEndian(bytes.substr(0, size));
    if (type == DType::Float16)
        return halfFromBits(static_cast<std::uint16_t>(bits));
    if (type == DType::Float32 || type == DType::BFloat16)
        return std::bit_cast<float>(static_cast<std::uint32_t>(bits << (32 - 8 * size)));
    if (isFloat(type))
        return std::nullopt;
    if (rangeOf(type).lowest == 0)
        return static_cast<double>(bits);
    const std::size_t unused = 64 - 8 * size;
    return static_cast<double>(static_cast<std::int64_t>(bits << unused) >> unused);
}

std::optional<double> decodeDouble(std::string_view bytes)
{
    if (bytes.size() < sizeof(double))
        return std::nullopt;
    return std::bit_cast<double>(littleEndian(bytes.substr(0, sizeof(double))));
}

} // namespace pga
