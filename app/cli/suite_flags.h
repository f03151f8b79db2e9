#pragma once

#include "app/cli/invocation.h"
#include "core/explore/record/record_file.h"

namespace pga::cli {

/// What `suite` and `report` take alike.
struct SuiteFlags {
    std::vector<std::string> paths;
    std::vector<std::string> varied;
    std::string records;

    /// The first path becomes the invocation's FILE. Throws Error if its output is a record.
    uses::SuiteInputs inputsFor(Invocation& invocation) const
    {
        invocation.file = paths.front();
        invocation.spare({paths.begin(), paths.end()});
        refuseToOverwriteRecord(invocation.output);
        uses::SuiteInputs inputs{.varied = varied, .records = records};
        for (const std::string& path : paths)
            inputs.sources.push_back({path});
        return inputs;
    }
};

} // namespace pga::cli
