#include "core/explore/measured/side_by_side.h"

#include <fmt/core.h>

namespace pga {

std::string FigurePair::errorText() const
{
    return measured > 0 ? fmt::format("{:+.1f}%", 100 * (simulated / measured - 1)) : std::string();
}

std::vector<FigurePair> figuresOf(const Inspection& inspection, const DeviceProfile& profile)
{
    const auto microseconds = [](Cycles cycles) { return ratio(cycles, Cycles(1000)); };
    const Score& score = inspection.score;
    std::vector<FigurePair> figures{
        {"time, µs", score.timeUs(), profile.timeUs},
        {"without launch, µs", microseconds(score.cycles), microseconds(profile.span)},
        {"HBM bytes", static_cast<double>(score.hbmBytes.value), static_cast<double>(profile.hbmBytes.value), 0}};
    // A simulated trigger is busy until the next can start, which no trace shows.
    for (const Lane lane : {Lane::Tensor, Lane::Scalar, Lane::Vector, Lane::GpSimd, Lane::Dma}) {
        figures.push_back({fmt::format("{} busy, µs", nameOf(lane)),
                           microseconds(inspection.timeline[lane].busy.total()),
                           microseconds(profile[lane].busy.total())});
    }
    return figures;
}

std::string otherTargetNote(const Target& target, const DeviceProfile& profile)
{
    if (profile.target.empty() || loadTarget(profile.target).arch == target.arch)
        return {};
    return fmt::format("The profile is from {}, but the cell is simulated on {}.", profile.instanceType, target.name);
}

std::vector<std::string> notesOn(const Inspection& inspection, const DeviceProfile& profile)
{
    std::vector<std::string> notes{otherTargetNote(inspection.study.target(), profile)};
    std::erase(notes, std::string());
    notes.emplace_back("A measured instruction counts as busy until it completes, and a simulated one only until the "
                       "next can start. So short instructions look busier when measured.");
    for (const std::string& warning : profile.warnings)
        notes.push_back("The profiler warns: " + warning);
    return notes;
}

} // namespace pga
