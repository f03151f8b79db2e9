#include "core/base/analysis/owner_map.h"

namespace pga {
namespace {

constexpr std::int64_t unreachable = std::int64_t{1} << 62;

void addCuts(std::vector<std::int64_t>& cuts, const Lattice& set, std::int64_t base)
{
    set.forEachRun([&](Interval run) {
        // Neighbouring writes mostly share their edges.
        const bool isRepeat = cuts.size() > 1 && cuts.back() == base + run.end && cuts.end()[-2] == base + run.begin;
        if (isRepeat)
            return;
        if (cuts.back() != base + run.begin)
            cuts.push_back(base + run.begin);
        cuts.push_back(base + run.end);
    });
}

void finish(std::vector<std::int64_t>& cuts)
{
    if (!std::ranges::is_sorted(cuts))
        std::ranges::sort(cuts);
    cuts.erase(std::ranges::unique(cuts).begin(), cuts.end());
    cuts.push_back(unreachable);
}

} // namespace

void OwnerMap::reset(Bytes pitch)
{
    m_pitch = pitch.value;
    m_visits = 0;
    m_rowCuts.assign(1, 0);
    m_cuts.assign(1, 0);
}

void OwnerMap::cutRows(const Footprint& write)
{
    for (const Patch& patch : write.patches())
        addCuts(m_rowCuts, patch.rows, 0);
}

void OwnerMap::finishRows()
{
    finish(m_rowCuts);
}

void OwnerMap::cutColumns(const Footprint& write)
{
    for (const Patch& patch : write.patches())
        forEachBand(patch.rows, [&](std::size_t band) { addCuts(m_cuts, patch.columns, keyOf(band, 0)); });
}

void OwnerMap::finishColumns()
{
    finish(m_cuts);
    clearOwners();
}

} // namespace pga
