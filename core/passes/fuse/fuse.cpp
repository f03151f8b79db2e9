#include "core/passes/fuse/fuse.h"

#include "core/base/analysis/sections.h"
#include "core/base/support/invariant.h"
#include "core/passes/fuse/dead_code.h"
#include "core/passes/fuse/fold.h"
#include "core/passes/fuse/schedule.h"

namespace pga {
namespace {

/// Returns what each tensor that is left was before.
IdVector<TensorId, TensorId> foldAndDrop(SplitModule& split, const Target& target, const std::stop_token& stop)
{
    const Analysis analysis(split.module, stop);
    IdSet<InstructionId> dropped = findDeadInstructions(analysis, split.exempt);
    foldCopies(split, analysis, target, dropped, stop);
    dropInstructions(split, dropped);
    return dropIdleTensors(split, analysis.accesses);
}

FusedModule reorder(SplitModule split, const Target& target, const std::stop_token& stop)
{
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

/// Fuses one section by itself, and appends its instructions to `joined`, which has the tensors of `whole`.
void appendFused(const SplitModule& whole, const Sections& sections, SectionId id, const Target& target, Module& joined,
                 const std::stop_token& stop)
{
    CutOut cut = sections.cutOut(id);
    SplitModule section{.module = std::move(cut.module)};
    for (const TensorId tensor : cut.wholeTensors)
        section.roles.add(whole.roles[tensor]);
    for (const InstructionId own : section.module.instructions.ids())
        section.exempt.extend(own.value + 1,
                              whole.exempt.contains(InstructionId(sections.firstOf(id).value + own.value)));

    const IdVector<TensorId, TensorId> before = foldAndDrop(section, target, stop);
    const std::unique_ptr<Module> fused = reorder(std::move(section), target, stop).module;
    IdVector<PatternId, PatternId> patterns;
    for (const PatternId pattern : idRange<PatternId>(0, fused->patterns.size()))
        patterns.add(joined.patterns.intern(fused->patterns[pattern]));
    for (const Instruction& instruction : fused->instructions) {
        joined.instructions[joined.instructions.add(instruction)].firstOperand = joined.operands.nextId();
        for (Operand operand : fused->operandsOf(instruction)) {
            if (operand.isAccess()) {
                operand.tensor = cut.wholeTensors[before[operand.tensor]];
                operand.pattern = patterns[operand.pattern];
            }
            joined.operands.add(operand);
        }
    }
}

} // namespace

FusedModule fuse(SplitModule split, const Target& target, const std::stop_token& stop)
{
    const Sections sections(split.module);
    if (sections.count() == 1) {
        foldAndDrop(split, target, stop);
        return reorder(std::move(split), target, stop);
    }
    SplitModule joined{{split.module.tables, split.module.patterns, split.module.tensors}, split.roles};
    joined.module.instructions.reserve(split.module.instructions.size());
    joined.module.operands.reserve(split.module.operands.size());
    for (const SectionId id : sections.ids())
        appendFused(split, sections, id, target, joined.module, stop);
    dropIdleTensors(joined, Accesses(split.module));
    FusedModule result{.module = std::make_unique<Module>(std::move(joined.module))};
    result.analysis = std::make_unique<Analysis>(*result.module, stop);
    return result;
}

} // namespace pga
