#include "app/cli/commands.h"
#include "core/explore/record/record_file.h"
#include "core/output/report/diff_report.h"

namespace pga::cli {
namespace {

struct DiffFlags {
    std::string before;
    std::string after;
    Tolerance tolerance;
};

template <typename Diff>
ExitStatus reportDiff(Invocation& invocation, const Diff& diff, const std::vector<std::string>& warnings,
                      Tolerance tolerance)
{
    invocation.state(warnings);
    invocation.report([&](JsonWriter& json) { writeDiffMembers(json, diff, tolerance); },
                      [&] { return diffText(diff, tolerance); });
    return statusOf(!diff.exceeds(tolerance));
}

ExitStatus runDiff(Invocation& invocation, const DiffFlags& flags)
{
    std::error_code missing;
    if (std::filesystem::is_directory(flags.before, missing) || std::filesystem::is_directory(flags.after, missing)) {
        const FolderDiff diff = diffFolders(flags.before, flags.after);
        return reportDiff(invocation, diff, diff.warnings(), flags.tolerance);
    }
    const Record before = readRecord(flags.before);
    const RecordDiff diff = diffRecords(before, readRecord(flags.after));
    return reportDiff(invocation, diff, diff.warnings, flags.tolerance);
}

} // namespace

void addDiffCommand(Invocation& invocation)
{
    const auto flags = std::make_shared<DiffFlags>();
    Arguments arguments = invocation.addCommand("diff", "Compare two records, or two folders of them",
                                                [&invocation, flags] { return runDiff(invocation, *flags); });
    arguments.addPositional("A", "The earlier record or folder", flags->before);
    arguments.addPositional("B", "The later record or folder", flags->after);
    arguments.addOption("--tolerance", "PERCENT", "How far cycles and memeff may move with exit status 0 (default: 0)",
                        [flags](const std::string& text) { flags->tolerance.percent = parsePercent(text); });
    arguments.addFlag("--regressions-only", "Let any improvement pass", flags->tolerance.regressionsOnly);
}

} // namespace pga::cli
