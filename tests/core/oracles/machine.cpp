#include "tests/core/oracles/machine.h"

#include <cmath>
#include <optional>
#include <sstream>
#include <stdexcept>

namespace pga::test {
namespace {

using Addresses = std::vector<std::int64_t>;

Addresses addressesOf(std::int64_t offset, std::span<const Pair> pairs)
{
    Addresses addresses{offset};
    for (const Pair& pair : pairs) {
        Addresses longer;
        longer.reserve(addresses.size() * static_cast<std::size_t>(pair.count));
        for (const std::int64_t address : addresses) {
            for (std::int64_t index = 0; index < pair.count; ++index)
                longer.push_back(address + index * pair.step);
        }
        addresses = std::move(longer);
    }
    return addresses;
}

/// The number in a JSON value, which for the infinite ones is a string.
double numberIn(std::string_view json)
{
    return std::stod(std::string(json.substr(json.starts_with('"') ? 1 : 0)));
}

Function functionNamed(std::string_view name)
{
    static const std::map<std::string_view, Function> functions{
        {"add", Function::Add},
        {"subtract", Function::Subtract},
        {"mult", Function::Multiply},
        {"divide", Function::Divide},
        {"pow", Function::Power},
        {"max", Function::Maximum},
        {"min", Function::Minimum},
        {"bitwise_and", Function::And},
        {"is_equal", Function::Equal},
        {"is_lt", Function::Less},
        {"not_equal", Function::NotEqual},
        {"is_gt", Function::Greater},
        {"is_ge", Function::GreaterEqual},
        {"bitwise_xor", Function::Xor},
        {"logical_shift_right", Function::ShiftRightLogical},
        {"Arctan", Function::Atan},
        {"Sqrt", Function::Sqrt},
        {"Abs", Function::Abs},
        {"Sign", Function::Sign},
        {"Rsqrt", Function::Rsqrt},
        {"Exp", Function::Exp},
        {"Ln", Function::Log},
        {"Sin", Function::Sin},
        {"Tanh", Function::Tanh},
        {"Relu", Function::Relu},
        {"Silu", Function::Silu},
        {"Square", Function::Multiply},
    };
    return functions.at(name);
}

class Machine {
public:
    Machine(const Module& module, const NamedValues& inputs)
        : m_module(module)
        , m_memory(module.tensors.size())
    {
        for (const TensorId id : module.tensors.ids()) {
            const Tensor& tensor = module.tensors[id];
            m_memory[id].resize(static_cast<std::size_t>(tensor.bytes().value / sizeOf(tensor.dtype)));
            const std::string name = module.nameOf(id);
            const bool isGiven = tensor.kind == TensorKind::Input || tensor.kind == TensorKind::Constant;
            for (std::size_t element = 0; isGiven && element < m_memory[id].size(); ++element)
                m_memory[id][element] = inputs.at(name).at(element);
        }
    }

    NamedValues run()
    {
        for (const Instruction& instruction : m_module.instructions) {
            if (const Operation& operation = m_module.operationOf(instruction); !operation.endsSection)
                step(operation, m_module.inputsOf(instruction), m_module.outputsOf(instruction)[0]);
        }
        NamedValues outputs;
        for (const TensorId id : m_module.tensors.ids()) {
            if (m_module.tensors[id].kind != TensorKind::Output)
                continue;
            Values& values = outputs[m_module.nameOf(id)];
            for (std::int64_t element = 0; std::cmp_less(element, m_memory[id].size()); ++element)
                values.push_back(fetch(id, element));
        }
        return outputs;
    }

private:
    using Inputs = std::span<const Operand>;

    std::optional<double>& cell(TensorId id, std::int64_t address)
    {
        return m_memory[m_module.storageOf(id)].at(static_cast<std::size_t>(address));
    }

    double fetch(TensorId id, std::int64_t address)
    {
        const std::optional<double>& value = cell(id, address);
        if (!value)
            throw std::runtime_error("element " + std::to_string(address) + " of " + m_module.nameOf(id)
                                     + " is unwritten");
        return *value;
    }

    std::size_t rowsOf(const Operand& operand) const
    {
        return static_cast<std::size_t>(m_module.patternOf(operand)[0].count);
    }
    std::size_t countOf(const Operand& operand) const
    {
        return static_cast<std::size_t>(m_module.patternOf(operand).elements());
    }

    Values read(const Operand& operand)
    {
        if (!operand.isAccess()) {
            const std::string_view keys = m_module.tables->texts[operand.keptKeys];
            return {numberIn(keys.substr(keys.rfind(':') + 1))};
        }
        Values values;
        for (const std::int64_t address : addressesOf(operand.offset, m_module.patternOf(operand)))
            values.push_back(fetch(operand.tensor, address));
        return values;
    }

    void write(const Operand& operand, const Values& values)
    {
        const Addresses addresses = addressesOf(operand.offset, m_module.patternOf(operand));
        if (addresses.size() != values.size())
            throw std::runtime_error("a result does not fit its access to " + m_module.nameOf(operand.tensor));
        for (std::size_t index = 0; index < values.size(); ++index)
            cell(operand.tensor, addresses[index]) = castTo(operand.dtype, values[index]);
    }

    /// `data` combined with a tile of the same size, a scalar for each partition or an immediate.
    Values combine(Values data, std::string_view name, const Operand& operand, bool isReversed = false)
    {
        const Values other = read(operand);
        const Function function = functionNamed(name);
        for (std::size_t index = 0; index < data.size(); ++index) {
            const double value = other.at(index / (data.size() / other.size()));
            data[index] =
                isReversed ? applyFunction(function, value, data[index]) : applyFunction(function, data[index], value);
        }
        return data;
    }

    void step(const Operation& operation, Inputs inputs, const Operand& output)
    {
        if (operation.opClass == OpClass::Dma && inputs.size() > 1)
            moveIndirectly(operation, inputs, output);
        else if (operation.movesElements)
            write(output, read(inputs[0]));
        else if (operation.opcode.ends_with("ReadAccumulator"))
            write(output, accumulatorOf(operation));
        else
            write(output, accumulated(operation, compute(operation, inputs, output), rowsOf(output)));
    }

    Values& accumulatorOf(const Operation& operation)
    {
        return operation.opClass == OpClass::Activation ? m_scalarAccumulator : m_vectorAccumulator;
    }

    /// Gives the values back.
    Values accumulated(const Operation& operation, Values values, std::size_t rows)
    {
        if (!operation.usesAccumulator)
            return values;
        const bool isMaximum = operation.word("reduce_op") == "max";
        Values& totals = accumulatorOf(operation);
        if (operation.word("acc").starts_with("Zero"))
            totals.assign(rows, isMaximum ? -std::numeric_limits<double>::infinity() : 0);
        for (std::size_t index = 0; index < values.size(); ++index) {
            double& total = totals.at(index / (values.size() / rows));
            total = applyFunction(isMaximum ? Function::Maximum : Function::Add, total, values[index]);
        }
        return values;
    }

    Values transposed(const Operand& input)
    {
        const Values values = read(input);
        const std::size_t rows = rowsOf(input);
        Values turned(values.size());
        for (std::size_t index = 0; index < values.size(); ++index)
            turned[index] = values[index % rows * (values.size() / rows) + index / rows];
        return turned;
    }

    /// Where the expression of an iota, compared with zero, is false, it takes the second input.
    Values affineSelect(const Operation& operation, Inputs inputs, const Operand& output)
    {
        Values values = read(inputs[0]);
        const Values expression = iota(operation, output);
        for (std::size_t index = 0; index < values.size(); ++index) {
            if (applyFunction(functionNamed(operation.word("compare_op")), expression.at(index), 0) == 0)
                values[index] = read(inputs[1]).front();
        }
        return values;
    }

    Values compute(const Operation& operation, Inputs inputs, const Operand& output)
    {
        if (operation.word("mode") == "Transpose" || operation.opcode == "StreamTranspose")
            return transposed(inputs[0]);
        switch (operation.opClass) {
        case OpClass::Dma:
            return combine(read(output), operation.word("cce_op"), inputs[0]);
        case OpClass::Memset:
            return Values(countOf(output), numberIn(operation.attribute("constant")));
        case OpClass::Indexed:
            return inputs.empty() ? iota(operation, output) : affineSelect(operation, inputs, output);
        case OpClass::Matmul:
            return matmul(operation, inputs, output);
        case OpClass::Reduce:
            return reduce(operation, inputs[0]);
        case OpClass::TensorTensor:
            return combine(read(inputs[0]), operation.word("op"), inputs[1]);
        case OpClass::TensorScalar:
        case OpClass::ScalarTensorTensor: {
            const Values first =
                combine(read(inputs[0]), operation.word("op0"), inputs[1], operation.word("reverse0") == "true");
            return inputs.size() == 2
                ? first
                : combine(first, operation.word("op1"), inputs[2], operation.word("reverse1") == "true");
        }
        case OpClass::Scan:
            return scan(operation, inputs);
        case OpClass::Stream:
            return partialStatistics(inputs[0]);
        case OpClass::Aggregate:
            return aggregate(inputs[0]);
        default:
            return pointwise(operation, inputs);
        }
    }

    Values scan(const Operation& operation, Inputs inputs)
    {
        Values values = read(inputs[0]);
        const Values carries = read(inputs[1]);
        const Values terms =
            operation.word("op1").empty() || operation.word("op1") == "bypass" ? Values() : read(inputs[2]);
        const std::size_t width = values.size() / rowsOf(inputs[0]);
        for (std::size_t index = 0; index < values.size(); ++index) {
            const double before = index % width == 0 ? carries[index / width % carries.size()] : values[index - 1];
            values[index] = applyFunction(functionNamed(operation.word("op0")), values[index], before);
            if (!terms.empty())
                values[index] = applyFunction(functionNamed(operation.word("op1")), values[index], terms[index]);
        }
        return values;
    }

    /// BNStats: a count, a mean and a sum of squared deviations, for the even elements and then for the odd ones.
    Values partialStatistics(const Operand& input)
    {
        const Values values = read(input);
        const std::size_t width = values.size() / rowsOf(input);

        Values triples;
        for (std::size_t half = 0; half < 2 * rowsOf(input); ++half) {
            double count = 0;
            double sum = 0;
            double squares = 0;
            for (std::size_t column = half % 2; column < width; column += 2) {
                const double value = values[half / 2 * width + column];
                count += 1;
                sum += value;
                squares += value * value;
            }
            const double mean = sum / std::max(count, 1.0);
            triples.insert(triples.end(), {count, mean, squares - sum * mean});
        }
        return triples;
    }

    Values aggregate(const Operand& input)
    {
        const Values triples = read(input);
        const std::size_t width = triples.size() / rowsOf(input);
        Values moments;
        for (std::size_t row = 0; row < rowsOf(input); ++row) {
            double count = 0;
            double sum = 0;
            double squares = 0;
            for (std::size_t at = row * width; at < (row + 1) * width; at += 3) {
                count += triples[at];
                sum += triples[at] * triples[at + 1];
                squares += triples[at + 2] + triples[at] * triples[at + 1] * triples[at + 1];
            }
            moments.insert(moments.end(), {sum / count, (squares - sum * sum / count) / count});
        }
        return moments;
    }

    Values pointwise(const Operation& operation, Inputs inputs)
    {
        Values values = read(inputs[0]);
        if (operation.opClass == OpClass::Select) {
            const Values ifTrue = read(inputs[1]);
            const Values ifFalse = read(inputs[2]);
            for (std::size_t index = 0; index < values.size(); ++index)
                values[index] = values[index] != 0 ? ifTrue[index % ifTrue.size()] : ifFalse[index % ifFalse.size()];
            return values;
        }
        values = inputs.size() > 2 ? combine(values, "mult", inputs[2]) : values;
        values = inputs.size() > 1 ? combine(values, "add", inputs[1]) : values;
        const Function function =
            operation.opClass == OpClass::Reciprocal ? Function::Reciprocal : functionNamed(operation.word("func"));
        for (double& value : values)
            value = applyFunction(function, value, value);
        return values;
    }

    Values iota(const Operation& operation, const Operand& output) const
    {
        std::string text(operation.attribute("pattern"));
        std::ranges::replace_if(text, [](char c) { return c == '[' || c == ']' || c == ','; }, ' ');
        std::vector<Pair> pairs{
            {std::lround(numberIn(operation.attribute("channel_multiplier"))), m_module.patternOf(output)[0].count}};
        std::istringstream numbers(text);
        for (Pair pair; numbers >> pair.step >> pair.count;)
            pairs.push_back(pair);
        const Addresses values = addressesOf(std::lround(numberIn(operation.attribute("base"))), pairs);
        return {values.begin(), values.end()};
    }

    Values matmul(const Operation& operation, Inputs inputs, const Operand& output)
    {
        const std::size_t rowsEach = countOf(inputs[0]) / rowsOf(inputs[0]) / (countOf(output) / rowsOf(output));
        const std::size_t depth = rowsOf(inputs[0]) * rowsEach;
        const auto readSide = [&](std::size_t side) {
            Values values = read(inputs[side]);
            const Values scales = operation.isMicroscaled ? read(inputs[side + 2]) : Values();
            const std::size_t columns = values.size() / depth;
            // A partition holds one row of each band.
            for (std::size_t index = 0; index < values.size() && !scales.empty(); ++index) {
                const std::size_t row = index / columns % rowsEach * rowsOf(inputs[0]) + index / columns / rowsEach;
                values[index] *= scales.at(row / microscaleBlock * columns + index % columns);
            }
            return values;
        };
        const Values moving = readSide(0);
        const Values stationary = readSide(1);
        const std::size_t width = moving.size() / depth;
        const std::size_t height = stationary.size() / depth;
        Values sums = operation.readsOutput ? read(output) : Values(height * width);
        for (std::size_t k = 0; k < depth; ++k) {
            for (std::size_t column = 0; column < width; ++column) {
                const double factor = moving[k * width + column];
                // A transpose moves values, even infinite ones, and does not multiply them by the zeros.
                for (std::size_t row = 0; row < height && (factor != 0 || !operation.isTranspose); ++row)
                    sums.at(row * width + column) += stationary[k * height + row] * factor;
            }
        }
        return sums;
    }

    Values reduce(const Operation& operation, const Operand& input)
    {
        const Values values = read(input);
        const std::string_view axis = operation.word("axis");
        std::size_t length = axis == "C" ? rowsOf(input) : 1;
        for (const Pair& pair : m_module.patternOf(input).freePairs().last(axis == "C" ? 0 : axis.size()))
            length *= static_cast<std::size_t>(pair.count);
        const Function function = functionNamed(operation.word("op"));
        Values results(values.size() / length);
        for (std::size_t result = 0; result < results.size(); ++result) {
            for (std::size_t k = 0; k < length; ++k) {
                const double value = values[axis == "C" ? k * results.size() + result : result * length + k];
                results[result] = k == 0 ? value : applyFunction(function, results[result], value);
            }
            results[result] *= operation.word("negate") == "true" ? -1 : 1;
        }
        return results;
    }

    /// The access in HBM has one pair for each index, which picks a step of it, and then the pairs of the window.
    void moveIndirectly(const Operation& operation, Inputs inputs, const Operand& output)
    {
        const bool gathers = m_module.tensors[output.tensor].onChip();
        const Operand& array = gathers ? inputs[0] : output;
        const std::span<const Pair> pairs(m_module.patternOf(array));
        const Addresses window = addressesOf(array.offset, pairs.subspan(inputs.size() - 1));
        std::vector<Values> indices;
        for (const Operand& index : inputs.subspan(1))
            indices.push_back(read(index));

        Values tile = gathers ? Values(countOf(output)) : read(inputs[0]);
        for (std::size_t element = 0; element < tile.size(); ++element) {
            std::int64_t address = window[element % window.size()];
            for (std::size_t k = 0; k < indices.size(); ++k) {
                const std::int64_t index = std::lround(indices[k][element / (tile.size() / indices[k].size())]);
                address += std::clamp<std::int64_t>(index, 0, pairs[k].count - 1) * pairs[k].step;
            }
            if (gathers)
                tile[element] = fetch(array.tensor, address);
            else if (operation.readsOutput)
                cell(array.tensor, address) =
                    applyFunction(functionNamed(operation.word("cce_op")), fetch(array.tensor, address), tile[element]);
            else
                cell(array.tensor, address) = tile[element];
        }
        if (gathers)
            write(output, tile);
    }

    const Module& m_module;
    Values m_scalarAccumulator;
    Values m_vectorAccumulator;
    IdVector<TensorId, std::vector<std::optional<double>>> m_memory;
};

} // namespace

NamedValues execute(const Module& module, const NamedValues& inputs)
{
    return Machine(module, inputs).run();
}

} // namespace pga::test
