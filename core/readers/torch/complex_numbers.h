#pragma once

#include "core/readers/import/complex_parts.h"
#include "core/readers/torch/call.h"

/// A complex tensor is a real one with a last axis of two, as PyTorch stores it. Arithmetic works on its parts.
namespace pga::torch {

enum class Part : std::uint8_t { Real, Imaginary };

NodeId partOf(Composer& graph, NodeId pairs, Part part);
/// The parts have one shape.
NodeId joinParts(Composer& graph, Complex parts);
/// The tensors that the call reads, complex or not, in the result's type.
std::vector<Complex> factorsOf(const Call& call);
/// The call's first result, from its parts. It may be real.
NodeId resultFrom(const Call& call, Complex number);

/// The operators that have a formula of their own for complex numbers.
std::span<const Importer> complexOperators();
/// The absolute values of the call's input.
NodeId magnitudesOf(const Call& call);
/// `pairs` has the shape of the call's first result.
NodeId conjugateOf(const Call& call, NodeId pairs);

} // namespace pga::torch
