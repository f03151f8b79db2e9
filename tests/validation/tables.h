#pragma once

#include <filesystem>
#include <string>
#include <vector>

namespace pga::validation {

using Row = std::vector<std::string>;

struct Table {
    Row columns;
    std::vector<Row> rows{};
};

/// Prints it as Markdown, after an empty line.
void print(const Table& table);

/// Prints the tables that the manual links to, and renews their files in docs/data if asked to.
class Publisher {
public:
    /// With no folder, nothing is written.
    explicit Publisher(std::filesystem::path folder);

    /// Its file is NAME.csv.
    void publish(std::string_view name, const Table& table) const;

private:
    std::filesystem::path m_folder;
};

} // namespace pga::validation
