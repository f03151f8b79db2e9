#include "core/explore/evaluate/combination.h"

#include "core/base/support/fingerprint.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <numeric>

namespace pga {

void Combination::add(std::string_view name, const Cell& cell, std::int64_t repeats, Cycles reference)
{
    const auto times = static_cast<std::size_t>(repeats);
    m_sum.knobs = cell.knobs;
    m_sum.plan = mixInto(m_sum.plan, cell.plan);
    m_sum.splitTensors += cell.splitTensors * times;
    m_sum.pieces += cell.pieces * times;
    m_sum.refusedForDuplication += cell.refusedForDuplication * times;
    if (!feasible())
        return;
    const Score& score = cell.score;
    Score& total = m_sum.score;
    if (!score.feasible()) {
        total = {.reason = fmt::format("in {}, {}", name, score.reason)};
        m_worstName = name;
        return;
    }
    total.cycles += total.partCycles.emplace_back(score.cycles * repeats);
    total.hbmBytes += score.hbmBytes * repeats;
    total.spillBytes += score.spillBytes * repeats;
    total.approximatedCycles += score.approximatedCycles * repeats;
    total.peakSbuf = std::max(total.peakSbuf, score.peakSbuf);
    total.peakHbm = std::max(total.peakHbm, score.peakHbm);
    total.hbmCapacity = score.hbmCapacity;
    total.chipItems = score.chipItems;
    total.launchOverhead = score.launchOverhead;

    const double slowdown = cyclesRatio(score.cycles, reference);
    m_logarithms.push_back(std::log(slowdown) * static_cast<double>(repeats));
    m_count += repeats;
    if (slowdown > m_worstRatio) {
        m_worstRatio = slowdown;
        m_worstName = name;
    }
}

Cell Combination::sum(Bytes ioBytes) const
{
    Cell cell = m_sum;
    // The model's I/O is counted without lowering it, and may include a few bytes that no instruction touches.
    cell.score.ioBytes = std::min(ioBytes, cell.score.hbmBytes);
    if (cell.score.partCycles.size() == 1)
        cell.score.partCycles.clear();
    return cell;
}

double Combination::geometricMean() const
{
    std::vector<double> ascending = m_logarithms;
    std::ranges::sort(ascending);
    return std::exp(std::accumulate(ascending.begin(), ascending.end(), 0.0) / static_cast<double>(m_count));
}

} // namespace pga
