#include "core/passes/kernel/rewrites.h"
#include "core/passes/kernel/uses.h"

namespace pga {
namespace {

/// The access to PSUM that can take the place of a read. Null if there is none.
const Operand* sourceInPsum(const Module& module, const Uses& uses, const Operand& read)
{
    const Use& use = uses[read.tensor];
    if (use.reads != 1 || !use.lastWrite.valid() || use.firstWrite != use.lastWrite)
        return nullptr;
    // The tracer gives this opcode to the copy of a broadcast, and to none that the kernel asks for.
    const Instruction& copy = module.instructions[use.lastWrite];
    if (module.operationOf(copy).opcode != "AbstractCopy")
        return nullptr;
    const Operand& source = module.inputsOf(copy).front();
    const Operand& written = module.outputsOf(copy).front();
    return written.pattern == read.pattern && written.offset == read.offset && source.dtype == read.dtype ? &source
                                                                                                          : nullptr;
}

} // namespace

void readBroadcastsFromPsum(Module& module)
{
    const Uses uses = usesOf(module);
    const auto isInPsum = [&](const Operand& input) { return module.tensors[input.tensor].memory == Memory::Psum; };
    for (const Instruction& reader : module.instructions) {
        const Operation& operation = module.operationOf(reader);
        if (operation.opClass != OpClass::TensorTensor || operation.needsGpSimd || reader.engine == Engine::GpSimd)
            continue;
        for (const OperandId id : reader.readIds()) {
            const Operand* source = sourceInPsum(module, uses, module.operands[id]);
            if (source != nullptr && std::ranges::none_of(module.inputsOf(reader), isInPsum))
                module.operands[id] = *source;
        }
    }
    dropWhatLostItsReaders(module, uses);
}

} // namespace pga
