#pragma once

#include "core/frontend/import/composer.h"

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
NodeId inverseErf(Composer& graph, NodeId x);

} // namespace pga::transcendentals
