#include "tests/validation/fit.h"

#include "core/base/support/json_reader.h"

#include <cmath>

namespace pga::validation {
namespace {

constexpr auto fittable = std::to_array<FittedConstant>({
    {"dma_trigger", [](Target& t) -> std::int64_t& { return t.dmaTrigger.value; }, 650, 5, 1000, OpClass::Dma},
    {"tensor_efficiency", [](Target& t) -> std::int64_t& { return t.tensorEfficiency; }, 100, 1, 100, OpClass::Matmul},
    {"reciprocal_cost", [](Target& t) -> std::int64_t& { return t.reciprocalCost.value; }, 8, 1, 16,
     OpClass::Reciprocal},
    {"dma_short_write", [](Target& t) -> std::int64_t& { return t.dmaShortWrite.value; }, 105, 3, 1000, OpClass::Dma},
    {"launch", [](Target& t) -> std::int64_t& { return t.launch.value; }, 10'000, 100, 100'000, std::nullopt},
});

bool uses(const Module& module, OpClass opClass)
{
    return std::ranges::any_of(module.instructions, [&](const Instruction& instruction) {
        return module.operationOf(instruction).opClass == opClass;
    });
}

double lossOf(const Predictions& predictions, std::string_view withoutFamily)
{
    double loss = 0;
    for (const Prediction& row : predictions)
        loss += row.measured.family == withoutFamily ? 0 : std::abs(std::log1p(row.error()));
    return loss;
}

} // namespace

std::vector<FittedConstant> fittedConstantsOf(const Target& target)
{
    const JsonDocument file(target.description);
    std::vector<FittedConstant> constants;
    for (const JsonValue::Member member : file.root()["constants"].members()) {
        if (member.value["fitted"].flag() != true)
            continue;
        const auto* constant = std::ranges::find(fittable, member.key, &FittedConstant::key);
        if (constant == fittable.end())
            throw std::logic_error("there is no way to fit " + std::string(member.key));
        constants.push_back(*constant);
    }
    return constants;
}

Bench::Bench()
{
    for (const Measurement& measurement : readMeasurements()) {
        if (!measurement.leftOut.empty())
            continue;
        Row& row = m_rows.emplace_back(Row{measurement, std::make_unique<Module>(buildKernel(measurement.kernel))});
        row.analysis = std::make_unique<Analysis>(*row.module);
    }
}

Predictions Bench::predictAll(const Target& target)
{
    Target unlaunched = target;
    unlaunched.launch = {};
    Predictions predictions;
    for (Row& row : m_rows) {
        if (row.measurement.target != target.name)
            continue;
        std::vector<std::int64_t> key;
        for (const FittedConstant& constant : fittable) {
            if (constant.affects && uses(*row.module, *constant.affects))
                key.push_back(constant.of(unlaunched));
        }
        if (!row.known.contains(key))
            row.known.emplace(key, predict(row.measurement, *row.analysis, unlaunched));
        predictions.push_back(row.known.at(key));
        if (row.measurement.timed == Timed::Total)
            predictions.back().microseconds += ratio(target.launch, Cycles(1000));
    }
    return predictions;
}

Target Bench::fit(Target target, std::string_view withoutFamily)
{
    const std::vector<FittedConstant> constants = fittedConstantsOf(target);
    for (const FittedConstant& constant : constants)
        constant.of(target) = constant.start;
    double loss = lossOf(predictAll(target), withoutFamily);
    const auto tryMoving = [&](const FittedConstant& constant, std::int64_t steps) {
        Target trial = target;
        const std::int64_t value = constant.of(trial) += steps * constant.step;
        const double trialLoss = value > 0 && value <= constant.most ? lossOf(predictAll(trial), withoutFamily) : loss;
        if (trialLoss >= loss)
            return false;
        loss = trialLoss;
        target = trial;
        return true;
    };
    // A compass search: one constant at a time, with the stride halved whenever none can improve.
    for (std::int64_t stride = 16; stride > 0;) {
        bool hasMoved = false;
        for (const FittedConstant& constant : constants) {
            while (tryMoving(constant, -stride) || tryMoving(constant, stride))
                hasMoved = true;
        }
        stride = hasMoved ? stride : stride / 2;
    }
    return target;
}

} // namespace pga::validation
