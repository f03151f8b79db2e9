#pragma once

#include "core/base/support/units.h"
#include "core/readers/input/readers.h"

#include <filesystem>
#include <stop_token>
#include <vector>

namespace pga {

struct FoundModule {
    std::filesystem::path path; ///< It starts with the folder's.
    const Reader* reader = nullptr;
    Bytes size{};
};

struct FolderListing {
    std::vector<FoundModule> modules{}; ///< Shallow ones first, and then by name.
    std::vector<std::filesystem::path> otherFiles{};
    std::vector<std::filesystem::path> unreadable{}; ///< Folders and files that may not be read, and links to nothing.
    bool isComplete = true; ///< False if the folder is too large or too deep to be searched in full.
};

/// Finds the modules in a compiler's work folder or cache, by their content. It looks at up to `maxEntries`, eight
/// folders deep, and follows links to each folder once. Throws Stopped.
FolderListing findModules(const std::filesystem::path& folder, const std::stop_token& stop = {},
                          std::size_t maxEntries = 20'000);

/// Whether its name ends as only a module's does. If such a file is not one, it is damaged rather than a bystander.
bool isNamedLikeAModule(const std::filesystem::path& file);

} // namespace pga
