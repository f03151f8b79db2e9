#pragma once

#include <cstddef>
#include <cstdint>

namespace pga {

/// What an elementwise node computes. The enumerators are in order of operand count.
enum class Function : std::uint8_t {
    Abs,
    Negate,
    Sign,
    Not,
    Floor,
    Ceil,
    Round,
    IsFinite,
    BitCount, ///< Population count and leading zeros.
    Reciprocal,
    Sqrt,
    Rsqrt,
    Cbrt,
    Exp,
    Expm1,
    Log,
    Log1p,
    Sin,
    Cos,
    Tan,
    Atan,
    Tanh,
    Erf,
    Sigmoid,
    Relu,
    Gelu,
    GeluDerivative,
    Silu,
    Softplus,
    Mish,

    Add,
    Subtract,
    Multiply,
    Divide,
    Remainder,
    Power,
    Atan2,
    Maximum,
    Minimum,
    And,
    Or,
    Xor,
    ShiftLeft,
    ShiftRightLogical,
    ShiftRightArithmetic,
    Equal,
    NotEqual,
    Less,
    LessEqual,
    Greater,
    GreaterEqual,

    Select, ///< predicate, value if true, value if false
    Clamp, ///< low, value, high
};

constexpr std::size_t operandCountOf(Function function)
{
    if (function < Function::Add)
        return 1;
    return function < Function::Select ? 2 : 3;
}

constexpr bool isComparison(Function function)
{
    return function >= Function::Equal && function <= Function::GreaterEqual;
}

/// Whether reductions, windows and scatters can combine values with it.
constexpr bool isCombiner(Function function)
{
    return function == Function::Add || function == Function::Multiply
        || (function >= Function::Maximum && function <= Function::Xor);
}

} // namespace pga
