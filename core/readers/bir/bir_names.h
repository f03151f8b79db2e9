#pragma once

#include "core/base/ir/module.h"
#include "core/base/support/enum_names.h"

namespace pga::bir {

constexpr auto memoryNames = enumNames<Memory>("DRAM", "SB", "PSUM");
constexpr auto kindNames = enumNames<TensorKind>("Internal", "ExternalInput", "ExternalOutput", "Const");

/// This tool's own key of a module that it lowered: ModuleTables::modelMacs.
constexpr std::string_view modelMacsKey = "pga_model_macs";
/// The same for ModuleTables::items, unless that is 1.
constexpr std::string_view itemsKey = "pga_items";

} // namespace pga::bir
