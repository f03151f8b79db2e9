#include "core/graph/ir/arithmetic.h"

#include "core/graph/ir/shape.h"

#include <algorithm>
#include <cmath>
#include <limits>
#include <numbers>

namespace pga {
namespace {

template <typename Integer>
constexpr TypeRange integerRange{static_cast<double>(std::numeric_limits<Integer>::min()),
                                 static_cast<double>(std::numeric_limits<Integer>::max())};

double truth(bool holds)
{
    return holds ? 1 : 0;
}

std::optional<double> evaluateTranscendental(Function function, double a)
{
    const auto softplus = [&] { return std::max(a, 0.0) + std::log1p(std::exp(-std::abs(a))); };
    switch (function) {
    case Function::Exp:
        return std::exp(a);
    case Function::Expm1:
        return std::expm1(a);
    case Function::Log:
        return std::log(a);
    case Function::Log1p:
        return std::log1p(a);
    case Function::Sin:
        return std::sin(a);
    case Function::Cos:
        return std::cos(a);
    case Function::Tanh:
        return std::tanh(a);
    case Function::Erf:
        return std::erf(a);
    case Function::Sigmoid:
        return 1 / (1 + std::exp(-a));
    case Function::Gelu:
        return a * std::erfc(-a / std::numbers::sqrt2) / 2;
    case Function::Silu:
        return a / (1 + std::exp(-a));
    case Function::Softplus:
        return softplus();
    case Function::Mish:
        return a * std::tanh(softplus());
    default:
        return std::nullopt;
    }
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
    case Function::Rsqrt:
        return 1 / std::sqrt(a);
    case Function::Relu:
        return std::max(a, 0.0);
    case Function::IsFinite:
        return truth(std::isfinite(a));
    default:
        return evaluateTranscendental(function, a);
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

} // namespace pga
