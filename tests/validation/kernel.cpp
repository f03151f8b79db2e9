#include "tests/validation/kernel.h"

namespace pga::validation {

Tiles::Tiles(std::int64_t count, const std::function<Tile(std::int64_t)>& make)
{
    for (std::int64_t index = 0; index < count; ++index)
        add(make(index));
}

Kernel::Kernel(DType dtype)
    : m_dtype(dtype)
{
}

Tile Kernel::input(std::int64_t rows, std::int64_t columns, std::optional<DType> dtype)
{
    return addTensor(Memory::Hbm, TensorKind::Input, dtype.value_or(m_dtype), rows, columns);
}

Tile Kernel::output(std::int64_t rows, std::int64_t columns, std::optional<DType> dtype)
{
    return addTensor(Memory::Hbm, TensorKind::Output, dtype.value_or(m_dtype), rows, columns);
}

Tile Kernel::scratch(std::int64_t rows, std::int64_t columns)
{
    return addTensor(Memory::Hbm, TensorKind::Internal, m_dtype, rows, columns);
}

Tile Kernel::buffer(std::int64_t rows, std::int64_t columns, std::optional<DType> dtype)
{
    return addTensor(Memory::Sbuf, TensorKind::Internal, dtype.value_or(m_dtype), rows, columns);
}

Tile Kernel::bank(std::int64_t rows, std::int64_t columns)
{
    return addTensor(Memory::Psum, TensorKind::Internal, DType::Float32, rows, columns);
}

Tile Kernel::zeros(std::int64_t rows, std::int64_t columns)
{
    return add(m_builder.operation("Memset"), {}, buffer(rows, columns));
}

Tile Kernel::load(const Tile& from, Engine trigger)
{
    return add(m_load, {from}, buffer(from.rows, from.columns, from.dtype), trigger);
}

void Kernel::store(const Tile& from, const Tile& to, Engine trigger)
{
    add(m_save, {from}, to, trigger);
}

Tile Kernel::copy(const Tile& from, std::optional<Tile> to, Engine engine)
{
    return add(ModuleTables::engineCopy, {from}, to, engine);
}

void Kernel::matmul(const Tile& stationary, const Tile& moving, const Tile& sum, bool isFirst)
{
    add(isFirst ? m_firstMatmul : m_nextMatmul, {moving, stationary}, sum, Engine::Tensor);
}

Tile Kernel::product(std::int64_t depth, const std::function<Tile(std::int64_t)>& stationary,
                     const std::function<Tile(std::int64_t)>& moving)
{
    Tile sum;
    for (std::int64_t k = 0; k < depth; ++k) {
        const Tile left = stationary(k);
        const Tile right = moving(k);
        if (k == 0)
            sum = bank(left.columns, right.columns);
        matmul(left, right, sum, k == 0);
    }
    return sum;
}

Tile Kernel::product(const Tile& stationary, const Tile& moving)
{
    const Tile sum = bank(stationary.columns, moving.columns);
    matmul(stationary, moving, sum, true);
    return sum;
}

Tile Kernel::transpose(const Tile& from, std::optional<Tile> to, Engine copier)
{
    if (!m_identities.contains(from.dtype))
        m_identities[from.dtype] = load(input(partitionCount, partitionCount, from.dtype));
    return copy(add(m_transpose, {m_identities[from.dtype], from}, bank(from.columns, from.rows), Engine::Tensor), to,
                copier);
}

Tile Kernel::broadcastToBank(const Tile& row)
{
    if (!m_ones)
        m_ones = zeros(1, partitionCount);
    return product(*m_ones, row);
}

Tile Kernel::broadcast(const Tile& row)
{
    const Tile result = buffer(partitionCount, row.columns);
    for (std::int64_t index = 0; index * bankWidth < row.columns; ++index)
        copy(broadcastToBank(row.strip(index, bankWidth)), result.strip(index, bankWidth));
    return result;
}

void Kernel::assumeIdentityIsLoaded()
{
    m_identities[m_dtype] = addTensor(Memory::Sbuf, TensorKind::Input, m_dtype, partitionCount, partitionCount);
}

Tile Kernel::activation(const Tile& from, std::optional<Tile> perRow, std::optional<Tile> to)
{
    return add(m_builder.operation("Activation"), {from, perRow}, to);
}

Tile Kernel::tensorScalar(const Tile& from, std::optional<Tile> perRow, std::optional<Tile> to)
{
    return add(m_builder.operation("TensorScalarPtr"), {from, perRow}, to);
}

Tile Kernel::tensorTensor(const Tile& left, const Tile& right, std::optional<Tile> to)
{
    return add(m_builder.operation("TensorTensor"), {left, right}, to);
}

Tile Kernel::scan(const Tile& factors, const Tile& terms, std::optional<Tile> initial)
{
    return add(m_scan, {factors, initial, terms}, {});
}

Tile Kernel::reciprocal(const Tile& from)
{
    return add(m_builder.operation("Reciprocal"), {from}, {});
}

Tile Kernel::reduce(const Tile& from, std::optional<Tile> to)
{
    return add(m_builder.operation("TensorReduce"), {from}, to ? *to : buffer(from.rows, 1));
}

Tile Kernel::addTensor(Memory memory, TensorKind kind, DType dtype, std::int64_t rows, std::int64_t columns)
{
    const TensorId id =
        m_builder.addTensor({.memory = memory, .kind = kind, .dtype = dtype, .rows = rows, .columns = columns});
    return {.tensor = id, .rows = rows, .columns = columns, .dtype = dtype};
}

Operand Kernel::operandOf(const Tile& tile)
{
    return m_builder.block(tile.tensor, tile.firstRow, tile.rows, tile.firstColumn, tile.columns);
}

Tile Kernel::add(OperationId operation, std::initializer_list<std::optional<Tile>> inputs, std::optional<Tile> to,
                 Engine engine)
{
    if (!to)
        to = buffer((*inputs.begin())->rows, (*inputs.begin())->columns);
    std::vector<Operand> operands;
    for (const std::optional<Tile>& tile : inputs) {
        if (tile)
            operands.push_back(operandOf(*tile));
    }
    m_builder.add(operation, operands, std::array{operandOf(*to)}, engine);
    return *to;
}

} // namespace pga::validation
