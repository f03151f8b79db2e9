#include "core/readers/onnx/origins.h"

#include "core/readers/import/traceback.h"

#include <algorithm>
#include <ranges>
#include <unordered_map>

namespace pga::onnx {
namespace {

/// "['', 'm', 'm.mlp', 'linear_5']" gives "m/mlp": the last entry is the node itself.
std::string innermostModuleIn(std::string_view list)
{
    const std::size_t end = list.rfind("', '");
    const std::size_t quote =
        end == std::string_view::npos || end == 0 ? std::string_view::npos : list.rfind('\'', end - 1);
    if (quote == std::string_view::npos)
        return {};
    std::string scope(list.substr(quote + 1, end - quote - 1));
    std::ranges::replace(scope, '.', '/');
    return scope;
}

} // namespace

void readOrigin(std::string_view key, std::string_view value, Origin& origin)
{
    if (key == "pkg.torch.onnx.name_scopes")
        origin.scope = innermostModuleIn(value);
    else if (key == "pkg.torch.onnx.stack_trace")
        origin.sourceLine = innermostLineIn(value);
}

void inheritOrigins(std::vector<Operation>& operations)
{
    const auto isKnown = [](const Origin& origin) { return !origin.scope.empty() || !origin.sourceLine.empty(); };
    std::unordered_map<std::string_view, const Origin*> ofFirstUser;
    for (Operation& operation : operations | std::views::reverse) {
        for (const std::string& output : operation.outputs) {
            if (const auto user = ofFirstUser.find(output); user != ofFirstUser.end() && !isKnown(operation.origin))
                operation.origin = *user->second;
        }
        if (!isKnown(operation.origin))
            continue;
        for (const std::string& input : operation.inputs)
            ofFirstUser[input] = &operation.origin;
    }
}

} // namespace pga::onnx
