#pragma once

#include "core/lower/tile/tiled_plan.h"

namespace pga::lowering {

struct SectionStart {
    NodeId node; ///< The first that it computes.
    /// Buffers of earlier sections that it reads many times, such as a mask. It reads copies, which can stay on chip.
    std::vector<NodeId> copied{};
};

/// The nodes, in ascending order, before which a section should end. Where a large model repeats itself, as a
/// transformer does layer by layer, every few repeats are a section, so that later stages work one out for all. That is
/// done only where the barriers cost next to nothing.
std::vector<NodeId> sectionCutsOf(const TiledPlan& tiled, const Target& target);

/// The sections that begin at such nodes.
std::vector<SectionStart> sectionsFrom(std::span<const NodeId> nodes, const TiledPlan& tiled, const Target& target);

} // namespace pga::lowering
