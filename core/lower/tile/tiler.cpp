#include "core/lower/tile/tiler.h"

#include "core/lower/emit/evaluator.h"

#include <cstdlib>
#include <functional>

namespace pga::lowering {
namespace {

/// The engines take at most four free dimensions, and one is kept for what is summed.
constexpr int maxResultLoops = 3;
constexpr int maxSummedLoops = 3;
constexpr std::int64_t maxChunkBands = 16;
constexpr std::int64_t maxTileBands = 32;
/// A tile this narrow costs as much as a wider one.
constexpr std::int64_t tinyTile = 32;
constexpr std::int64_t fewTiles = 4;
constexpr std::int64_t fewRows = partitionCount / 8;

/// How far a tile grows. A larger one takes fewer instructions, but what was one number in each partition, and free to
/// apply, becomes an operand of its own.
enum class Growth : std::uint8_t {
    OneRow, ///< One step of each loop along which a reduction's result changes.
    Narrow, ///< One band, half as wide as usual.
    OneBand,
    ManyBands,
    ManyIndices, ///< One band, which several indirect DMAs fill.
};

/// Whether a tile may take stretches of a tensor between layers that lie far apart. A piece holds all that is between.
enum class Spread : std::uint8_t { Compact, Scattered };

/// Whether none of its tensors could stay on chip.
bool standsAlone(const Layer& layer)
{
    return std::ranges::none_of(
        layer.terms, [](const Term& term) { return term.touchesBuffer() && term.storage.isBetweenLayers(); });
}

/// At least one bank is left to be emptied, or used for transposes. A group is also what a layer takes from the last
/// and hands to the next at a time, so only one that stands alone gains from more than four.
std::int64_t groupOf(const Layer& layer, const Target& target)
{
    constexpr std::int64_t usual = 4;
    return std::clamp<std::int64_t>(target.psumBanks - 1, 1,
                                    standsAlone(layer) ? std::max(usual, target.psumBanks / 2) : usual);
}

/// How large a target lets tiles be.
struct TileLimits {
    TileLimits(const Layer& layer, const Target& target)
        : moving(movingLimitOf(target))
        , group(groupOf(layer, target))
        , widest(std::clamp(target.sbufBytes.value / 16, narrowTile, widestTile))
        , wide(std::min(wideTile, widest))
    {
    }

    std::int64_t moving;
    std::int64_t group; ///< The banks that accumulate together.
    /// A small SBUF must still hold four float32 tiles.
    std::int64_t widest;
    std::int64_t wide;
};

class Tiler {
public:
    Tiler(const Layer& layer, const Tiling& choice, const TileLimits& limits, Spread spread)
        : m_layer(layer)
        , m_limits(limits)
        , m_store(layer.terms[Layer::store])
        , m_results(layer.resultLoops())
        , m_summed(layer.summedLoops())
        , m_spread(spread)
        , m_tiling(choice)
        , m_extent(m_tiling.extent)
    {
        for (const Rows& rows : {choice.rows, choice.summedRows}) {
            m_extent[rows.loop] = std::min(layer.sizes()[rows.loop], rows.height);
            m_extent[rows.nested] = layer.sizes()[rows.nested];
            m_single = m_single | rows.loops();
        }
        for (const Term& term : layer.terms)
            noteAccess(term);
    }

    Tiling tileContraction(std::int64_t groupBands) &&
    {
        const LoopSet moving = m_tiling.movingLoops(m_layer);
        const LoopSet stationary = m_tiling.stationaryLoops(m_layer);
        const auto stationaryWidth = [&] { return operandWidth(m_results - moving) * diagonalFactor(); };
        const auto movingWidth = [&] { return operandWidth(m_results - stationary); };
        const auto operandsFit = [&] { return std::max(stationaryWidth(), movingWidth()) <= m_limits.widest; };
        const auto fits = [&] { return resultWidth() <= m_limits.moving && operandsFit(); };

        growAll(m_layer.loopsOf(LoopRole::Tap),
                [&] { return stationaryWidth() <= 2 * m_limits.widest && movingWidth() <= m_limits.widest / 4; });
        const std::int64_t widest = std::max(stationaryWidth(), m_limits.widest);
        growResults(moving, [&] {
            return resultWidth() <= m_limits.moving && movingWidth() <= m_limits.widest && stationaryWidth() <= widest;
        });
        growAll(m_results - moving, fits);
        if (resultWidth() <= tinyTile && !m_tiling.isDiagonal())
            growBands(m_tiling.rows, m_limits.group, fits);

        // The operands are loaded for the whole group at once.
        const PerLoop tile = m_extent;
        if (!m_tiling.isDiagonal())
            growBands(m_tiling.rows, groupBands, operandsFit);
        if (m_extent == tile && m_layer.windowLoops().contains(m_tiling.summedRows.loop))
            growGroupAlong(moving, [&] { return movingWidth() <= m_limits.widest; });
        m_tiling.group = m_extent;
        const auto chunkFits = [&] { return stationaryWidth() <= m_limits.widest && movingWidth() <= m_limits.wide; };
        if (!m_tiling.isDiagonal())
            growBands(m_tiling.summedRows, maxChunkBands, chunkFits);
        growAll(m_layer.loopsOf(LoopRole::Summed), chunkFits);
        for (const Loop loop : m_results)
            m_extent[loop] = tile[loop];
        return m_tiling;
    }

    /// The engine scans all that an instruction reads, so a tile takes nothing but the scanned loop.
    Tiling tileScan() &&
    {
        const Loop scanned = *m_layer.fixedLoops().begin();
        m_extent[scanned] = evenExtent(m_layer.sizes()[scanned], usualWidth(m_tiling.rows));
        return m_tiling;
    }

    Tiling tileElementwise(Growth growth) &&
    {
        const Rows rows = m_tiling.summedRows == Rows() ? m_tiling.rows : m_tiling.summedRows;
        const LoopSet all = m_results | m_summed;
        const LoopSet shared = m_layer.sharedRowLoops();
        const auto inputWidth = [&] { return widthOf(m_layer, {.count = m_extent, .rows = rows}, all); };
        const auto inputFits = [&] {
            return inputWidth() <= m_limits.widest && m_extent.product(all - rows.loops()) <= 2 * m_limits.widest;
        };
        if (growth == Growth::ManyIndices)
            m_single = rows.loops();
        if (growth == Growth::OneRow)
            m_single = m_single | (m_results - shared);
        growAll(m_layer.loopsOf(LoopRole::Tap), inputFits);
        // A row that has to be cut anyway is cut small, so that its passes overlap.
        const std::int64_t rowLimit =
            m_layer.sizes().product(shared) <= m_limits.widest ? m_limits.widest : m_limits.wide;
        growAll(shared, [&] { return inputFits() && inputWidth() <= rowLimit; });

        const std::int64_t limit = std::max(usualWidth(rows) / (growth == Growth::Narrow ? 2 : 1), resultWidth());
        const auto fits = [&] { return inputFits() && resultWidth() <= limit; };
        for (const Loop loop : m_transposed - shared)
            grow(loop, [&] { return fits() && m_extent[loop] <= partitionCount; });
        growAll((m_summed & m_contiguous) - shared, fits);
        growResults(m_results - shared, fits);
        growAll(m_summed - shared, fits);
        if (growth == Growth::ManyBands && inputWidth() <= partitionCount)
            growBands(rows, maxTileBands, fits);
        return m_tiling;
    }

private:
    using Test = std::function<bool()>;

    void noteAccess(const Term& term)
    {
        if (!term.touchesBuffer())
            return;
        m_single = m_single | m_layer.indexLoopsOf(term);
        m_isBetweenLayers = m_isBetweenLayers || term.storage.isBetweenLayers();
        const std::int64_t pitch = term.storage.pitch;
        for (const Loop loop : term.position.loops()) {
            const std::int64_t step = std::abs(term.position.step[loop]);
            if (step == 1)
                m_contiguous.insert(loop);
            if (step == pitch)
                m_transposed.insert(loop);
            if (pitch != 0 && !term.storage.isGiven && step > pitch)
                m_hopping.insert(loop);
        }
    }

    /// With few rows, starting a DMA takes longer than moving a narrow tile.
    std::int64_t usualWidth(const Rows& rows) const
    {
        if (!m_isBetweenLayers)
            return m_limits.wide;
        return m_layer.whole(rows).partitions() <= fewRows ? widestSave : narrowTile;
    }

    std::int64_t resultWidth() const
    {
        return LoopBox{.count = m_extent, .rows = m_tiling.rows}.pinned(m_summed).width();
    }

    std::int64_t operandWidth(LoopSet resultLoops) const
    {
        const LoopBox box{.count = m_extent, .rows = m_tiling.summedRows};
        return widthOf(m_layer, box, resultLoops | m_summed | LoopSet::of(box.rows.loop));
    }

    /// How much wider the zeros make a stationary tile.
    std::int64_t diagonalFactor() const
    {
        if (!m_tiling.isDiagonal())
            return 1;
        const LoopBox box{.count = m_extent, .rows = m_tiling.rows};
        return m_tiling.rows == m_tiling.summedRows ? box.partitions() : box.bandSteps();
    }

    bool staysCompact(Loop growing) const
    {
        return m_spread == Spread::Scattered || std::ranges::all_of(m_layer.terms, [&](const Term& term) {
                   if (!term.storage.isBetweenLayers() || term.storage.isOpen
                       || std::abs(term.position.step[growing]) <= 1
                       || !(term.loops & m_layer.loopsOf(LoopRole::Halo)).empty())
                       return true;
                   const bool isContracted = m_layer.core == Core::Contraction && term.isOperand;
                   return !isScattered(term.position, term.storage,
                                       {.count = m_extent, .rows = isContracted ? m_tiling.summedRows : m_tiling.rows});
               });
    }

    bool hasRoomFor(Loop loop) const
    {
        const bool isResult = m_results.contains(loop);
        int used = 0;
        for (const Loop other : (isResult ? m_results : m_summed) - LoopSet::of(loop) - m_tiling.rows.loops())
            used += m_extent[other] > 1 ? 1 : 0;
        return used < (isResult ? maxResultLoops : maxSummedLoops);
    }

    /// The largest extent up to `limit`, in steps of `unit`, for which `fits` holds; at least the present one.
    std::int64_t largest(Loop loop, std::int64_t unit, std::int64_t limit, const Test& fits)
    {
        std::int64_t low = m_extent[loop] / unit;
        std::int64_t high = limit / unit;
        for (std::int64_t tried = high; low < high; tried = (low + high + 1) / 2) {
            m_extent[loop] = tried * unit;
            if (fits())
                low = tried;
            else
                high = tried - 1;
        }
        return low * unit;
    }

    void grow(Loop loop, const Test& fits)
    {
        if ((m_single | m_hopping).contains(loop) || !hasRoomFor(loop))
            return;
        const std::int64_t size = m_layer.sizes()[loop];
        const std::int64_t limit =
            largest(loop, 1, std::min(size, m_limits.widest), [&] { return fits() && staysCompact(loop); });
        const std::int64_t unit = m_isBetweenLayers ? unitOf(loop, limit) : 1;
        m_extent[loop] = unit == 1 ? evenExtent(size, limit) : evenPart(ceilDiv(size, unit), limit / unit) * unit;
    }

    /// Tiles end where a neighbour's do: with a row, or with a band if it has this loop on its partitions.
    std::int64_t unitOf(Loop loop, std::int64_t limit) const
    {
        const std::int64_t size = m_layer.sizes()[loop];
        const std::int64_t grain = m_layer.grainOf(loop);
        if (grain > 1 && grain <= limit && size % grain == 0 && size % partitionCount != 0)
            return grain;
        return limit >= 2 * partitionCount && size > limit && !m_layer.windowLoops().contains(loop) ? partitionCount
                                                                                                    : 1;
    }

    /// Innermost first, so that what is stored is contiguous.
    LoopList innermostFirst(LoopSet loops) const
    {
        LoopList list = loops.filter(m_layer.order());
        if (!(loops & m_store.position.loops()).empty())
            list = m_store.position.byStep(list);
        std::ranges::reverse(list);
        return list;
    }

    void growAll(LoopSet loops, const Test& fits)
    {
        for (const Loop loop : innermostFirst(loops))
            grow(loop, fits);
    }

    void growResults(LoopSet loops, const Test& fits)
    {
        growAll(loops, fits);
        const LoopBox tile{.count = m_extent, .rows = m_tiling.rows};
        if (!(m_hopping & loops).empty()
            && widthOf(m_layer, tile, m_results | m_layer.loopsOf(LoopRole::Tap)) <= tinyTile) {
            m_hopping = m_hopping - loops;
            growAll(loops, fits);
        }
    }

    /// Several tiles share the DMAs, and the halo, of a window that is dealt out to the partitions.
    void growGroupAlong(LoopSet loops, const Test& fits)
    {
        std::int64_t tiles = 1;
        for (const Loop loop : innermostFirst(loops - m_single - m_hopping)) {
            const std::int64_t unit = m_extent[loop];
            const std::int64_t pieces = ceilDiv(m_layer.sizes()[loop], unit);
            const std::int64_t taken =
                largest(loop, unit, std::min(pieces, m_limits.group / tiles) * unit, fits) / unit;
            m_extent[loop] = std::min(taken * unit, m_layer.sizes()[loop]);
            tiles *= taken;
        }
    }

    void growBands(const Rows& rows, std::int64_t maxBands, const Test& fits)
    {
        const std::int64_t bands = m_layer.sizes()[rows.loop] / rows.height;
        if (std::min(bands, maxBands) > 1) {
            const std::int64_t most =
                largest(rows.loop, rows.height, std::min(bands, maxBands) * rows.height, fits) / rows.height;
            m_extent[rows.loop] = evenPart(bands, most) * rows.height;
        }
    }

    const Layer& m_layer;
    const TileLimits& m_limits;
    const Term& m_store;
    LoopSet m_results;
    LoopSet m_summed;

    LoopSet m_single; // Loops that do not grow.
    // Loops that hop between the rows of a tensor between layers. A split would cut such an access into one copy a
    // step, so tiles take one step of these too, unless that leaves them tiny.
    LoopSet m_hopping;
    LoopSet m_contiguous;
    LoopSet m_transposed;
    bool m_isBetweenLayers = false;
    Spread m_spread;
    Tiling m_tiling;
    PerLoop& m_extent;
};

std::vector<Tiling> contractionTilings(const Layer& layer, const Tiling& choice, const TileLimits& limits,
                                       Spread spread)
{
    std::vector tilings{Tiler(layer, choice, limits, spread).tileContraction(limits.group)};
    // A layer that makes the stationary operand a band of rows at a time is best followed a band at a time.
    const Term& contraction = layer.terms[layer.find(TermKind::Contraction)];
    if (layer.terms[contraction.operands[choice.leftStays(layer) ? 0 : 1]].storage.isBetweenLayers())
        tilings.push_back(Tiler(layer, choice, limits, spread).tileContraction(1));
    return tilings;
}

std::vector<Tiling> elementwiseTilings(const Layer& layer, const Tiling& choice, const TileLimits& limits,
                                       Spread spread)
{
    const auto grown = [&](Growth growth) { return Tiler(layer, choice, limits, spread).tileElementwise(growth); };
    // BNStats takes one row at a time, and so does the accumulator.
    if (layer.find(TermKind::Statistics).valid())
        return {grown(Growth::OneRow)};
    std::vector tilings{grown(Growth::OneBand), grown(Growth::ManyBands)};
    if (!layer.sharedRowLoops().empty())
        tilings.push_back(grown(Growth::OneRow));
    if (choice.summedRows == Rows()
        && std::ranges::any_of(layer.terms, [&](const Term& term) { return sumsAnActivation(layer, term); })) {
        tilings.push_back(grown(Growth::OneRow));
        tilings.back().usesAccumulator = true;
    }
    // A layer between two others has narrow tiles anyway. With few wide ones, little overlaps. A price sees only some
    // of that, so the narrow ones come first and win a tie.
    if (standsAlone(layer) && layer.whole(choice.rows).width() <= fewTiles * limits.wide)
        tilings.insert(tilings.begin(), grown(Growth::Narrow));
    const Term& value = layer.terms[layer.terms[Layer::store].operands.front()];
    if (standsAlone(layer) && layer.onlyCopies() && value.storage.isGiven
        && layer.sizes().product(layer.resultLoops()) <= wideTile) {
        tilings.push_back(grown(Growth::OneBand));
        tilings.back().staysInHbm = true;
    }
    if (layer.core == Core::Indirect && layer.find(TermKind::Gather).valid()
        && layer.indexLoopsOf(layer.terms[layer.find(TermKind::Gather)]).contains(choice.rows.loop))
        tilings.push_back(grown(Growth::ManyIndices));
    return tilings;
}

} // namespace

std::vector<Tiling> sizedTilings(const Layer& layer, const Tiling& choice, const Target& target)
{
    const TileLimits limits(layer, target);
    std::vector<Tiling> tilings;
    const auto add = [&](const Tiling& tiling) {
        const auto isSame = [&](const Tiling& other) {
            return other.extent == tiling.extent && other.group == tiling.group
                && other.usesAccumulator == tiling.usesAccumulator && other.staysInHbm == tiling.staysInHbm;
        };
        // The engines share the taps of one chunk.
        const bool hasOneChunk =
            tiling.extent.product(layer.summedLoops()) == layer.sizes().product(layer.summedLoops());
        if (std::ranges::none_of(tilings, isSame) && (tiling.vectorTaps == 0 || hasOneChunk))
            tilings.push_back(tiling);
    };
    for (const Spread spread : {Spread::Compact, Spread::Scattered}) {
        if (layer.core == Core::Scan)
            add(Tiler(layer, choice, limits, spread).tileScan());
        else
            std::ranges::for_each((layer.core == Core::Contraction ? contractionTilings
                                                                   : elementwiseTilings)(layer, choice, limits, spread),
                                  add);
    }
    return tilings;
}

} // namespace pga::lowering
