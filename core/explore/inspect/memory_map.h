#pragma once

#include "core/explore/inspect/timeline.h"

namespace pga {

using StayId = Id<struct StayTag>;

/// SBUF's addresses against time.
class MemoryMap {
public:
    /// A tensor of the untouched module, with those of its pieces that are in SBUF at one time.
    struct Tenant {
        TensorId tensor{};
        std::size_t pieces = 0;
        Bytes bytes{}; ///< Per partition.
    };

    /// Where the module needs the most space. Loads that run ahead use more, but only because it is free.
    struct Peak {
        Bytes bytes{};
        InstructionId instruction{};
        Cycles time{};
        std::vector<StayId> stays{}; ///< Largest first.
        std::vector<Tenant> tenants{}; ///< The same by tensor, largest first.
    };

    MemoryMap() = default;
    MemoryMap(std::vector<Trace::Stay> stays, const IdVector<Position, InstructionId>& order, const Timeline& timeline,
              const Module& module);

    /// Those in SBUF, in order of time.
    const IdVector<StayId, Trace::Stay>& stays() const { return m_stays; }
    const Peak& peak() const { return m_peak; }

    /// The stays that are there at one of the times `from`, `from + step`... before `until`. With a step of one
    /// pixel these are the visible ones, and whole runs of shorter stays are passed over unseen.
    std::vector<StayId> sample(Cycles from, Cycles until, Cycles step) const;
    /// The stay at this time that is nearest to the address; no valid id if none comes within `reach`.
    StayId stayAt(Cycles time, Bytes address, Bytes reach) const;

private:
    IdVector<StayId, Trace::Stay> m_stays;
    std::vector<Cycles> m_blockEnds; // The latest end in each block of stays.
    Peak m_peak;
};

} // namespace pga
