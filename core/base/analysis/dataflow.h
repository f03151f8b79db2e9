#pragma once

#include "core/base/analysis/accesses.h"
#include "core/base/analysis/footprint.h"

#include <stop_token>

namespace pga {

/// As many as the lists can index.
constexpr std::size_t anyLinks = std::size_t{1} << 30;

/// The links that a module from outside may have. Most accesses have one or two. But if each step of a loop reads what
/// all steps before it wrote, they grow with the square of the steps, and so would the time and memory of every pass.
inline std::size_t linkLimitFor(const Module& module)
{
    return std::min(8'000'000 + 16 * module.operands.size(), anyLinks);
}

/// Which writes each read sees, and which writes destroy what an access read or wrote. It speaks of operands only,
/// so it stays true when instructions are reordered within its constraints.
class Dataflow {
public:
    /// A link ties an access to one of its sources or overwriters. Throws Error (TooLarge) past `maxLinks`.
    Dataflow(const Module& module, const Accesses& accesses, const std::stop_token& stop = {},
             std::size_t maxLinks = anyLinks);

    /// The writes whose data an access sees. A write has some if it keeps part of what was there.
    std::span<const OperandId> sourcesOf(OperandId access) const { return listAt(m_sources[access]); }
    /// For each byte of the access, the next write to it.
    std::span<const OperandId> overwritersOf(OperandId access) const
    {
        return m_overwriters.empty() ? std::span<const OperandId>() : listAt(m_overwriters[access]);
    }

    /// It reads some byte that no instruction has written.
    bool readsUnwritten(OperandId access) const { return m_facts[access].readsUnwritten; }
    /// Its bytes are not known exactly, so its sources may be too many.
    bool isBlurred(OperandId access) const { return m_facts[access].isBlurred; }
    bool isRead(OperandId write) const { return m_facts[write].isRead; }
    /// It replaces some byte that an earlier instruction read or wrote.
    bool overwrites(OperandId write) const { return m_facts[write].overwrites; }

    /// The length of the rows that a tensor is cut into: on chip its own, in HBM the partition step of its accesses.
    Bytes pitchOf(TensorId storage) const { return m_pitches[storage]; }

private:
    class TensorWalk;

    /// Some writes. Nearly all such lists have one or none, and are then just that. A longer one is `elsewhere` plus
    /// its place in m_lists, where its length stands before it.
    struct Links {
        static constexpr std::uint32_t elsewhere = 1U << 31U;
        OperandId only{};
    };

    struct Facts {
        bool readsUnwritten : 1 = false;
        bool isBlurred : 1 = false;
        bool isRead : 1 = false;
        bool overwrites : 1 = false;
    };

    /// It lasts no longer than `links`.
    std::span<const OperandId> listAt(const Links& links) const
    {
        if (links.only.value < Links::elsewhere)
            return {&links.only, 1};
        if (!links.only.valid())
            return {};
        const OperandId* length = &m_lists[links.only.value - Links::elsewhere];
        return {length + 1, length->value};
    }

    IdVector<OperandId, Facts> m_facts;
    IdVector<OperandId, Links> m_sources;
    IdVector<OperandId, Links> m_overwriters; // Empty until something is overwritten.
    std::vector<OperandId> m_lists;
    IdVector<TensorId, Bytes> m_pitches;
};

/// The step, in bytes, from one partition of an access to the next; zero if it has only one.
Bytes partitionStepOf(const Module& module, const Operand& access);

} // namespace pga
