#include "core/base/ir/verify_module.h"

#include "core/base/support/error.h"

#include <fmt/format.h>

#include <cstdlib>

namespace pga {
namespace {

// With maxTensorBytes, this keeps every sum of bytes or times over a module far inside 64 bits.
constexpr std::int64_t maxModuleElements = std::int64_t{1} << 46;

/// An indirect access names each place that it might touch, once for each index that leads there. In bytes it fits 64
/// bits.
constexpr std::int64_t maxPatternElements = std::int64_t{1} << 59;

bool productIsAtMost(std::int64_t a, std::int64_t b, std::int64_t limit)
{
    std::int64_t product = 0;
    return !__builtin_mul_overflow(a, b, &product) && product <= limit && product >= -limit;
}

void verifyTensor(const Module& module, TensorId id)
{
    const Tensor& tensor = module.tensors[id];
    const auto fail = [&](ErrorKind kind, std::string_view cause) {
        throw Error(kind, "tensor " + module.nameOf(id),
                    fmt::format("its dims [{}, {}] {}", tensor.rows, tensor.rowBytes.value, cause));
    };
    if (tensor.rows < 0 || tensor.rowBytes < Bytes(0))
        fail(ErrorKind::Invalid, "are negative");
    if (std::max(tensor.rows, tensor.rowBytes.value) > maxTensorBytes
        || !productIsAtMost(tensor.rows, tensor.rowBytes.value, maxTensorBytes))
        fail(ErrorKind::TooLarge, fmt::format("come to more than the limit of {} TiB", maxTensorBytes >> 40));
    if (tensor.aliasOf.valid() && (tensor.onChip() || module.tensors[tensor.aliasOf].onChip()))
        throw Error(ErrorKind::Unsupported, "tensor " + module.nameOf(id), "only tensors in HBM can be aliases");
}

/// The fault of a pattern on its own, or nothing.
std::string_view faultOf(const Pattern& pattern)
{
    std::int64_t elements = 1;
    for (const Pair& pair : pattern) {
        if (pair.count < 1)
            return "has a count below 1";
        if (!productIsAtMost(elements, pair.count, maxPatternElements)
            || !productIsAtMost(pair.step, pair.count, 2 * maxTensorBytes))
            return "is too large";
        elements *= pair.count;
    }
    return pattern.empty() ? "has no pairs" : "";
}

bool staysInItsPartitions(const Pattern& pattern, std::int64_t offset, std::int64_t pitch)
{
    std::int64_t lowest = offset % pitch;
    std::int64_t highest = lowest;
    for (const Pair& pair : pattern) {
        if (pair.step % pitch != 0)
            (pair.step < 0 ? lowest : highest) += pair.step * (pair.count - 1);
    }
    return lowest >= 0 && highest < pitch;
}

} // namespace

std::string faultOfAccess(const Module& module, const Operand& operand)
{
    const Pattern& pattern = module.patternOf(operand);
    if (const std::string_view fault = faultOf(pattern); !fault.empty())
        return std::string(fault);
    const Tensor& tensor = module.tensors[operand.tensor];
    const std::int64_t size = sizeOf(operand.dtype);
    const std::int64_t elements = tensor.bytes().value / size;
    if (operand.offset < 0 || operand.offset >= elements)
        return fmt::format("starts at element {}, but the tensor has {}", operand.offset, elements);
    if (tensor.onChip() && tensor.rowBytes.value % size != 0)
        return fmt::format("is in {}, which does not divide its partitions", nameOf(operand.dtype));
    if (operand.isDynamic)
        return {};
    const std::int64_t lowest = operand.offset + pattern.lowestReach();
    const std::int64_t highest = operand.offset + pattern.highestReach();
    if (lowest < 0 || highest >= elements)
        return fmt::format("reaches element {}, but the tensor has {}", lowest < 0 ? lowest : highest, elements);
    if (tensor.onChip() && !staysInItsPartitions(pattern, operand.offset, tensor.rowBytes.value / size))
        return "runs from one partition into another";
    return {};
}

void verifyModule(const Module& module)
{
    for (const TensorId id : module.tensors.ids())
        verifyTensor(module, id);

    std::int64_t elements = 0;
    for (const InstructionId id : module.instructions.ids()) {
        for (const Operand& operand : module.operandsOf(module.instructions[id])) {
            if (!operand.isAccess())
                continue;
            if (const std::string fault = faultOfAccess(module, operand); !fault.empty()) {
                throw Error(ErrorKind::Invalid, "instruction " + module.nameOf(id),
                            fmt::format("its access to '{}' {}", module.nameOf(operand.tensor), fault));
            }
        }
        for (const Operand& operand : module.operandsOf(module.instructions[id])) {
            elements += operand.isAccess() ? elementsMovedBy(module, module.instructions[id], operand) : 0;
            if (elements > maxModuleElements)
                throw Error(ErrorKind::TooLarge, "instruction " + module.nameOf(id),
                            "the module touches more than the limit of 2^46 elements");
        }
    }
}

} // namespace pga
