#pragma once

#include "core/readers/hlo/site.h"

namespace pga::hlo {

/// The custom calls around a shard_map, which lead from whole arrays to one device's shards and back. They are views,
/// and cost nothing.
class Shards {
public:
    /// Nothing for any other instruction.
    std::optional<Value> import(const Site& site);

    /// The shard that a whole array was made from; any other node as it is.
    NodeId shardIn(NodeId whole) const;
    void forgetFrom(NodeId first) { m_shardIn.erase(m_shardIn.lower_bound(first), m_shardIn.end()); }

private:
    NodeId toShard(Composer& graph, NodeId whole, const Dims& dims) const;
    NodeId toWhole(Composer& graph, NodeId shard, const Dims& dims);

    std::map<NodeId, NodeId> m_shardIn;
};

} // namespace pga::hlo
