#pragma once

#include "core/base/ir/module.h"
#include "core/machine/target/target.h"

#include <algorithm>

namespace pga {

/// The Tensor engine is throttled until it has been busy for a whole window, and again once it has been idle for one.
/// The windows lie on a grid whose phase no program controls, so this takes the mean over all phases: warming up takes
/// one and a half windows of work, and a pause of one to two windows undoes a growing share of it.
/// A matmul that fills too few of the rows keeps a warm engine so, but to a cold one it counts as a pause.
class TensorPace {
public:
    explicit TensorPace(const Target& target)
        : m_window(target.tensorWindow)
        , m_coldPace(target.tensorColdPace)
        , m_warmingRows(target.tensorWarmingRows)
    {
    }

    /// How long work takes that starts at `start` and would take `atFullPace`. It fills `rows` of the array.
    /// Call it in order of time.
    Cycles run(Cycles start, Cycles atFullPace, std::int64_t rows = partitionCount)
    {
        const Cycles warm = m_window * 3 / 2;
        const Cycles pause = start - m_idleSince;
        // Gaps spoil a warm-up: in the traces, a window that was 70% busy was not enough.
        const Cycles undone = m_warmed < warm ? pause * 3 : (pause - m_window) * 3 / 2;
        m_warmed -= std::clamp(undone, Cycles(), m_warmed);
        if (m_warmed < warm && rows < m_warmingRows) {
            const Cycles spent = atFullPace * 100 / m_coldPace;
            m_warmed -= std::min(spent * 3, m_warmed);
            m_idleSince = start + spent;
            return spent;
        }
        const Cycles coldLeft = warm - m_warmed;
        const Cycles doneCold = std::min(atFullPace, coldLeft * m_coldPace / 100);
        const Cycles spentCold = doneCold * 100 / m_coldPace;
        m_warmed = doneCold < atFullPace ? warm : m_warmed + spentCold;
        m_idleSince = start + spentCold + (atFullPace - doneCold);
        return m_idleSince - start;
    }

private:
    Cycles m_window;
    std::int64_t m_coldPace;
    std::int64_t m_warmingRows;
    Cycles m_warmed;
    Cycles m_idleSince;
};

} // namespace pga
