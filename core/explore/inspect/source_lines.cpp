#include "core/explore/inspect/source_lines.h"

#include <charconv>

namespace pga {

std::vector<SourceLine> linesOf(const Module& module, const SourceText& file)
{
    std::vector<SourceLine> lines;
    for (std::string_view rest = file.text; !rest.empty();) {
        lines.push_back({rest.substr(0, rest.find('\n'))});
        rest.remove_prefix(std::min(lines.back().text.size() + 1, rest.size()));
    }
    for (const ModelOperatorId id : module.tables->modelOperators.ids()) {
        if (fileOf(module, id) != &file)
            continue;
        const std::string& place = module.tables->modelOperators[id].sourceLine;
        std::size_t number = 0;
        std::from_chars(&place[file.name.size() + 1], std::to_address(place.end()), number);
        if (number >= 1 && number <= lines.size())
            lines[number - 1].modelOperator = id;
    }
    return lines;
}

const SourceText* fileOf(const Module& module, ModelOperatorId id)
{
    if (id.value >= module.tables->modelOperators.size())
        return nullptr;
    const std::string_view place = module.tables->modelOperators[id].sourceLine;
    const auto found = std::ranges::find(module.tables->sources, place.substr(0, place.rfind(':')), &SourceText::name);
    return found == module.tables->sources.end() ? nullptr : &*found;
}

} // namespace pga
