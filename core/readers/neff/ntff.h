#pragma once

#include "core/readers/neff/opcodes.h"

#include <stop_token>

namespace pga::neff {

/// An NTFF: the device's raw trace of one run, on the core that did most. Times have no common origin with other
/// traces.
struct DeviceTrace {
    struct Instruction {
        Engine engine = Engine::Sync;
        const Opcode* opcode = nullptr;
        Cycles start{}; ///< After its wait.
        Cycles end{}; ///< With its latency, so that neighbours overlap.
    };
    /// A part of a transfer on one DMA engine, until it has been read. Fetches of code are left out.
    struct Packet {
        Cycles start{};
        Cycles end{};
        Bytes bytes{};
    };

    std::string uuid{}; ///< Of its NEFF.
    std::string instanceType{};
    std::int64_t totalPicoseconds = 0; ///< With the runtime's own code before and after.
    std::vector<Instruction> instructions{};
    std::vector<Packet> packets{};
    std::vector<std::string> otherCores{}; ///< The subgraphs of those that did work too.
};

bool looksLikeTrace(std::string_view start);

/// Throws Error, which names the byte, or Stopped.
DeviceTrace readTrace(std::string_view bytes, const std::stop_token& stop = {});

} // namespace pga::neff
