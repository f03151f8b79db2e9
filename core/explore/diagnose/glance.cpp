#include "core/explore/diagnose/glance.h"

#include "core/base/support/figures.h"

#include <algorithm>
#include <numeric>

namespace pga {

std::vector<KeyFigure> keyFiguresOf(const Score& score, const Rates* rates)
{
    std::vector<KeyFigure> figures{{figure::duration(score.latency()), "latency of one core"}};
    // An older record has neither of these.
    if (score.chipItems > 0)
        figures.push_back({figure::plain(score.itemsPerSecond()), "items/s on a chip"});
    if (rates != nullptr && rates->computeShare() * 1.5 >= rates->bandwidthShare())
        figures.push_back({figure::percent(rates->computeShare()), "of the peak in " + rates->peakType});
    else if (rates != nullptr)
        figures.push_back({figure::percent(rates->bandwidthShare()), "of HBM's bandwidth"});
    if (score.hbmCapacity > Bytes()) {
        figures.push_back({score.fitsHbm() ? "Fits" : "Does not fit",
                           figure::size(score.peakHbm) + " of " + figure::size(score.hbmCapacity) + " HBM",
                           !score.fitsHbm()});
    }
    return figures;
}

std::vector<TimeShare> sharesOf(const CyclesByCause& time)
{
    const Cycles run = std::reduce(time.cycles.begin(), time.cycles.end());
    std::vector<TimeShare> shares;
    for (const Cause cause : allCauses) {
        if (time[cause] > Cycles())
            shares.push_back({cause, ratio(time[cause], run)});
    }
    std::ranges::stable_sort(shares, std::greater(), &TimeShare::share);
    return shares;
}

std::vector<FindingList> findingListsOf(const Diagnosis& diagnosis)
{
    std::vector<FindingList> lists{{"What could be saved", {}},
                                   {"The costliest operators", diagnosis.groups},
                                   {"Lost to this tool's own tiling", {}}};
    for (const Finding& finding : diagnosis.causes)
        (finding.evidence.isDueToTiling ? lists.back() : lists.front()).findings.push_back(finding);
    for (FindingList& list : lists)
        std::erase_if(list.findings,
                      [&](const Finding& finding) { return finding.saving.cycles * 100 < diagnosis.score.cycles; });
    std::erase_if(lists, [](const FindingList& list) { return list.findings.empty(); });
    return lists;
}

} // namespace pga
