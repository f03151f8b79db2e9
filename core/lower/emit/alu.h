#pragma once

#include "core/lower/emit/emitter.h"

#include <optional>

namespace pga::lowering {

/// BIR's name for a function of two operands; empty if the Vector engine has none.
std::string_view aluNameOf(Function function);
/// BIR's name for a function of one operand; empty if the Scalar engine has none.
std::string_view activationNameOf(Function function);

/// An operation with one number for each partition, or an immediate.
struct ScalarStep {
    Function function;
    Operand scalar;
    bool isReversed = false; ///< The scalar is the left operand.
};

/// Emits the elementwise instructions over one box. Each writes a fresh tile of one type.
class Alu {
public:
    Alu(Emitter& emitter, const LoopBox& box, DType dtype)
        : m_emitter(emitter)
        , m_box(box)
        , m_dtype(dtype)
    {
    }

    /// The next instruction writes its box of `tile`, and no fresh one.
    Alu& into(const Tile& tile)
    {
        m_destination = tile;
        return *this;
    }

    Tile constant(double value);
    Tile copy(const Tile& data);
    Tile unary(Function function, const Tile& data);
    Tile binary(Function function, const Tile& left, const Tile& right);
    Tile select(const Tile& predicate, const Tile& ifTrue, const Tile& ifFalse);
    Tile with(const Tile& data, Function function, double value);
    /// One or two steps in one instruction.
    Tile withScalars(const Tile& data, std::span<const ScalarStep> steps);
    /// function(data * scale + bias)
    Tile activate(std::string_view function, const Tile& data, const std::optional<Operand>& scale = {},
                  const std::optional<Operand>& bias = {});
    /// Activations from now on leave the sum of each row in the Scalar engine's accumulator.
    void accumulate() { m_accumulates = true; }
    /// What the accumulator holds.
    Tile accumulated() { return emit("ActivationReadAccumulator", {}, {}); }
    /// `step` applied to `data`, and then `function` with `other`.
    Tile withScalarAndTile(const Tile& data, const ScalarStep& step, Function function, const Tile& other);
    /// The running result of `combiner` along each partition, starting from `carry`.
    Tile scan(Function combiner, const Tile& data, const Operand& carry);
    Tile iota(const Affine& value);
    Tile random();

private:
    Tile emit(std::string_view opcode, std::vector<Attribute> attributes, const std::vector<Operand>& inputs);
    Operand read(const Tile& tile) { return m_emitter.operand(tile, m_box); }

    /// Only GpSimd takes powers, and it cannot reach PSUM.
    Operand readFor(Function function, const Tile& tile);

    Tile floor(const Tile& data);
    Tile cosine(const Tile& data);

    Emitter& m_emitter;
    LoopBox m_box;
    DType m_dtype;
    bool m_accumulates = false;
    std::optional<Tile> m_destination;
};

} // namespace pga::lowering
