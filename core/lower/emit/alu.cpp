#include "core/lower/emit/alu.h"

#include <limits>
#include <numbers>

namespace pga::lowering {
namespace {

struct Spelling {
    Function function;
    std::string_view name;
};

constexpr auto aluNames = std::to_array<Spelling>({
    {Function::Add, "add"},
    {Function::Subtract, "subtract"},
    {Function::Multiply, "mult"},
    {Function::Divide, "divide"},
    {Function::Remainder, "mod"},
    {Function::Power, "pow"},
    {Function::Maximum, "max"},
    {Function::Minimum, "min"},
    {Function::And, "bitwise_and"},
    {Function::Or, "bitwise_or"},
    {Function::Xor, "bitwise_xor"},
    {Function::ShiftLeft, "logical_shift_left"},
    {Function::ShiftRightLogical, "logical_shift_right"},
    {Function::ShiftRightArithmetic, "arith_shift_right"},
    {Function::Equal, "is_equal"},
    {Function::NotEqual, "not_equal"},
    {Function::Less, "is_lt"},
    {Function::LessEqual, "is_le"},
    {Function::Greater, "is_gt"},
    {Function::GreaterEqual, "is_ge"},
});

constexpr auto activationNames = std::to_array<Spelling>({
    {Function::Abs, "Abs"},
    {Function::Sign, "Sign"},
    {Function::Sqrt, "Sqrt"},
    {Function::Rsqrt, "Rsqrt"},
    {Function::Exp, "Exp"},
    {Function::Log, "Ln"},
    {Function::Sin, "Sin"},
    {Function::Atan, "Arctan"},
    {Function::Tanh, "Tanh"},
    {Function::Erf, "Erf"},
    {Function::Sigmoid, "Sigmoid"},
    {Function::Relu, "Relu"},
    {Function::Gelu, "Gelu"},
    {Function::GeluDerivative, "Derivative_Gelu"},
    {Function::Silu, "Silu"},
    {Function::Softplus, "Softplus"},
    {Function::Mish, "Mish"},
});

std::string_view lookUp(std::span<const Spelling> spellings, Function function)
{
    const auto found = std::ranges::find(spellings, function, &Spelling::function);
    return found == spellings.end() ? std::string_view() : found->name;
}

void describe(std::vector<Attribute>& attributes, const std::string& slot, Function function, bool isReversed)
{
    attributes.push_back(Attribute::text("op" + slot, aluNameOf(function)));
    if (isReversed)
        attributes.push_back(Attribute::flag("reverse" + slot, true));
}

} // namespace

std::string_view aluNameOf(Function function)
{
    return lookUp(aluNames, function);
}

std::string_view activationNameOf(Function function)
{
    return lookUp(activationNames, function);
}

Tile Alu::constant(double value)
{
    const Tile tile = m_emitter.allocate(m_box, m_dtype);
    m_emitter.fill(accessOf(tile, m_box, m_emitter.freeLoops(m_box)), value);
    return tile;
}

Tile Alu::copy(const Tile& data)
{
    const Tile tile = m_emitter.allocate(m_box, m_dtype);
    m_emitter.copy(data, tile, m_box);
    return tile;
}

Tile Alu::unary(Function function, const Tile& data)
{
    if (const std::string_view name = activationNameOf(function); !name.empty())
        return activate(name, data);
    Alu exact(m_emitter, m_box, DType::Float32); // For the steps on the way.
    switch (function) {
    case Function::Negate:
        return with(data, Function::Multiply, -1);
    case Function::Not:
        return m_dtype == DType::Bool ? with(data, Function::Equal, 0) : with(data, Function::Xor, -1);
    case Function::Reciprocal:
        return emit("Reciprocal", {}, {read(data)});
    case Function::Floor:
        return floor(data);
    case Function::Ceil:
        return unary(Function::Negate, exact.floor(exact.unary(Function::Negate, data)));
    case Function::Round:
        return floor(exact.with(data, Function::Add, 0.5));
    case Function::IsFinite:
        return with(exact.unary(Function::Abs, data), Function::Less, std::numeric_limits<double>::infinity());
    case Function::Cbrt: {
        const Tile root = exact.with(exact.unary(Function::Abs, data), Function::Power, 1.0 / 3);
        return binary(Function::Multiply, root, exact.unary(Function::Sign, data));
    }
    case Function::Expm1:
        return with(exact.unary(Function::Exp, data), Function::Subtract, 1);
    case Function::Log1p:
        return activate(activationNameOf(Function::Log), data, {}, m_emitter.immediate(1));
    case Function::Cos:
        return cosine(data);
    case Function::Tan: {
        const Tile sine = exact.unary(Function::Sin, data);
        return binary(Function::Divide, sine, exact.cosine(data));
    }
    default:
        m_emitter.markApproximated(); // One pass over the data stands in for it.
        return activate("Identity", data);
    }
}

Tile Alu::binary(Function function, const Tile& left, const Tile& right)
{
    if (function == Function::Atan2) {
        m_emitter.markApproximated(); // The choice of quadrant is left out.
        return unary(Function::Atan, binary(Function::Divide, left, right));
    }
    return emit("TensorTensor", {Attribute::text("op", aluNameOf(function))},
                {readFor(function, left), readFor(function, right)});
}

Tile Alu::select(const Tile& predicate, const Tile& ifTrue, const Tile& ifFalse)
{
    return emit("Select", {}, {read(predicate), read(ifTrue), read(ifFalse)});
}

Tile Alu::withScalars(const Tile& data, std::span<const ScalarStep> steps)
{
    std::vector<Attribute> attributes;
    const bool raises = std::ranges::count(steps, Function::Power, &ScalarStep::function) > 0;
    std::vector<Operand> inputs{raises ? readFor(Function::Power, data) : read(data)};
    for (const ScalarStep& step : steps) {
        describe(attributes, std::to_string(inputs.size() - 1), step.function, step.isReversed);
        inputs.push_back(step.scalar);
    }
    return emit("TensorScalarPtr", std::move(attributes), inputs);
}

Tile Alu::activate(std::string_view function, const Tile& data, const std::optional<Operand>& scale,
                   const std::optional<Operand>& bias)
{
    std::vector<Operand> inputs{read(data)};
    if (bias || scale)
        inputs.push_back(bias ? *bias : m_emitter.immediate(0));
    if (scale)
        inputs.push_back(*scale);
    std::vector attributes{Attribute::text("func", function)};
    if (m_accumulates)
        attributes.push_back(Attribute::text("acc", "ZeroAccumulate"));
    return emit("Activation", std::move(attributes), inputs);
}

Tile Alu::withScalarAndTile(const Tile& data, const ScalarStep& step, Function function, const Tile& other)
{
    std::vector<Attribute> attributes{Attribute::flag("is_scalar_tensor_tensor", true)};
    describe(attributes, "0", step.function, step.isReversed);
    describe(attributes, "1", function, false);
    const Function hardest = function == Function::Power ? function : step.function;
    return emit("TensorScalarPtr", std::move(attributes),
                {readFor(hardest, data), step.scalar, readFor(hardest, other)});
}

Tile Alu::scan(Function combiner, const Tile& data, const Operand& carry)
{
    return emit("TensorScalarPtr",
                {Attribute::flag("is_tensor_tensor_scan", true), Attribute::text("op0", aluNameOf(combiner)),
                 Attribute::text("op1", "bypass")},
                {read(data), carry, read(data)});
}

Tile Alu::iota(const Affine& value)
{
    const auto [loop, nested, height] = m_box.rows;
    const std::int64_t rowStep = value.step[m_box.count[nested] > 1 ? nested : loop];
    std::string pattern = "[[" + std::to_string(value.step[loop] * height) + "," + std::to_string(m_box.bands()) + "]";
    for (const Loop free : m_emitter.freeLoops(m_box))
        pattern += ",[" + std::to_string(value.step[free]) + "," + std::to_string(m_box.count[free]) + "]";
    // Its numbers differ from tile to tile, and do not change its price.
    if (m_emitter.isPricing())
        return emit("Iota", {}, {});
    return emit("Iota",
                {{"base", std::to_string(value.at(m_box.first))},
                 {"pattern", pattern + "]"},
                 {"channel_multiplier", std::to_string(rowStep)}},
                {});
}

Tile Alu::random()
{
    return emit("Memset", {Attribute::text("mode", "Random")}, {});
}

Tile Alu::emit(std::string_view opcode, std::vector<Attribute> attributes, const std::vector<Operand>& inputs)
{
    const Tile tile = m_destination ? *std::exchange(m_destination, {}) : m_emitter.allocate(m_box, m_dtype);
    m_emitter.add(m_emitter.operation(opcode, std::move(attributes)), inputs, tile, m_box);
    return tile;
}

Operand Alu::readFor(Function function, const Tile& tile)
{
    const bool isOutOfReach = function == Function::Power && tile.memory == Memory::Psum;
    return read(isOutOfReach ? Alu(m_emitter, m_box, tile.dtype).copy(tile) : tile);
}

Tile Alu::with(const Tile& data, Function function, double value)
{
    return withScalars(data, std::array{ScalarStep{function, m_emitter.immediate(value)}});
}

/// Truncates by a cast, and steps down where that went up.
Tile Alu::floor(const Tile& data)
{
    const Tile truncated = Alu(m_emitter, m_box, DType::Int32).copy(data);
    return binary(Function::Subtract, truncated, binary(Function::Greater, truncated, data));
}

Tile Alu::cosine(const Tile& data)
{
    return activate(activationNameOf(Function::Sin), data, {}, m_emitter.immediate(std::numbers::pi / 2));
}

} // namespace pga::lowering
