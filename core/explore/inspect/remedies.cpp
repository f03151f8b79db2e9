#include "core/explore/inspect/remedies.h"

#include "core/explore/inspect/flags.h"
#include "core/explore/settings/setting_table.h"
#include "core/explore/sweep/sweep_result.h"

#include <fmt/core.h>

namespace pga {
namespace {

constexpr std::size_t mostSkipsTried = 3;

bool isClearlyFaster(const Score& score, Cycles than)
{
    return score.feasible()
        && !isNearOrBelow(static_cast<double>(than.value), static_cast<double>(score.cycles.value),
                          noisePercentOf(score));
}

std::size_t findingFor(const Inspection& inspection, std::initializer_list<Cause> eased)
{
    const auto found = std::ranges::find_first_of(inspection.findings, eased, {}, &Finding::cause);
    return found == inspection.findings.end() ? 0 : static_cast<std::size_t>(found - inspection.findings.begin());
}

bool hasFloat32(const Graph& graph, bool onlyInProducts)
{
    return std::ranges::any_of(graph.nodes, [&](const Node& node) {
        if (!onlyInProducts)
            return node.shape.dtype == DType::Float32;
        return macsOf(graph, node) > 0 && graph.operandShape(node, 0).dtype == DType::Float32;
    });
}

/// The mildest first. They have no skips, since a cast makes other tensors.
std::vector<Remedy> untriedCasts(const Subject& subject, const Inspection& inspection)
{
    std::vector<Remedy> casts;
    const LoadOptions& load = subject.settings.load;
    // After a cast the graph may have other parts.
    if (!subject.isGraph() || !load.part.empty())
        return casts;
    const bool keepsFloat32 = load.floatType.value_or(DType::Float32) == DType::Float32;
    if (keepsFloat32 && load.autoCast == AutoCast::None && hasFloat32(*subject.model->graph, true))
        casts.push_back({.point = {{"auto-cast", "matmult"}}, .action = "Cast the matmuls to bfloat16"});
    if (keepsFloat32 && hasFloat32(*subject.model->graph, false))
        casts.push_back({.point = {{"dtype", "bf16"}}, .action = "Make the whole model bfloat16"});
    if (load.weights == WeightType::AsTheyAre && inspection.findings.front().cause == Cause::Traffic)
        casts.push_back({.point = {{"weights", "int8"}}, .action = "Store the weights as int8"});
    return casts;
}

void addCasts(std::vector<Remedy>& remedies, const Subject& subject, const Inspection& inspection, Executor& executor,
              const std::stop_token& stop)
{
    std::vector<Remedy> casts = untriedCasts(subject, inspection);
    std::vector<Query> queries;
    for (const Remedy& cast : casts) {
        Query& query = queries.emplace_back(Query{queryAt(subject, cast.point).settings, inspection.splitting});
        query.settings.limits.skip.clear();
        query.settings.load.parting = Parting::Whole;
    }
    const std::vector<Cell> cells = cellsOf(*subject.evaluator, queries, executor, stop);

    Cycles toBeat = inspection.score.cycles;
    for (std::size_t index = 0; index < casts.size(); ++index) {
        Remedy& cast = casts[index];
        const Score& score = cells[index].score;
        if (!isClearlyFaster(score, toBeat))
            continue;
        toBeat = cast.after = score.cycles;
        cast.flags = settingNamed(cast.point.front().name).flagFor(cast.point.front().value);
        cast.finding =
            findingFor(inspection, {Cause::Float32Matmuls, Cause::Traffic, Cause::ExtraTraffic, Cause::Spills});
        remedies.push_back(std::move(cast));
    }
}

/// Each skip is kept if it helps on top of those before it.
void addSkips(std::vector<Remedy>& remedies, const Inspection& inspection, const std::stop_token& stop)
{
    std::vector<TensorId> spilled =
        inspection.tensorIndex.find(inspection, {.filter = TensorFilter::Spilled, .column = TensorColumn::Spill});
    std::erase_if(spilled, [&](TensorId id) {
        return !passes(inspection.tensors[id], inspection.study.module().tensors[id], TensorFilter::Split);
    });
    spilled.resize(std::min(spilled.size(), mostSkipsTried));

    Remedy remedy{.skip = inspection.study.limits().skip};
    Plan plan = inspection.plan;
    Score best = inspection.score;
    std::string names;
    for (const TensorId id : spilled) {
        const Grouping* grouping = std::exchange(plan.groupings[id], nullptr);
        const Score score = inspection.study.score(plan, stop);
        if (!beats(score, best, Objective::Time)) {
            plan.groupings[id] = grouping;
            continue;
        }
        best = score;
        const std::string& name = remedy.skip.emplace_back(inspection.study.module().nameOf(id));
        remedy.flags += (names.empty() ? "--skip " : " --skip ") + shellWord(name);
        names += (names.empty() ? "" : ", ") + name;
    }
    if (names.empty() || !isClearlyFaster(best, inspection.score.cycles))
        return;
    remedy.action = "Leave " + names + " whole";
    remedy.after = best.cycles;
    remedy.finding = findingFor(inspection, {Cause::Spills});
    remedies.push_back(std::move(remedy));
}

} // namespace

std::string Remedy::gainText() const
{
    const double speedUp = ratio(before, std::max(after, Cycles(1)));
    return speedUp >= 1.5 ? fmt::format("{:.1f} times as fast", speedUp)
                          : fmt::format("{:.1f}% fewer cycles", 100 * (1 - ratio(after, before)));
}

void Remedy::applyTo(SweepSettings& settings) const
{
    for (const Assignment& assignment : point)
        assign(settings, assignment);
    settings.limits.skip = skip;
}

std::vector<Remedy> findRemedies(const Subject& subject, const Inspection& inspection, Executor& executor,
                                 const std::stop_token& stop)
{
    std::vector<Remedy> remedies;
    if (inspection.findings.empty())
        return remedies;
    addCasts(remedies, subject, inspection, executor, stop);
    addSkips(remedies, inspection, stop);
    for (Remedy& remedy : remedies)
        remedy.before = inspection.score.cycles;
    return remedies;
}

} // namespace pga
