#include "core/lower/parts/part_names.h"

#include "core/base/support/printable.h"
#include "core/lower/parts/survey.h"

#include <algorithm>

namespace pga::parting {
namespace {

constexpr double mostOfTheWork = 0.9;
/// A longer name keeps its two ends, since users have to type it.
constexpr std::size_t mostScopesInAName = 5;

struct Scope {
    Work work = 0;
    StepId start{};
};

using Scopes = std::map<std::string, Scope>;

std::string withoutDigits(std::string text)
{
    std::erase_if(text, [](char c) { return c >= '0' && c <= '9'; });
    return text;
}

/// Whether the numbers in like names only rise or only fall.
bool areInOrder(const std::vector<std::string>& names)
{
    const auto number = [](const std::string& name) { return std::pair(name.size(), std::string_view(name)); };
    return std::ranges::is_sorted(names, std::less(), number) || std::ranges::is_sorted(names, std::greater(), number);
}

/// "model/h.0..h.2", if numbered scopes just inside `outer` hold enough between them.
std::optional<std::string> rangeInside(const std::string& outer, const Scopes& scopes, Work enough)
{
    std::map<std::string, std::map<StepId, const Scopes::value_type*>> families;
    for (const auto& scope : scopes) {
        const std::string& path = scope.first;
        if (path.starts_with(outer) && path.size() > outer.size()
            && path.find('/', outer.size() + 1) == std::string::npos)
            families[withoutDigits(path)][scope.second.start] = &scope;
    }
    for (const auto& [family, members] : families) {
        Work work = 0;
        std::vector<std::string> names;
        for (const auto& [start, scope] : members) {
            work += scope->second.work;
            names.push_back(scope->first);
        }
        if (names.size() > 1 && work >= enough && areInOrder(names))
            return names.front() + ".." + names.back().substr(names.back().rfind('/') + 1);
    }
    return std::nullopt;
}

std::string modelNameOf(const Piece& piece, const Graph& model)
{
    const Survey survey(piece.graph, piece.totals);
    Scopes scopes;
    std::pair<Work, std::string> heaviest;
    for (const StepId step : survey.steps.ids()) {
        const SourceOperator& source = model.sources[piece.graph[survey.steps[step]].source];
        const std::string path = source.scope.empty() ? source.name : source.scope + '/' + source.name;
        const Work work = survey.workOf(step);
        for (std::size_t end = path.find('/', 1); end != std::string::npos; end = path.find('/', end + 1))
            scopes.try_emplace(path.substr(0, end), Scope{.start = step}).first->second.work += work;
        if (work > heaviest.first)
            heaviest = {work, source.name};
    }
    const Work enough = mostOfTheWork * survey.work();
    std::string innermost;
    // A scope comes after those that hold it.
    for (const auto& [path, scope] : scopes)
        innermost = scope.work >= enough ? path : innermost;
    return rangeInside(innermost, scopes, enough).value_or(innermost.empty() ? heaviest.second : innermost);
}

std::string withoutMiddleScopes(const std::string& name)
{
    std::vector<std::size_t> slashes;
    for (std::size_t at = name.find('/', 1); at != std::string::npos; at = name.find('/', at + 1))
        slashes.push_back(at);
    if (slashes.size() < mostScopesInAName)
        return name;
    return name.substr(0, slashes[1]) + "/..." + name.substr(slashes[slashes.size() - 2]);
}

} // namespace

std::string PartNamer::nameFor(const Piece& piece)
{
    // Users type these names, so they are the ones that they see.
    const std::string base = printable(withoutMiddleScopes(modelNameOf(piece, m_model)));
    std::string name = base;
    for (int number = 2; name.empty() || !m_given.insert(name).second; ++number)
        name = base + '#' + std::to_string(number);
    return name;
}

} // namespace pga::parting
