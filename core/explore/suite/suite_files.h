#pragma once

#include "core/readers/input/input.h"

#include <filesystem>
#include <stop_token>
#include <string>
#include <vector>

namespace pga {

/// A module's record is kept under its name with this ending.
constexpr std::string_view recordEnding = ".record.json";

struct SuiteFile {
    InputSource source;
    bool isRecord = false;
    std::string name{}; ///< Its path below the folder that holds all of the suite.
};

/// Each file once. A folder gives its modules or, if it has none, its records. Whatever is left out and might have
/// counted gets a warning. Throws Stopped, or Error if there is nothing at all.
std::vector<SuiteFile> findSuiteFiles(const std::vector<std::filesystem::path>& paths,
                                      const std::vector<InputSource>& held, std::vector<std::string>& warnings,
                                      const std::stop_token& stop);

} // namespace pga
