// Claims take turns by the priority of their first write, and a window of the next few gets its space in that order.
// One that is further off may jump the queue if, with it, the memory has room at every turn up to its own. That is the
// banker's algorithm, with the future known.
//
// Say that there is room for 10, that 4 are held, and that the coming turns take this up to 8 and then down to 3. A
// load of 2 that belongs after that peak may start now. A load of 3 must wait until the peak is over.

#include "core/passes/profile/space_ledger.h"

namespace pga {

SpaceLedger::SpaceLedger(IdVector<Turn, Claim> claims, RunAheadLimits limits)
    : m_limits(limits)
    , m_claims(std::move(claims))
    , m_states(m_claims.size(), State::Waiting)
{
    std::vector<Bytes> steps(m_claims.size() + 1);
    Bytes claimed;
    m_claimedBefore.reserve(m_claims.size());
    for (const Turn turn : m_claims.ids()) {
        m_claimedBefore.add(std::exchange(claimed, claimed + m_claims[turn].size));
        steps[turn.value] += m_claims[turn].size;
        steps[m_claims[turn].end.value] -= m_claims[turn].size;
    }
    m_outlook = PeakTree(std::move(steps));
    grantInTurn();
}

/// The distance to a turn is what is claimed up to it, in windows.
Bytes SpaceLedger::limitOutOfTurn(Turn turn) const
{
    const auto [near, step, far] = m_claims[turn].isLoad ? m_limits.loadsOutOfTurn : m_limits.outOfTurn;
    const std::int64_t distance = (m_claimedBefore[turn] - m_claimedBefore[m_next]).value / (m_limits.window.value + 1);
    return std::max(near - step * static_cast<std::int64_t>(std::bit_width(static_cast<std::uint64_t>(distance))), far);
}

bool SpaceLedger::request(Turn turn)
{
    if (has(turn))
        return true;
    if (m_limits.horizon && m_claimedBefore[turn] - m_claimedBefore[m_next] > *m_limits.horizon)
        return false;
    const Claim& claim = m_claims[turn];
    const Bytes limit = limitOutOfTurn(turn);
    const Bytes wanted = m_held + claim.size;
    if (wanted > m_limits.inTurn || wanted - m_setAside > limit
        || wanted - m_passing + m_outlook.over(m_next.value, turn.value).peak > limit)
        return false;
    m_states[turn] = State::Granted;
    m_held = wanted;
    m_outlook.add(turn.value, Bytes() - claim.size);
    grantInTurn();
    return true;
}

void SpaceLedger::open(Turn turn)
{
    if (std::exchange(m_states[turn], State::Granted) == State::SetAside) {
        m_setAside -= m_claims[turn].size;
        grantInTurn();
    }
}

void SpaceLedger::release(Turn turn)
{
    const Claim& claim = m_claims[turn];
    m_held -= claim.size;
    if (claim.end < m_next)
        m_passing -= claim.size;
    else
        m_outlook.add(claim.end.value, claim.size);
    grantInTurn();
}

/// `lead` is what is held now and will be gone by the claim's turn. If there is none, waiting cannot help, and the
/// spill plan has seen to it that the claim fits.
bool SpaceLedger::isDue(const Claim& claim, Bytes lead) const
{
    const Bytes wanted = m_held + claim.size;
    if (m_setAside > m_limits.window && !claim.goesWithPrevious)
        return false;
    return wanted <= m_limits.inTurn || lead == Bytes();
}

void SpaceLedger::grantInTurn()
{
    for (; m_next != m_claims.nextId(); ++m_next.value) {
        const Claim& claim = m_claims[m_next];
        const Bytes lead = m_passing + (has(m_next) ? Bytes() : claim.size) - m_outlook.stepAt(m_next.value);
        if (!has(m_next)) {
            if (!isDue(claim, lead))
                return;
            m_states[m_next] = State::SetAside;
            m_held += claim.size;
            m_setAside += claim.size;
        }
        m_passing = lead;
    }
}

} // namespace pga
