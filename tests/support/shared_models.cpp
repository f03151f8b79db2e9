#include "tests/support/shared_models.h"

#include "core/base/support/files.h"
#include "tests/support/fields.h"
#include "tests/support/paths.h"

namespace pga::test {

std::map<std::string, SharedModel> sharedModels()
{
    const std::filesystem::path list = sharedPath("models/MODELS.tsv");
    if (!std::filesystem::exists(list))
        return {};
    const std::vector<std::string> lines = fieldsOf(readFile(list), '\n');
    std::map<std::string, SharedModel> models;
    for (const std::string& line : std::span(lines).subspan(1)) {
        const std::vector<std::string> cells = fieldsOf(line, '\t');
        SharedModel& model = models[cells.at(0)];
        model.path = sharedPath("models") / cells.at(0);
        if (!cells.at(1).empty())
            model.macs = std::stoll(cells.at(1));
        for (const std::string& binding : fieldsOf(cells.at(2), ',')) {
            const std::vector<std::string> sides = fieldsOf(binding, '=');
            model.options.dimensions[sides.at(0)] = std::stoll(sides.at(1));
        }
    }
    return models;
}

} // namespace pga::test
