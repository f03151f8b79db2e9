#pragma once

#include "core/api/uses/call.h"
#include "core/explore/suite/suite_result.h"

// Each of these takes one use of `explore` from its input to its report. The command and the Python module both call
// them, so the two cannot differ. They throw Error or Stopped.

namespace pga::uses {

struct SweepRequest {
    bool reference = false;
    bool records = false; ///< Then the report's file is the record.
    std::size_t schedules = 0;
    std::string compiled{};
    /// Gets what was finished, before std::bad_alloc goes on.
    std::function<void(const SweepResult&)> ranOutOfMemory{};
};

Report sweepUse(Call& call, const InputSource& input, const SweepRequest& request);

/// This and inspectUse also take a device's trace, and then give its measuredReportOf.
Report profileUse(Call& call, const InputSource& input);

struct InspectRequest {
    bool baseline = false;
    bool listsAll = false;
    bool triesRemedies = true;
};

/// Nothing, with a note, if the winner is wanted and there is none.
std::optional<Report> inspectUse(Call& call, const InputSource& input, const InspectRequest& request);

Report measuredReportOf(const Call& call, const DeviceProfile& profile);

struct SuiteInputs {
    std::vector<InputSource> sources{}; ///< At least one.
    std::vector<std::string> varied{};
    std::string records{};
};

/// Its file is a CSV table.
struct SuiteReport : Report {
    std::vector<std::filesystem::path> spared; ///< With the records that were kept, which are known only at the end.
};

SuiteReport suiteUse(Call& call, const SuiteInputs& inputs);

/// The report's file is a page: of a module or a record, of a suite, or of what changed since an `earlier` record.
Report pageUse(Call& call, const SuiteInputs& inputs, const std::optional<InputSource>& earlier);

/// What the last two share.
SuiteResult sweptSuiteOf(Call& call, const SuiteInputs& inputs);
Outcome outcomeOf(const SuiteResult& result);

} // namespace pga::uses
