#pragma once

#include "core/base/support/json_writer.h"
#include "core/explore/measured/beside_compiled.h"

namespace pga {

/// `compiled`: a score, with `file`, `target`, `headline`, `operators` and `notes`.
void writeCompiledMember(JsonWriter& json, const CompiledComparison& comparison);

std::string compiledText(const CompiledComparison& comparison);

} // namespace pga
