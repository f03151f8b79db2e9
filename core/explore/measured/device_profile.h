#pragma once

#include "core/explore/inspect/coverage.h"
#include "core/machine/cost/lane.h"

#include <array>
#include <filesystem>
#include <stop_token>
#include <string>

namespace pga {

/// A trace of one NeuronCore from `neuron-profile`, in the terms of a simulated run. Housekeeping is left out.
struct DeviceProfile {
    /// An instruction, or on Lane::Dma a stretch in which packets moved. Times are from the first DMA trigger.
    struct Bar {
        Cycles start{};
        Cycles end{};
        std::string opcode{};
        std::string name{}; ///< The compiler's, for the instruction.
    };
    struct Track {
        std::vector<Bar> bars{}; ///< In order, and never overlapping.
        Coverage busy{};
    };

    const Track& operator[](Lane lane) const { return tracks[indexOf(lane)]; }

    std::string file{};
    std::string instanceType{}; ///< "trn2.3xlarge"
    std::string target{}; ///< The built-in one for that type; empty if there is none.
    double timeUs = 0; ///< All of the time on the device, start-up included.
    Cycles span{}; ///< From the first trigger to the end of the last work, which is what `cycles` simulates.
    Bytes hbmBytes{};
    std::array<Track, laneCount> tracks{};
    std::vector<std::string> warnings{}; ///< The profiler's own, about its DMA figures.
};

/// From the JSON that `neuron-profile view --output-format json` writes, which may be gzipped. Throws Error, naming
/// the file, also for a profile that is simulated or has work on several cores. Or throws Stopped.
DeviceProfile readDeviceProfile(const std::filesystem::path& path, const std::stop_token& stop = {});

} // namespace pga
