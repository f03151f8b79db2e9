#pragma once

#include <cstdint>
#include <optional>
#include <string_view>

namespace pga {

/// BIR's element types. An X4 element is a container of four values.
enum class DType : std::uint8_t {
    Bool,
    Int8,
    UInt8,
    Float8E3,
    Float8E4,
    Float8E5,
    Float8E4M3Fn,
    Float8E8M0Fnu,
    Int16,
    UInt16,
    Float16,
    BFloat16,
    Float4E2M1FnX4,
    Int32,
    UInt32,
    Float32,
    Float32R,
    Float8E4M3FnX4,
    Float8E5M2X4,
    Int64,
    UInt64,
};

/// Bytes per element. The enumerators are in order of size.
constexpr std::int64_t sizeOf(DType type)
{
    if (type < DType::Int16)
        return 1;
    if (type < DType::Int32)
        return 2;
    return type < DType::Int64 ? 4 : 8;
}

constexpr bool isHalfFloat(DType type)
{
    return type == DType::Float16 || type == DType::BFloat16;
}

constexpr bool isFloat8(DType type)
{
    return type >= DType::Float8E3 && type <= DType::Float8E8M0Fnu;
}

/// The 8-bit floats of which some Tensor engines take several rows at once.
constexpr bool isPackable(DType type)
{
    return type == DType::Float8E4 || type == DType::Float8E5 || type == DType::Float8E4M3Fn;
}

/// In the MX formats, this many values share a scale.
constexpr std::int64_t microscaleBlock = 32;
/// It stands for any of those formats, where a rate is wanted.
constexpr DType microscaledType = DType::Float8E4M3FnX4;

std::string_view nameOf(DType type);
std::optional<DType> dtypeNamed(std::string_view name);

} // namespace pga
