#pragma once

#include <filesystem>

namespace pga::validation {

/// Traces the kernels of nki/timed.tsv in the outside material, and prints how their order and their times compare
/// with the chip's. They are other people's, and `folder` must have each under its file's own name. They are run.
void printTimedKernels(const std::filesystem::path& folder);

} // namespace pga::validation
