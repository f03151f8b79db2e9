#pragma once

#include "core/readers/input/load_options.h"

#include <filesystem>

namespace pga::test {

/// A row of models/MODELS.tsv in the outside material.
struct SharedModel {
    std::filesystem::path path;
    std::optional<std::int64_t> macs{}; ///< Absent where loops or fused operators hide some from a plain count.
    LoadOptions options{};
};

/// By file name. Empty without the material.
std::map<std::string, SharedModel> sharedModels();
/// Those, the exports and the timed models, each file once.
std::vector<SharedModel> allSharedModels();

/// A row of a table of outside material, by the names in its first line.
using TableRow = std::map<std::string, std::string>;
/// Empty if the file is absent.
std::vector<TableRow> sharedTable(const std::filesystem::path& relative);

/// For a row with a `file` in `folder`, and perhaps `dims`.
SharedModel modelOf(const TableRow& row, const std::filesystem::path& folder);

} // namespace pga::test
