#include "core/frontend/parts/part_names.h"

#include "core/base/support/printable.h"
#include "core/frontend/parts/survey.h"

namespace pga::parting {
namespace {

constexpr double mostOfTheWork = 0.9;

std::string modelNameOf(const Piece& piece, const Graph& model)
{
    const Survey survey(piece.graph, piece.totals);
    std::map<std::string, Work> scopes;
    std::pair<Work, std::string> heaviest;
    for (const StepId step : survey.steps.ids()) {
        const SourceOperator& source = model.sources[piece.graph[survey.steps[step]].source];
        const std::string path = source.scope.empty() ? source.name : source.scope + '/' + source.name;
        const Work work = survey.workOf(step);
        for (std::size_t end = path.find('/', 1); end != std::string::npos; end = path.find('/', end + 1))
            scopes[path.substr(0, end)] += work;
        if (work > heaviest.first)
            heaviest = {work, source.name};
    }
    const Work enough = mostOfTheWork * survey.work();
    std::string name = heaviest.second;
    // A scope comes after those that hold it.
    for (const auto& [scope, work] : scopes)
        name = work >= enough ? scope : name;
    return name;
}

} // namespace

std::string PartNamer::nameFor(const Piece& piece)
{
    // Users type these names, so they are the ones that they see.
    const std::string base = printable(modelNameOf(piece, m_model));
    std::string name = base;
    for (int number = 2; name.empty() || !m_given.insert(name).second; ++number)
        name = base + '#' + std::to_string(number);
    return name;
}

} // namespace pga::parting
