#include "core/passes/fuse/fuse.h"

#include "core/base/support/invariant.h"
#include "core/passes/fuse/dead_code.h"
#include "core/passes/fuse/fold.h"
#include "core/passes/fuse/schedule.h"

namespace pga {

FusedModule fuse(SplitModule split, const Target& target, const std::stop_token& stop)
{
    {
        const Analysis analysis(split.module, stop);
        IdSet<InstructionId> dropped = findDeadInstructions(analysis, split.exempt);
        foldCopies(split, analysis, target, dropped, stop);
        dropInstructions(split, analysis.accesses, dropped);
    }

    FusedModule result{.module = std::make_unique<Module>(std::move(split.module))};
    Module& module = *result.module;
    result.analysis = std::make_unique<Analysis>(module, stop);
    IdVector<InstructionId, Instruction> reordered;
    reordered.reserve(module.instructions.size());
    for (const InstructionId id : schedule(*result.analysis, split.roles, target, stop))
        reordered.add(module.instructions[id]);
    ensure(reordered.size() == module.instructions.size(), "scheduling only reorders");
    module.instructions = std::move(reordered);
    result.analysis->accesses = Accesses(module);
    return result;
}

} // namespace pga
