#include "app/cli/commands.h"
#include "core/base/support/printable.h"
#include "core/explore/record/record_file.h"
#include "core/explore/record/replay.h"
#include "core/output/report/approximation_report.h"
#include "core/output/report/json_report.h"
#include "core/output/report/text_report.h"

namespace pga::cli {
namespace {

struct CheckFlags {
    std::string record;
    std::vector<std::string> targets;
};

ExitStatus runCheck(Invocation& invocation, const CheckFlags& flags)
{
    const std::string& path = flags.record;
    const Record record = readRecord(path);
    const Check check = checkRecord(record, readNamedInput(invocation.file), flags.targets, invocation.executor());
    invocation.state(check.warnings);
    const Score winner = winningScoreOf(record.result);
    invocation.report(
        [&](JsonWriter& json) {
            json.member("verdict", agreementNames[check.agreement]).member("headline", check.headline);
            writeApproximation(json.member("differences", check.differences),
                               leadingOverviewOf(record.result, record.overview).stats, winner);
            writeSettingsMember(json, record.settings());
        },
        [&] {
            // A changed engine can alter the decisions about 100,000 tensors. These come last.
            constexpr std::size_t maxLines = 100;
            std::vector<std::string> lines = check.differences;
            if (lines.size() > maxLines) {
                lines.resize(maxLines);
                lines.push_back("and " + std::to_string(check.differences.size() - maxLines)
                                + " more; --json lists all");
            }
            return printable(path + ": " + check.headline) + "\n" + notesText(lines)
                + approximationText(leadingOverviewOf(record.result, record.overview).stats, winner,
                                    "the recorded winner's");
        });
    return statusOf(check.agreement == Agreement::Agrees);
}

} // namespace

void addCheckCommand(Invocation& invocation)
{
    const auto flags = std::make_shared<CheckFlags>();
    Arguments arguments = invocation.addCommand("check", "Run a recorded sweep again, and say what differs",
                                                [&invocation, flags] { return runCheck(invocation, *flags); });
    arguments.addPositional("RUN.json", "A record from `pga sweep --record`", flags->record);
    arguments.addPositional("FILE", "The module that it was made from; - for standard input", invocation.file);
    arguments.addOption(
        "--target", "NAME|FILE",
        "The target (default: the built-in one that the record names); repeatable, for the files on an axis",
        [flags](const std::string& text) { flags->targets.push_back(text); });
    addJobsOption(arguments, invocation.jobs);
}

} // namespace pga::cli
