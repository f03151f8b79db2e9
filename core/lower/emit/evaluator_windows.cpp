// The part of Evaluator that brings on chip the padded input that a window slides over.
//
// Usually every partition holds the same places of its own feature. But a window's position or tap may itself lie
// across the partitions, above the features. Each of its steps then holds the input shifted by that much: with three
// taps over rows 10 to 13, the first partitions have rows 10 and 11, the next 11 and 12, and the last 12 and 13.

#include "core/lower/emit/evaluator.h"

namespace pga::lowering {
namespace {

/// The numbers n in `range` for which start + n * step lies in `bounds`.
Interval stepsWithin(Interval range, std::int64_t start, std::int64_t step, Interval bounds)
{
    const auto firstFrom = [&](std::int64_t place) {
        return std::clamp(-floorDiv(start - place, step), range.begin, range.end);
    };
    return {firstFrom(bounds.begin), firstFrom(bounds.end)};
}

Interval stepsOf(const LoopBox& box, Loop loop)
{
    return {box.first[loop], box.first[loop] + box.count[loop]};
}

void setSteps(LoopBox& box, Loop loop, Interval steps)
{
    box.first[loop] = steps.begin;
    box.count[loop] = steps.length();
}

bool isEmpty(const LoopBox& box)
{
    return box.count.product(LoopSet::all()) == 0;
}

} // namespace

const Term* loadBeneath(const Layer& layer, const Term& window)
{
    const Term* input = &layer.terms[window.operands.front()];
    if (input->kind == TermKind::Convert && isFloat(input->dtype))
        input = &layer.terms[input->operands.front()];
    return input->kind == TermKind::Load ? input : nullptr;
}

Tile Evaluator::window(const Term& own, const LoopBox& box)
{
    const Halo halo = haloOf(own, box);
    if (!m_layer.windowLoops().contains(box.rows.loop))
        fillPlainHalo(own, halo);
    else if (m_tiling.stacksOnChip)
        stackHalo(own, halo, box);
    else
        loadShiftedHalo(own, halo);

    Tile tile = halo.tile;
    for (const WindowAxis& axis : own.window) {
        const std::int64_t step = std::exchange(tile.column.step[axis.halo], 0);
        const std::int64_t spacing = halo.spacing[axis.halo];
        tile.column.offset += (axis.place.at(box.first) - halo.base[axis.halo]) / spacing * step;
        for (const Loop loop : axis.place.loops() & box.freeLoops()) {
            const std::int64_t columns = axis.place.step[loop] / spacing * step;
            tile.column.step[loop] += columns;
            tile.column.offset -= columns * box.first[loop];
        }
    }
    return tile;
}

/// The places are those of the box's first partition.
Evaluator::Halo Evaluator::haloOf(const Term& own, const LoopBox& box)
{
    Halo halo{.box = box.pinned(m_layer.windowLoops() - box.rows.loops())};
    for (const WindowAxis& axis : own.window) {
        Interval places{axis.place.at(box.first), axis.place.at(box.first)};
        for (const Loop loop : axis.place.loops() & box.freeLoops())
            (axis.place.step[loop] < 0 ? places.begin : places.end) += axis.place.step[loop] * (box.count[loop] - 1);
        const std::int64_t spacing = halo.spacing[axis.halo] = spacingOf(m_layer, own, axis, box);
        halo.box.first[axis.halo] = floorDiv(places.begin, spacing);
        halo.box.count[axis.halo] = places.length() / spacing + 1;
        halo.base[axis.halo] = places.begin - halo.box.first[axis.halo] * spacing;
    }
    LoopList loops = m_emitter.freeLoops(halo.box);
    if (const Term* load = loadBeneath(m_layer, own))
        loops = load->position.byStep(loops);
    m_emitter.setSource(own.source);
    halo.tile = m_emitter.allocate(halo.box, own.dtype, Memory::Sbuf, loops);
    return halo;
}

void Evaluator::fillPlainHalo(const Term& own, const Halo& halo)
{
    LoopBox slots = halo.box;
    LoopBox elements = halo.box;
    Tile byElement = halo.tile;
    for (const auto& [place, loop, dilation] : own.window) {
        const Interval inside = stepsWithin({0, m_layer.sizes()[loop]}, 0, dilation, stepsOf(halo.box, loop));
        setSteps(elements, loop, inside);
        byElement.column.step[loop] *= dilation;
        const bool hasHoles = dilation > 1 && inside.length() > 1;
        setSteps(slots, loop,
                 hasHoles ? Interval() : Interval{inside.begin * dilation, inside.begin * dilation + inside.length()});
    }
    fillBorder(own, halo, slots);
    if (isEmpty(elements))
        return;
    const Term* load = loadBeneath(m_layer, own);
    if (load != nullptr && (elements.freeLoops() - load->loops).empty()) {
        m_context.transfers.loadInto(byElement, placeOf(*load), elements);
        return;
    }
    const Tile data = tileOf(own.operands.front(), elements);
    m_emitter.setSource(own.source);
    m_emitter.copy(data, byElement, elements);
}

void Evaluator::stackHalo(const Term& own, const Halo& halo, const LoopBox& box)
{
    const Loop shifting = box.rows.loop;
    const Halo plain = haloOf(own, box.across({box.rows.nested}));
    fillPlainHalo(own, plain);
    Place source{plain.tile.tensor,
                 {.dtype = own.dtype, .pitch = plain.tile.pitch, .isGiven = true, .isFixed = true},
                 plain.tile.column};
    source.address.step[box.rows.nested] = plain.tile.pitch;
    for (const WindowAxis& axis : own.window) {
        const std::int64_t step = plain.tile.column.step[axis.halo];
        source.address.step[axis.halo] = step * halo.spacing[axis.halo];
        source.address.step[shifting] += step * axis.place.step[shifting];
        source.address.offset += step * (halo.base[axis.halo] - axis.place.step[shifting] * box.first[shifting]);
    }
    m_context.transfers.stackInto(halo.tile, source, halo.box);
}

/// Steps that meet the same padding share a DMA.
void Evaluator::loadShiftedHalo(const Term& own, const Halo& halo)
{
    const Loop shifting = halo.box.rows.loop;
    const Interval steps = stepsOf(halo.box, shifting);
    Place place = placeOf(*loadBeneath(m_layer, own));
    for (const WindowAxis& axis : own.window) {
        const std::int64_t step = place.address.step[axis.halo];
        place.address.step[axis.halo] = step * halo.spacing[axis.halo];
        place.address.step[shifting] += step * axis.place.step[shifting];
        place.address.offset += step * (halo.base[axis.halo] - axis.place.step[shifting] * steps.begin);
    }
    const auto insideAt = [&](std::int64_t step) {
        LoopBox inside = halo.box;
        for (const WindowAxis& axis : own.window) {
            const std::int64_t start = halo.base[axis.halo] + axis.place.step[shifting] * (step - steps.begin);
            setSteps(inside, axis.halo,
                     stepsWithin(stepsOf(halo.box, axis.halo), start, halo.spacing[axis.halo],
                                 {0, m_layer.sizes()[axis.halo]}));
        }
        return inside;
    };
    const auto isAlike = [](const LoopBox& a, const LoopBox& b) { return a.first == b.first && a.count == b.count; };

    // The shift grows steadily, so the first and the last step have all the padding between them.
    LoopBox common = insideAt(steps.begin);
    const LoopBox last = insideAt(steps.end - 1);
    const bool areAllAlike = isAlike(common, last) && !isEmpty(last);
    for (const WindowAxis& axis : own.window) {
        const Interval other = stepsOf(last, axis.halo);
        setSteps(common, axis.halo, stepsWithin(stepsOf(common, axis.halo), 0, 1, other));
    }
    fillBorder(own, halo, common);
    for (std::int64_t first = steps.begin, end = first; first < steps.end; first = end) {
        LoopBox inside = insideAt(first);
        const std::int64_t bandEnd =
            std::min(steps.begin + roundUp(first - steps.begin + 1, halo.box.rows.height), steps.end);
        for (end = areAllAlike ? steps.end : first + 1; end < bandEnd && isAlike(inside, insideAt(end));)
            ++end;
        setSteps(inside, shifting, {first, end});
        if (!isEmpty(inside))
            m_context.transfers.loadDirectly(halo.tile, place, inside);
    }
}

/// Writes the padding into the slots around `inside`.
void Evaluator::fillBorder(const Term& own, const Halo& halo, const LoopBox& inside)
{
    const auto fill = [&](const LoopBox& slab) {
        if (!isEmpty(slab))
            m_emitter.fill(accessOf(halo.tile, slab, halo.tile.column.byStep(m_emitter.freeLoops(slab))), own.value);
    };
    LoopBox slab = halo.box;
    if (isEmpty(inside)) {
        fill(slab);
        return;
    }
    for (const WindowAxis& axis : own.window) {
        const Interval all = stepsOf(halo.box, axis.halo);
        const Interval kept = stepsOf(inside, axis.halo);
        setSteps(slab, axis.halo, {all.begin, kept.begin});
        fill(slab);
        setSteps(slab, axis.halo, {kept.end, all.end});
        fill(slab);
        setSteps(slab, axis.halo, kept);
    }
}

} // namespace pga::lowering
