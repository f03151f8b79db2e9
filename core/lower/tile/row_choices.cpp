#include "core/lower/tile/row_choices.h"

#include "core/lower/emit/matmuls.h"
#include "core/machine/cost/peak_rates.h"

#include <cstdlib>

namespace pga::lowering {
namespace {

constexpr std::int64_t fewResults = wideTile;
constexpr std::size_t maxPlainRows = 3;
constexpr std::size_t maxNestedRows = 2;

/// The share of the partitions that rows keep busy, in parts of 1024.
std::int64_t fillOf(const Layer& layer, const Rows& rows)
{
    const LoopBox whole = layer.whole(rows);
    return scaled(whole.count[rows.loop], 1024 / partitionCount * whole.count[rows.nested], whole.bands());
}

Loop longestOf(const Layer& layer, LoopSet loops)
{
    const LoopList list = loops.filter(layer.order());
    return list.empty() ? Loop::None : std::ranges::max(list, {}, [&](Loop loop) { return layer.sizes()[loop]; });
}

class RowLister {
public:
    explicit RowLister(const Layer& layer)
        : m_layer(layer)
        , m_window(layer.find(TermKind::Window))
        , m_windowLoops(layer.windowLoops())
    {
        for (const Term& term : layer.terms) {
            if (!term.touchesBuffer())
                continue;
            m_indexLoops = m_indexLoops | layer.indexLoopsOf(term);
            for (const Loop loop : term.position.loops())
                m_bufferRows.insert(term.position.step[loop] == term.storage.pitch ? loop : Loop::None);
        }
    }

    std::vector<Tiling> listForContraction() &&
    {
        std::vector<Rows> results = among(m_layer.loopsOf(LoopRole::Right));
        if (results.empty())
            results.emplace_back();
        for (const Rows& rows : among(m_layer.loopsOf(LoopRole::Left)))
            results.push_back(rows);
        std::vector<Rows> summed = among(m_layer.loopsOf(LoopRole::Summed));
        if (summed.empty())
            summed.emplace_back();
        if (const auto scaling = microscalingOf(m_layer);
            scaling && std::ranges::count(summed, scaling->summedRows) == 0)
            summed.push_back(scaling->summedRows);
        const Loop feature = longestOf(m_layer, m_layer.loopsOf(LoopRole::Summed));
        // The outermost tap leaves the longest runs, and the longest tap fills the most partitions.
        const LoopList taps = (m_layer.loopsOf(LoopRole::Tap) & m_windowLoops).filter(m_layer.order());
        for (const Loop tap : taps) {
            if (m_layer.sizes()[feature] <= enoughRows
                && (tap == taps.front() || m_layer.sizes()[tap] > m_layer.sizes()[taps.front()]))
                summed.push_back(Rows::nesting(tap, feature, m_layer.sizes()[feature]));
        }
        for (const Rows& rows : results) {
            for (const Rows& summedRows : summed)
                add({rows, summedRows}, summedRows);
        }
        addDiagonals(feature);
        return std::move(m_choices);
    }

    std::vector<Tiling> listForOthers() &&
    {
        const LoopSet loops = m_layer.resultLoops() - m_layer.fixedLoops() - m_layer.sharedRowLoops();
        for (const Rows& rows : among(loops))
            add({rows}, rows);
        if (m_choices.empty() || m_layer.sizes().product(loops) <= wideTile)
            add({}, {});
        if (reducesToFew(m_layer)) {
            for (const Rows& rows : among(m_layer.loopsOf(LoopRole::Summed) - m_layer.sharedRowLoops()))
                add({{}, rows}, rows);
        }
        return std::move(m_choices);
    }

private:
    /// The fullest rows that `loops` give, and those that a buffer already has.
    std::vector<Rows> among(LoopSet loops) const
    {
        std::vector<Rows> plain;
        std::vector<Rows> nested;
        for (const Loop loop : loops.filter(m_layer.order())) {
            const std::int64_t size = m_layer.sizes()[loop];
            if (size == 1)
                continue;
            plain.push_back({loop});
            for (const Loop outer : (loops - LoopSet::of(loop)).filter(m_layer.order())) {
                if (size <= enoughRows && m_layer.sizes()[outer] > 1 && !m_windowLoops.contains(loop))
                    nested.push_back(Rows::nesting(outer, loop, size));
            }
        }
        keepBest(plain, maxPlainRows);
        // Nesting is for where the loop that the buffers suggest leaves many partitions idle.
        std::erase_if(nested, [&](const Rows& rows) {
            return !canNest(rows) || 4 * fillOf(m_layer, rows) < 5 * fillOf(m_layer, plain.front());
        });
        keepBest(nested, maxNestedRows);
        plain.insert(plain.end(), nested.begin(), nested.end());
        return plain;
    }

    void keepBest(std::vector<Rows>& list, std::size_t count) const
    {
        const auto rank = [&](const Rows& rows) {
            const Loop inner = rows.nested == Loop::None ? rows.loop : rows.nested;
            return std::tuple(m_bufferRows.contains(inner), fillOf(m_layer, rows) / 256, leavesRunFree(rows),
                              fillOf(m_layer, rows));
        };
        std::ranges::stable_sort(list, std::greater(), rank);
        list.resize(std::min(list.size(), count));
    }

    /// Whether the rows leave the contiguous loop of the stored result free.
    bool leavesRunFree(const Rows& rows) const
    {
        const PerLoop& step = m_layer.terms[Layer::store].position.step;
        return std::abs(step[rows.loop]) != 1 && std::abs(step[rows.nested]) != 1;
    }

    /// An indirect DMA takes one index for each partition, and an Iota one step from each partition to the next.
    bool canNest(const Rows& rows) const
    {
        const auto countsUnevenly = [&](const Term& term) {
            return term.kind == TermKind::Iota
                && term.position.step[rows.loop] != term.position.step[rows.nested] * m_layer.sizes()[rows.nested];
        };
        return (rows.loops() & m_indexLoops).empty() && std::ranges::none_of(m_layer.terms, countsUnevenly);
    }

    /// Adds a choice for each way in which its window, if it has one, can be brought across `windowRows`.
    void add(Tiling tiling, const Rows& windowRows)
    {
        if (!m_windowLoops.contains(windowRows.loop)) {
            m_choices.push_back(tiling);
            return;
        }
        const Term& window = m_layer.terms[m_window];
        if (std::ranges::any_of(window.window, [](const WindowAxis& axis) { return axis.inputDilation > 1; }))
            return;
        if (loadBeneath(m_layer, window))
            m_choices.push_back(tiling);
        tiling.stacksOnChip = true;
        if (windowRows.nested != Loop::None)
            m_choices.push_back(tiling);
    }

    void addDiagonals(Loop feature)
    {
        if (m_layer.find(TermKind::Gather).valid())
            return;
        const Loop column = longestOf(m_layer, m_layer.loopsOf(LoopRole::Right));
        const Loop batch = longestOf(m_layer, m_layer.loopsOf(LoopRole::Batch));
        const bool isDepthwise = batch != Loop::None && column == Loop::None && feature == Loop::None;
        if (isDepthwise)
            addDepthwise({batch});
        else if (batch != Loop::None)
            addDiagonal(batch, column, feature);

        // Stretches of an image, or rows of a matrix, meet the same weights.
        const Loop stretch = stretchLoopOf(m_layer);
        if (stretch == Loop::None)
            return;
        if (isDepthwise)
            addDepthwise(Rows::nesting(stretch, batch, m_layer.sizes()[batch]));
        else
            addDiagonal(stretch, column, feature);
    }

    void addDiagonal(Loop loop, Loop column, Loop feature)
    {
        const std::int64_t height = partitionCount / std::max(m_layer.sizes()[column], m_layer.sizes()[feature]);
        const Tiling tiling{{loop, column, height}, {loop, feature, height}};
        if (height > 1 && (column == Loop::None || canNest(tiling.rows))
            && (feature == Loop::None || canNest(tiling.summedRows)))
            add(tiling, tiling.summedRows);
    }

    /// The Tensor and Vector engines can share its taps in any proportion.
    void addDepthwise(const Rows& rows)
    {
        if (rows.nested != Loop::None && !canNest(rows))
            return;
        const std::int64_t taps = std::min(m_layer.sizes().product(m_layer.summedLoops()), Shape::maxElements);
        std::int64_t last = -1;
        for (const std::int64_t sixths : {0, 2, 3, 4, 6}) {
            if (const std::int64_t onVector = (taps * sixths + 3) / 6; std::exchange(last, onVector) != onVector)
                add({.rows = rows, .summedRows = rows, .vectorTaps = onVector}, rows);
        }
    }

    const Layer& m_layer;
    TermId m_window;
    LoopSet m_windowLoops;
    LoopSet m_indexLoops;
    LoopSet m_bufferRows;
    std::vector<Tiling> m_choices;
};

} // namespace

std::vector<Tiling> rowChoicesOf(const Layer& layer)
{
    return layer.core == Core::Contraction ? RowLister(layer).listForContraction() : RowLister(layer).listForOthers();
}

bool reducesToFew(const Layer& layer)
{
    // A reduction whose result is used beneath another one has to keep its rows on partitions.
    const auto reductions = std::ranges::count_if(layer.terms, [](const Term& term) { return term.reduces(); });
    return layer.core == Core::Reduction && reductions == 1 && layer.find(TermKind::Reduce).valid()
        && layer.sharedRowLoops().empty() && layer.sizes().product(layer.resultLoops()) < fewResults;
}

std::int64_t featuresOf(const Layer& layer)
{
    const auto longest = [&](LoopSet loops) { return layer.sizes()[longestOf(layer, loops - layer.windowLoops())]; };
    if (layer.core != Core::Contraction)
        return longest(layer.resultLoops());
    const std::int64_t dense =
        std::max(longest(layer.loopsOf(LoopRole::Right)), longest(layer.loopsOf(LoopRole::Summed)));
    return dense > 1 ? dense : longest(layer.loopsOf(LoopRole::Batch));
}

Loop stretchLoopOf(const Layer& layer)
{
    LoopSet loops = layer.windowLoops() & layer.resultLoops();
    const LoopSet left = layer.loopsOf(LoopRole::Left);
    if (loops.empty() && layer.loopsOf(LoopRole::Batch).empty() && layer.sizes().product(left) >= wideTile)
        loops = left;
    return loops.empty() || featuresOf(layer) > enoughRows ? Loop::None : loops.filter(layer.order()).front();
}

Cycles leastTimeOf(const Layer& layer, const Tiling& tiling, const Target& target)
{
    constexpr std::int64_t longest = std::int64_t{1} << 50;
    if (layer.core != Core::Contraction) {
        const Rows& rows = tiling.rows == Rows() ? tiling.summedRows : tiling.rows;
        const std::int64_t elements = layer.whole(rows).pinned(layer.loopsOf(LoopRole::Halo)).width();
        return target.vectorClock.timeOf(
            Ticks(std::min(elements, longest) / std::max<std::int64_t>(target.vectorHalfSpeedup, 2)));
    }
    // Each pass of the moving operand's columns through the engine takes a tick.
    const LoopSet across = tiling.rows.loops() | tiling.summedRows.loops();
    std::int64_t ticks = layer.sizes().product((layer.resultLoops() | layer.summedLoops()) - across);
    ticks = saturatingProduct(ticks, layer.whole(tiling.rows).bands());
    ticks = saturatingProduct(ticks, tiling.isDiagonal() ? 1 : layer.whole(tiling.summedRows).bands());
    const DType dtype = layer.terms[layer.terms[layer.find(TermKind::Contraction)].operands[0]].dtype;
    const std::int64_t passes = dtype == DType::Float32 && tiling.vectorTaps == 0 ? target.matmulFloat32Factor : 1;
    const std::int64_t speedup =
        rowsPerPartitionOf(appliedScalingOf(layer, tiling, target) ? microscaledType : dtype, target)
        * (tiling.vectorTaps > 0 ? 2 : 1);
    return target.tensorClock.timeOf(Ticks(std::min(saturatingProduct(ticks, passes) / speedup, longest)));
}

} // namespace pga::lowering
