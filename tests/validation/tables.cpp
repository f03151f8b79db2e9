#include "tests/validation/tables.h"

#include "core/base/support/files.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <iomanip>
#include <sstream>

namespace pga::validation {
namespace {

std::string csvLine(const Row& row)
{
    std::ostringstream line;
    const char* separator = "";
    for (const std::string& cell : row) {
        line << separator;
        separator = ",";
        if (cell.find_first_of(",\"") == std::string::npos)
            line << cell;
        else
            line << std::quoted(cell, '"', '"');
    }
    return line.str() + '\n';
}

} // namespace

void print(const Table& table)
{
    fmt::print("\n| {} |\n|{}|\n", fmt::join(table.columns, " | "), fmt::join(Row(table.columns.size(), "---"), "|"));
    for (const Row& row : table.rows)
        fmt::print("| {} |\n", fmt::join(row, " | "));
}

Publisher::Publisher(std::filesystem::path folder)
    : m_folder(std::move(folder))
{
}

void Publisher::publish(std::string_view name, const Table& table) const
{
    print(table);
    if (m_folder.empty())
        return;
    std::string text = csvLine(table.columns);
    for (const Row& row : table.rows)
        text += csvLine(row);
    writeFile(m_folder / fmt::format("{}.csv", name), text);
}

} // namespace pga::validation
