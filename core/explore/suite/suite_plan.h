#pragma once

#include "core/explore/record/record.h"
#include "core/explore/suite/suite_result.h"

namespace pga {

struct SuiteRequest {
    std::vector<std::filesystem::path> paths{}; ///< Modules, records, and folders of either.
    SweepSettings settings{}; ///< With records alone, a standard grid gives way to theirs.
    std::vector<std::string> varied{}; ///< `--vary`
    std::vector<InputSource> held{}; ///< Modules and records that are in no file. They come after the paths.
};

/// Lists and identifies the modules, and takes in the records among them. Throws Stopped, or Error for a bad setting,
/// for a dimension or a skip that no module has, for nothing to sweep, or for records that do not belong together.
SuiteResult planSuite(const SuiteRequest& request, const std::stop_token& stop = {});

/// Equal for sweeps of the same input with the same settings, whatever their targets and whether they go by parts.
std::string sweepKeyOf(const std::string& inputSha256, SweepSettings settings);

/// What records must share to be combined.
struct RecordKind {
    Grid grid;
    std::int64_t modelVersion = engineModelVersion;

    bool operator==(const RecordKind&) const = default;
};

using RecordKinds = std::vector<std::pair<std::filesystem::path, RecordKind>>;

/// Throws Error (Invalid), which names each record that is not of the `wanted` kind.
void refuseOtherKinds(const RecordKinds& records, const RecordKind& wanted);

/// A failure without the file's name, which the module's row has.
std::string reasonOf(const std::exception& failure);

} // namespace pga
