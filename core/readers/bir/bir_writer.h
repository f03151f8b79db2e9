#pragma once

#include "core/base/ir/module.h"
#include "core/base/support/files.h"

namespace pga {

/// Writes BIR JSON, an allocation or an instruction to a line. Reading it back gives a module with the same scores.
/// `arch`, if given, replaces the module's, so that the file picks the target that it was made for.
void writeBir(const Module& module, const TextSink& sink, std::string_view arch = {});

std::string birText(const Module& module, std::string_view arch = {});

} // namespace pga
