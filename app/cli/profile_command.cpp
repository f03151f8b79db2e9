#include "app/cli/commands.h"

namespace pga::cli {

void addProfileCommand(Invocation& invocation)
{
    Arguments arguments =
        invocation.addFileCommand("profile", "Score the module as it is, replay a NEFF, or show what an NTFF measured",
                                  [&] { return invocation.print(uses::profileUse(invocation, {invocation.file})); });
    addJobsOption(arguments, invocation.jobs);
}

} // namespace pga::cli
