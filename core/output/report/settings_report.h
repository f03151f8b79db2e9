#pragma once

#include "core/base/support/json_writer.h"

namespace pga {

/// "settings": a list of {"name", "kind", "usual_values", "unit", "help"}.
void writeSettingTable(JsonWriter& json);
std::string settingTableText();

} // namespace pga
