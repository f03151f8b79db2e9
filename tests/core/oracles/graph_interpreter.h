#pragma once

#include "core/graph/ir/graph.h"

#include <map>

namespace pga::test {

using Values = std::vector<double>;
/// Arrays in row-major order, by the name of their input or output.
using NamedValues = std::map<std::string, Values>;

/// Computes a graph's outputs an element at a time, straight from the definitions of its primitives.
NamedValues interpret(const Graph& graph, const NamedValues& inputs);
/// False if an output depends on something approximated or random, or on weights that `inputs` lacks.
bool canInterpret(const Graph& graph, const NamedValues& inputs);

/// Constants are folded in float32, and all else here is in double.
constexpr double roundingOfConstants = 1e-6;

/// Where two sets of outputs differ by more than a share of their largest value; empty if they do not.
std::string differenceOf(const NamedValues& actual, const NamedValues& wanted, double tolerance = roundingOfConstants);

/// Its weights hold their values from now on, so what is folded from them has values too.
Graph withValuesOfWeights(Graph graph, const NamedValues& inputs);

double applyFunction(Function function, double a, double b = 0, double c = 0);
/// Floats are not rounded.
double castTo(DType dtype, double value);

} // namespace pga::test
