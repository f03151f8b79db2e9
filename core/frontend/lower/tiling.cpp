#include "core/frontend/lower/tiling.h"

#include "core/frontend/lower/partition.h"

#include <cstdlib>
#include <functional>

namespace pga::lowering {
namespace {

/// The engines take at most four free dimensions, and one is kept for what is summed.
constexpr int maxResultLoops = 3;
constexpr int maxSummedLoops = 3;
/// Half of PSUM accumulates while the other half is emptied or used for transposes.
constexpr std::int64_t maxGroup = 4;
/// A tile this narrow costs as much as a wider one, so it takes several bands of rows.
constexpr std::int64_t tinyTile = 32;
constexpr std::int64_t fewRows = partitionCount / 8;
/// Stacking takes a DMA for each tap, so it has to save several matmuls.
constexpr std::int64_t minMatmulsPerStackedTap = 3;

class Tiler {
public:
    Tiler(const LayerPlan& plan, const Layer& layer)
        : m_plan(plan)
        , m_layer(layer)
        , m_store(layer.terms[Layer::store])
        , m_results(layer.resultLoops())
        , m_summed(layer.loopsOf(LoopRole::Summed) | layer.loopsOf(LoopRole::Tap))
    {
        if (layer.core == Core::Contraction
            || (layer.partition == Loop::None && (sharedRowLoops(layer) & m_results).empty()))
            m_tiling.summedPartition = chooseSummedPartition(plan, layer);
        for (const Loop loop : {layer.partition, m_tiling.summedPartition})
            m_tiling.extent[loop] = std::min(layer.sizes()[loop], partitionCount);
        for (const Term& term : layer.terms)
            noteAccess(term);
    }

    Tiling tileContraction() &&
    {
        const Loop partition = m_layer.partition;
        const bool leftStays = partition != Loop::None && m_layer.roleOf(partition) == LoopRole::Left;
        m_tiling.stationary = m_layer.loopsOf(leftStays ? LoopRole::Left : LoopRole::Right);
        m_tiling.moving = m_layer.loopsOf(leftStays ? LoopRole::Right : LoopRole::Left);
        const auto stationaryWidth = [&] { return operandWidth(m_results - m_tiling.moving); };
        const auto movingWidth = [&] { return operandWidth(m_results - m_tiling.stationary); };
        const auto fits = [&] {
            return resultWidth() <= movingLimit && std::max(stationaryWidth(), movingWidth()) <= widestTile;
        };

        growAll(m_layer.loopsOf(LoopRole::Tap), [&] { return fits() && movingWidth() <= widestTile / 4; });
        growResults(m_tiling.moving, fits);
        growAll(m_results - m_tiling.moving, fits);
        if (resultWidth() <= tinyTile)
            growBands(partition, maxGroup, fits);

        // The stationary operand is loaded for the whole group at once.
        const std::int64_t tileExtent = m_tiling.extent[partition];
        growBands(partition, maxGroup, [&] { return stationaryWidth() <= widestTile; });
        m_tiling.groupExtent = m_tiling.extent[partition];
        const auto chunkFits = [&] { return stationaryWidth() <= widestTile && movingWidth() <= wideTile; };
        growBands(m_tiling.summedPartition, 16, chunkFits);
        growAll(m_layer.loopsOf(LoopRole::Summed), chunkFits);
        m_tiling.extent[partition] = tileExtent;
        m_tiling.stackedTap = chooseStackedTap();
        return m_tiling;
    }

    /// The engine scans all that an instruction reads, so a tile takes nothing but the scanned loop.
    Tiling tileScan() &&
    {
        const Loop scanned = *m_layer.fixedLoops().begin();
        m_tiling.extent[scanned] = evenExtent(m_layer.sizes()[scanned], usualWidth(m_layer.partition));
        return m_tiling;
    }

    Tiling tileElementwise() &&
    {
        const Loop rows = m_tiling.summedPartition == Loop::None ? m_layer.partition : m_tiling.summedPartition;
        const LoopSet all = m_results | m_summed;
        const auto inputFits = [&] {
            return widthOf(m_layer, m_tiling.extent, all, rows) <= widestTile
                && m_tiling.extent.product(all - LoopSet::of(rows)) <= 2 * widestTile;
        };
        growAll(m_layer.loopsOf(LoopRole::Tap), inputFits);
        growAll(sharedRowLoops(m_layer), inputFits);

        const std::int64_t limit = std::max(usualWidth(rows), resultWidth());
        const auto fits = [&] { return inputFits() && resultWidth() <= limit; };
        for (const Loop loop : m_transposed)
            grow(loop, [&] { return fits() && m_tiling.extent[loop] <= partitionCount; });
        growAll(m_summed & m_contiguous, fits);
        growResults(m_results, fits);
        growAll(m_summed, fits);
        if (widthOf(m_layer, m_tiling.extent, all, rows) <= tinyTile && m_layer.core != Core::Indirect)
            growBands(rows, 32, fits);
        return m_tiling;
    }

private:
    using Test = std::function<bool()>;

    void noteAccess(const Term& term)
    {
        if (!term.touchesBuffer())
            return;
        m_single = m_single | indexLoopsOf(m_layer, term);
        const std::int64_t pitch = m_plan.pitchOf(term);
        const bool isInternal = pitch != 0 && !m_plan.isExternal(term.node);
        m_isBetweenLayers = m_isBetweenLayers || isInternal;
        for (const Loop loop : term.position.loops()) {
            const std::int64_t step = std::abs(term.position.step[loop]);
            if (step == 1)
                m_contiguous.insert(loop);
            if (step == pitch)
                m_transposed.insert(loop);
            if (isInternal && step > pitch)
                m_hopping.insert(loop);
        }
    }

    /// With few rows, starting a DMA takes longer than moving a narrow tile.
    std::int64_t usualWidth(Loop rows) const
    {
        if (!m_isBetweenLayers)
            return wideTile;
        return m_layer.sizes()[rows] <= fewRows ? widestSave : narrowTile;
    }

    std::int64_t resultWidth() const
    {
        const LoopBox tile{.count = m_tiling.extent, .partition = m_layer.partition};
        return saturatingProduct(tile.count.product(m_results - LoopSet::of(tile.partition)), tile.bands());
    }

    std::int64_t operandWidth(LoopSet resultLoops) const
    {
        return widthOf(m_layer, m_tiling.extent, resultLoops | m_summed, m_tiling.summedPartition);
    }

    bool hasRoomFor(Loop loop) const
    {
        const bool isResult = m_results.contains(loop);
        int used = 0;
        for (const Loop other : (isResult ? m_results : m_summed) - LoopSet::of(loop))
            used += m_tiling.extent[other] > 1 && other != m_layer.partition ? 1 : 0;
        return used < (isResult ? maxResultLoops : maxSummedLoops);
    }

    /// The largest extent up to `limit`, in steps of `unit`, for which `fits` holds; at least the present one.
    std::int64_t largest(Loop loop, std::int64_t unit, std::int64_t limit, const Test& fits)
    {
        std::int64_t low = m_tiling.extent[loop] / unit;
        std::int64_t high = limit / unit;
        while (low < high) {
            const std::int64_t middle = (low + high + 1) / 2;
            m_tiling.extent[loop] = middle * unit;
            if (fits())
                low = middle;
            else
                high = middle - 1;
        }
        return low * unit;
    }

    void grow(Loop loop, const Test& fits)
    {
        if (loop == m_layer.partition || loop == m_tiling.summedPartition || (m_single | m_hopping).contains(loop)
            || !hasRoomFor(loop))
            return;
        const std::int64_t size = m_layer.sizes()[loop];
        m_tiling.extent[loop] = evenExtent(size, largest(loop, 1, std::min(size, widestTile), fits));
    }

    /// Innermost first, so that what is stored is contiguous.
    void growAll(LoopSet loops, const Test& fits)
    {
        LoopList list = loops.filter(m_layer.order());
        if (!(loops & m_store.position.loops()).empty())
            list = m_store.position.byStep(list);
        std::ranges::reverse(list);
        for (const Loop loop : list)
            grow(loop, fits);
    }

    void growResults(LoopSet loops, const Test& fits)
    {
        growAll(loops, fits);
        if (widthOf(m_layer, m_tiling.extent, m_results | m_layer.loopsOf(LoopRole::Tap), m_layer.partition)
            <= tinyTile) {
            m_hopping = m_hopping - loops;
            growAll(loops, fits);
        }
    }

    Loop chooseStackedTap() const
    {
        const std::int64_t features = m_layer.sizes()[m_tiling.summedPartition];
        if (features > fewRows || resultWidth() < partitionCount)
            return Loop::None;
        const LoopSet taps = m_layer.loopsOf(LoopRole::Tap);
        Loop best = Loop::None;
        for (const Loop tap : taps.filter(m_layer.order())) {
            const std::int64_t size = m_layer.sizes()[tap];
            if (size > m_layer.sizes()[best] && size == m_tiling.extent[tap] && size * features <= partitionCount
                && m_tiling.extent.product(taps) >= size * minMatmulsPerStackedTap)
                best = tap;
        }
        return best;
    }

    void growBands(Loop loop, std::int64_t maxBands, const Test& fits)
    {
        const std::int64_t body = m_layer.sizes()[loop] / partitionCount * partitionCount;
        if (body > partitionCount) {
            const std::int64_t limit = std::min(body, maxBands * partitionCount);
            m_tiling.extent[loop] = evenExtent(body, largest(loop, partitionCount, limit, fits));
        }
    }

    const LayerPlan& m_plan;
    const Layer& m_layer;
    const Term& m_store;
    LoopSet m_results;
    LoopSet m_summed;
    LoopSet m_single; // Loops that a tile takes one step of.
    // Loops that hop between the rows of a tensor between layers. A split would cut such an access into one copy a
    // step, so tiles take one step of these too, unless that leaves them tiny.
    LoopSet m_hopping;
    LoopSet m_contiguous;
    LoopSet m_transposed;
    bool m_isBetweenLayers = false;
    Tiling m_tiling;
};

} // namespace

Tiling chooseTiling(const LayerPlan& plan, const Layer& layer)
{
    Tiler tiler(plan, layer);
    if (layer.core == Core::Scan)
        return std::move(tiler).tileScan();
    return layer.core == Core::Contraction ? std::move(tiler).tileContraction() : std::move(tiler).tileElementwise();
}

std::int64_t widthOf(const Layer& layer, const PerLoop& extent, LoopSet loops, Loop partition)
{
    PerLoop covered = extent;
    covered[partition] = ceilDiv(extent[partition], partitionCount);
    for (const Term& term : layer.terms) {
        for (const WindowAxis& axis : term.window) {
            if (!loops.contains(axis.output))
                continue;
            covered[axis.output] = (extent[axis.output] - 1) * axis.dim.stride
                + (std::exchange(covered[axis.tap], 1) - 1) * axis.dim.windowDilation + 1;
        }
    }
    return covered.product(loops);
}

} // namespace pga::lowering
