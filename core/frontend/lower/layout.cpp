#include "core/base/support/stop.h"
#include "core/frontend/lower/layer_plan.h"
#include "core/frontend/lower/partition.h"

#include <set>

namespace pga::lowering {
namespace {

/// Digits of the row-major position that together number a buffer's rows, outermost first.
using RowDigits = std::vector<Pair>;

/// A buffer as [rows, everything else in its row-major order].
struct Layout {
    Dims digits; ///< The sizes of all digits of the position.
    Dims steps; ///< What each adds to the address.
    std::int64_t pitch = 1;
};

std::optional<Layout> layoutWith(const RowDigits& rows, std::int64_t elements)
{
    std::set<std::int64_t, std::greater<>> cuts{1, elements};
    for (const Pair& row : rows)
        cuts.insert({row.step, saturatingProduct(row.step, row.count)});
    if (rows.empty() || *cuts.begin() != elements || *cuts.rbegin() != 1)
        return std::nullopt;

    const Dims places(cuts.begin(), cuts.end());
    Layout layout{Dims(places.size() - 1), Dims(places.size() - 1)};
    for (std::size_t digit = layout.digits.size(); digit-- > 0;) {
        if (places[digit] % places[digit + 1] != 0)
            return std::nullopt;
        layout.digits[digit] = places[digit] / places[digit + 1];
        if (std::ranges::count(rows, places[digit + 1], &Pair::step) == 0)
            layout.steps[digit] = std::exchange(layout.pitch, layout.pitch * layout.digits[digit]);
    }
    std::int64_t step = layout.pitch;
    for (std::size_t index = rows.size(); index-- > 0;) {
        const auto digit = static_cast<std::size_t>(std::ranges::find(places, rows[index].step) - places.begin()) - 1;
        if (layout.digits[digit] != rows[index].count || layout.steps[digit] != 0)
            return std::nullopt;
        layout.steps[digit] = std::exchange(step, step * rows[index].count);
    }
    return layout;
}

/// Goes through the buffers in order, so that each layer knows the layouts of all that it reads.
class LayoutChooser {
public:
    explicit LayoutChooser(LayerPlan& plan)
        : m_plan(plan)
    {
    }

    void choose(NodeId id)
    {
        const Buffer& buffer = m_plan.buffers[id];
        const RowDigits wanted = buffer.isRowMajor ? RowDigits() : wantedRows(buffer);
        // A compiler lays constants out as it likes.
        if (m_plan.graph[id].is<op::Weights>())
            tryLayout(id, wanted);
        if (buffer.writers.empty())
            return;

        Layer& main = m_plan.layers[buffer.writers.back()];
        mergeLoops(main);
        main.partition = choosePartition(m_plan, main, loopOf(main, wanted), buffer.isRowMajor);
        if (!buffer.isRowMajor)
            chooseLayout(id, main, wanted);
        for (const LayerId writer : buffer.writers) {
            Layer& layer = m_plan.layers[writer];
            if (&layer != &main) {
                mergeLoops(layer);
                layer.partition = choosePartition(m_plan, layer, Loop::None, true);
            }
            layer.finish();
        }
    }

private:
    /// A loop that walks the rows of a buffer stays, or the access would lose that buffer's partition step.
    void mergeLoops(Layer& layer) const
    {
        LoopSet rowLoops;
        for (const Term& term : layer.terms) {
            if (term.touchesBuffer())
                rowLoops.insert(rowLoopOf(m_plan, term));
        }
        layer.mergeLoops(rowLoops);
    }

    bool isContracted(Use use) const
    {
        const Layer& layer = m_plan.layers[use.layer];
        return layer.core == Core::Contraction && layer.terms[use.term].isOperand;
    }

    /// What the first contraction to read a buffer sums over, as it needs that on the partitions.
    RowDigits wantedRows(const Buffer& buffer) const
    {
        RowDigits rows;
        for (std::size_t index = buffer.readers.size(); index-- > 0 && rows.empty();) {
            const Use use = buffer.readers[index];
            const Layer& layer = m_plan.layers[use.layer];
            const Affine& position = layer.terms[use.term].position;
            const LoopSet summed = isContracted(use) ? layer.loopsOf(LoopRole::Summed) & position.loops() : LoopSet();
            // Innermost goes a loop that can fill the partitions.
            LoopList loops = position.byStep(summed.filter(layer.order()));
            std::ranges::stable_sort(loops, {}, [&](Loop loop) { return std::min(layer.sizes()[loop], enoughRows); });
            for (const Loop loop : loops) {
                const Pair digit{position.step[loop], layer.sizes()[loop]};
                if (!rows.empty() && rows.back().step == digit.step * digit.count)
                    rows.back() = {digit.step, digit.count * rows.back().count};
                else
                    rows.push_back(digit);
            }
        }
        return rows;
    }

    /// The writer's loop that walks the innermost of `rows`. It is split off a longer one if need be.
    static Loop loopOf(Layer& writer, const RowDigits& rows)
    {
        if (rows.empty())
            return Loop::None;
        const Affine position = writer.terms[Layer::store].position;
        for (const Loop loop : position.loops()) {
            if (position.step[loop] == rows.back().step)
                return loop;
            const bool divides = rows.back().step % position.step[loop] == 0;
            if (const Loop outer = writer.split(loop, divides ? rows.back().step / position.step[loop] : 0);
                outer != Loop::None)
                return outer;
        }
        return Loop::None;
    }

    /// The digit that a writer's partition loop walks. One part of a concatenation walks only some of it.
    Pair ownRows(NodeId id, const Layer& writer) const
    {
        Pair rows{writer.terms[Layer::store].position.step[writer.partition], writer.sizes()[writer.partition]};
        if (m_plan.buffers[id].writers.size() == 1 || rows.step == 0)
            return rows;
        std::int64_t boundary = 1;
        const Dims& dims = m_plan.graph[id].shape.dims;
        for (std::size_t axis = dims.size(); axis-- > 0 && boundary < rows.step * rows.count;)
            boundary *= dims[axis];
        return {rows.step, boundary / rows.step};
    }

    void chooseLayout(NodeId id, const Layer& writer, const RowDigits& wanted)
    {
        const Buffer& buffer = m_plan.buffers[id];
        const Pair own = ownRows(id, writer);
        // One transpose by the writer is better than one by every reader.
        const bool agrees = !wanted.empty() && wanted.back().step == own.step;
        const bool givesWay = agrees ? wanted.size() > 1 || wanted.back().count > own.count
                                     : std::ranges::all_of(buffer.readers, [&](Use use) { return isContracted(use); });
        if (!givesWay || !tryLayout(id, wanted))
            tryLayout(id, {own});
    }

    /// Turns every position in the buffer into an address, if all of those are affine. If not it stays row-major.
    bool tryLayout(NodeId id, const RowDigits& rows)
    {
        Buffer& buffer = m_plan.buffers[id];
        const std::optional<Layout> layout = layoutWith(rows, m_plan.graph[id].shape.elements());
        std::vector<Use> accesses = buffer.readers;
        for (const LayerId writer : buffer.writers)
            accesses.push_back({writer, Layer::store});
        if (!layout || !std::ranges::all_of(accesses, [&](Use use) { return addressOf(use, *layout).has_value(); }))
            return false;
        for (const Use use : accesses)
            m_plan.layers[use.layer].terms[use.term].position = addressOf(use, *layout).value();
        buffer.pitch = layout->pitch;
        return true;
    }

    std::optional<Affine> addressOf(Use use, const Layout& layout)
    {
        Layer& layer = m_plan.layers[use.layer];
        const auto digits = layer.indicesOf(layer.terms[use.term].position, layout.digits);
        if (!digits)
            return std::nullopt;
        Affine address;
        for (std::size_t digit = 0; digit < digits->size(); ++digit)
            address.add((*digits)[digit], layout.steps[digit]);
        return address;
    }

    LayerPlan& m_plan;
};

} // namespace

void chooseLayouts(LayerPlan& plan, const std::stop_token& stop)
{
    LayoutChooser chooser(plan);
    for (const NodeId id : plan.graph.nodes.ids()) {
        throwIfStopped(stop);
        if (plan.buffers[id].isUsed())
            chooser.choose(id);
    }
}

} // namespace pga::lowering
