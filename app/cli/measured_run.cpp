#include "app/cli/measured_run.h"

#include "core/output/report/chrome_trace.h"
#include "core/output/report/measured_report.h"

namespace pga::cli {

bool reportIfMeasured(Invocation& invocation)
{
    if (!isDeviceTrace(invocation.file))
        return false;
    invocation.spare({invocation.file});
    const DeviceProfile profile = readDeviceProfile(invocation.file);
    invocation.state(profile.warnings);
    if (!invocation.output.empty())
        invocation.writeOutput([&](const TextSink& sink) { writeChromeTrace(profile, sink); });
    invocation.report([&](JsonWriter& json) { writeMeasuredMember(json, profile); },
                      [&] { return measuredText(profile); });
    return true;
}

} // namespace pga::cli
