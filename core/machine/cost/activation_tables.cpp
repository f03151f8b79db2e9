#include "core/machine/cost/activation_tables.h"

#include "core/base/support/ascii.h"

#include <array>

namespace pga {
namespace {

/// As `act_info.json` lists them in a NEFF of neuronx-cc 2.23, less those that another includes. Each function stands
/// between spaces, in BIR's spelling.
constexpr auto activationTables = std::to_array<std::string_view>({
    " exp tanh ",
    " exp ln ",
    " softplus ",
    " arctan erf sigmoid tanh ",
    " sqrt ",
    " rsqrt ",
    " abs_reciprocal_sqrt ",
    " reciprocal ",
    " arctan sin ",
    " gelu derivative_gelu tanh ",
    " gelu_apprx_tanh tanh ",
    " gelu_apprx_sigmoid tanh ",
    " silu sin tanh ",
    " derivative_silu sin tanh ",
    " derivative_sigmoid ",
    " derivative_tanh tanh ",
    " derivative_erf ",
    " mish ",
});

} // namespace

TableSet tablesFor(const Operation& operation)
{
    const std::string function = " " + lowerCase(operation.word("func")) + " ";
    TableSet tables = 0;
    for (std::size_t index = 0; index < activationTables.size(); ++index)
        tables |= activationTables[index].find(function) == std::string_view::npos ? 0U : 1U << index;
    return tables == 0 ? everyTable : tables;
}

} // namespace pga
