#pragma once

#include "core/readers/import/composer.h"

/// The activations and other elementwise operators that several formats have, and that take more than one primitive.
namespace pga::pointwise {

/// It has the divisor's sign.
NodeId floorMod(Composer& graph, NodeId dividend, NodeId divisor);
NodeId clamp(Composer& graph, NodeId x, std::optional<Composer::Term> low, std::optional<Composer::Term> high);
NodeId isNan(Composer& graph, NodeId x);
NodeId isInfinite(Composer& graph, NodeId x);

NodeId leakyRelu(Composer& graph, NodeId x, double slope);
NodeId parametricRelu(Composer& graph, NodeId x, NodeId slopes);
NodeId thresholded(Composer& graph, NodeId x, double threshold, double otherwise);
NodeId hardSigmoid(Composer& graph, NodeId x, double slope = 1.0 / 6, double offset = 0.5);
NodeId hardSwish(Composer& graph, NodeId x);

/// scale × (x, or below zero alpha × (exp(inputScale × x) - 1))
struct ExponentialUnit {
    double alpha = 1;
    double scale = 1;
    double inputScale = 1;
};
constexpr ExponentialUnit selu{.alpha = 1.67326, .scale = 1.0507};

NodeId exponentialUnit(Composer& graph, NodeId x, const ExponentialUnit& unit);
NodeId celu(Composer& graph, NodeId x, double alpha);

struct Dropped {
    NodeId value;
    NodeId kept;
};

/// As in training.
Dropped dropout(Composer& graph, NodeId x, double ratio);

} // namespace pga::pointwise
