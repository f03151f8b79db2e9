#include "core/lower/emit/masks.h"

#include "core/lower/emit/alu.h"

namespace pga::lowering {

TensorId Masks::blocks(DType dtype, std::int64_t blockRows)
{
    TensorId& mask = m_blocks[{dtype, blockRows}];
    if (!mask.valid())
        m_emitter.weighed(0, [&] { mask = makeBlocks(dtype, blockRows); });
    return mask;
}

TensorId Masks::ones(DType dtype)
{
    TensorId& row = m_ones[dtype];
    if (!row.valid()) {
        row = m_emitter.addTensor({.dtype = dtype, .rows = 1, .columns = partitionCount});
        m_emitter.weighed(0, [&] { m_emitter.fill({row, dtype, 0, {{partitionCount, 1}, {1, partitionCount}}}, 1); });
    }
    return row;
}

void Masks::forget()
{
    m_blocks.clear();
    m_ones.clear();
}

TensorId Masks::makeBlocks(DType dtype, std::int64_t blockRows)
{
    // The square is a small loop nest of its own, apart from the layer's.
    constexpr Loop row{0};
    constexpr Loop column{1};
    LoopBox square{.rows = {row}};
    square.count[row] = square.count[column] = partitionCount;
    Affine placeInBlock;
    placeInBlock.step[row] = 1;
    placeInBlock.step[column] = -blockRows;

    const LoopList order = m_emitter.order();
    m_emitter.setOrder({row, column});
    const Tile place = Alu(m_emitter, square, DType::Int32).iota(placeInBlock);
    Alu alu(m_emitter, square, dtype);
    Tile mask = alu.with(place, blockRows == 1 ? Function::Equal : Function::GreaterEqual, 0);
    if (blockRows > 1) {
        const ScalarStep endsLater{Function::Less, m_emitter.immediate(static_cast<double>(blockRows))};
        mask = alu.withScalarAndTile(place, endsLater, Function::Multiply, mask);
    }
    m_emitter.setOrder(order);
    return mask.tensor;
}

} // namespace pga::lowering
