#include "tests/support/shared_models.h"

#include "core/base/support/files.h"
#include "tests/support/fields.h"
#include "tests/support/paths.h"

#include <set>

namespace pga::test {

std::vector<TableRow> sharedTable(const std::filesystem::path& relative)
{
    if (!std::filesystem::exists(sharedPath(relative)))
        return {};
    const std::vector<std::string> lines = fieldsOf(readFile(sharedPath(relative)), '\n');
    const std::vector<std::string> names = fieldsOf(lines.at(0), '\t');
    std::vector<TableRow> rows;
    for (const std::string& line : std::span(lines).subspan(1)) {
        const std::vector<std::string> cells = fieldsOf(line, '\t');
        TableRow& row = rows.emplace_back();
        for (std::size_t column = 0; column < names.size(); ++column)
            row[names[column]] = column < cells.size() ? cells[column] : "";
    }
    return rows;
}

SharedModel modelOf(const TableRow& row, const std::filesystem::path& folder)
{
    SharedModel model{sharedPath(folder) / row.at("file")};
    if (row.contains("macs") && !row.at("macs").empty())
        model.macs = std::stoll(row.at("macs"));
    for (const std::string& binding : fieldsOf(row.contains("dims") ? row.at("dims") : "", ',')) {
        const std::vector<std::string> sides = fieldsOf(binding, '=');
        model.options.dimensions[sides.at(0)] = std::stoll(sides.at(1));
    }
    return model;
}

std::map<std::string, SharedModel> sharedModels()
{
    std::map<std::string, SharedModel> models;
    for (const TableRow& row : sharedTable("models/MODELS.tsv"))
        models[row.at("file")] = modelOf(row, "models");
    return models;
}

std::vector<SharedModel> allSharedModels()
{
    std::vector<SharedModel> models;
    std::set<std::filesystem::path> seen;
    for (const auto& [folder, table] :
         {std::pair("models", "MODELS.tsv"), {"exports", "EXPORTS.tsv"}, {"measured", "models.tsv"}}) {
        for (const TableRow& row : sharedTable(std::filesystem::path(folder) / table)) {
            if (const SharedModel model = modelOf(row, folder); seen.insert(model.path).second)
                models.push_back(model);
        }
    }
    return models;
}

} // namespace pga::test
