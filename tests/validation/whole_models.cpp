#include "tests/validation/whole_models.h"

#include "core/explore/evaluate/subject.h"
#include "core/explore/inspect/inspection.h"
#include "core/explore/measured/beside_compiled.h"
#include "core/explore/sweep/sweep.h"
#include "core/explore/threads/pool_executor.h"
#include "core/explore/threads/thread_pool.h"
#include "tests/support/fields.h"
#include "tests/support/paths.h"
#include "tests/support/shared_models.h"
#include "tests/support/subjects.h"

#include <cmath>
#include <map>

namespace pga::validation {
namespace {

// TinyLlama 1.1B on one trn1 core, by the device's own counters: Tar-ive/trn1-llm-roofline at bbc6011, results/.
constexpr const char* prefill = "llm/tinyllama_prefill512_b1.hlo.gz";
constexpr auto tinyLlamaMicroseconds = std::to_array<std::pair<const char*, const char*>>(
    {{prefill, "24470"}, {"llm/tinyllama_decode1024_b1.hlo.gz", "9020"}});
constexpr auto prefillBusyMicroseconds = std::to_array<std::pair<Lane, double>>(
    {{Lane::Tensor, 16490}, {Lane::Scalar, 7270}, {Lane::Vector, 6810}, {Lane::GpSimd, 2120}, {Lane::Dma, 12280}});

/// One result for each row of a table, on all cores.
template <typename Make>
auto forEachRowOf(const std::vector<test::TableRow>& rows, const Make& make)
{
    std::vector<decltype(make(rows.front()))> results(rows.size());
    PoolExecutor(usualThreadCount()).forEach(rows.size(), [&](std::size_t index, const std::stop_token&) {
        results[index] = make(rows[index]);
    });
    return results;
}

Study studyOf(const test::SharedModel& model, const std::string& target)
{
    return openSubject(readInput(model.path), {.load = model.options, .target = target}).study();
}

Score winnerOf(const test::SharedModel& model, const std::string& target)
{
    SweepResult result;
    SerialExecutor executor;
    sweep(test::subjectOf(studyOf(model, target)), result, executor);
    return result.cells[pga::winnerOf(result)].value().score;
}

test::SharedModel compiledPieceOf(const test::TableRow& row)
{
    // That release of the compiler cast its matmuls unless told otherwise.
    test::SharedModel model = test::modelOf(row, "measured");
    model.options.autoCast = AutoCast::Matmult;
    return model;
}

/// We call an operator by the framework's name if it has one, which a NEFF has as the scope.
std::vector<BesideCompiled> operatorsOf(const Inspection& ours, const Inspection& compiled)
{
    std::map<std::string, BesideCompiled> byName;
    std::map<std::string, std::string> heirs;
    for (const ModelOperatorId id : ours.operators.costliest) {
        const ModelOperator& source = ours.sourceOf(id);
        byName[source.name].ours += ours.operators[id].costs.critical;
        for (const std::string& merged : source.mergedNames)
            heirs.emplace(merged, source.name);
    }
    for (const ModelOperatorId id : compiled.operators.costliest) {
        const ModelOperator& source = compiled.sourceOf(id);
        const std::string name = byName.contains(source.scope) && !source.scope.empty() ? source.scope : source.name;
        byName[!byName.contains(name) && heirs.contains(name) ? heirs[name] : name].compiled +=
            compiled.operators[id].costs.critical;
    }
    std::vector<BesideCompiled> operators;
    operators.reserve(byName.size());
    for (const auto& [name, each] : byName)
        operators.push_back({name, each.ours, each.compiled});
    std::ranges::stable_sort(operators, std::greater(),
                             [](const auto& each) { return std::max(each.ours, each.compiled); });
    return operators;
}

} // namespace

Predictions predictWholeModels()
{
    std::vector<test::TableRow> rows = test::sharedTable("measured/models.tsv");
    for (const auto& [file, time] : tinyLlamaMicroseconds) {
        const std::filesystem::path path = test::sharedPath("measured") / file;
        if (std::filesystem::exists(path))
            rows.push_back({{"id", path.stem().stem()},
                            {"file", file},
                            {"target", "trn1"},
                            {"auto_cast", "none"},
                            {"time_us", time},
                            {"host_us", "0"}});
    }
    return forEachRowOf(rows, [](const test::TableRow& row) {
        test::SharedModel model = test::modelOf(row, "measured");
        model.options.autoCast = autoCastNamed(row.at("auto_cast")).value();
        const Score score = studyOf(model, row.at("target")).evaluate(stockKnobs).score;
        Prediction prediction{.microseconds = score.timeUs() + std::stod(row.at("host_us")), .score = score};
        prediction.measured.id = row.at("id");
        prediction.measured.family = model.path.stem().stem();
        prediction.measured.target = row.at("target");
        prediction.measured.microseconds = std::stod(row.at("time_us"));
        return prediction;
    });
}

Predictions predictBusyTimes()
{
    const test::SharedModel model{test::sharedPath("measured") / prefill};
    if (!std::filesystem::exists(model.path))
        return {};
    const auto inspection = inspect(studyOf(model, "trn1"), stockKnobs);
    Predictions predictions;
    for (const auto& [lane, microseconds] : prefillBusyMicroseconds) {
        Prediction& prediction = predictions.emplace_back();
        prediction.microseconds = ratio(inspection->timeline[lane].busy.total(), Cycles(1000));
        prediction.measured.id = nameOf(lane);
        prediction.measured.family = "tinyllama_prefill512_b1";
        prediction.measured.microseconds = microseconds;
    }
    return predictions;
}

Predictions predictCompiledTraffic()
{
    return forEachRowOf(test::sharedTable("measured/compiled.tsv"), [](const test::TableRow& row) {
        const test::SharedModel model = compiledPieceOf(row);
        Prediction prediction{.score = studyOf(model, "trn1").evaluate(stockKnobs).score};
        const Bytes internal(std::stoll(row.at("internal_traffic")));
        prediction.measured.id = model.path.stem().stem();
        prediction.measured.hbmBytes = Bytes(std::stoll(row.at("io_traffic"))) + internal;
        prediction.measured.traffic = internal > Bytes() ? "spills" : "inputs and outputs";
        return prediction;
    });
}

std::vector<CompiledPiece> compareWithCompiled()
{
    return forEachRowOf(test::sharedTable("measured/compiled.tsv"), [](const test::TableRow& row) {
        const test::SharedModel model = compiledPieceOf(row);
        const std::string name = model.path.stem().stem();
        const auto ours = inspect(studyOf(model, "trn1"), stockKnobs);
        const auto compiled = inspect(openCompiled(model.path.parent_path() / (name + ".neff")).study(), Splitting());
        return CompiledPiece{{name, ours->score.cycles, compiled->score.cycles}, operatorsOf(*ours, *compiled)};
    });
}

std::vector<Ratio> ratiosOfLoweringCases()
{
    return forEachRowOf(test::sharedTable("cases/lowering/TARGETS.tsv"), [](const test::TableRow& row) {
        const std::vector<std::string> options = test::fieldsOf(row.at("options"), ' ');
        const auto measure = [&](const std::string& file) {
            const Score score =
                winnerOf(test::modelOf({{"file", file}}, "cases/lowering"), options.empty() ? "trn1" : options.at(1));
            return static_cast<double>(row.at("measure") == "cycles" ? score.cycles.value : score.hbmBytes.value);
        };
        const std::string& against = row.at("against");
        const double reference = against.find('.') == std::string::npos ? std::stod(against) : measure(against);
        return Ratio{row.at("file"), measure(row.at("file")) / reference, std::stod(row.at("at_most"))};
    });
}

std::vector<Ratio> ratiosToRooflines()
{
    return forEachRowOf(test::sharedTable("cases/lowering/ROOFLINES.tsv"), [](const test::TableRow& row) {
        const Score winner = winnerOf(test::modelOf(row, ""), "trn1");
        return Ratio{row.at("file"), ratio(winner.cycles, Cycles(std::stoll(row.at("roofline"))))};
    });
}

double geometricMeanOf(const std::vector<Ratio>& ratios)
{
    double logarithms = 0;
    for (const Ratio& each : ratios)
        logarithms += std::log(each.ratio);
    return std::exp(logarithms / static_cast<double>(ratios.size()));
}

} // namespace pga::validation
