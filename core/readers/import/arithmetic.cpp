#include "core/readers/import/arithmetic.h"

#include "core/graph/ir/shape.h"

#include <algorithm>
#include <bit>
#include <cmath>
#include <limits>

namespace pga {
namespace {

template <typename Integer>
constexpr TypeRange integerRange{static_cast<double>(std::numeric_limits<Integer>::min()),
                                 static_cast<double>(std::numeric_limits<Integer>::max())};

double truth(bool holds)
{
    return holds ? 1 : 0;
}

std::optional<double> evaluateUnary(Function function, double a, DType type)
{
    switch (function) {
    case Function::Abs:
        return std::abs(a);
    case Function::Negate:
        return -a;
    case Function::Sign:
        return truth(a > 0) - truth(a < 0);
    case Function::Not:
        return type == DType::Bool ? 1 - a : -1 - a;
    case Function::Floor:
        return std::floor(a);
    case Function::Ceil:
        return std::ceil(a);
    case Function::Round:
        return std::nearbyint(a);
    case Function::Reciprocal:
        return 1 / a;
    case Function::Sqrt:
        return std::sqrt(a);
    case Function::Relu:
        return std::max(a, 0.0);
    default:
        return std::nullopt;
    }
}

std::optional<double> evaluateBinary(Function function, double a, double b)
{
    switch (function) {
    case Function::Add:
        return a + b;
    case Function::Subtract:
        return a - b;
    case Function::Multiply:
        return a * b;
    case Function::Divide:
        return a / b;
    case Function::Remainder:
        return std::fmod(a, b);
    case Function::Power:
        return std::pow(a, b);
    case Function::Maximum:
        return std::max(a, b);
    case Function::Minimum:
        return std::min(a, b);
    case Function::And:
        return static_cast<double>(wholeNumber(a) & wholeNumber(b));
    case Function::Or:
        return static_cast<double>(wholeNumber(a) | wholeNumber(b));
    case Function::Xor:
        return static_cast<double>(wholeNumber(a) ^ wholeNumber(b));
    case Function::Equal:
        return truth(a == b);
    case Function::NotEqual:
        return truth(a != b);
    case Function::Less:
        return truth(a < b);
    case Function::LessEqual:
        return truth(a <= b);
    case Function::Greater:
        return truth(a > b);
    case Function::GreaterEqual:
        return truth(a >= b);
    default:
        return std::nullopt;
    }
}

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

TypeRange rangeOf(DType type)
{
    switch (type) {
    case DType::Bool:
        return {0, 1};
    case DType::Int8:
        return integerRange<std::int8_t>;
    case DType::UInt8:
        return integerRange<std::uint8_t>;
    case DType::Int16:
        return integerRange<std::int16_t>;
    case DType::UInt16:
        return integerRange<std::uint16_t>;
    case DType::Int32:
        return integerRange<std::int32_t>;
    case DType::UInt32:
        return integerRange<std::uint32_t>;
    case DType::Int64:
        return integerRange<std::int64_t>;
    case DType::UInt64:
        return integerRange<std::uint64_t>;
    case DType::Float16:
        return {-65504, 65504};
    default:
        return {-3.38e38, 3.38e38}; // Rounded down, so that printed limits count as limits.
    }
}

std::optional<double> evaluate(Function function, std::span<const double> operands, DType type)
{
    if (operands.size() != operandCountOf(function))
        return std::nullopt;
    if (function == Function::Select)
        return operands[operands[0] != 0 ? 1 : 2];
    if (function == Function::Clamp)
        return std::min(std::max(operands[0], operands[1]), operands[2]);
    const std::optional<double> exact = operands.size() == 1 ? evaluateUnary(function, operands[0], type)
                                                             : evaluateBinary(function, operands[0], operands[1]);
    return exact ? converted(*exact, type) : std::nullopt;
}

std::optional<double> converted(double value, DType type)
{
    if (type == DType::Bool)
        return truth(value != 0);
    const auto [lowest, highest] = rangeOf(type);
    const bool inRange = value >= lowest && value <= highest;
    if (isFloat(type))
        return inRange ? static_cast<float>(value) : value;
    return inRange ? std::optional(std::trunc(value)) : std::nullopt;
}

std::int64_t wholeNumber(double value)
{
    constexpr double limit = 0x1p62;
    return std::isnan(value) ? 0 : static_cast<std::int64_t>(std::clamp(value, -limit, limit));
}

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
