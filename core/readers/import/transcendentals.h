#pragma once

#include "core/readers/import/composer.h"

/// The functions that no engine has, from those that the Scalar engine does have.
namespace pga::transcendentals {

NodeId sinh(Composer& graph, NodeId x);
NodeId cosh(Composer& graph, NodeId x);
NodeId asinh(Composer& graph, NodeId x);
NodeId acosh(Composer& graph, NodeId x);
NodeId atanh(Composer& graph, NodeId x);
NodeId asin(Composer& graph, NodeId x);
NodeId acos(Composer& graph, NodeId x);
NodeId erfc(Composer& graph, NodeId x);
/// The long way, in which XLA hands it to a compiler.
NodeId erfcByPolynomials(Composer& graph, NodeId input);
NodeId inverseErf(Composer& graph, NodeId input);

} // namespace pga::transcendentals
