#pragma once

#include "core/machine/program/program.h"

namespace pga {

/// A program's text form: where each tensor lies, and then each engine's steps in their order. A trigger's transfers
/// stand under it:
///
///     Sync:
///       I-2  wait Vector >= 1 for space; trigger
///       I-2    qSync: sb_i4 = Load x[:, 512:]; signal qSync + 1
std::string programText(const Module& module, const Program& program);

} // namespace pga
