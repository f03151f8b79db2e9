// Prints how far heatmaps move under changes that should not matter, as Markdown. It takes the graphs that are named,
// or else the examples and the outside models, and leaves out those of over 50,000 instructions.

#include "core/base/support/files.h"
#include "core/explore/load/load.h"
#include "core/explore/threads/pool_executor.h"
#include "core/explore/threads/thread_pool.h"
#include "core/graph/simplify/simplify.h"
#include "core/lower/tile/lower.h"
#include "tests/support/paths.h"
#include "tests/support/shared_models.h"
#include "tests/validation/stability.h"

#include <fmt/format.h>

namespace pga::validation {
namespace {

std::vector<test::SharedModel> modelsFor(std::span<char*> files)
{
    std::vector<test::SharedModel> models;
    for (const char* file : files)
        models.push_back({file});
    if (!models.empty())
        return models;
    for (const char* name : {"attention.hlo", "conv_stack.hlo", "mlp.hlo"})
        models.push_back({test::sourcePath("resources/examples") / name});
    for (const auto& [name, model] : test::sharedModels())
        models.push_back(model);
    return models;
}

std::optional<Stability> measure(const test::SharedModel& model)
{
    const Graph graph = simplify(readGraph(readFile(model.path), model.options).graph);
    try {
        lower(graph, loadTarget("trn1"), {.maxInstructions = 50'000});
    } catch (const TooManyInstructions&) {
        return std::nullopt;
    }
    return stabilityOf(graph);
}

void printRow(const std::string& name, const Stability& figures)
{
    fmt::print("| {} | {:.2f}% | {:.1f}% | {:.1f}% | {:+.1f}% |\n", name, figures.shareSlowedByOver(0.02) * 100,
               figures.worstSlowdown() * 100, figures.largestSortingGain() * 100, figures.winnerOverBaseline * 100);
}

void printStability(std::span<char*> files)
{
    const std::vector<test::SharedModel> models = modelsFor(files);
    std::vector<std::optional<Stability>> results(models.size());
    PoolExecutor(usualThreadCount())
        .forEach(models.size(),
                 [&](std::size_t index, const std::stop_token&) { results[index] = measure(models[index]); }, {});

    fmt::print("| Graph | Cells slowed by over 2% | Worst | Gain from sorting | Winner against baseline "
               "|\n|---|--:|--:|--:|--:|\n");
    Stability all{.winnerOverBaseline = -1};
    std::size_t count = 0;
    for (std::size_t index = 0; index < models.size(); ++index) {
        if (const std::optional<Stability>& result = results[index]) {
            printRow(models[index].path.filename(), *result);
            all.add(*result);
            ++count;
        }
    }
    printRow(fmt::format("All {}", count), all);
}

} // namespace
} // namespace pga::validation

int main(int argc, char** argv)
try {
    pga::validation::printStability(std::span(argv, static_cast<std::size_t>(argc)).subspan(1));
    return 0;
} catch (const std::exception& error) {
    std::fputs(error.what(), stderr);
    std::fputs("\n", stderr);
    return 2;
}
