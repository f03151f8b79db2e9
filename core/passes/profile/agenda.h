#pragma once

#include "core/machine/program/execute.h"

#include <queue>

namespace pga {

/// Things that fall due at known times. They are taken by time, and then by id. The first stands apart from the heap,
/// since most things are due before all that is there already, and are taken before another comes.
template <typename IdType>
class Agenda {
public:
    /// `never` if there is nothing.
    Cycles nextTime() const { return m_first.time; }

    void add(Cycles time, IdType id)
    {
        Entry entry{time, id};
        if (m_first > entry)
            std::swap(entry, m_first);
        if (entry.id.valid())
            m_others.push(entry);
    }

    IdType take()
    {
        const IdType id = m_first.id;
        m_first = {};
        if (!m_others.empty()) {
            m_first = m_others.top();
            m_others.pop();
        }
        return id;
    }

private:
    struct Entry {
        Cycles time = never;
        IdType id{};

        bool operator>(const Entry& other) const
        {
            return time.value > other.time.value || (time.value == other.time.value && id.value > other.id.value);
        }
    };

    Entry m_first;
    std::priority_queue<Entry, std::vector<Entry>, std::greater<>> m_others;
};

} // namespace pga
