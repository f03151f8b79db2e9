#include "core/passes/split/eligibility.h"

#include "core/base/analysis/copy_shape.h"
#include "core/base/analysis/sections.h"
#include "core/base/support/error.h"
#include "core/base/support/stop.h"

#include <map>

namespace pga {
namespace {

/// Nothing for an access to a single partition, which fits any step.
std::optional<std::int64_t> partitionStep(const Module& module, const Operand& access)
{
    const Pair first = module.patternOf(access)[0];
    const bool staysInRow = module.tensors[access.tensor].onChip() && first.step % pitchOf(module, access) != 0;
    return first.count == 1 || staysInRow ? std::nullopt : std::optional(first.step);
}

/// In HBM, only copies and fills can become on-chip work.
Verdict judgeHbmAccess(const Module& module, const Instruction& instruction)
{
    if (isConstantMemset(module, instruction))
        return Verdict::Split;
    if (!isPlainCopy(module, instruction) || hasHiddenEffects(module, instruction))
        return Verdict::Opaque;
    const std::span<const Operand> sides = module.operandsOf(instruction);
    return copyShapeOf(module.patternOf(sides[0]), module.patternOf(sides[1])) ? Verdict::Split : Verdict::Irregular;
}

Verdict judgeAccess(const Analysis& analysis, OperandId id)
{
    const Module& module = analysis.module;
    const Operand& access = module.operands[id];
    const Instruction& instruction = analysis.instructionOf(id);
    const OpClass opClass = module.operationOf(instruction).opClass;
    if (access.dtype != module.tensors[access.tensor].dtype)
        return Verdict::Reinterpreted;
    if (access.isDynamic || isIndirect(module, instruction))
        return Verdict::Indirect;
    if (opClass == OpClass::Collective)
        return Verdict::Collective;
    if (opClass == OpClass::Opaque || opClass == OpClass::Control)
        return Verdict::Opaque;
    if (analysis.accesses.isWrite(id) && readsItsOutput(module, instruction))
        return Verdict::ReadsThroughOutput;
    return module.tensors[access.tensor].onChip() ? Verdict::Split : judgeHbmAccess(module, instruction);
}

Eligibility judgeTensor(const Analysis& analysis, TensorId tensor)
{
    const auto refusal = [&](Verdict verdict, OperandId id) {
        return Eligibility{verdict, analysis.accesses.instructionOf(id)};
    };
    const std::span<const OperandId> accesses = analysis.accesses.of(tensor);
    for (const OperandId id : accesses) {
        if (const Verdict verdict = judgeAccess(analysis, id); verdict != Verdict::Split)
            return refusal(verdict, id);
    }
    std::optional<std::int64_t> commonStep;
    for (const OperandId id : accesses) {
        const std::optional<std::int64_t> step = partitionStep(analysis.module, analysis.module.operands[id]);
        if (step && commonStep && step != commonStep)
            return refusal(Verdict::StepsDiffer, id);
        commonStep = step ? step : commonStep;
    }
    for (const OperandId id : accesses) {
        if (analysis.dataflow.isBlurred(id))
            return refusal(Verdict::Irregular, id);
        if (analysis.dataflow.readsUnwritten(id))
            return refusal(Verdict::ReadsUnwritten, id);
    }
    return {};
}

void markSkipped(const Module& module, const std::vector<std::string>& skip, IdVector<TensorId, Eligibility>& result)
{
    std::map<std::string, bool> wasFound;
    for (const std::string& name : skip)
        wasFound[name] = false;
    for (const TensorId id : module.tensors.ids()) {
        if (const auto entry = wasFound.find(module.nameOf(id)); entry != wasFound.end()) {
            entry->second = true;
            if (result[id].verdict != Verdict::NotConsidered)
                result[id] = {Verdict::Skipped};
        }
    }
    for (const auto& [name, found] : wasFound) {
        if (!found)
            throw Error(ErrorKind::BadSetting, "--skip", "no tensor is named '" + name + "'");
    }
}

} // namespace

IdVector<TensorId, Eligibility> eligibilityOf(const Analysis& analysis, const std::vector<std::string>& skip,
                                              const std::stop_token& stop)
{
    const Module& module = analysis.module;
    IdVector<TensorId, Eligibility> result(module.tensors.size());
    for (const TensorId id : module.tensors.ids()) {
        if (const TensorId storage = module.tensors[id].aliasOf; storage.valid())
            result[id] = result[storage] = {Verdict::Aliased};
    }
    const Sections sections(module);
    for (const TensorId id : module.tensors.ids()) {
        throwIfStopped(stop);
        const Tensor& tensor = module.tensors[id];
        if (tensor.kind != TensorKind::Internal || tensor.memory == Memory::Psum || tensor.birType.valid()
            || module.tables->compiledBy)
            result[id] = {Verdict::NotConsidered};
        else if (const InstructionId barrier = sections.barrierWithin(id); barrier.valid())
            result[id] = {Verdict::CrossesSections, barrier};
        else if (result[id].verdict == Verdict::Split)
            result[id] = judgeTensor(analysis, id);
    }
    if (!skip.empty())
        markSkipped(module, skip, result);
    return result;
}

} // namespace pga
