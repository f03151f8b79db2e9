#include "tests/validation/stability.h"

#include "core/explore/sweep/sweep.h"
#include "core/lower/tile/lower.h"
#include "core/passes/profile/profile.h"
#include "tests/support/subjects.h"

#include <map>

namespace pga::validation {
namespace {

SweepResult sweptOn(const Study& study)
{
    SweepResult result;
    SerialExecutor executor;
    sweep(test::subjectOf(study), result, executor);
    return result;
}

Graph withAdditionsSwapped(Graph graph)
{
    for (Node& node : graph.nodes) {
        if (const auto* step = node.as<op::Elementwise>(); step && step->function == Function::Add)
            std::ranges::reverse(node.operands);
    }
    return graph;
}

Cycles cyclesAfterSorting(Module module, const Target& target)
{
    Target relaxed = target;
    relaxed.sbufBytes = Bytes(270'000);
    relaxed.psumBanks = 64;
    Trace trace;
    profile(Analysis(module), relaxed, {}, &trace);
    IdVector<InstructionId, Instruction> sorted;
    for (const Event& event : trace.events) {
        if (event.kind == EventKind::Instruction && event.lane != Lane::DmaTrigger)
            sorted.add(module.instructions[event.instruction]);
    }
    module.instructions = std::move(sorted);
    return profile(Analysis(module), target).cycles;
}

double largestOf(const std::vector<double>& values)
{
    return values.empty() ? 0 : std::max(std::ranges::max(values), 0.0);
}

} // namespace

void Stability::add(const Stability& other)
{
    slowdowns.insert(slowdowns.end(), other.slowdowns.begin(), other.slowdowns.end());
    sortingGains.insert(sortingGains.end(), other.sortingGains.begin(), other.sortingGains.end());
    winnerOverBaseline = std::max(winnerOverBaseline, other.winnerOverBaseline);
}

double Stability::shareSlowedByOver(double slowdown) const
{
    const auto count = std::ranges::count_if(slowdowns, [&](double value) { return value > slowdown; });
    return count == 0 ? 0 : static_cast<double>(count) / static_cast<double>(slowdowns.size());
}

double Stability::worstSlowdown() const
{
    return largestOf(slowdowns);
}

double Stability::largestSortingGain() const
{
    return largestOf(sortingGains);
}

Stability stabilityOf(const Graph& graph)
{
    const Target trn1 = loadTarget("trn1");
    const auto studyOf = [](const Graph& own, const Target& target) {
        return Study(std::make_shared<Module>(lower(own, target)), target);
    };
    const Study study = studyOf(graph, trn1);
    const SweepResult plain = sweptOn(study);
    std::vector<SweepResult> variants;
    variants.push_back(sweptOn(studyOf(withAdditionsSwapped(graph), trn1)));
    for (const std::int64_t more : {256, 1024, 4096}) {
        Target target = trn1;
        target.sbufBytes += Bytes(more);
        variants.push_back(sweptOn(studyOf(graph, target)));
    }

    Stability stability;
    std::map<PlanKey, Cycles> sorted;
    for (const CellId id : plain.grid.cells()) {
        const Cell& cell = plain.cells[id].value();
        if (!cell.score.feasible() || cell.score.cycles == Cycles())
            continue;
        for (const SweepResult& variant : variants)
            stability.slowdowns.push_back(ratio(variant.cells[id].value().score.cycles, cell.score.cycles) - 1);
        if (!sorted.contains(cell.plan))
            sorted[cell.plan] = cyclesAfterSorting(study.apply(cell.knobs), study.target());
        stability.sortingGains.push_back(1 - ratio(sorted[cell.plan], cell.score.cycles));
    }
    if (const Cycles baseline = plain.baseline.value().cycles; baseline > Cycles())
        stability.winnerOverBaseline = ratio(winningScoreOf(plain).cycles, baseline) - 1;
    return stability;
}

} // namespace pga::validation
