#pragma once

#include "app/cli/invocation.h"

namespace pga::cli {

void addSweepCommand(Invocation& invocation);
void addSuiteCommand(Invocation& invocation);
void addProfileCommand(Invocation& invocation);
/// explain, inspect and trace.
void addInspectCommands(Invocation& invocation);
void addReportCommand(Invocation& invocation);
void addCodeCommand(Invocation& invocation);
void addCompareCommand(Invocation& invocation);
void addTuneCommand(Invocation& invocation);
void addApplyCommand(Invocation& invocation);
void addLowerCommand(Invocation& invocation);
void addCheckCommand(Invocation& invocation);
void addDiffCommand(Invocation& invocation);
void addSettingsCommand(Invocation& invocation);

} // namespace pga::cli
