#pragma once

#include "core/explore/sweep/sweep.h"
#include "core/graph/simplify/simplify.h"

namespace pga::test {

/// A graph as if a reader had given it.
inline Subject subjectOf(Graph graph, const std::string& target = "trn1")
{
    const pga::Model model{.reader = &requireReader("HloModule m\nENTRY e {\n"),
                           .graph = std::make_shared<const Graph>(simplify(std::move(graph)))};
    return std::make_shared<Evaluator>(InputIdentity{"graph"}, model)->open({.target = target});
}

/// The same for a study's module, with its target and limits.
inline Subject subjectOf(const Study& study, const InputIdentity& input = {"module"})
{
    const auto evaluator =
        std::make_shared<Evaluator>(input, pga::Model{.reader = &requireReader("{}"), .tiles = study.sharedModule()});
    const Target& target = study.target();
    evaluator->addTarget(target.name, target);
    return evaluator->open({.target = target.name, .schedule = target.scheduleSeed, .limits = study.limits()});
}

inline Knobs knobsAt(const Grid& grid, CellId cell)
{
    return settingsAt({}, grid.pointOf(cell)).knobs();
}

} // namespace pga::test
