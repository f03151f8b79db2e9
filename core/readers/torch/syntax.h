#pragma once

#include "core/base/support/json_reader.h"
#include "core/graph/ir/shape.h"

#include <memory>
#include <unordered_map>

/// An exported PyTorch program as its JSON states it. The views point into that document.
namespace pga::torch {

/// For graphs within operators.
constexpr int maxNesting = 64;

/// A number, or a formula in symbols with the value that it had for the example inputs.
struct Symbolic {
    std::string_view formula{};
    std::optional<double> value{};
};

struct TensorType {
    std::int64_t scalarType = 0;
    std::vector<Symbolic> sizes{};
    std::vector<Symbolic> strides{};
};

struct Body;

/// A single tensor or number is a list of one, and None is a list of none.
struct Argument {
    std::string_view name{};
    std::vector<std::string_view> tensors{}; ///< A None among them is empty.
    std::vector<Symbolic> numbers{};
    std::string_view text{};
    std::shared_ptr<const Body> body{};
    std::string_view scalarName{}; ///< Of a number that the program works out as it runs.
    double imaginary = 0; ///< Of a complex number, whose real part is in `numbers`.
};

struct Operation {
    std::string_view name;
    std::string_view target; ///< "torch.ops.aten.add.Tensor"
    std::vector<Argument> arguments{};
    std::vector<Argument> results{};
    std::string_view moduleStack{};
    std::string_view stackTrace{};
};

struct Body {
    std::vector<std::string_view> inputs{}; ///< The tensors alone, here and in `outputs`.
    std::vector<std::string_view> outputs{};
    std::vector<Operation> operations{};
    std::unordered_map<std::string_view, TensorType> types{};

    /// Throws Error (Malformed) if the file does not state it.
    const TensorType& typeOf(std::string_view tensor) const;
};

struct Program {
    Body body;
    /// The model's own names for the inputs that are its parameters, buffers and constants.
    std::unordered_map<std::string_view, std::string_view> weightNames{};
    /// For each output that is the new value of an input, that input.
    std::unordered_map<std::string_view, std::string_view> mutations{};
    std::unordered_map<std::string_view, std::int64_t> upperBounds{}; ///< By symbol, as is the next.
    std::unordered_map<std::string_view, std::int64_t> lowerBounds{};
    std::vector<std::pair<std::string_view, Symbolic>> integerInputs{}; ///< Those that were exported as dynamic.
};

/// Throws Error.
Program parseProgram(JsonValue root);

} // namespace pga::torch
