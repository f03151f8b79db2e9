#include "tests/validation/replays.h"

#include "core/explore/measured/beside_compiled.h"
#include "core/machine/target/constants.h"
#include "core/passes/profile/profile.h"
#include "core/passes/verify/verify_timing.h"
#include "tests/support/paths.h"
#include "tests/support/shared_models.h"

namespace pga::validation {
namespace {

constexpr auto listOfRuns = "measured/traces/TRACES.tsv";

/// By how a run's name starts.
constexpr std::array families{"attention",        "qwen3", "vector_add_trn1", "vector_add_trn2", "transpose",
                              "conv_tiny_writes", "conv"};

/// A constant of a run's target that no other family shows, and what it would be without this one.
struct OwnConstant {
    std::string_view family;
    std::string_view key;
    std::int64_t otherwise = 0;
};

constexpr auto ownConstants = std::to_array<OwnConstant>({
    // The documents give Scalar one start-up, and float32 no faster mode on Vector.
    {"attention", "activation_startup_from_psum", 222},
    {"attention", "vector_float32_speedup", 1},
    // As the shortest instruction of 64 cycles, and a load of the stationary tile at four times the streaming rate.
    {"qwen3", "register_op", 53},
    {"qwen3", "register_load", 53},
    {"qwen3", "stationary_load", 13},
    // As on trn2, and for the efficiencies as documented.
    {"vector_add_trn1", "dma_static_latency", 770},
    {"vector_add_trn1", "hbm_read_efficiency", 100},
    {"vector_add_trn1", "hbm_write_efficiency", 100},
    // As documented.
    {"vector_add_trn2", "vector_two_inputs", 2},
    // As on trn1, where it is fitted to other kernels.
    {"conv_tiny_writes", "dma_short_write", 66},
});

Target withoutFamily(const Target& target, std::string_view family)
{
    ConstantChanges changes;
    for (const OwnConstant& own : ownConstants) {
        if (own.family == family)
            changes[std::string(own.key)] = {own.otherwise * Amount::one};
    }
    return withConstants(target, changes);
}

Cycles spanOf(const Trace& trace)
{
    const Cycles first = std::ranges::find(trace.events, Lane::Dma, &Event::lane)->start;
    return std::ranges::max(trace.events, {}, &Event::available).available - first;
}

} // namespace

Predictions predictReplays(Calibration calibration)
{
    Predictions predictions;
    for (const test::TableRow& row : test::sharedTable(listOfRuns)) {
        const std::string& name = row.at("name");
        const std::filesystem::path file = test::sharedPath("measured/traces/" + name + ".neff");
        if (!std::filesystem::exists(file))
            continue;
        const std::string family =
            *std::ranges::find_if(families, [&](const char* start) { return name.starts_with(start); });
        const Study study = openCompiled(file).study();
        const Target target =
            calibration == Calibration::AsShipped ? study.target() : withoutFamily(study.target(), family);
        Trace trace;
        Prediction& prediction = predictions.emplace_back();
        prediction.score = replay(study.analysis(), *study.compiled(), target, {}, &trace);
        if (const std::string fault = faultOfTiming(study.module(), target, trace.events); !fault.empty())
            throw std::logic_error(fault);
        prediction.microseconds = ratio(spanOf(trace), Cycles(1000));
        prediction.measured.id = name;
        prediction.measured.family = family;
        prediction.measured.target = target.name;
        prediction.measured.microseconds = std::stod(row.at("span_us"));
    }
    return predictions;
}

std::size_t listedReplayCount()
{
    return test::sharedTable(listOfRuns).size();
}

} // namespace pga::validation
