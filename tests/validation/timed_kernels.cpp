#include "tests/validation/timed_kernels.h"

#include "core/base/support/files.h"
#include "core/explore/settings/setting_table.h"
#include "core/explore/settings/values.h"
#include "core/explore/sweep/sweep.h"
#include "core/explore/threads/pool_executor.h"
#include "core/explore/threads/thread_pool.h"
#include "tests/support/paths.h"
#include "tests/validation/measurements.h"

#include <fmt/format.h>

#include <cmath>

namespace pga::validation {
namespace {

/// As reported, the kernels would pass the core's peak rates. Their source puts its profiles at about twice as long.
constexpr double reportedShare = 0.5;
constexpr double clearGap = 1.1;
constexpr double tieGap = 1.02;
/// The one operator that `tensor_warming_rows` was taken from.
constexpr std::string_view showsWarmingRows = "bmm";

struct Timing {
    Prediction fitted;
    Prediction leftOut;
};

Timing timingOf(const std::vector<std::string_view>& row, const std::filesystem::path& folder)
{
    const std::filesystem::path file = folder / std::filesystem::path(row.at(6)).filename();
    SweepSettings settings{.load = {.function = "kernel", .disablesDge = true}, .target = "trn2"};
    for (const std::string_view shape : separated(row.at(4), ' '))
        settings.load.arguments[fmt::format("v{}", settings.load.arguments.size() + 1)] = shape;
    const Measurement measured{.id = file.stem(),
                               .family = std::string(row.at(0)),
                               .microseconds = std::stod(std::string(row.at(2))) / reportedShare};
    const auto predictWith = [&] {
        const Score score = openSubject(readNamedInput(file), settings).study().baseline();
        if (!score.feasible())
            throw std::runtime_error(file.string() + ": " + score.reason);
        return Prediction{measured, score.timeUs(), score};
    };
    const Prediction fitted = predictWith();
    assign(settings, {"tensor_warming_rows", "1"});
    return {fitted, measured.family == showsWarmingRows ? predictWith() : fitted};
}

/// Calls `visit` with each two of one operator, both ways round: how many times as long the first takes on the chip,
/// and here.
template <typename Visit>
void forEachPair(const Predictions& all, const Visit& visit)
{
    for (const Prediction& a : all) {
        for (const Prediction& b : ofFamily(all, a.measured.family))
            visit(a.measured.microseconds / b.measured.microseconds, a.microseconds / b.microseconds);
    }
}

void printRanking(std::string_view name, const Predictions& all)
{
    int pairs = 0;
    int right = 0;
    int reversed = 0;
    forEachPair(all, [&](double onChip, double here) {
        pairs += onChip > clearGap ? 1 : 0;
        right += onChip > clearGap && here > tieGap ? 1 : 0;
        reversed += onChip > clearGap && here * tieGap < 1 ? 1 : 0;
    });
    const auto measuredOf = [](const Prediction& row) { return row.measured.microseconds; };
    double logOfLoss = 0;
    const std::vector<std::string> operators = familiesOf(all);
    for (const std::string& each : operators) {
        const Predictions own = ofFamily(all, each);
        logOfLoss += std::log(measuredOf(std::ranges::min(own, {}, &Prediction::microseconds))
                              / measuredOf(std::ranges::min(own, {}, measuredOf)));
    }
    fmt::print("| {} | {} | {} | {:.0f}% | {:.0f}% | {:.1f}% | {:.1f}% |\n", name, all.size(), pairs,
               100.0 * right / pairs, 100.0 * reversed / pairs,
               100 * std::expm1(logOfLoss / static_cast<double>(operators.size())), 100 * medianError(all));
}

void printGaps(const Predictions& all)
{
    fmt::print(
        "\n| Our gap, % | Pairs | The chip agrees, by over 2% | It disagrees, by over 2% |\n|---|--:|--:|--:|\n");
    constexpr auto edges = std::to_array({2, 4, 6, 8, 10, 15, 25, 10'000});
    for (std::size_t index = 1; index < edges.size(); ++index) {
        int pairs = 0;
        int agreed = 0;
        int reversed = 0;
        forEachPair(all, [&](double onChip, double here) {
            const bool counts = here * 100 > 100 + edges[index - 1] && here * 100 <= 100 + edges[index];
            pairs += counts ? 1 : 0;
            agreed += counts && onChip > tieGap ? 1 : 0;
            reversed += counts && onChip * tieGap < 1 ? 1 : 0;
        });
        fmt::print("| {} to {} | {} | {} | {} |\n", edges[index - 1], edges[index], pairs, agreed, reversed);
    }
}

} // namespace

void printTimedKernels(const std::filesystem::path& folder)
{
    const std::string table = readFile(test::sharedPath("nki/timed.tsv"));
    std::vector<std::string_view> lines = separated(table, '\n');
    std::erase_if(lines, [](std::string_view line) { return line.empty() || line.starts_with("operator\t"); });
    Predictions fitted(lines.size());
    Predictions leftOut(lines.size());
    PoolExecutor(usualThreadCount())
        .forEach(lines.size(),
                 [&](std::size_t index, const std::stop_token&) {
                     const Timing timing = timingOf(separated(lines[index], '\t'), folder);
                     fitted[index] = timing.fitted;
                     leftOut[index] = timing.leftOut;
                 },
                 {});

    fmt::print("| Kernel | Measured, us | Predicted, us | Error |\n|---|--:|--:|--:|\n");
    for (const Prediction& row : fitted)
        fmt::print("| {} | {:.0f} | {:.0f} | {:+.1f}% |\n", row.measured.id, row.measured.microseconds,
                   row.microseconds, 100 * row.error());
    fmt::print("\n| Operator | Kernels | Pairs | Rightly | Reversed | Our pick loses | Median error |\n"
               "|---|--:|--:|--:|--:|--:|--:|\n");
    for (const std::string& each : familiesOf(fitted))
        printRanking(each, ofFamily(fitted, each));
    printRanking("All", fitted);
    printRanking("All, with bmm left out of the fit", leftOut);
    printGaps(fitted);
    printGaps(leftOut);
}

} // namespace pga::validation
