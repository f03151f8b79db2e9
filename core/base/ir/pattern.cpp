#include "core/base/ir/pattern.h"

#include "core/base/support/error.h"

namespace pga {

Pattern::Pattern(std::initializer_list<Pair> pairs)
{
    for (const Pair& pair : pairs)
        append(pair);
}

void Pattern::append(Pair pair)
{
    if (m_size == maxPairs)
        throw Error(ErrorKind::Unsupported, {}, "an access has more than " + std::to_string(maxPairs) + " dimensions");
    m_pairs[m_size++] = pair;
}

std::int64_t Pattern::elements() const
{
    std::int64_t product = 1;
    for (const Pair& pair : *this)
        product *= pair.count;
    return product;
}

std::int64_t Pattern::contiguousRun() const
{
    std::int64_t run = 1;
    for (std::size_t index = m_size; index-- > 0;) {
        if (m_pairs[index].step != run && m_pairs[index].count != 1)
            break;
        run *= m_pairs[index].count;
    }
    return run;
}

std::int64_t Pattern::lowestReach() const
{
    std::int64_t reach = 0;
    for (const Pair& pair : *this)
        reach += std::min<std::int64_t>(pair.step, 0) * (pair.count - 1);
    return reach;
}

std::int64_t Pattern::highestReach() const
{
    std::int64_t reach = 0;
    for (const Pair& pair : *this)
        reach += std::max<std::int64_t>(pair.step, 0) * (pair.count - 1);
    return reach;
}

PatternId PatternTable::intern(const Pattern& pattern)
{
    if (m_patterns.size() * 2 >= m_slots.size()) {
        m_slots.assign(std::max<std::size_t>(64, m_slots.size() * 2), PatternId());
        for (const PatternId id : m_patterns.ids())
            slotFor(m_patterns[id]) = id;
    }
    PatternId& slot = slotFor(pattern);
    if (!slot.valid())
        slot = m_patterns.add(pattern);
    return slot;
}

PatternId& PatternTable::slotFor(const Pattern& pattern)
{
    constexpr std::uint64_t multiplier = 0x9E3779B97F4A7C15;
    std::uint64_t hash = 0;
    for (const Pair& pair : pattern) {
        hash = (hash + static_cast<std::uint64_t>(pair.step)) * multiplier;
        hash = (hash + static_cast<std::uint64_t>(pair.count)) * multiplier;
    }
    for (std::size_t probe = hash >> 32U;; ++probe) {
        PatternId& slot = m_slots[probe & (m_slots.size() - 1)];
        if (!slot.valid() || m_patterns[slot] == pattern)
            return slot;
    }
}

} // namespace pga
