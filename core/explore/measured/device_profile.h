#pragma once

#include "core/explore/inspect/coverage.h"
#include "core/machine/cost/lane.h"
#include "core/readers/input/input.h"

#include <array>
#include <filesystem>
#include <stop_token>
#include <string>

namespace pga {

/// A trace of one NeuronCore, in the terms of a simulated run. Housekeeping is left out.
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

    /// "trn2.3xlarge", or "an unnamed device".
    std::string deviceName() const { return instanceType.empty() ? "an unnamed device" : instanceType; }

    std::string file{};
    std::string uuid{}; ///< Of the NEFF that ran; empty unless this is a raw trace.
    std::string instanceType{}; ///< "trn2.3xlarge"
    std::string target{}; ///< The built-in one for that type; empty if there is none.
    double timeUs = 0; ///< All of the time on the device, start-up included.
    Cycles span{}; ///< From the first trigger to the end of the last work, which is what `cycles` simulates.
    Bytes hbmBytes{}; ///< A raw trace does not say where packets go, so it counts the copies on chip too.
    std::array<Track, laneCount> tracks{};
    std::vector<std::string> warnings{}; ///< Whole sentences.
};

/// Whether it is an NTFF. Of paths, only a regular file's can be.
bool isDeviceTrace(const InputSource& source);

/// From an NTFF, or from the JSON that AWS's profiler makes of one. Either may be gzipped. Throws Error, naming the
/// file, also for JSON that is simulated or has work on several cores. Or throws Stopped.
DeviceProfile readDeviceProfile(const std::filesystem::path& path, const std::stop_token& stop = {});
DeviceProfile readDeviceProfile(const InputSource& source, const std::stop_token& stop = {});
/// The same from what such a file holds, with no gzip around it.
DeviceProfile parseDeviceProfile(std::string content, const std::stop_token& stop = {});

} // namespace pga
