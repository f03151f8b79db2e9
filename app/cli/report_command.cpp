#include "app/cli/commands.h"
#include "app/cli/suite_run.h"
#include "core/explore/record/record_file.h"
#include "core/explore/suite/suite_summary.h"
#include "core/output/html/pages.h"

#include <fmt/core.h>

namespace pga::cli {
namespace {

struct ReportFlags {
    SuiteFlags suite;
    std::string against;
};

struct Page {
    std::string html;
    std::string headline;
    ExitStatus status = ExitStatus::Done;
};

/// A page is sent to others, who need not learn the sender's folders.
std::string shownNameOf(const std::string& path)
{
    const std::filesystem::path whole = std::filesystem::absolute(path).lexically_normal();
    return path == "-" ? "standard input" : (whole.has_filename() ? whole : whole.parent_path()).filename().string();
}

bool isFolder(const std::string& path)
{
    std::error_code missing;
    return std::filesystem::is_directory(path, missing);
}

Record readStatedRecord(Invocation& invocation, const std::string& path)
{
    invocation.spare({path});
    Record record = readRecord(path);
    invocation.state(record.overview.premises.warnings);
    return record;
}

SweepResult sweepForPage(Invocation& invocation, const Subject& subject)
{
    SweepResult result = sweepOf(subject, invocation.executor(), Invocation::progressFor(subject.settings.grid));
    invocation.state(cellWarningsOf(result, subject.overview));
    return result;
}

Page pageOfDiff(Invocation& invocation, const std::string& earlier)
{
    std::string before = shownNameOf(earlier);
    std::string after = shownNameOf(invocation.file);
    if (before == after) {
        before += " (A)";
        after += " (B)";
    }
    if (isFolder(earlier) || isFolder(invocation.file)) {
        const FolderDiff diff = diffFolders(earlier, invocation.file);
        invocation.state(diff.warnings());
        return {diffPageOf(diff, before, after), fmt::format("{} pairs of records were compared.", diff.pairs.size())};
    }
    const Record first = readStatedRecord(invocation, earlier);
    const auto recordNow = [&] {
        const Subject subject = invocation.openAnySize();
        return makeRecord(subject, sweepForPage(invocation, subject));
    };
    const RecordDiff diff =
        diffRecords(first, isRecordFile(invocation.file) ? readStatedRecord(invocation, invocation.file) : recordNow());
    return {diffPageOf(diff, before, after), diff.headline(before, after)};
}

Page pageOfSuite(Invocation& invocation, const SuiteFlags& flags)
{
    const SuiteResult result = runSuiteOf(invocation, flags);
    invocation.spare(result.files());
    std::string name = shownNameOf(flags.paths.front());
    if (flags.paths.size() > 1)
        name += fmt::format(" and {} more", flags.paths.size() - 1);
    return {suitePageOf(result, name), summarize(result, cellsOf(result)).headline, statusOf(result)};
}

Page pageOfFile(Invocation& invocation)
{
    const std::string name = shownNameOf(invocation.file);
    if (isRecordFile(invocation.file)) {
        const Record record = readStatedRecord(invocation, invocation.file);
        return {sweepPageOf(record, name), summarize(record.result, record.overview).headline,
                statusOf(hasAnswer(record.result))};
    }
    const Subject subject = invocation.openAnySize();
    const Review found = review(subject, sweepForPage(invocation, subject), invocation.executor());
    return {sweepPageOf(found, name), found.remedies ? found.remedies->headline() : found.summary.headline,
            statusOf(hasAnswer(found.result))};
}

ExitStatus runReport(Invocation& invocation, const ReportFlags& flags)
{
    const SuiteFlags& suite = flags.suite;
    invocation.file = suite.paths.front();
    invocation.settings = withGridNarrowed(invocation.settings);
    refuseToReplaceRecord(invocation);
    const bool isSeveral = suite.paths.size() > 1 || !suite.varied.empty() || !suite.records.empty();
    if (isSeveral && !flags.against.empty())
        throw Error(ErrorKind::BadSetting, "--against", "it compares one module, one record or one folder of records");
    Page page;
    if (!flags.against.empty())
        page = pageOfDiff(invocation, flags.against);
    else
        page = isSeveral || isFolder(invocation.file) ? pageOfSuite(invocation, suite) : pageOfFile(invocation);
    invocation.writeOutput([&](const TextSink& sink) { sink(page.html); });
    invocation.report([&](JsonWriter& json) { json.member("headline", page.headline); },
                      [&] { return page.headline + '\n'; });
    return page.status;
}

} // namespace

void addReportCommand(Invocation& invocation)
{
    const auto flags = std::make_shared<ReportFlags>();
    Arguments arguments = invocation.addCommand("report", "Write one HTML page of a sweep, a suite or a diff",
                                                [&invocation, flags] { return runReport(invocation, *flags); });
    arguments.addPositional("PATH", "A module or a record. Several, or a folder, make a suite", flags->suite.paths);
    invocation.addOutputOption(arguments, "The page to write; - for standard output");
    arguments.addOption("--against", "EARLIER", "Report what changed since this record, or this folder of records",
                        flags->against);
    addSuiteOptions(arguments, flags->suite.varied, flags->suite.records);
    addModuleOptions(arguments, invocation.settings);
    addSweepOptions(arguments, invocation.settings);
    addJobsOption(arguments, invocation.jobs);
}

} // namespace pga::cli
