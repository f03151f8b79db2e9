// The part of Evaluator that picks instructions for elementwise terms, and packs short chains into one.

#include "core/lower/emit/evaluator.h"

namespace pga::lowering {

bool Evaluator::feedsProduct(const Term& own) const
{
    const TermId product = m_layer.find(TermKind::Contraction);
    return !product.valid()
        || std::ranges::any_of(term(product).operands, [&](TermId id) { return &term(id) == &own; });
}

Tile Evaluator::convert(const Term& own, const LoopBox& box)
{
    const TermId operand = own.operands.front();
    const Term& from = term(operand);
    // The engines work in float32 whatever they read, and round to whatever they write.
    if (from.dtype == DType::UInt8 && isFloat(own.dtype) && own.isOperand && !feedsProduct(own))
        return tileOf(operand, box);
    const bool isCastAsWritten = from.kind == TermKind::Elementwise && from.users == 1 && isFloat(own.dtype)
        && (isFloat(from.dtype) || isComparison(from.function));
    if (isCastAsWritten)
        return elementwise(operand, box, own.dtype);
    if (isFloat(from.dtype) && isFloat(own.dtype)) {
        const bool feedsTensorEngine = own.isOperand && m_layer.core == Core::Contraction;
        if ((sizeOf(own.dtype) > sizeOf(from.dtype) && !feedsTensorEngine) || from.dtype == own.dtype)
            return tileOf(operand, box);
    }
    // A DMA takes as long as its wider side, so it narrows for nothing.
    if (from.kind == TermKind::Load && from.users == 1 && isFloat(from.dtype) && isFloat(own.dtype)
        && sizeOf(own.dtype) <= sizeOf(from.dtype) && !from.storage.isBetweenLayers()) {
        m_emitter.setSource(from.source);
        return m_context.transfers.load(placeOf(from), box, own.dtype);
    }
    const Tile data = tileOf(operand, box);
    Alu alu = aluFor(own, box, own.dtype);
    if (own.dtype == DType::Bool)
        return alu.withScalars(data, std::array{ScalarStep{Function::NotEqual, m_emitter.immediate(0)}});
    return alu.copy(data);
}

/// Packed weights have a factor for each half. As two instructions with a scalar, the work can go to both engines.
std::optional<Tile> Evaluator::halfByHalf(const Term& own, const LoopBox& box, DType dtype)
{
    if (!own.isOperand || m_layer.core != Core::Contraction || own.function != Function::Multiply)
        return std::nullopt;
    const LoopSet halves = term(own.operands[1]).loops;
    if (halves.empty() || box.count.product(halves) != 2
        || !(halves & (box.rows.loops() | term(own.operands[0]).loops)).empty())
        return std::nullopt;
    const Tile bytes = tileOf(own.operands[0], box);
    const Tile factors = tileOf(own.operands[1], box);
    const Tile both = m_emitter.allocate(box, dtype);
    PerLoop extent = box.count;
    for (const Loop loop : halves)
        extent[loop] = 1;
    m_emitter.each(TileGrid(box, extent, halves.filter(m_layer.order())), [&](const LoopBox& half) {
        const ScalarStep step{Function::Multiply, m_emitter.operand(factors, narrowed(own.operands[1], half))};
        aluFor(own, half, dtype).into(both).withScalars(bytes, std::span(&step, 1));
    });
    return both;
}

Tile Evaluator::elementwise(TermId id, const LoopBox& box, DType dtype)
{
    const Term& own = term(id);
    if (!activationNameOf(own.function).empty())
        return activation(own, own.function, own.operands.front(), box, dtype);
    if (own.function == Function::Clamp)
        return clamp(own, box, dtype);
    if (const std::optional<ScalarForm> form = scalarFormOf(id, box)) {
        const Term& scalar = term(form->scalar);
        if (own.function == Function::Maximum && scalar.kind == TermKind::Constant && scalar.value == 0
            && isFloat(dtype))
            return activation(own, Function::Relu, form->data, box, dtype);
        return scalarChain(own, *form, box, dtype);
    }
    if (own.function == Function::Multiply && own.operands[0] == own.operands[1] && isFloat(dtype)) {
        const Tile data = tileOf(own.operands[0], box);
        return activatorFor(own, box, dtype).activate("Square", data);
    }

    if (const std::optional<Tile> unpacked = halfByHalf(own, box, dtype))
        return *unpacked;
    if (const std::optional<Tile> packed = scalarThenTile(own, box, dtype))
        return *packed;

    std::vector<Tile> tiles;
    tiles.reserve(own.operands.size());
    for (const TermId operand : own.operands)
        tiles.push_back(tileOf(operand, box));
    Alu alu = aluFor(own, box, dtype);
    if (tiles.size() == 1)
        return alu.unary(own.function, tiles[0]);
    return tiles.size() == 2 ? alu.binary(own.function, tiles[0], tiles[1]) : alu.select(tiles[0], tiles[1], tiles[2]);
}

Alu Evaluator::activatorFor(const Term& own, const LoopBox& box, DType dtype)
{
    Alu alu = aluFor(own, box, dtype);
    if (m_accumulated == &own) {
        m_accumulated = nullptr;
        alu.accumulate();
    }
    return alu;
}

/// The Scalar engine multiplies and adds on the way in, for free.
Tile Evaluator::activation(const Term& own, Function function, TermId data, const LoopBox& box, DType dtype)
{
    std::optional<Operand> bias;
    bool isNegated = false;
    if (const std::optional<ScalarForm> sum = absorbable(data, own, box);
        sum && (sum->function == Function::Add || sum->function == Function::Subtract)) {
        isNegated = sum->isReversed;
        bias = sum->function == Function::Add || isNegated ? scalarOf(sum->scalar, box)
                                                           : negatedScalarOf(sum->scalar, own, box);
        data = sum->data;
    }
    std::optional<Operand> scale = isNegated ? std::optional(m_emitter.immediate(-1)) : std::nullopt;
    // A constant factor is taken in even where others use the product too, as the two halves of a sinh do.
    if (const std::optional<ScalarForm> product = scalarFormOf(data, box); product
        && product->function == Function::Multiply && term(data).loops == own.loops
        && (term(data).users == 1 || term(product->scalar).kind == TermKind::Constant)) {
        scale = isNegated ? negatedScalarOf(product->scalar, own, box) : scalarOf(product->scalar, box);
        data = product->data;
    }
    const Tile tile = tileOf(data, box);
    return activatorFor(own, box, dtype).activate(activationNameOf(function), tile, scale, bias);
}

Tile Evaluator::scalarChain(const Term& own, const ScalarForm& last, const LoopBox& box, DType dtype)
{
    const std::optional<ScalarForm> first = absorbable(last.data, own, box);
    // Scalars come first, since one that is a reduction makes the tiles of the whole row on its way.
    std::vector<ScalarStep> steps;
    if (first)
        steps.push_back(stepOf(*first, box));
    steps.push_back(stepOf(last, box));
    const Tile data = tileOf(first ? first->data : last.data, box);
    return aluFor(own, box, dtype).withScalars(data, steps);
}

/// A bias and then a residual, or the like, in one instruction; nothing if `own` is not of that form.
std::optional<Tile> Evaluator::scalarThenTile(const Term& own, const LoopBox& box, DType dtype)
{
    if (aluNameOf(own.function).empty())
        return std::nullopt;
    for (std::size_t side = 0; side < (isCombiner(own.function) ? 2U : 1U); ++side) {
        if (const std::optional<ScalarForm> form = absorbable(own.operands[side], own, box)) {
            const ScalarStep step = stepOf(*form, box);
            const Tile data = tileOf(form->data, box);
            const Tile other = tileOf(own.operands[1 - side], box);
            return aluFor(own, box, dtype).withScalarAndTile(data, step, own.function, other);
        }
    }
    return std::nullopt;
}

Tile Evaluator::clamp(const Term& own, const LoopBox& box, DType dtype)
{
    const TermId low = own.operands[0];
    const TermId high = own.operands[2];
    const Tile data = tileOf(own.operands[1], box);
    if (isScalar(low, box) && isScalar(high, box)) {
        const std::array steps{ScalarStep{Function::Maximum, scalarOf(low, box)},
                               ScalarStep{Function::Minimum, scalarOf(high, box)}};
        return aluFor(own, box, dtype).withScalars(data, steps);
    }
    const std::array bounds{tileOf(low, box), tileOf(high, box)};
    Alu alu = aluFor(own, box, dtype);
    return alu.binary(Function::Minimum, alu.binary(Function::Maximum, data, bounds[0]), bounds[1]);
}

bool Evaluator::isScalar(TermId id, const LoopBox& box) const
{
    const LoopSet loops = term(id).loops;
    return (loops & box.freeLoops()).empty() && (box.bands() == 1 || !loops.contains(box.rows.loop));
}

std::optional<Evaluator::ScalarForm> Evaluator::scalarFormOf(TermId id, const LoopBox& box) const
{
    const Term& own = term(id);
    if (own.kind != TermKind::Elementwise || aluNameOf(own.function).empty())
        return std::nullopt;
    const TermId left = own.operands[0];
    const TermId right = own.operands[1];
    if (isScalar(right, box) && term(left).kind != TermKind::Constant)
        return ScalarForm{left, right, own.function, false};
    if (isScalar(left, box))
        return ScalarForm{right, left, own.function, !isCombiner(own.function)};
    return std::nullopt;
}

/// The scalar form of a term that its only user may as well compute in passing.
std::optional<Evaluator::ScalarForm> Evaluator::absorbable(TermId id, const Term& user, const LoopBox& box) const
{
    const Term& own = term(id);
    // An integer step must round before the next one.
    const bool isExact = isFloat(own.dtype) || own.function != Function::Divide;
    return own.users == 1 && own.loops == user.loops && isExact ? scalarFormOf(id, box) : std::nullopt;
}

Operand Evaluator::negatedScalarOf(TermId id, const Term& user, const LoopBox& box)
{
    if (term(id).kind == TermKind::Constant)
        return m_emitter.immediate(-term(id).value);
    const LoopBox column = narrowed(id, box);
    const Tile scalar = tileOf(id, box);
    return m_emitter.operand(aluFor(user, column, DType::Float32).unary(Function::Negate, scalar), column);
}

Operand Evaluator::scalarOf(TermId id, const LoopBox& box)
{
    if (term(id).kind == TermKind::Constant)
        return m_emitter.immediate(term(id).value);
    return m_emitter.operand(tileOf(id, box), narrowed(id, box));
}

ScalarStep Evaluator::stepOf(const ScalarForm& form, const LoopBox& box)
{
    return {form.function, scalarOf(form.scalar, box), form.isReversed};
}

} // namespace pga::lowering
