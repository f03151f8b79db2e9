#include "app/cli/commands.h"
#include "app/heap.h"

#include <csignal>

int main(int argc, char** argv)
{
    using namespace pga::cli;

    pga::keepFreedMemory();
    std::signal(SIGXFSZ, SIG_IGN); // A limit on file sizes then gives a message, as a full disk does.
    Invocation invocation;
    addSweepCommand(invocation);
    addSuiteCommand(invocation);
    addProfileCommand(invocation);
    addInspectCommands(invocation);
    addReportCommand(invocation);
    addCodeCommand(invocation);
    addCompareCommand(invocation);
    addTuneCommand(invocation);
    addApplyCommand(invocation);
    addLowerCommand(invocation);
    addCheckCommand(invocation);
    addDiffCommand(invocation);
    addSettingsCommand(invocation);
    return static_cast<int>(invocation.run(argc, argv));
}
