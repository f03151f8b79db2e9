#pragma once

#include "core/explore/inspect/inspection.h"

namespace pga {

/// An operator in a roofline plot.
struct RooflinePoint {
    ModelOperatorId id;
    double intensity = 0; ///< Operations for each byte of HBM traffic. It is infinite with no traffic.
    double teraflops = 0;
    double size = 0; ///< From 0 to 1. Its square goes by the operator's time.
    Cause limit = Cause::Matmuls;
};

/// The costliest first, so that small ones are drawn on top.
std::vector<RooflinePoint> rooflinePointsOf(const Inspection& run);

struct Ceiling {
    std::string_view name;
    double teraflops = 0;
};

/// The highest first.
std::array<Ceiling, 3> ceilingsOf(const Target& target);

} // namespace pga
