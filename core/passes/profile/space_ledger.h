#pragma once

#include "core/passes/profile/events.h"
#include "core/passes/profile/peak_tree.h"

namespace pga {

/// A residency's place in the queue for one memory.
using Turn = Id<struct TurnTag>;

/// What one residency needs of a memory.
struct Claim {
    Bytes size{};
    Turn end{}; ///< The first claim that is needed only after this one is done with.
    bool isLoad = false; ///< It begins with a load or a fill.
    bool goesWithPrevious = false; ///< Neither is of use without the other.
};

/// A limit that falls by `step` each time that the distance doubles, so that nearer work always finds room.
struct FallingLimit {
    Bytes near{};
    Bytes step{};
    Bytes far{};
};

/// How far a memory may fill with what is not needed yet.
struct RunAheadLimits {
    Bytes inTurn{};
    Bytes window{}; ///< Space is set aside in turn until this much of it waits for its first write.

    FallingLimit outOfTurn{};
    FallingLimit loadsOutOfTurn{};
    std::optional<Bytes> horizon{}; ///< No claim goes out of turn past others that come to more than this.
};

/// Hands out the bytes of one memory while tasks start out of order, in such a way that the most urgent task can
/// always go on. It counts bytes, and leaves addresses to the packing.
class SpaceLedger {
public:
    SpaceLedger() = default;
    SpaceLedger(IdVector<Turn, Claim> claims, RunAheadLimits limits);

    bool has(Turn turn) const { return m_states[turn] != State::Waiting; }
    /// Asks for space out of turn. True if the claim now has it.
    bool request(Turn turn);
    /// A write to it begins.
    void open(Turn turn);
    void release(Turn turn);

private:
    enum class State : std::uint8_t { Waiting, SetAside, Granted };

    Bytes limitOutOfTurn(Turn turn) const;
    bool isDue(const Claim& claim, Bytes lead) const;
    void grantInTurn();

    RunAheadLimits m_limits;
    IdVector<Turn, Claim> m_claims;
    IdVector<Turn, State> m_states;
    IdVector<Turn, Bytes> m_claimedBefore;
    Turn m_next{0};
    /// For the turns from m_next on: each claim that waits, less all that ends there and is not released.
    PeakTree m_outlook;
    Bytes m_held;
    Bytes m_setAside; // The part of that which is not open yet.
    Bytes m_passing; // The part that ends before m_next.
};

} // namespace pga
