#pragma once

#include "core/base/analysis/lattice.h"
#include "core/base/ir/module_builder.h"

namespace pga::test {

/// Writes small modules so that a test reads like the program. Tensors are float32, with 128 rows, unless it says
/// otherwise; columns count elements.
class Sketch : public ModuleBuilder {
public:
    struct Form {
        std::int64_t rows = partitionCount;
        DType dtype = DType::Float32;
    };
    static constexpr Form usual{partitionCount, DType::Float32};

    TensorId input(std::string_view name, std::int64_t columns, Form form = usual);
    TensorId output(std::string_view name, std::int64_t columns, Form form = usual);
    TensorId hbm(std::string_view name, std::int64_t columns, Form form = usual);
    TensorId sbuf(std::string_view name, std::int64_t columns, Form form = usual);
    TensorId psum(std::string_view name, std::int64_t columns, Form form = usual);

    /// These columns of the first 128 rows.
    Operand at(TensorId tensor, Interval columns);

    /// A Load, a Save or a copy, as the two ends require.
    InstructionId move(const Operand& from, const Operand& to);
    InstructionId fill(const Operand& to);
    InstructionId compute(std::string_view opcode, std::initializer_list<Operand> inputs, const Operand& to,
                          std::vector<Attribute> attributes = {});
    InstructionId matmul(const Operand& moving, const Operand& stationary, const Operand& to, bool accumulates = false);

    /// A new SBUF tile with a copy of `from`.
    Operand load(const Operand& from);
    /// A new SBUF tile with the exponential of `from`.
    Operand exp(const Operand& from);
    /// One tile's way through the chip: the sum of each row of `from`, spread over `to`.
    void transform(const Operand& from, const Operand& to);

    /// Verifies the module.
    std::shared_ptr<const Module> share();

private:
    Operand tileLike(const Operand& access);
};

/// The tensor with this name, as Module::nameOf gives it; no valid id if there is none.
TensorId tensorNamed(const Module& module, std::string_view name);

std::size_t countOf(const Module& module, std::string_view opcode);

/// x -> t -> y through HBM, in `tiles` tiles of `width` columns. Each read of t also takes `halo` columns on each side.
std::shared_ptr<const Module> twoLayers(std::int64_t tiles, std::int64_t width, std::int64_t halo = 0);

} // namespace pga::test
