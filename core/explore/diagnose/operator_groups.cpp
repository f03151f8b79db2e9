// Twelve products of one shape lie in encoder/layer_0/mlp/3 to encoder/layer_11/mlp/3. They share the end of that path,
// which is what a person calls them by: "12 × mlp.3 (Linear)". Where they share only one step, as layer1/0/conv2 and
// layer1/1/conv2 do, the steps before it are told too, with a star for the numbers: "2 × layer1.*.conv2".

#include "core/explore/diagnose/operator_groups.h"

#include "core/base/support/utf8.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <map>
#include <ranges>

namespace pga {
namespace {

using Steps = std::vector<std::string>;

constexpr std::size_t usualSteps = 3;

bool hasNoName(std::string_view step)
{
    return step.find_first_not_of("0123456789*") == std::string_view::npos;
}

/// The last few steps of its scope, or without one of its name, back to one that is more than a number. The last
/// comes first.
Steps lastStepsOf(const Inspection& inspection, ModelOperatorId id)
{
    const ModelOperator& source = inspection.sourceOf(id);
    std::string path = source.scope.empty() ? inspection.nameOf(id) : source.scope;
    // Of a kernel, the scope is a function and the name a line.
    if (!source.scope.empty() && inspection.resultShapeOf(id).empty())
        return {source.scope.substr(source.scope.rfind('/') + 1) + ", " + inspection.nameOf(id)};
    // A name such as layer1/conv2/Conv ends with the type, which is told anyway.
    if (source.scope.empty() && path.ends_with('/' + source.type))
        path.resize(path.size() - source.type.size());
    Steps steps;
    while (!path.empty() && (steps.size() < usualSteps || hasNoName(steps.back()))) {
        const std::size_t start = path.rfind('/') + 1;
        if (start < path.size())
            steps.push_back(path.substr(start));
        path.resize(std::max<std::size_t>(start, 1) - 1);
    }
    return steps.empty() ? Steps{inspection.nameOf(id)} : steps;
}

std::string withoutNumbers(std::string_view step)
{
    std::string text;
    for (const char c : step) {
        if (c < '0' || c > '9')
            text += c;
        else if (!text.ends_with('*'))
            text += '*';
    }
    return text;
}

/// BIR has no shapes, so its operators go by their names.
std::string likenessOf(const Inspection& inspection, ModelOperatorId id)
{
    const ModelOperator& source = inspection.sourceOf(id);
    if (inspection.resultShapeOf(id).empty())
        return source.type + '\n' + source.name;
    return fmt::format("{}\n{}\n{}", source.type, inspection.shapesOf(id),
                       withoutNumbers(lastStepsOf(inspection, id).front()));
}

/// What all the members have, with stars for the numbers in which they differ.
Steps sharedStepsOf(const OperatorGroup& group, const Inspection& inspection)
{
    Steps shared = lastStepsOf(inspection, group.members.front());
    for (const ModelOperatorId id : group.members) {
        const Steps own = lastStepsOf(inspection, id);
        shared.resize(std::min(shared.size(), own.size()));
        for (std::size_t index = 0; index < shared.size(); ++index) {
            if (shared[index] == own[index])
                continue;
            shared[index] = withoutNumbers(shared[index]);
            if (shared[index] != withoutNumbers(own[index]))
                shared.resize(index);
        }
    }
    if (shared.size() == usualSteps && !hasNoName(shared[1]) && shared.back().find('*') != std::string::npos
        && shared[1].find('*') == std::string::npos)
        shared.pop_back();
    return shared;
}

/// Names that a compiler made can fill a screen. Their ends tell them apart.
std::string shortened(const std::string& path)
{
    constexpr std::size_t longest = 56;
    if (path.size() <= longest)
        return path;
    std::size_t start = path.size() - longest;
    while (start + 1 < path.size() && utf8Length(std::string_view(path).substr(start)) == 0)
        ++start;
    return "…" + path.substr(start);
}

} // namespace

std::vector<OperatorGroup> groupsOf(const Inspection& inspection)
{
    std::vector<OperatorGroup> groups;
    std::map<std::string, std::size_t> places;
    for (const ModelOperatorId id : inspection.operators.costliest) {
        const std::size_t place = places.try_emplace(likenessOf(inspection, id), groups.size()).first->second;
        groups.resize(places.size());
        groups[place].members.push_back(id);
        groups[place].costs += inspection.operators[id].costs;
    }
    std::ranges::stable_sort(groups, std::greater(), [](const OperatorGroup& group) { return group.costs.exposed; });
    return groups;
}

std::string labelOf(const OperatorGroup& group, const Inspection& inspection, std::int64_t repeats)
{
    const ModelOperator& source = inspection.sourceOf(group.members.front());
    Steps steps = sharedStepsOf(group, inspection);
    std::ranges::reverse(steps);
    std::string label = shortened(fmt::to_string(fmt::join(steps, source.scope.empty() ? "/" : ".")));
    if (label.find(source.type) == std::string::npos)
        label += " (" + shortened(source.type) + ")";
    const std::int64_t count = std::ssize(group.members) * repeats;
    return count == 1 ? label : fmt::format("{} × {}", count, label);
}

} // namespace pga
