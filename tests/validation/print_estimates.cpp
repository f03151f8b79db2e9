// Prints how close the estimate by parts comes to the whole, as Markdown. It takes "graphs FIRST LAST" or "loops FIRST
// LAST" for those seeds, "models" for the outside ones, or files. With no arguments it takes all three kinds.

#include "core/explore/evaluate/evaluator.h"
#include "core/explore/threads/pool_executor.h"
#include "core/explore/threads/thread_pool.h"
#include "tests/support/shared_models.h"
#include "tests/validation/estimates.h"

#include <fmt/core.h>

#include <cmath>

namespace pga::validation {
namespace {

using Trial = std::function<std::optional<Estimate>()>;

std::vector<Trial> trialsOfSeeds(const std::string& kind, std::uint32_t first, std::uint32_t last)
{
    std::vector<Trial> trials;
    for (std::uint32_t seed = first; seed <= last; ++seed)
        trials.emplace_back([=] { return kind == "loops" ? estimateOfRandomLoop(seed) : estimateOfRandomGraph(seed); });
    return trials;
}

Trial trialOf(const test::SharedModel& model)
{
    return [=]() -> std::optional<Estimate> {
        LoadOptions options = model.options;
        options.parting = Parting::IfLarge;
        const Subject subject = openSubject(readInput(model.path), {.load = options});
        return subject.overview.isByParts() ? std::nullopt : estimateOf(model.path.filename(), subject);
    };
}

std::vector<Trial> trialsOfSharedModels()
{
    std::vector<Trial> trials;
    std::set<std::filesystem::path> seen;
    for (const auto& [folder, table] :
         {std::pair("models", "MODELS.tsv"), {"exports", "EXPORTS.tsv"}, {"measured", "models.tsv"}}) {
        for (const test::TableRow& row : test::sharedTable(std::filesystem::path(folder) / table)) {
            if (const test::SharedModel model = test::modelOf(row, folder); seen.insert(model.path).second)
                trials.push_back(trialOf(model));
        }
    }
    return trials;
}

void printEstimates(const std::vector<Trial>& trials)
{
    std::vector<std::optional<Estimate>> results(trials.size());
    PoolExecutor(usualThreadCount())
        .forEach(trials.size(), [&](std::size_t index, const std::stop_token&) { results[index] = trials[index](); },
                 {});
    fmt::print("| Graph | Instructions | Of distinct parts | Runs of parts | Error | Same advice "
               "|\n|---|--:|--:|--:|--:|---|\n");
    std::vector<Estimate> all;
    for (const std::optional<Estimate>& one : results) {
        if (!one)
            continue;
        fmt::print("| {} | {} | {} | {} | {:+.1f}% | {} |\n", one->name, one->instructions, one->distinctInstructions,
                   one->runs, 100 * one->error, one->givesSameAdvice ? "yes" : "no");
        all.push_back(*one);
    }
    if (all.empty())
        return;
    const auto sizeOfError = [](const Estimate& one) { return std::abs(one.error); };
    std::ranges::sort(all, {}, sizeOfError);
    fmt::print("\nOf {}, {} were cut. {:.1f}% are within 15%; the median error is {:.1f}%, and the worst {:+.1f}%. {} "
               "give the same advice.\n\n",
               all.size(), std::ranges::count_if(all, [](const Estimate& one) { return one.runs > 1; }),
               100 * shareWithin(all, 0.15), 100 * sizeOfError(all[all.size() / 2]), 100 * all.back().error,
               std::ranges::count_if(all, &Estimate::givesSameAdvice));
}

void printFor(const std::vector<std::string>& arguments)
{
    if (arguments.empty()) {
        for (const std::vector<std::string>& kind :
             {std::vector<std::string>{"graphs", "1", "1000"}, {"loops", "1", "60"}, {"models"}})
            printFor(kind);
    } else if (arguments.size() == 3 && (arguments[0] == "graphs" || arguments[0] == "loops")) {
        printEstimates(trialsOfSeeds(arguments[0], static_cast<std::uint32_t>(std::stoul(arguments[1])),
                                     static_cast<std::uint32_t>(std::stoul(arguments[2]))));
    } else if (arguments[0] == "models") {
        printEstimates(trialsOfSharedModels());
    } else {
        std::vector<Trial> trials(arguments.size());
        std::ranges::transform(arguments, trials.begin(), [](const std::string& file) { return trialOf({file}); });
        printEstimates(trials);
    }
}

} // namespace
} // namespace pga::validation

int main(int argc, char** argv)
try {
    pga::validation::printFor({argv + 1, argv + argc});
    return 0;
} catch (const std::exception& error) {
    std::fputs(error.what(), stderr);
    std::fputs("\n", stderr);
    return 2;
}
