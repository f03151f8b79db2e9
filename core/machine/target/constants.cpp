#include "core/machine/target/constants.h"

#include "core/base/ir/module.h"
#include "core/base/support/error.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

namespace pga {
namespace {

template <typename Member>
auto& numberIn(Member& member)
{
    if constexpr (std::is_arithmetic_v<Member>)
        return member;
    else if constexpr (std::is_same_v<std::remove_const_t<Member>, Clock>)
        return member.megahertz;
    else
        return member.value;
}

/// The member counts in units that are `Scale` times finer than the file's.
template <auto Member, std::int64_t Scale = 1>
constexpr Constant::Access field{
    [](const Target& target) { return static_cast<double>(numberIn(target.*Member)) / Scale; },
    [](Target& target, double value) {
        auto& number = numberIn(target.*Member);
        number = static_cast<std::remove_reference_t<decltype(number)>>(std::llround(value * Scale));
    },
    Scale == 1};

constexpr Constant::Access hbmBandwidth{
    [](const Target& target) { return static_cast<double>(target.dmaEngineRate.value * target.dmaEngines) / 1000; },
    [](Target& target, double value) {
        target.dmaEngineRate = Bytes(std::llround(value * 1000 / static_cast<double>(target.dmaEngines)));
    },
    false};

/// A multiply-accumulate counts as two operations.
constexpr double teraflopsPerMegahertz = 2e-6 * partitionCount * partitionCount;

/// The whole Tensor engine runs faster, its loading of a stationary tile too.
constexpr Constant::Access peakRate{
    [](const Target& target) { return teraflopsPerMegahertz * static_cast<double>(target.tensorClock.megahertz); },
    [](Target& target, double value) {
        const std::int64_t megahertz = std::llround(value / teraflopsPerMegahertz);
        target.stationaryLoad = Cycles(scaled(target.stationaryLoad.value, target.tensorClock.megahertz, megahertz));
        target.tensorClock = {megahertz};
    },
    false};

/// A transfer's latency includes its trigger. The one that was not set gives way.
void reconcileDmaLatency(Target& target, bool keepsLatency)
{
    if (!keepsLatency)
        target.dmaLatency = std::max({target.dmaLatency, target.dmaTrigger, target.dmaTriggerOnGpSimd});
    target.dmaTrigger = std::min(target.dmaTrigger, target.dmaLatency);
    target.dmaTriggerOnGpSimd = std::min(target.dmaTriggerOnGpSimd, target.dmaLatency);
}

} // namespace

std::span<const Constant> targetConstants()
{
    using enum Constant::Better;
    constexpr std::int64_t slowestClock = 100;
    constexpr std::int64_t largestFactor = 64;
    static constexpr auto table = std::to_array<Constant>({
        {"sbuf_usable", field<&Target::sbufBytes>, Higher, 8, 1 << 30},
        {"psum_banks", field<&Target::psumBanks>, Higher, 1, 1024},
        {"psum_bank", field<&Target::psumBankBytes>, Higher},
        {"tensor_clock", field<&Target::tensorClock>, Higher, slowestClock},
        {"scalar_clock", field<&Target::scalarClock>, Higher, slowestClock},
        {"vector_clock", field<&Target::vectorClock>, Higher, slowestClock},
        {"gpsimd_clock", field<&Target::gpSimdClock>, Higher, slowestClock},
        {"shortest_instruction", field<&Target::shortestInstruction>, Lower},
        {"tensor_efficiency", field<&Target::tensorEfficiency>, Higher, 1, 100},
        {"stationary_load", field<&Target::stationaryLoad>, Lower, 0},
        {"matmul_float32_factor", field<&Target::matmulFloat32Factor>, Lower, 1, largestFactor},
        {"transpose_float32_factor", field<&Target::transposeFloat32Factor>, Lower, 1, largestFactor},
        {"matmul_float8_rows", field<&Target::matmulFloat8Rows>, Higher, 1, 2},
        {"matmul_mx_rows", field<&Target::matmulMxRows>, Higher, 1, 4},
        {"tensor_cold_pace", field<&Target::tensorColdPace>, Higher, 1, 100},
        {"tensor_window", field<&Target::tensorWindow>, Neither},
        {"tensor_warming_rows", field<&Target::tensorWarmingRows>, Lower, 1, partitionCount},
        {"matmul_latency", field<&Target::matmulLatency>, Lower, 0},
        {"handover", field<&Target::handover>, Lower, 0},
        {"scalar_latency", field<&Target::scalarLatency>, Lower, 0},
        {"vector_latency", field<&Target::vectorLatency>, Lower, 0},
        {"scalar_startup", field<&Target::scalarStartup>, Lower, 0},
        {"vector_startup", field<&Target::vectorStartup>, Lower, 0},
        {"activation_startup", field<&Target::activationStartup>, Lower, 0},
        {"activation_startup_from_psum", field<&Target::activationStartupFromPsum>, Lower, 0},
        {"tensor_scalar_startup", field<&Target::tensorScalarStartup>, Lower, 0},
        {"gpsimd_startup", field<&Target::gpSimdStartup>, Lower, 0},
        {"table_load", field<&Target::tableLoad>, Lower, 0},
        {"register_op", field<&Target::registerOp>, Lower, 0},
        {"register_load", field<&Target::registerLoad>, Lower, 0},
        {"reciprocal_cost", field<&Target::reciprocalCost>, Lower, 1, largestFactor},
        {"vector_two_inputs", field<&Target::vectorTwoInputs>, Lower, 1, largestFactor},
        {"scalar_wide_stride", field<&Target::scalarWideStride>, Lower, 1, largestFactor},
        {"scattered_write", field<&Target::scatteredWrite>, Lower, 0, largestFactor},
        {"vector_half_speedup", field<&Target::vectorHalfSpeedup>, Higher, 1, largestFactor},
        {"vector_float32_speedup", field<&Target::vectorFloat32Speedup>, Higher, 1, largestFactor},
        {"scalar_half_speedup", field<&Target::scalarHalfSpeedup>, Higher, 1, largestFactor},
        {"engines_share_ports", field<&Target::enginesSharePorts>, Lower, 0, 1},
        {"dma_engines", field<&Target::dmaEngines>, Higher, 1, 128},
        {"dma_engine_rate", field<&Target::dmaEngineRate, 1000>, Higher},
        {"hbm_read_efficiency", field<&Target::hbmReadEfficiency>, Higher, 1, 100},
        {"hbm_write_efficiency", field<&Target::hbmWriteEfficiency>, Higher, 1, 100},
        {"dma_trigger", field<&Target::dmaTrigger>, Lower},
        {"dma_trigger_on_gpsimd", field<&Target::dmaTriggerOnGpSimd>, Lower},
        {"dma_latency", field<&Target::dmaLatency>, Lower},
        {"dma_latency_on_gpsimd", field<&Target::dmaLatencyOnGpSimd>, Lower},
        {"dma_static_trigger", field<&Target::dmaStaticTrigger>, Lower},
        {"dma_static_latency", field<&Target::dmaStaticLatency>, Lower},
        {"dma_spacing", field<&Target::dmaSpacing>, Lower, 0},
        {"dma_completion", field<&Target::dmaCompletion>, Lower, 0},
        {"dma_packet_speed", field<&Target::dmaPacketSpeed>, Higher, 100, 1000},
        {"dma_packet_gap", field<&Target::dmaPacketGap>, Lower, 0, 1000},
        {"dma_shortest_run", field<&Target::dmaShortestRun>, Lower, 1, 4096},
        {"dma_short_write", field<&Target::dmaShortWrite>, Lower, 0, 1000},
        {"dma_transpose_from_hbm", field<&Target::dmaTransposeFromHbm>, Higher, 1, 100},
        {"dma_transpose_on_chip", field<&Target::dmaTransposeOnChip>, Higher, 1, 100},
        {"launch", field<&Target::launch>, Lower, 0, 1'000'000'000},
        {"cores", field<&Target::cores>, Higher, 1, 1024},
        {"hbm_capacity", field<&Target::hbmBytes, 1 << 20>, Higher, 1, 1 << 30},
        {"hbm_bandwidth", hbmBandwidth, Higher, 1, 1'000'000, "GB/s a core"},
        {"peak_rate", peakRate, Higher, 4, 30'000, "TFLOP/s a core, in bfloat16"},
    });
    return table;
}

const Constant* constantWithKey(std::string_view key)
{
    const std::span<const Constant> table = targetConstants();
    const auto found = std::ranges::find(table, key, &Constant::key);
    return found == table.end() ? nullptr : &*found;
}

std::string Amount::text() const
{
    std::string digits = fmt::format("{}.{:06}", millionths / one, millionths % one);
    digits.erase(digits.find_last_not_of('0') + 1);
    if (digits.ends_with('.'))
        digits.pop_back();
    return isRelative ? digits + 'x' : digits;
}

Target withConstants(Target target, const ConstantChanges& changes)
{
    for (const Constant& constant : targetConstants()) {
        const auto change = changes.find(constant.key);
        if (change == changes.end())
            continue;
        const Amount amount = change->second;
        const double exact = amount.value() * (amount.isRelative ? constant.access.read(target) : 1);
        const double value = constant.access.isWhole ? std::round(exact) : exact;
        if (value < static_cast<double>(constant.least) || value > static_cast<double>(constant.most)) {
            throw Error(ErrorKind::BadSetting, std::string(constant.key),
                        fmt::format("{} is {:g} on {}, and it must be from {} to {}", amount.text(), exact, target.name,
                                    constant.least, constant.most));
        }
        constant.access.write(target, value);
    }
    reconcileDmaLatency(target, changes.contains("dma_latency"));
    return target;
}

} // namespace pga
