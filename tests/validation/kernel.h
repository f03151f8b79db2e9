#pragma once

#include "core/base/ir/module_builder.h"

#include <functional>
#include <map>

namespace pga::validation {

/// The widest moving tile of a matmul, which fills a PSUM bank.
constexpr std::int64_t bankWidth = 512;

/// A rectangle of a tensor. On chip its rows are partitions.
struct Tile {
    TensorId tensor{};
    std::int64_t firstRow = 0;
    std::int64_t rows = 0;
    std::int64_t firstColumn = 0;
    std::int64_t columns = 0;
    DType dtype = DType::Float32;

    /// The `index`th band of `height` rows. The last band may be lower.
    Tile band(std::int64_t index, std::int64_t height = partitionCount) const
    {
        return {tensor, firstRow + index * height, std::min(height, rows - index * height), firstColumn, columns,
                dtype};
    }
    /// The `index`th strip of `width` columns. The last strip may be narrower.
    Tile strip(std::int64_t index, std::int64_t width) const
    {
        return {tensor, firstRow, rows, firstColumn + index * width, std::min(width, columns - index * width), dtype};
    }
};

/// A list of tiles, with the signed indices that loops over shapes have.
class Tiles {
public:
    Tiles() = default;
    /// make(0), make(1) and so on, in that order.
    Tiles(std::int64_t count, const std::function<Tile(std::int64_t)>& make);

    void add(const Tile& tile) { m_tiles.push_back(tile); }
    const Tile& operator[](std::int64_t index) const { return m_tiles.at(static_cast<std::size_t>(index)); }

private:
    std::vector<Tile> m_tiles;
};

/// Writes a module the way an NKI kernel reads: each call is an instruction, and most return a new tile in SBUF.
/// Only shapes and dataflow are kept, since no cost depends on which function an instruction computes.
class Kernel {
public:
    explicit Kernel(DType dtype = DType::Float32);

    Tile input(std::int64_t rows, std::int64_t columns, std::optional<DType> dtype = {});
    Tile output(std::int64_t rows, std::int64_t columns, std::optional<DType> dtype = {});
    Tile scratch(std::int64_t rows, std::int64_t columns); ///< In HBM.
    Tile buffer(std::int64_t rows, std::int64_t columns, std::optional<DType> dtype = {});
    Tile bank(std::int64_t rows, std::int64_t columns);
    Tile zeros(std::int64_t rows, std::int64_t columns);

    /// It keeps the type.
    Tile load(const Tile& from, Engine trigger = Engine::Unassigned);
    void store(const Tile& from, const Tile& to, Engine trigger = Engine::Unassigned);
    Tile copy(const Tile& from, std::optional<Tile> to = {}, Engine engine = Engine::Unassigned);

    void matmul(const Tile& stationary, const Tile& moving, const Tile& sum, bool isFirst);
    /// The sum over k < depth of stationary(k) times moving(k), left in a new bank.
    Tile product(std::int64_t depth, const std::function<Tile(std::int64_t)>& stationary,
                 const std::function<Tile(std::int64_t)>& moving);
    Tile product(const Tile& stationary, const Tile& moving);
    /// A matmul against the identity, and a copy out of PSUM.
    Tile transpose(const Tile& from, std::optional<Tile> to = {}, Engine copier = Engine::Unassigned);
    /// Spreads one row of at most a bank's width over all partitions by a matmul against ones. It stays in PSUM.
    Tile broadcastToBank(const Tile& row);
    /// The same for any width, copied to SBUF bank by bank.
    Tile broadcast(const Tile& row);
    /// Makes the identity an input that is in SBUF from the start.
    void assumeIdentityIsLoaded();

    Tile activation(const Tile& from, std::optional<Tile> perRow = {}, std::optional<Tile> to = {});
    Tile tensorScalar(const Tile& from, std::optional<Tile> perRow = {}, std::optional<Tile> to = {});
    Tile tensorTensor(const Tile& left, const Tile& right, std::optional<Tile> to = {});
    Tile scan(const Tile& factors, const Tile& terms, std::optional<Tile> initial = {});
    Tile reciprocal(const Tile& from);
    Tile reduce(const Tile& from, std::optional<Tile> to = {});

    Module finish() && { return std::move(m_builder).finish(); }

private:
    Tile addTensor(Memory memory, TensorKind kind, DType dtype, std::int64_t rows, std::int64_t columns);
    Operand operandOf(const Tile& tile);
    /// With no `to`, the result gets a new buffer of the first input's shape.
    Tile add(OperationId operation, std::initializer_list<std::optional<Tile>> inputs, std::optional<Tile> to,
             Engine engine = Engine::Unassigned);

    ModuleBuilder m_builder;
    DType m_dtype;
    OperationId m_load = m_builder.operation("Load");
    OperationId m_save = m_builder.operation("Save");
    OperationId m_firstMatmul = m_builder.operation("Matmult", {Attribute::flag("start_tensor_calc", true)});
    OperationId m_nextMatmul = m_builder.operation("Matmult", {Attribute::flag("start_tensor_calc", false)});
    OperationId m_transpose = m_builder.operation("Matmult", {Attribute::flag("is_transpose", true)});
    OperationId m_scan = m_builder.operation("TensorScalarPtr", {Attribute::flag("is_tensor_tensor_scan", true)});
    std::map<DType, Tile> m_identities;
    std::optional<Tile> m_ones;
};

} // namespace pga::validation
