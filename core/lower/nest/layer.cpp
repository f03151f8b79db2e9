#include "core/lower/nest/layer.h"

#include <cstdlib>

namespace pga::lowering {

template <typename Self, typename Visit>
void Layer::forEachAffine(Self& layer, const Visit& visit)
{
    for (auto& term : layer.terms) {
        visit(term.position);
        for (auto& axis : term.window)
            visit(axis.place);
    }
}

void Layer::setRole(LoopSet loops, LoopRole role)
{
    for (const Loop loop : loops)
        m_roles[static_cast<std::size_t>(loop)] = role;
}

LoopSet Layer::loopsOf(LoopRole role) const
{
    LoopSet loops;
    for (const Loop loop : m_order) {
        if (roleOf(loop) == role)
            loops.insert(loop);
    }
    return loops;
}

LoopSet Layer::resultLoops() const
{
    return loopsOf(LoopRole::Plain) | loopsOf(LoopRole::Batch) | loopsOf(LoopRole::Left) | loopsOf(LoopRole::Right);
}

LoopSet Layer::sharedRowLoops() const
{
    LoopSet used = resultLoops();
    LoopSet shared;
    for (const Term& term : terms) {
        if (term.reduces()) {
            shared = shared | (used & term.position.loops());
            used = used | term.position.loops();
        }
    }
    return shared;
}

LoopSet Layer::windowLoops() const
{
    LoopSet loops;
    for (const Term& term : terms) {
        for (const WindowAxis& axis : term.window)
            loops = loops | axis.place.loops();
    }
    return loops;
}

LoopSet Layer::indexLoopsOf(const Term& access) const
{
    LoopSet loops;
    for (const TermId index : std::span(access.operands).last(access.indexed.size()))
        loops = loops | terms[index].loops;
    return loops;
}

TermId Layer::find(TermKind kind) const
{
    for (const TermId id : terms.ids()) {
        if (terms[id].kind == kind && terms[id].users > 0)
            return id;
    }
    return {};
}

Loop Layer::addLoop(std::int64_t size, LoopRole role)
{
    const Loop loop = *(LoopSet::all() - LoopSet(m_order)).begin();
    m_order.append(loop);
    m_graphOrder.append(loop);
    m_sizes[loop] = size;
    setRole(LoopSet::of(loop), role);
    return loop;
}

Affine Layer::counter(Loop loop) const
{
    Affine value;
    value.step[loop] = m_sizes[loop] > 1 ? 1 : 0;
    return value;
}

Affine Layer::walk(const LoopList& loops) const
{
    Affine position;
    for (const Loop loop : loops)
        position = counter(loop).add(position, m_sizes[loop]);
    return position;
}

Loop Layer::split(Loop loop, std::int64_t inner)
{
    if (spareLoops() == 0 || m_fixed.contains(loop) || inner <= 1 || inner >= m_sizes[loop]
        || m_sizes[loop] % inner != 0)
        return Loop::None;
    const Loop outer = addLoop(m_sizes[loop] / inner, roleOf(loop));
    m_sizes[loop] = inner;
    for (LoopList* order : {&m_order, &m_graphOrder})
        std::rotate(std::ranges::find(*order, loop), order->end() - 1, order->end());
    forEachAffine(*this, [&](Affine& value) { value.step[outer] = value.step[loop] * inner; });
    return outer;
}

/// Takes the index along the innermost axis out of `position`, and leaves the position among the other axes.
std::optional<Affine> Layer::takeAxis(Affine& position, std::int64_t size)
{
    for (const Loop loop : position.loops()) {
        const std::int64_t step = position.step[loop];
        if (size % step != 0)
            continue;
        if (const Loop outer = split(loop, size / std::abs(step)); outer != Loop::None)
            position.step[outer] = step * m_sizes[loop];
    }
    Affine index{.offset = position.offset % size};
    position.offset /= size;
    std::int64_t lowest = index.offset;
    std::int64_t highest = index.offset;
    for (const Loop loop : position.loops()) {
        if (position.step[loop] % size == 0) {
            position.step[loop] /= size;
            continue;
        }
        index.step[loop] = std::exchange(position.step[loop], 0);
        (index.step[loop] < 0 ? lowest : highest) += index.step[loop] * (m_sizes[loop] - 1);
    }
    return lowest >= 0 && highest < size ? std::optional(index) : std::nullopt;
}

std::optional<std::vector<Affine>> Layer::indicesOf(Affine position, const Dims& dims)
{
    std::vector<Affine> indices(dims.size());
    for (std::size_t axis = dims.size(); axis-- > 0;) {
        const std::optional<Affine> index = takeAxis(position, dims[axis]);
        if (!index)
            return std::nullopt;
        indices[axis] = *index;
    }
    return indices;
}

void Layer::reverse(Loop loop)
{
    forEachAffine(*this, [&](Affine& value) {
        value.offset += value.step[loop] * (m_sizes[loop] - 1);
        value.step[loop] *= -1;
    });
}

void Layer::trim(Loop loop, std::int64_t first, std::int64_t count)
{
    m_sizes[loop] = count;
    forEachAffine(*this, [&](Affine& value) {
        value.offset += value.step[loop] * first;
        value.step[loop] *= count > 1 ? 1 : 0;
    });
}

void Layer::followStore()
{
    const LoopSet results = resultLoops();
    const Affine& address = terms[store].position;
    if (!(results - address.loops()).empty())
        return;
    const LoopList sorted = address.byStep(results.filter(m_order));
    const Loop* next = sorted.begin();
    for (Loop& loop : m_order)
        loop = results.contains(loop) ? *next++ : loop;
}

bool Layer::canMerge(Loop outer, Loop inner) const
{
    if (outer == inner || roleOf(outer) != roleOf(inner) || m_fixed.contains(outer) || m_fixed.contains(inner))
        return false;
    bool walkAsOne = true;
    forEachAffine(*this, [&](const Affine& value) {
        walkAsOne = walkAsOne && value.step[outer] == value.step[inner] * m_sizes[inner];
    });
    return walkAsOne;
}

void Layer::mergeLoops(const std::function<bool(Loop, Loop)>& mayJoin)
{
    for (const Loop outer : LoopList(m_order)) {
        const Loop* inner =
            std::ranges::find_if(m_order, [&](Loop loop) { return canMerge(outer, loop) && mayJoin(outer, loop); });
        if (inner == m_order.end())
            continue;
        m_grains[*inner] = m_grains[*inner] > 1 ? m_grains[*inner] : m_sizes[*inner];
        m_grains[outer] = 1;
        m_sizes[*inner] *= std::exchange(m_sizes[outer], 1);
        forEachAffine(*this, [&](Affine& value) { value.step[outer] = 0; });
        m_order.remove(outer);
        m_graphOrder.remove(outer);
    }
}

void Layer::finish()
{
    for (Term& term : terms) {
        term.users = 0;
        if (!term.touchesBuffer() && term.kind != TermKind::Iota && term.kind != TermKind::Random && !term.reduces()
            && term.kind != TermKind::Scan)
            term.position = {};
    }
    visit(store);
}

// The planner bounds the number of terms, and so the depth.
void Layer::visit(TermId id)
{
    Term& term = terms[id];
    if (term.users++ > 0)
        return;
    LoopSet loops;
    term.isGiven = term.kind == TermKind::Load ? term.storage.isGiven
                                               : term.kind == TermKind::Constant || term.kind == TermKind::Iota
            || term.kind == TermKind::Elementwise || term.kind == TermKind::Convert;
    for (TermId& operand : term.operands) {
        while (terms[operand].kind == TermKind::Same)
            operand = terms[operand].operands.front();
        visit(operand);
        loops = loops | terms[operand].loops;
        term.isGiven = term.isGiven && terms[operand].isGiven;
    }
    for (const WindowAxis& axis : term.window)
        loops = (loops - LoopSet::of(axis.halo)) | axis.place.loops();
    if (term.kind == TermKind::Contraction)
        term.loops = resultLoops();
    else
        term.loops = term.reduces() ? loops - term.position.loops() : loops | term.position.loops();
}

Affine positionOf(const std::vector<Affine>& indices, const Dims& dims)
{
    Affine position;
    for (std::size_t axis = 0; axis < dims.size(); ++axis)
        position = Affine(indices[axis]).add(position, dims[axis]);
    return position;
}

} // namespace pga::lowering
