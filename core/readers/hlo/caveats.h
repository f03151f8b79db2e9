#pragma once

#include "core/readers/hlo/syntax.h"
#include "core/readers/import/composer.h"

namespace pga::hlo {

/// Warns if the module was taken at a stage of compilation at which it is not what one NeuronCore would run.
void warnOfStage(const Program& program, Composer& graph);

} // namespace pga::hlo
