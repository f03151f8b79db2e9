// Prints predictions against published hardware timings, for kernels, replays and whole models, as Markdown.
// `--csv docs/data --plot docs/images/validation.svg` renews the manual's copies.

#include "core/base/support/files.h"
#include "tests/validation/fit.h"
#include "tests/validation/replays.h"
#include "tests/validation/tables.h"
#include "tests/validation/timed_kernels.h"
#include "tests/validation/whole_models.h"

#include <fmt/format.h>

#include <cmath>

namespace pga::validation {
namespace {

constexpr std::array measuredTargets{"trn1", "trn2"};

std::string percent(double share)
{
    return fmt::format("{:.1f}%", share * 100);
}

std::string signedPercent(double share)
{
    return fmt::format("{:+.1f}%", share * 100);
}

std::string fixed(double number, int decimals)
{
    return fmt::format("{:.{}f}", number, decimals);
}

void publishTimes(const Publisher& publisher, std::string_view name, const Predictions& predictions)
{
    Table table{{"Row", "Family", "Measured (us)", "Predicted (us)", "Error"}};
    for (const Prediction& row : predictions) {
        const int decimals = row.measured.microseconds < 100 ? 2 : 0;
        table.rows.push_back({row.measured.id, row.measured.family, fixed(row.measured.microseconds, decimals),
                              fixed(row.microseconds, decimals), signedPercent(row.error())});
    }
    publisher.publish(name, table);
    fmt::print("\nOver {} rows, the median error is {} and the 90th percentile {}.\n", predictions.size(),
               percent(medianError(predictions)), percent(errorPercentile(predictions, 90)));
}

/// `heldOut` may be empty.
void publishFamilies(const Publisher& publisher, const Predictions& predictions, const Predictions& heldOut)
{
    Table table{{"Family", "Rows", "Rank correlation (Spearman's; times within 2% tie)", "Median error", "Worst",
                 "Median left out of the fit", "Worst left out of the fit"}};
    for (const std::string& family : familiesOf(predictions)) {
        const Predictions members = ofFamily(predictions, family);
        const std::optional<double> correlation = rankCorrelation(members);
        Row row{family, std::to_string(members.size()), correlation ? fixed(*correlation, 3) : ""};
        for (const Predictions& rows : {members, ofFamily(heldOut, family)}) {
            row.push_back(rows.empty() ? "" : percent(medianError(rows)));
            row.push_back(rows.empty() ? "" : percent(errorPercentile(rows, 100)));
        }
        table.rows.push_back(std::move(row));
    }
    publisher.publish("kernel-families", table);
    if (heldOut.empty())
        return;
    Predictions others = heldOut;
    std::erase_if(others, [](const Prediction& row) { return row.measured.family == "attention"; });
    fmt::print("\nWith each family left out of the fit, the median error is {} ({} without attention) and the 90th "
               "percentile {}.\n",
               percent(medianError(heldOut)), percent(medianError(others)), percent(errorPercentile(heldOut, 90)));
}

Table fusionGainsTable(const Predictions& predictions, const Predictions& heldOut)
{
    Table table{{"Fused kernel", "Measured gain", "Predicted gain", "Error", "Left out of the fit"}};
    const std::vector<FusionGain> gains = fusionGainsOf(predictions);
    const std::vector<FusionGain> heldOutGains = fusionGainsOf(heldOut);
    for (std::size_t index = 0; index < gains.size(); ++index) {
        const FusionGain& gain = gains[index];
        table.rows.push_back({gain.id, fixed(gain.measured, 2), fixed(gain.predicted, 2), signedPercent(gain.error()),
                              heldOut.empty() ? "" : signedPercent(heldOutGains[index].error())});
    }
    return table;
}

Table trafficTable(const Predictions& predictions)
{
    Table table{{"Row", "On hardware", "Measured HBM (MB)", "Predicted (MB)", "Of which spills", "Error"}};
    for (const Prediction& row : predictions) {
        const auto megabytes = [&](Bytes bytes) {
            return fixed(ratio(bytes, Bytes(1'000'000)), row.measured.hbmBytes < Bytes(50'000'000) ? 1 : 0);
        };
        if (row.measured.hbmBytes > Bytes(0))
            table.rows.push_back({row.measured.id, row.measured.traffic, megabytes(row.measured.hbmBytes),
                                  megabytes(row.score.hbmBytes), megabytes(row.score.spillBytes),
                                  signedPercent(row.trafficError())});
    }
    return table;
}

/// How much of the mamba kernels' time depends on the two rewrites that they are rebuilt with.
Table mambaRewritesTable(const Predictions& predictions)
{
    const Measurement& row = std::ranges::find(predictions, "mamba_v2_c4096_s512", [](const Prediction& p) {
                                 return p.measured.id;
                             })->measured;
    Table table{{row.id, "Predicted (us)", "Error"}};
    for (const auto& [label, switches] :
         {std::pair("The source's loops, with broadcasts in SBUF", " 0 0"),
          std::pair("Broadcasts read from PSUM", " 0 1"), std::pair("And delta * u hoisted", " 1 1")}) {
        const Module module = buildKernel(row.kernel + switches);
        const Prediction variant = predict(row, Analysis(module), loadTarget(row.target));
        table.rows.push_back({label, fixed(variant.microseconds, 0), signedPercent(variant.error())});
    }
    return table;
}

Table leftOutTable()
{
    Table table{{"Left out", "Why"}};
    for (const Measurement& row : readMeasurements()) {
        if (!row.leftOut.empty())
            table.rows.push_back({row.id, row.leftOut});
    }
    return table;
}

Table ratiosTable(Row columns, const std::vector<Ratio>& ratios)
{
    Table table{std::move(columns)};
    for (const Ratio& each : ratios) {
        table.rows.push_back({each.file, fixed(each.ratio, 2)});
        if (each.limit > 0)
            table.rows.back().push_back(fmt::to_string(each.limit));
    }
    return table;
}

void publishReplays(const Publisher& publisher)
{
    const Predictions shipped = predictReplays(Calibration::AsShipped);
    const Predictions heldOut = predictReplays(Calibration::FamilyLeftOut);
    if (shipped.empty()) {
        fmt::print("\nReplays are left out: their runs are not part of the project. Set PGA_SHARED_DIR.\n");
        return;
    }
    Table table{{"Run", "Family", "Measured (us)", "Replayed (us)", "Error", "Family left out"}};
    for (std::size_t index = 0; index < shipped.size(); ++index) {
        const Prediction& row = shipped[index];
        table.rows.push_back({row.measured.id, row.measured.family, fixed(row.measured.microseconds, 1),
                              fixed(row.microseconds, 1), signedPercent(row.error()),
                              signedPercent(heldOut[index].error())});
    }
    if (shipped.size() == listedReplayCount()) {
        publisher.publish("replays", table);
    } else {
        print(table);
        fmt::print("\nSome of the {} runs are absent, so replays.csv is not renewed.\n", listedReplayCount());
    }
    fmt::print("\nOver {} runs, the median error is {} and the 90th percentile {}. With each family left out, they are "
               "{} and {}.\n",
               shipped.size(), percent(medianError(shipped)), percent(errorPercentile(shipped, 90)),
               percent(medianError(heldOut)), percent(errorPercentile(heldOut, 90)));
}

Table besideCompiledTable(const std::vector<CompiledPiece>& pieces)
{
    Table table{{"Piece", "Operator", "Stock cell (cycles)", "Compiled (cycles)", "Ratio"}};
    const auto add = [&](const std::string& piece, const BesideCompiled& each) {
        const bool hasBoth = each.ours > Cycles() && each.compiled > Cycles();
        table.rows.push_back({piece, each.name, std::to_string(each.ours.value), std::to_string(each.compiled.value),
                              hasBoth ? fixed(ratio(each.ours, each.compiled), 2) : ""});
    };
    for (const auto& [whole, operators] : pieces) {
        add(whole.name, {"all", whole.ours, whole.compiled});
        BesideCompiled others{"others, each under 2%"};
        for (const BesideCompiled& each : operators) {
            if (each.ours * 50 >= whole.ours || each.compiled * 50 >= whole.compiled)
                add(whole.name, each);
            else
                others = {others.name, others.ours + each.ours, others.compiled + each.compiled};
        }
        if (others.ours + others.compiled > Cycles())
            add(whole.name, others);
    }
    return table;
}

void publishWholeModels(const Publisher& publisher)
{
    const Predictions latencies = predictWholeModels();
    if (latencies.empty()) {
        fmt::print("\nWhole models are left out: their graphs are not part of the project. Set PGA_SHARED_DIR.\n");
        return;
    }
    publishTimes(publisher, "whole-models", latencies);
    if (const Predictions busy = predictBusyTimes(); !busy.empty())
        publishTimes(publisher, "busy-times", busy);
    publisher.publish("compiled-traffic", trafficTable(predictCompiledTraffic()));
    publisher.publish("compiled-cycles", besideCompiledTable(compareWithCompiled()));
    print(ratiosTable({"Small graph", "Ratio", "At most"}, ratiosOfLoweringCases()));
    const std::vector<Ratio> models = ratiosToRooflines();
    publisher.publish("rooflines", ratiosTable({"Model", "Winner over roofline"}, models));
    fmt::print("\nThe geometric mean is {:.2f}.\n", geometricMeanOf(models));
}

/// Returns whether the files hold the values that the fit finds.
bool publishFit(const Publisher& publisher, Bench& bench)
{
    Table table{{"Target", "Constant", "Search starts at", "Fitted", "In the file"}};
    bool agrees = true;
    for (const char* name : measuredTargets) {
        Target inFile = loadTarget(name);
        Target fitted = bench.fit(inFile);
        for (const FittedConstant& constant : fittedConstantsOf(inFile))
            table.rows.push_back({name, std::string(constant.key), fmt::to_string(constant.start),
                                  fmt::to_string(constant.of(fitted)), fmt::to_string(constant.of(inFile))});
        agrees = agrees && fitted == inFile;
    }
    publisher.publish("fitted-constants", table);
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
    std::string csvFolder;
    for (std::size_t index = 1; index < arguments.size(); ++index) {
        const std::string_view argument = arguments[index];
        if (argument == "--no-fit") {
            fits = false;
        } else if (argument == "--plot" && index + 1 < arguments.size()) {
            plot = arguments[++index];
        } else if (argument == "--csv" && index + 1 < arguments.size()) {
            csvFolder = arguments[++index];
        } else if (argument == "--kernels" && arguments.size() == 3) {
            printTimedKernels(arguments[2]);
            return 0;
        } else {
            fmt::print(stderr,
                       "usage: ./run validate [--no-fit] [--plot OUT.svg] [--csv FOLDER], or --kernels FOLDER\n");
            return 2;
        }
    }

    Bench bench;
    Predictions predictions;
    for (const char* name : measuredTargets)
        std::ranges::copy(bench.predictAll(loadTarget(name)), std::back_inserter(predictions));
    if (!plot.empty())
        writeFile(plot, scatterPlot(predictions));
    const Publisher publisher(csvFolder);
    publishTimes(publisher, "kernel-times", predictions);
    const Predictions heldOut = fits ? predictHeldOut(bench) : Predictions();
    publishFamilies(publisher, predictions, heldOut);
    publisher.publish("fusion-gains", fusionGainsTable(predictions, heldOut));
    publisher.publish("kernel-traffic", trafficTable(predictions));
    publisher.publish("mamba-rewrites", mambaRewritesTable(predictions));
    publisher.publish("kernels-left-out", leftOutTable());
    const bool agrees = !fits || publishFit(publisher, bench);
    publishReplays(publisher);
    publishWholeModels(publisher);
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
