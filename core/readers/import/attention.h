#pragma once

#include "core/readers/import/composer.h"

#include <array>

/// Scaled dot-product attention.
namespace pga::attention {

/// Each is [batch, heads, length, features].
struct Heads {
    NodeId query;
    NodeId key;
    NodeId value;
};

/// [batch, length, heads * features] becomes [batch, heads, length, features]. What has rank 4 is so already.
NodeId splitHeads(Composer& graph, NodeId input, std::int64_t heads);
NodeId joinHeads(Composer& graph, NodeId input);

/// Which keys a query sees, by their places.
struct Horizon {
    bool isCausal = false;
    std::int64_t past = 0; ///< How many keys come before the first query's own.
    std::int64_t window = -1; ///< How many of the latest keys it sees, if not all.
};

/// What is done to the products of queries and keys before the softmax.
struct Scoring {
    std::vector<NodeId> masks{}; ///< One of truth values hides scores, and one of floats is added to them.
    Horizon horizon{};
    double scale = 0; ///< Zero for one over the root of the features.
    double cap = 0; ///< A soft bound on the scores. Zero for none.

    double scaleFor(std::int64_t features) const;
};

struct Attended {
    NodeId context;
    /// Scaled, masked, capped, and after the softmax.
    std::array<NodeId, 4> scores;
};

Attended attend(Composer& graph, const Heads& heads, const Scoring& scoring);

} // namespace pga::attention
