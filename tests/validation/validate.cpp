// Prints predictions against published hardware timings, for kernels, replays and whole models, as Markdown.

#include "core/base/support/files.h"
#include "tests/validation/fit.h"
#include "tests/validation/replays.h"
#include "tests/validation/timed_kernels.h"
#include "tests/validation/whole_models.h"

#include <fmt/core.h>

#include <cmath>

namespace pga::validation {
namespace {

constexpr std::array measuredTargets{"trn1", "trn2"};

std::string percent(double share)
{
    return fmt::format("{:.1f}%", share * 100);
}

void printRows(const Predictions& predictions)
{
    fmt::print("| Row | Family | Measured, us | Predicted, us | Error |\n|---|---|--:|--:|--:|\n");
    for (const Prediction& row : predictions) {
        const int decimals = row.measured.microseconds < 100 ? 2 : 0;
        fmt::print("| {} | {} | {:.{}f} | {:.{}f} | {:+.1f}% |\n", row.measured.id, row.measured.family,
                   row.measured.microseconds, decimals, row.microseconds, decimals, row.error() * 100);
    }
    fmt::print("\nOver {} rows, the median error is {} and the 90th percentile {}.\n", predictions.size(),
               percent(medianError(predictions)), percent(errorPercentile(predictions, 90)));
}

/// `heldOut` may be empty.
void printFamilies(const Predictions& predictions, const Predictions& heldOut)
{
    fmt::print("\n| Family | Rows | Rank correlation | Median error | Worst | Median, left out of the fit | Worst |\n"
               "|---|--:|--:|--:|--:|--:|--:|\n");
    const auto errors = [](const Predictions& rows) {
        return rows.empty() ? "- | -" : percent(medianError(rows)) + " | " + percent(errorPercentile(rows, 100));
    };
    for (const std::string& family : familiesOf(predictions)) {
        const Predictions members = ofFamily(predictions, family);
        const std::optional<double> correlation = rankCorrelation(members);
        fmt::print("| {} | {} | {} | {} | {} |\n", family, members.size(),
                   correlation ? fmt::format("{:.3f}", *correlation) : "-", errors(members),
                   errors(ofFamily(heldOut, family)));
    }
    if (heldOut.empty())
        return;
    Predictions others = heldOut;
    std::erase_if(others, [](const Prediction& row) { return row.measured.family == "attention"; });
    fmt::print("\nWith each family left out of the fit, the median error is {} ({} without attention) and the 90th "
               "percentile {}.\n",
               percent(medianError(heldOut)), percent(medianError(others)), percent(errorPercentile(heldOut, 90)));
}

void printFusionGains(const Predictions& predictions, const Predictions& heldOut)
{
    fmt::print("\n| Gain from fusing | Measured | Predicted | Error | Left out of the fit |\n|---|--:|--:|--:|--:|\n");
    const std::vector<FusionGain> gains = fusionGainsOf(predictions);
    const std::vector<FusionGain> heldOutGains = fusionGainsOf(heldOut);
    for (std::size_t index = 0; index < gains.size(); ++index) {
        const FusionGain& gain = gains[index];
        fmt::print("| {} | {:.2f} | {:.2f} | {:+.1f}% | {} |\n", gain.id, gain.measured, gain.predicted,
                   gain.error() * 100,
                   heldOut.empty() ? "-" : fmt::format("{:+.1f}%", heldOutGains[index].error() * 100));
    }
}

void printTraffic(const Predictions& predictions)
{
    fmt::print("\n| Row | On hardware | Measured HBM, MB | Predicted, MB | Of which spills | Error "
               "|\n|---|---|--:|--:|--:|--:|\n");
    const auto megabytes = [](Bytes bytes) { return ratio(bytes, Bytes(1'000'000)); };
    for (const Prediction& row : predictions) {
        const int decimals = megabytes(row.measured.hbmBytes) < 50 ? 1 : 0;
        if (row.measured.hbmBytes > Bytes(0))
            fmt::print("| {} | {} | {:.{}f} | {:.{}f} | {:.{}f} | {:+.1f}% |\n", row.measured.id, row.measured.traffic,
                       megabytes(row.measured.hbmBytes), decimals, megabytes(row.score.hbmBytes), decimals,
                       megabytes(row.score.spillBytes), decimals, row.trafficError() * 100);
    }
}

/// How much of the mamba kernels' time depends on the two rewrites that they are rebuilt with.
void printMambaRewrites(const Predictions& predictions)
{
    const Measurement& row = std::ranges::find(predictions, "mamba_v2_c4096_s512", [](const Prediction& p) {
                                 return p.measured.id;
                             })->measured;
    fmt::print("\n| {} | Predicted, us | Error |\n|---|--:|--:|\n", row.id);
    for (const auto& [label, switches] :
         {std::pair("The source's loops, with broadcasts in SBUF", " 0 0"),
          std::pair("Broadcasts read from PSUM", " 0 1"), std::pair("And delta * u hoisted", " 1 1")}) {
        const Module module = buildKernel(row.kernel + switches);
        const Prediction variant = predict(row, Analysis(module), loadTarget(row.target));
        fmt::print("| {} | {:.0f} | {:+.1f}% |\n", label, variant.microseconds, variant.error() * 100);
    }
}

void printRatios(std::string_view heading, const std::vector<Ratio>& ratios)
{
    const bool hasLimits = ratios.front().limit > 0;
    fmt::print("\n| {} |\n|---|--:|{}\n", heading, hasLimits ? "--:|" : "");
    for (const Ratio& each : ratios)
        fmt::print("| {} | {:.2f} |{}\n", each.file, each.ratio, hasLimits ? fmt::format(" {} |", each.limit) : "");
}

void printReplays()
{
    const Predictions shipped = predictReplays(Calibration::AsShipped);
    const Predictions heldOut = predictReplays(Calibration::FamilyLeftOut);
    if (shipped.empty()) {
        fmt::print("Replays are left out: their runs are not part of the project. Set PGA_SHARED_DIR.\n\n");
        return;
    }
    fmt::print("| Run | Family | Measured, us | Replayed, us | Error | Family left out |\n|---|---|--:|--:|--:|--:|\n");
    for (std::size_t index = 0; index < shipped.size(); ++index) {
        const Prediction& row = shipped[index];
        fmt::print("| {} | {} | {:.1f} | {:.1f} | {:+.1f}% | {:+.1f}% |\n", row.measured.id, row.measured.family,
                   row.measured.microseconds, row.microseconds, row.error() * 100, heldOut[index].error() * 100);
    }
    fmt::print("\nOver {} runs, the median error is {} and the 90th percentile {}. With each family left out, they are "
               "{} and {}.\n\n",
               shipped.size(), percent(medianError(shipped)), percent(errorPercentile(shipped, 90)),
               percent(medianError(heldOut)), percent(errorPercentile(heldOut, 90)));
}

void printBesideCompiled(const std::vector<CompiledPiece>& pieces)
{
    const auto print = [](std::string_view piece, const BesideCompiled& each) {
        const bool hasBoth = each.ours > Cycles() && each.compiled > Cycles();
        fmt::print("| {} | {} | {} | {} | {} |\n", piece, each.name, each.ours.value, each.compiled.value,
                   hasBoth ? fmt::format("{:.2f}", ratio(each.ours, each.compiled)) : "");
    };
    fmt::print("\n| Piece | Operator | Stock cell, cycles | Compiled, cycles | Ratio |\n|---|---|--:|--:|--:|\n");
    for (const auto& [whole, operators] : pieces) {
        print(whole.name, {"all", whole.ours, whole.compiled});
        BesideCompiled others{"others, each under 2%"};
        for (const BesideCompiled& each : operators) {
            if (each.ours * 50 >= whole.ours || each.compiled * 50 >= whole.compiled)
                print({}, each);
            else
                others = {others.name, others.ours + each.ours, others.compiled + each.compiled};
        }
        if (others.ours + others.compiled > Cycles())
            print({}, others);
    }
}

void printWholeModels()
{
    const Predictions latencies = predictWholeModels();
    if (latencies.empty()) {
        fmt::print("Whole models are left out: their graphs are not part of the project. Set PGA_SHARED_DIR.\n");
        return;
    }
    printRows(latencies);
    if (const Predictions busy = predictBusyTimes(); !busy.empty())
        printRows(busy);
    printTraffic(predictCompiledTraffic());
    printBesideCompiled(compareWithCompiled());
    printRatios("Small graph | Ratio | At most", ratiosOfLoweringCases());
    const std::vector<Ratio> models = ratiosToRooflines();
    printRatios("Model | Winner over roofline", models);
    fmt::print("\nThe geometric mean is {:.2f}.\n", geometricMeanOf(models));
}

/// Returns whether the files hold the values that the fit finds.
bool printFit(Bench& bench)
{
    fmt::print("\n| Target | Constant | Search starts at | Fitted | In the file |\n|---|---|--:|--:|--:|\n");
    bool agrees = true;
    for (const char* name : measuredTargets) {
        Target inFile = loadTarget(name);
        Target fitted = bench.fit(inFile);
        for (const FittedConstant& constant : fittedConstantsOf(inFile))
            fmt::print("| {} | `{}` | {} | {} | {} |\n", name, constant.key, constant.start, constant.of(fitted),
                       constant.of(inFile));
        agrees = agrees && fitted == inFile;
    }
    return agrees;
}

Predictions predictHeldOut(Bench& bench)
{
    Predictions heldOut;
    for (const char* name : measuredTargets) {
        const Target target = loadTarget(name);
        for (const std::string& family : familiesOf(bench.predictAll(target)))
            std::ranges::copy(ofFamily(bench.predictAll(bench.fit(target, family)), family),
                              std::back_inserter(heldOut));
    }
    return heldOut;
}

/// Logarithmic axes from 1 us to 100 ms.
std::string scatterPlot(const Predictions& predictions)
{
    constexpr std::array colours{"#0072b2", "#e69f00", "#009e73", "#cc79a7",
                                 "#56b4e9", "#d55e00", "#000000", "#999933"};
    const auto x = [](double microseconds) { return 70 + 90 * std::log10(microseconds); };
    const auto y = [](double microseconds) { return 470 - 90 * std::log10(microseconds); };
    std::string svg = R"(<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 550 520" width="550" height="520" )"
                      R"(font-family="sans-serif" font-size="12">)"
                      "\n<rect width=\"550\" height=\"520\" fill=\"white\"/>\n";
    const auto line = [&](double x1, double y1, double x2, double y2, std::string_view style) {
        svg += fmt::format("<path d=\"M{:.1f} {:.1f}L{:.1f} {:.1f}\" {}/>\n", x1, y1, x2, y2, style);
    };
    const auto text = [&](double atX, double atY, std::string_view anchor, std::string_view words) {
        svg += fmt::format("<text x=\"{:.1f}\" y=\"{:.1f}\" text-anchor=\"{}\">{}</text>\n", atX, atY, anchor, words);
    };
    const auto mark = [&](double atX, double atY, const char* colour, bool isFilled) {
        svg +=
            fmt::format("<circle cx=\"{:.1f}\" cy=\"{:.1f}\" r=\"3.5\" stroke=\"{}\" stroke-width=\"1.5\" fill=\"{}\" "
                        "fill-opacity=\"0.6\"/>\n",
                        atX, atY, colour, isFilled ? colour : "none");
    };
    constexpr double last = 1e5;
    double decade = 1;
    for (const char* label : {"1 us", "10 us", "100 us", "1 ms", "10 ms", "100 ms"}) {
        line(x(decade), y(1), x(decade), y(last), R"(stroke="#e0e0e0")");
        line(x(1), y(decade), x(last), y(decade), R"(stroke="#e0e0e0")");
        text(x(decade), y(1) + 18, "middle", label);
        text(x(1) - 6, y(decade) + 4, "end", label);
        decade *= 10;
    }
    line(x(1), y(1), x(last), y(last), R"(stroke="#555")");
    line(x(1), y(1.35), x(last / 1.35), y(last), R"(stroke="#999" stroke-dasharray="4 3")");
    line(x(1 / 0.65), y(1), x(last), y(last * 0.65), R"(stroke="#999" stroke-dasharray="4 3")");
    text(x(last) - 8, y(1) - 10, "end", "Dashed: 35% either way. Filled: trn1. Open: trn2.");
    text(295, 510, "middle", "Measured");
    svg += "<text transform=\"translate(16 245) rotate(-90)\" text-anchor=\"middle\">Predicted</text>\n";

    const std::vector<std::string> families = familiesOf(predictions);
    for (std::size_t index = 0; index < families.size(); ++index) {
        const Predictions members = ofFamily(predictions, families[index]);
        const char* colour = colours[index % colours.size()];
        const bool isFilled = members.front().measured.target == "trn1";
        const double legend = 36 + 17 * static_cast<double>(index);
        mark(86, legend, colour, isFilled);
        text(97, legend + 4, "start", families[index]);
        for (const Prediction& row : members)
            mark(x(row.measured.microseconds), y(row.microseconds), colour, isFilled);
    }
    return svg + "</svg>\n";
}

int run(std::span<char*> arguments)
{
    bool fits = true;
    std::string plot;
    for (std::size_t index = 1; index < arguments.size(); ++index) {
        const std::string_view argument = arguments[index];
        if (argument == "--no-fit") {
            fits = false;
        } else if (argument == "--plot" && index + 1 < arguments.size()) {
            plot = arguments[++index];
        } else if (argument == "--kernels" && arguments.size() == 3) {
            printTimedKernels(arguments[2]);
            return 0;
        } else {
            fmt::print(stderr, "usage: ./run validate [--no-fit] [--plot OUT.svg], or --kernels FOLDER\n");
            return 2;
        }
    }

    Bench bench;
    Predictions predictions;
    for (const char* name : measuredTargets)
        std::ranges::copy(bench.predictAll(loadTarget(name)), std::back_inserter(predictions));
    if (!plot.empty())
        writeFile(plot, scatterPlot(predictions));
    printRows(predictions);
    const Predictions heldOut = fits ? predictHeldOut(bench) : Predictions();
    printFamilies(predictions, heldOut);
    printFusionGains(predictions, heldOut);
    printTraffic(predictions);
    printMambaRewrites(predictions);
    fmt::print("\n| Left out | Why |\n|---|---|\n");
    for (const Measurement& row : readMeasurements()) {
        if (!row.leftOut.empty())
            fmt::print("| {} | {} |\n", row.id, row.leftOut);
    }
    const bool agrees = !fits || printFit(bench);
    fmt::print("\n");
    printReplays();
    printWholeModels();
    return agrees ? 0 : 1;
}

} // namespace
} // namespace pga::validation

int main(int argc, char** argv)
try {
    return pga::validation::run({argv, static_cast<std::size_t>(argc)});
} catch (const std::exception& error) {
    std::fputs(error.what(), stderr);
    std::fputs("\n", stderr);
    return 2;
}
