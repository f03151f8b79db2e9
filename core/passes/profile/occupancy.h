#pragma once

#include "core/passes/profile/agenda.h"
#include "core/passes/profile/policy.h"
#include "core/passes/profile/priorities.h"
#include "core/passes/profile/space_ledger.h"
#include "core/passes/profile/timetable.h"

namespace pga {

/// SBUF and PSUM during list scheduling: which tasks have their space, and from when until when each residency holds
/// it.
class Occupancy {
public:
    /// Work may run ahead until a memory holds `room`. The lives go into `timetable`.
    Occupancy(const TaskGraph& graph, const Residencies& residencies, const Priorities& priorities,
              const SchedulePolicy& policy, Room room, Timetable& timetable);

    bool hasSpaceFor(TaskId task) const
    {
        const std::span<const ResidencyId> opened = m_graph.opened[task];
        return opened.empty() || std::ranges::all_of(opened, [&](ResidencyId id) { return has(m_stays[id]); });
    }
    /// True if the task now has it.
    bool requestSpaceFor(TaskId task);
    /// Its results can be used from `available` on.
    void start(TaskId task, Cycles now, Cycles available);

    /// When some space is next given up, as far as is known.
    Cycles nextRelease() const { return m_releases.nextTime(); }
    void releaseNext();

private:
    struct Stay {
        Turn turn;
        std::uint32_t usersLeft = 0;
        ResidencyId drain; ///< For one in PSUM, where in SBUF its result goes.
        bool isPsum = false;
    };

    /// Where a residency is needed, by the priorities of its tasks.
    struct Need {
        Position first;
        Position last{0};
        bool isLoad = false;
    };
    using Needs = IdVector<ResidencyId, Need>;

    bool has(const Stay& stay) const { return (stay.isPsum ? m_psum : m_sbuf).has(stay.turn); }
    SpaceLedger& ledgerOf(const Stay& stay) { return stay.isPsum ? m_psum : m_sbuf; }
    Needs needsOf(const Priorities& priorities) const;
    /// Gives each residency of one memory its turn.
    IdVector<Turn, Claim> queueUp(const Residencies& residencies, const Needs& needs, Memory memory);

    const TaskGraph& m_graph;
    Timetable& m_timetable;
    IdVector<ResidencyId, Stay> m_stays;
    SpaceLedger m_sbuf;
    SpaceLedger m_psum;
    Agenda<ResidencyId> m_releases;
};

} // namespace pga
