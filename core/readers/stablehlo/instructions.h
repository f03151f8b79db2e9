#pragma once

#include "core/readers/stablehlo/syntax.h"

namespace pga::stablehlo {

/// HLO's name for one of StableHLO's or CHLO's operators.
std::string opcodeOf(std::string_view name);

/// Gives `instruction`, whose opcode and type are set, the attributes of `operation` under HLO's keys.
void readAttributes(const Operation& operation, std::size_t firstOperandRank, hlo::Instruction& instruction);

} // namespace pga::stablehlo
