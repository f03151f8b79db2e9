#pragma once

#include "core/readers/import/composer.h"
#include "core/readers/torch/syntax.h"

namespace pga::torch {

/// The file keeps no names for its dynamic dimensions, only symbols such as s77. So each is called INPUT.AXIS after the
/// first place where it stands, or "batch" if that is the first axis of the first input.
/// An input that is an integer goes by its own name.
/// Each comes with its size in the example inputs.
std::vector<std::pair<std::string, std::int64_t>> dynamicDimensions(const Program& program);

bool isComplex(const TensorType& type);

/// The values of a program's symbols.
class Symbols {
public:
    /// A dimension that is not `given` has its size in the example inputs, with a warning. Throws Error
    /// (BadSetting) for a size that the model was not exported for.
    Symbols(const Program& program, const std::map<std::string, std::int64_t>& given, Composer& graph);

    /// A symbol that has no value yet depends on data. It takes its upper bound, or `guess` if that is less.
    double valueOf(const Symbolic& number, std::optional<std::int64_t> guess = {});
    /// Nothing if it depends on data.
    std::optional<double> knownValueOf(const Symbolic& number) const;
    /// For a number that was read from a tensor whose value is known.
    void settle(const Symbolic& number, std::int64_t value);

    /// A complex tensor gets a last axis for its two parts, as it is stored.
    Shape shapeOf(const TensorType& type, std::optional<std::int64_t> guess = {});

private:
    const Program& m_program;
    Composer& m_graph;
    std::map<std::string, std::int64_t, std::less<>> m_values;
};

} // namespace pga::torch
