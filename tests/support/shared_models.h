#pragma once

#include "core/frontend/load/load_options.h"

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

} // namespace pga::test
