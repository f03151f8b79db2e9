// Dots, plain and otherwise.

#include "core/readers/hlo/site.h"

#include "core/readers/import/block_scales.h"
#include "core/readers/import/grouped_dot.h"

namespace pga::hlo {
namespace {

op::Dot dotAxesOf(const Site& site)
{
    return {site.axes(Key::LhsBatch), site.axes(Key::RhsBatch), site.axes(Key::LhsContracting),
            site.axes(Key::RhsContracting)};
}

} // namespace

Value importDot(const Site& site)
{
    return site.graph.dot(site.array(0), site.array(1), dotAxesOf(site), site.dtype());
}

/// Operands: left, right, the sizes of the groups.
Value importRaggedDot(const Site& site)
{
    const Axes groupAxes = site.axes(Key::RhsGroup);
    const Dims sizes = site.graph.dimsOf(site.array(2));
    const GroupedDot grouped{dotAxesOf(site), site.axis(Key::LhsRagged),
                             groupAxes.empty() ? std::nullopt : std::optional(groupAxes.front()),
                             sizes.empty() ? 0 : sizes.back()};
    return groupedDot(site.graph, site.array(0), site.array(1), grouped, site.dtype());
}

Value scaledDot(const Site& site, const op::Dot& dot)
{
    const NodeId left = timesBlockScales(site.graph, site.array(0), site.array(2));
    const NodeId right = timesBlockScales(site.graph, site.array(1), site.array(3));
    return site.graph.dot(left, right, dot, site.dtype());
}

Value importScaledDot(const Site& site)
{
    return scaledDot(site, dotAxesOf(site));
}

} // namespace pga::hlo
