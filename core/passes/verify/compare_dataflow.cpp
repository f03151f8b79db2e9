#include "core/passes/verify/compare_dataflow.h"

#include "core/base/support/fingerprint.h"
#include "core/base/support/stop.h"
#include "core/passes/verify/elements.h"

#include <fmt/format.h>

#include <map>

namespace pga {
namespace {

/// A hash of how a value was made.
using Symbol = std::uint64_t;
using Symbols = std::vector<Symbol>;

constexpr Symbol neverWritten = 0;

Symbol mix(Symbol symbol, std::integral auto value)
{
    return mixInto(symbol, static_cast<Symbol>(value));
}

Symbol mix(Symbol symbol, std::string_view text)
{
    for (const char character : text)
        symbol = mix(symbol, character);
    return mix(symbol, text.size());
}

Symbol mix(Symbol symbol, const Symbols& values)
{
    for (const Symbol value : values)
        symbol = mix(symbol, value);
    return symbol;
}

/// The engines work in float32, so widening to it changes nothing.
void convert(Symbols& values, DType from, DType to)
{
    if (from == to || (isHalfFloat(from) && to == DType::Float32))
        return;
    for (Symbol& value : values)
        value = mix(value, static_cast<int>(to));
}

/// The symbols in a module's tensors. Internal ones exist only from their first access to their last.
class SymbolicMemory {
public:
    explicit SymbolicMemory(const Module& module)
        : m_module(module)
        , m_stores(module.tensors.size())
    {
        for (const TensorId id : module.tensors.ids()) {
            Store& store = m_stores[module.storageOf(id)];
            store.cellBytes = std::min(store.cellBytes, sizeOf(module.tensors[id].dtype));
            if (module.tensors[id].kind != TensorKind::Internal)
                ++store.usesLeft;
        }
        for (const Operand& operand : module.operands) {
            if (operand.isAccess()) {
                Store& store = m_stores[module.storageOf(operand.tensor)];
                store.cellBytes = std::min(store.cellBytes, sizeOf(operand.dtype));
                ++store.usesLeft;
            }
        }
    }

    Symbols& cellsOf(TensorId id)
    {
        id = m_module.storageOf(id);
        const Tensor& tensor = m_module.tensors[id];
        Symbols& cells = m_stores[id].cells;
        if (!cells.empty())
            return cells;
        cells.resize(static_cast<std::size_t>(tensor.bytes().value / m_stores[id].cellBytes), neverWritten);
        if (tensor.kind == TensorKind::Input || tensor.kind == TensorKind::Constant) {
            const Symbol name = mix(0, m_module.nameOf(id));
            for (std::size_t index = 0; index < cells.size(); ++index)
                cells[index] = mix(name, index);
        }
        return cells;
    }

    Symbols read(const Operand& access)
    {
        const Symbols& cells = cellsOf(access.tensor);
        if (access.isDynamic)
            return {mix(0, cells)};
        Symbols values;
        values.reserve(static_cast<std::size_t>(m_module.patternOf(access).elements()));
        const std::size_t width = cellsPerElement(access);
        forEachElement(m_module.patternOf(access), access.offset, [&](std::size_t element) {
            Symbol value = cells[element * width];
            for (std::size_t part = 1; part < width; ++part)
                value = mix(value, cells[element * width + part]);
            values.push_back(value);
        });
        return values;
    }

    void write(const Operand& access, const Symbols& values)
    {
        Symbols& cells = cellsOf(access.tensor);
        if (access.isDynamic) {
            const Symbol written = mix(0, values);
            for (Symbol& cell : cells)
                cell = mix(cell, written);
            return;
        }
        const std::size_t width = cellsPerElement(access);
        auto value = values.begin();
        forEachElement(m_module.patternOf(access), access.offset, [&](std::size_t element) {
            for (std::size_t part = 0; part < width; ++part)
                cells[element * width + part] = *value + part;
            ++value;
        });
    }

    void release(const Operand& operand)
    {
        if (!operand.isAccess())
            return;
        if (Store& store = m_stores[m_module.storageOf(operand.tensor)]; --store.usesLeft == 0)
            store.cells = Symbols();
    }

private:
    struct Store {
        Symbols cells;
        std::int64_t cellBytes = 8; ///< The narrowest type that the tensor is seen as.
        std::size_t usesLeft = 0;
    };

    std::size_t cellsPerElement(const Operand& access) const
    {
        return static_cast<std::size_t>(sizeOf(access.dtype) / m_stores[m_module.storageOf(access.tensor)].cellBytes);
    }

    const Module& m_module;
    IdVector<TensorId, Store> m_stores;
};

/// What can be seen of a run from outside.
struct Outcome {
    std::map<std::string, Symbols> tensors;
    Symbol sideEffects = 0;
};

class Interpreter {
public:
    explicit Interpreter(const Module& module)
        : m_module(module)
        , m_memory(module)
    {
    }

    Outcome run(const std::stop_token& stop) &&
    {
        for (const Instruction& instruction : m_module.instructions) {
            throwIfStopped(stop);
            if (isCopy(instruction))
                copy(m_module.inputsOf(instruction)[0], m_module.outputsOf(instruction)[0]);
            else
                compute(instruction);
            for (const Operand& operand : m_module.operandsOf(instruction))
                m_memory.release(operand);
        }
        for (const TensorId id : m_module.tensors.ids()) {
            if (m_module.tensors[id].kind != TensorKind::Internal)
                m_outcome.tensors[m_module.nameOf(id)] = m_memory.cellsOf(id);
        }
        return std::move(m_outcome);
    }

private:
    std::int64_t elementsOf(const Operand& access) const { return m_module.patternOf(access).elements(); }

    bool isCopy(const Instruction& instruction) const
    {
        const std::span<const Operand> ends = m_module.operandsOf(instruction);
        const auto isStatic = [](const Operand& operand) { return operand.isAccess() && !operand.isDynamic; };
        return m_module.operationOf(instruction).movesElements && ends.size() == 2 && instruction.outputCount == 1
            && std::ranges::all_of(ends, isStatic) && elementsOf(ends[0]) == elementsOf(ends[1]);
    }

    void copy(const Operand& from, const Operand& to)
    {
        Symbols values = m_memory.read(from);
        convert(values, from.dtype, to.dtype);
        m_memory.write(to, values);
    }

    /// What an engine notices of an operand besides its values.
    Symbol shapeOf(const Operand& access, const Operation& operation) const
    {
        const Pattern& pattern = m_module.patternOf(access);
        Symbol shape = mix(0, m_module.tensors[access.tensor].onChip() ? pattern[0].count : 0);
        if (operation.opClass == OpClass::Reduce) {
            for (const Pair& pair : pattern.freePairs())
                shape = mix(shape, pair.count);
        }
        return operation.opClass == OpClass::Matmul ? mix(shape, static_cast<int>(access.dtype)) : shape;
    }

    Symbol calculationOf(const Instruction& instruction)
    {
        const Operation& operation = m_module.operationOf(instruction);
        Symbol calculation = mix(0, operation.opcode);
        for (const Attribute& attribute : operation.attributes)
            calculation += mix(mix(0, attribute.key), attribute.json);
        const bool keepsOutput = operation.readsOutput || operation.opClass == OpClass::Dma;
        const std::span<const Operand> operands = m_module.operandsOf(instruction);
        for (const Operand& input : keepsOutput ? operands : operands.first(instruction.readCount())) {
            calculation = input.isAccess() ? mix(mix(calculation, shapeOf(input, operation)), m_memory.read(input))
                                           : mix(calculation, m_module.tables->texts[input.keptKeys]);
        }
        if (operation.isRandom || operation.usesAccumulator || operation.opClass >= OpClass::Collective)
            calculation = m_outcome.sideEffects = mix(m_outcome.sideEffects, calculation);
        return calculation;
    }

    void compute(const Instruction& instruction)
    {
        const Operation& operation = m_module.operationOf(instruction);
        const bool isUniform = operation.opClass == OpClass::Memset && !operation.isRandom;
        Symbol calculation = calculationOf(instruction);
        for (const Operand& output : m_module.outputsOf(instruction)) {
            if (!output.isAccess())
                continue;
            const DType madeAs = isHalfFloat(output.dtype) && !isUniform ? DType::Float32 : output.dtype;
            calculation = mix(mix(calculation, static_cast<int>(madeAs)), isUniform ? 0 : shapeOf(output, operation));
            Symbols values(static_cast<std::size_t>(elementsOf(output)));
            for (std::size_t index = 0; index < values.size(); ++index)
                values[index] = mix(calculation, isUniform ? 0 : index);
            convert(values, madeAs, output.dtype);
            m_memory.write(output, values);
        }
    }

    const Module& m_module;
    SymbolicMemory m_memory;
    Outcome m_outcome;
};

} // namespace

std::string dataflowDifference(const Module& before, const Module& after, const std::stop_token& stop)
{
    const Outcome expected = Interpreter(before).run(stop);
    const Outcome actual = Interpreter(after).run(stop);
    if (expected.tensors.size() != actual.tensors.size())
        return "the modules have different inputs, constants or outputs";
    for (const auto& [name, values] : expected.tensors) {
        const auto other = actual.tensors.find(name);
        if (other == actual.tensors.end() || other->second.size() != values.size())
            return fmt::format("'{}' is missing, or has another size", name);
        if (const auto first = std::ranges::mismatch(values, other->second).in1; first != values.end())
            return fmt::format("element {} of '{}' differs", first - values.begin(), name);
    }
    return expected.sideEffects == actual.sideEffects ? "" : "the instructions with side effects differ";
}

} // namespace pga
