#pragma once

#include <cstdint>
#include <functional>
#include <string_view>
#include <vector>

namespace pga {

/// Finds ids by name, with no allocation per entry. The names must outlive it.
template <typename IdType>
class NameIndex {
public:
    /// No valid id if the name is unknown.
    IdType find(std::string_view name) const { return m_slots[slotOf(name)].id; }

    /// Returns false, and changes nothing, if the name is taken.
    bool add(std::string_view name, IdType id)
    {
        if (++m_count * 2 > m_slots.size())
            grow();
        Slot& slot = m_slots[slotOf(name)];
        if (slot.id.valid())
            return false;
        slot = {name, id};
        return true;
    }

private:
    struct Slot {
        std::string_view name;
        IdType id;
    };

    std::size_t slotOf(std::string_view name) const
    {
        const std::size_t mask = m_slots.size() - 1;
        std::size_t index = std::hash<std::string_view>()(name) & mask;
        while (m_slots[index].id.valid() && m_slots[index].name != name)
            index = (index + 1) & mask;
        return index;
    }

    void grow()
    {
        std::vector<Slot> old(m_slots.size() * 4);
        old.swap(m_slots);
        for (const Slot& slot : old) {
            if (slot.id.valid())
                m_slots[slotOf(slot.name)] = slot;
        }
    }

    std::vector<Slot> m_slots = std::vector<Slot>(16);
    std::size_t m_count = 0;
};

} // namespace pga
