// Prints how close the estimate by parts comes to the whole, as Markdown. It takes "graphs FIRST LAST" or "loops FIRST
// LAST" for those seeds, "models" for the outside ones, or files. With no arguments it takes all three kinds.

#include "tests/support/shared_models.h"
#include "tests/validation/estimates.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

namespace pga::validation {
namespace {

void printEstimates(std::vector<Estimate> all)
{
    fmt::print("| Graph | Instructions | Of distinct parts | Runs of parts | Error | Same advice "
               "|\n|---|--:|--:|--:|--:|---|\n");
    for (const Estimate& one : all) {
        fmt::print("| {} | {} | {} | {} | {:+.1f}% | {} |\n", one.name, one.instructions, one.distinctInstructions,
                   one.runs, 100 * one.error, one.givesSameAdvice ? "yes" : "no");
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
        const auto estimates = arguments[0] == "loops" ? estimatesOfRandomLoops : estimatesOfRandomGraphs;
        printEstimates(estimates(static_cast<std::uint32_t>(std::stoul(arguments[1])),
                                 static_cast<std::uint32_t>(std::stoul(arguments[2]))));
    } else if (arguments[0] == "models") {
        printEstimates(estimatesOfModels(test::allSharedModels()));
    } else {
        std::vector<test::SharedModel> models(arguments.size());
        std::ranges::transform(arguments, models.begin(),
                               [](const std::string& file) { return test::SharedModel{file}; });
        printEstimates(estimatesOfModels(models));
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
