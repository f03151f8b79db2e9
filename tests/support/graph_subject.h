#pragma once

#include "core/explore/sweep/subject.h"
#include "core/graph/simplify/simplify.h"

namespace pga::test {

/// A graph as if a reader had given it.
inline Subject subjectOf(Graph graph, const std::string& target = "trn1")
{
    Subject unlowered{.input = {"graph"}, .loaded = {}, .settings = {}};
    unlowered.loaded.graph = std::make_shared<const Graph>(simplify(std::move(graph)));
    return reopenSubject(unlowered, {.target = target});
}

} // namespace pga::test
