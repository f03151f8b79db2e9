#pragma once

#include "tests/validation/measurements.h"

/// From a graph to a time. The graphs are other people's, so each list is empty without the outside material.
namespace pga::validation {

/// The stock cell's time and the host's, against each published latency. A row's family is its graph.
Predictions predictWholeModels();

/// The busy time of each engine and of DMA in TinyLlama's prefill, against the device's counters.
Predictions predictBusyTimes();

/// The stock cell's traffic, against that in the real compiler's output for the same graph. These rows have no times.
Predictions predictCompiledTraffic();

/// Cycles on the critical path, in our stock cell and in the real compiler's program for the same graph.
struct BesideCompiled {
    std::string name;
    Cycles ours{};
    Cycles compiled{};
};

struct CompiledPiece {
    BesideCompiled whole;
    /// They add up to the whole, and the costliest comes first. An operator that only one side has costs the other 0.
    std::vector<BesideCompiled> operators{};
};

std::vector<CompiledPiece> compareWithCompiled();

/// A winner's cycles, or its bytes, against a figure that was worked out apart from the engine.
struct Ratio {
    std::string file;
    double ratio = 0;
    double limit = 0; ///< The most that it should be; 0 if there is no such target.
};

/// Small graphs, each against its roofline or against another that does the same work.
std::vector<Ratio> ratiosOfLoweringCases();

/// Real models, each against its roofline.
std::vector<Ratio> ratiosToRooflines();

double geometricMeanOf(const std::vector<Ratio>& ratios);

} // namespace pga::validation
