#pragma once

#include "core/readers/import/composer.h"

/// The layers that several formats have as one operator, written in the graph's primitives.
namespace pga::layers {

NodeId softmax(Composer& graph, NodeId input, const Axes& axes);
NodeId logSoftmax(Composer& graph, NodeId input, const Axes& axes);

/// The statistics have lost the normalised axes.
struct Normalized {
    NodeId value;
    NodeId mean;
    NodeId variance;
    NodeId inverseDeviation;
};

/// To a mean of 0 and a variance of 1 along `axes`.
Normalized standardize(Composer& graph, NodeId input, const Axes& axes, double epsilon);
/// To a mean square of 1 along `axes`. The result has no `mean`.
Normalized rmsNormalize(Composer& graph, NodeId input, const Axes& axes, Composer::Term epsilon);

/// One value for each feature.
struct FeatureStatistics {
    NodeId scale;
    NodeId offset;
    NodeId mean;
    NodeId variance;
};

/// Folds the statistics into one multiplier and one addend for each feature, as a compiler does.
NodeId batchNorm(Composer& graph, NodeId input, std::size_t featureAxis, const FeatureStatistics& statistics,
                 double epsilon);
/// `input` combined with a vector that runs along `axis`.
NodeId perFeature(Composer& graph, Function function, NodeId input, NodeId vector, std::size_t axis);

struct Extreme {
    NodeId value;
    NodeId position;
};

/// The Maximum or Minimum along `axes`, and the lowest of the `positions` at which it stands.
Extreme findExtreme(Composer& graph, NodeId input, NodeId positions, Function extreme, const Axes& axes);

/// The spatial part of `dims`, whose batch, feature and spatial dimensions in `convolution` are at `axes`.
Dims spatialSizes(const Composer& graph, const Dims& dims, const Axes& axes, const op::Convolution& convolution);

/// A kernel of [groups * inputs, outputs, ...] becomes [inputs, groups * outputs, ...].
NodeId regrouped(Composer& graph, NodeId kernel, std::int64_t groups);

/// The gradient of `forward` with respect to its input, whose spatial sizes are `sizes`. `forward` has no groups
/// unless `kernel` already holds, for each group, the features that the gradient needs.
NodeId transposedConvolution(Composer& graph, NodeId gradient, NodeId kernel, op::Convolution forward,
                             const Dims& sizes);

/// The fields of `bits` bits in each byte or word, lowest first, along the last axis.
NodeId unpackFields(Composer& graph, NodeId bytes, std::int64_t bits);

// Inputs and constants of 4-bit integers lie two to a byte, if their rows are even.
bool canBePacked(const Shape& shape);
Shape packedShapeOf(Shape shape);
/// They are signed if the bytes are.
NodeId unpackHalves(Composer& graph, NodeId bytes);

/// Refuses a window with which arithmetic on sizes could overflow, or divide by zero.
void checkWindow(const Composer& graph, const WindowDim& window);

/// Resampling to `dims`, one axis at a time, from `taps` neighbours: 1 is nearest, 2 linear and 4 cubic.
NodeId resize(Composer& graph, NodeId input, const Dims& dims, int taps);

} // namespace pga::layers
