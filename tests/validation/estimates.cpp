#include "tests/validation/estimates.h"

#include "core/explore/sweep/sweep.h"
#include "core/explore/threads/pool_executor.h"
#include "core/explore/threads/thread_pool.h"
#include "tests/core/oracles/random_graph.h"
#include "tests/support/loop_text.h"
#include "tests/support/subjects.h"

#include <cmath>
#include <functional>
#include <random>

namespace pga::validation {
namespace {

SweepResult cornersOf(const Subject& subject)
{
    SweepResult result(Grid::ofKnobs({Bytes(2560), Bytes(20480)}, {stockKnobs.threshold}));
    SerialExecutor executor;
    sweep(subject, result, executor);
    return result;
}

std::optional<Estimate> compared(const std::string& name, const Subject& whole, const Subject& byParts)
{
    Estimate estimate{name, whole.overview.stats.instructions};
    for (const PartOutline& part : byParts.overview.parts) {
        estimate.distinctInstructions += part.instructions;
        estimate.runs += part.repeats;
    }
    const SweepResult exact = cornersOf(whole);
    const SweepResult estimated = cornersOf(byParts);
    std::vector<std::pair<Score, Score>> scores{{*exact.baseline, *estimated.baseline},
                                                {exact.stock->score, estimated.stock->score}};
    for (const CellId id : exact.grid.cells())
        scores.emplace_back(exact.cells[id]->score, estimated.cells[id]->score);
    for (const auto& [right, guess] : scores) {
        if (!right.feasible())
            return std::nullopt;
        const double error = ratio(guess.cycles, right.cycles) - 1;
        estimate.error = std::abs(error) > std::abs(estimate.error) ? error : estimate.error;
    }
    estimate.givesSameAdvice = adviceOf(exact) == adviceOf(estimated);
    return estimate;
}

std::optional<Estimate> estimateOf(const std::string& name, const Subject& whole)
{
    constexpr std::size_t fewestInstructions = 1000;
    if (whole.overview.stats.instructions < fewestInstructions)
        return std::nullopt;
    SweepSettings settings = whole.settings;
    settings.load.parting = Parting::IfLarge;
    settings.load.mostSweptWhole = whole.overview.stats.instructions / 3;
    return compared(name, whole, whole.evaluator->open(settings));
}

std::optional<Estimate> estimateOfModel(const test::SharedModel& model)
{
    LoadOptions options = model.options;
    options.parting = Parting::IfLarge;
    const Subject subject = openSubject(readInput(model.path), {.load = options});
    return subject.overview.isByParts() ? std::nullopt : estimateOf(model.path.filename(), subject);
}

std::optional<Estimate> estimateOfRandomGraph(std::uint32_t seed)
{
    std::optional<Subject> whole;
    try {
        whole = test::subjectOf(test::randomGraph(seed, test::RandomSizes::large()));
    } catch (const Error& error) {
        if (error.kind() != ErrorKind::TooLarge)
            throw;
        return std::nullopt;
    }
    return estimateOf(fmt::format("graph {}", seed), *whole);
}

Estimate estimateOfRandomLoop(std::uint32_t seed)
{
    std::mt19937 random(seed);
    const std::array steps{"MATRIX dot({0}, w), lhs_contracting_dims={{1}}, rhs_contracting_dims={{0}}",
                           "MATRIX tanh({0})", "MATRIX add({0}, x)", "MATRIX multiply({0}, w)",
                           "MATRIX transpose({0}), dimensions={{1,0}}"};
    test::LoopText loop{.width = std::array{8, 32, 100, 128, 200, 256}.at(random() % 6), .body = ""};
    const std::size_t length = 1 + random() % 6;
    std::string last = "x";
    for (std::size_t step = 0; step <= length; ++step) {
        const std::string next = step == length ? "y" : fmt::format("v{}", step);
        loop.body += fmt::format(" {} = {}\n", next,
                                 fmt::format(fmt::runtime(steps.at(step == 0 ? 0 : random() % steps.size())), last));
        last = next;
    }
    constexpr std::size_t mostNodes = 16'000;
    loop.bound = static_cast<std::int64_t>((mostNodes + random() % mostNodes) / (length + 4));
    const Subject folded =
        openSubject({"loop", loop.text()}, {.load = {.maxNodes = mostNodes, .parting = Parting::IfLarge}});
    return compared(fmt::format("loop {}", seed), openSubject({"loop", loop.text()}, {}), folded).value();
}

std::vector<Estimate> sideBySide(std::size_t count, const std::function<std::optional<Estimate>(std::size_t)>& estimate)
{
    std::vector<std::optional<Estimate>> results(count);
    PoolExecutor(usualThreadCount())
        .forEach(count, [&](std::size_t index, const std::stop_token&) { results[index] = estimate(index); }, {});
    std::vector<Estimate> measured;
    for (const std::optional<Estimate>& result : results) {
        if (result)
            measured.push_back(*result);
    }
    return measured;
}

std::vector<Estimate> forSeeds(std::uint32_t first, std::uint32_t last,
                               const std::function<std::optional<Estimate>(std::uint32_t)>& estimate)
{
    return sideBySide(last < first ? 0 : last - first + 1,
                      [&](std::size_t index) { return estimate(first + static_cast<std::uint32_t>(index)); });
}

} // namespace

std::vector<Estimate> estimatesOfModels(const std::vector<test::SharedModel>& models)
{
    return sideBySide(models.size(), [&](std::size_t index) { return estimateOfModel(models[index]); });
}

std::vector<Estimate> estimatesOfRandomGraphs(std::uint32_t first, std::uint32_t last)
{
    return forSeeds(first, last, estimateOfRandomGraph);
}

std::vector<Estimate> estimatesOfRandomLoops(std::uint32_t first, std::uint32_t last)
{
    return forSeeds(first, last, estimateOfRandomLoop);
}

double shareWithin(const std::vector<Estimate>& estimates, double most)
{
    const auto count =
        std::ranges::count_if(estimates, [&](const Estimate& one) { return std::abs(one.error) <= most; });
    return static_cast<double>(count) / static_cast<double>(estimates.size());
}

} // namespace pga::validation
