#pragma once

#include "core/base/support/ids.h"

namespace pga {

/// A set of ids below a bound. A byte each, since bits are slower in the passes' inner loops.
template <typename IdType>
class IdSet {
public:
    IdSet() = default;
    explicit IdSet(std::size_t bound, bool full = false)
        : m_flags(bound, full ? Flag::In : Flag::Out)
    {
    }

    bool contains(IdType id) const { return m_flags[id.value] == Flag::In; }
    void insert(IdType id) { m_flags[id.value] = Flag::In; }
    void erase(IdType id) { m_flags[id.value] = Flag::Out; }
    /// Raises the bound. The new ids are all in the set, or all out.
    void extend(std::size_t bound, bool in) { m_flags.resize(bound, in ? Flag::In : Flag::Out); }

private:
    // Not a character type, which the compiler must assume to alias everything.
    enum class Flag : std::uint8_t { Out, In };

    std::vector<Flag> m_flags;
};

} // namespace pga
