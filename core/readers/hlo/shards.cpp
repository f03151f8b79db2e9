#include "core/readers/hlo/shards.h"

namespace pga::hlo {

std::optional<Value> Shards::import(const Site& site)
{
    const std::string& target = site.instruction.detail;
    const bool enters = target == "xla.sdy.GlobalToLocalShape" || target == "SPMDFullToShardShape";
    if (!enters && target != "xla.sdy.LocalToGlobalShape" && target != "SPMDShardToFullShape")
        return std::nullopt;
    const std::vector<NodeId> arrays = site.arrays();
    return site.fill(site.type, [&, next = std::size_t{0}](const Shape& shape) mutable {
        if (next == arrays.size() || site.graph.rankOf(arrays[next]) != shape.rank())
            site.graph.refuse("the shards do not match the whole arrays");
        const NodeId array = arrays[next++];
        return enters ? toShard(site.graph, array, shape.dims) : toWhole(site.graph, array, shape.dims);
    });
}

NodeId Shards::shardIn(NodeId whole) const
{
    const auto found = m_shardIn.find(whole);
    return found == m_shardIn.end() ? whole : found->second;
}

NodeId Shards::toShard(Composer& graph, NodeId whole, const Dims& dims) const
{
    if (graph.dimsOf(shardIn(whole)) == dims)
        return shardIn(whole);
    std::vector<SliceDim> ranges(dims.size());
    std::ranges::transform(dims, ranges.begin(), [](std::int64_t size) { return SliceDim{0, size, 1}; });
    return graph.slice(whole, std::move(ranges));
}

NodeId Shards::toWhole(Composer& graph, NodeId shard, const Dims& dims)
{
    Dims devices = graph.dimsOf(shard);
    for (std::size_t axis = 0; axis < dims.size(); ++axis)
        devices[axis] = dims[axis] / std::max<std::int64_t>(devices[axis], 1);
    const NodeId whole = graph.tile(shard, devices);
    m_shardIn[whole] = shard;
    return whole;
}

} // namespace pga::hlo
