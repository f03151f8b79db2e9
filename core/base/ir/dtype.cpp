#include "core/base/ir/dtype.h"

#include "core/base/support/enum_names.h"

namespace pga {
namespace {

constexpr auto dtypeNames =
    enumNames<DType>("bool", "int8", "uint8", "float8e3", "float8e4", "float8e5", "float8_e4m3fn", "float8_e8m0fnu",
                     "int16", "uint16", "float16", "bfloat16", "float4_e2m1fn_x4", "int32", "uint32", "float32",
                     "float32r", "float8_e4m3fn_x4", "float8_e5m2_x4", "int64", "uint64");

} // namespace

std::string_view nameOf(DType type)
{
    return dtypeNames[type];
}

std::optional<DType> dtypeNamed(std::string_view name)
{
    return dtypeNames.find(name);
}

} // namespace pga
