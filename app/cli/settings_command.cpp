#include "app/cli/commands.h"
#include "core/output/report/settings_report.h"

namespace pga::cli {

void addSettingsCommand(Invocation& invocation)
{
    invocation.addCommand("settings", "List what --set, --rows and --columns take", [&] {
        invocation.report(writeSettingTable, settingTableText);
        return ExitStatus::Done;
    });
}

} // namespace pga::cli
