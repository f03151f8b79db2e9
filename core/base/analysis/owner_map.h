#pragma once

#include "core/base/analysis/footprint.h"

#include <algorithm>
#include <vector>

namespace pga {

/// Says which write owns each byte of one tensor. The tensor is cut into cells along the edges of all its writes, so
/// that the work depends on the number of tiles and not on their size.
///
/// Finely strided accesses each cut very many cells. So the map counts its work, and its user can try again with
/// footprints that are blurred past `coarseRuns`.
///
/// Use: reset; cutRows for each write; finishRows; cutColumns for each write; finishColumns; then forEachCell.
class OwnerMap {
public:
    static constexpr std::int64_t coarseRuns = 16;

    void reset(Bytes pitch);
    /// Whether it has made more cuts, or visited more cells, than so many accesses of tiles would cause.
    bool isTooFineFor(std::size_t accesses) const
    {
        return m_rowCuts.size() + m_cuts.size() > (1U << 19U) + 128 * accesses
            || m_visits > (1U << 20U) + 2048 * accesses;
    }
    void cutRows(const Footprint& write);
    void finishRows();
    void cutColumns(const Footprint& write);
    void finishColumns();
    void clearOwners() { m_owners.assign(m_cuts.size(), OperandId()); }

    /// Calls visit(OperandId& owner, area) for each cell that the footprint touches, perhaps more than once. For a cell
    /// of a write, area() gives its bytes.
    template <typename Visit>
    void forEachCell(const Footprint& footprint, const Visit& visit)
    {
        for (const Patch& patch : footprint.patches()) {
            forEachBand(patch.rows, [&](std::size_t band) {
                const std::int64_t base = keyOf(band, 0);
                forEachInterval(m_cuts, patch.columns, base, [&](std::size_t cell) {
                    ++m_visits;
                    const std::int64_t height = m_rowCuts[band + 1] - m_rowCuts[band];
                    visit(m_owners[cell], [&] { return Bytes(height * (m_cuts[cell + 1] - m_cuts[cell])); });
                });
            });
        }
    }

private:
    /// All bands share one sorted list of cuts. The extra byte keeps a band's last cut apart from the next one's first.
    std::int64_t keyOf(std::size_t band, std::int64_t column) const
    {
        return static_cast<std::int64_t>(band) * (m_pitch + 1) + column;
    }

    template <typename Visit>
    void forEachBand(const Lattice& rows, const Visit& visit) const
    {
        forEachInterval(m_rowCuts, rows, 0, visit);
    }

    /// Leaps from the set to the cuts and back, so that the sparser of the two sets the pace.
    template <typename Visit>
    static void forEachInterval(const std::vector<std::int64_t>& cuts, const Lattice& set, std::int64_t base,
                                const Visit& visit)
    {
        auto after = cuts.begin();
        for (std::int64_t at = set.hull().begin; at != Lattice::none; at = set.next(*after - base)) {
            after = *after <= base + at && base + at < after[1] ? after + 1
                                                                : std::upper_bound(after, cuts.end(), base + at);
            visit(static_cast<std::size_t>(after - cuts.begin()) - 1);
        }
    }

    std::int64_t m_pitch = 1;
    std::size_t m_visits = 0;
    // Both lists start with 0 and end with a value that nothing reaches.
    std::vector<std::int64_t> m_rowCuts;
    std::vector<std::int64_t> m_cuts;
    std::vector<OperandId> m_owners;
};

} // namespace pga
