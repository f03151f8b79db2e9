#include "core/api/uses/uses.h"
#include "core/explore/record/record_file.h"
#include "core/explore/suite/suite_summary.h"
#include "core/output/html/pages.h"

#include <fmt/format.h>

namespace pga::uses {
namespace {

struct Page {
    std::string html;
    std::string headline;
    Outcome outcome = Outcome::Positive;
};

/// A page is sent to others, who need not learn the sender's folders.
std::string shownNameOf(const InputSource& input)
{
    if (input.bytes)
        return input.name;
    const std::filesystem::path whole = std::filesystem::absolute(input.name).lexically_normal();
    return input.name == "-" ? "standard input"
                             : (whole.has_filename() ? whole : whole.parent_path()).filename().string();
}

bool isFolder(const InputSource& input)
{
    std::error_code missing;
    return !input.bytes && std::filesystem::is_directory(input.name, missing);
}

Record readStatedRecord(Call& call, const InputSource& input)
{
    call.spare({input.name});
    Record record = readRecord(input);
    call.state(record.overview.premises.warnings);
    return record;
}

SweepResult sweepForPage(Call& call, const Subject& subject)
{
    SweepResult result = sweepOf(subject, call.executor(), call.progressFor(subject.settings.grid), call.stop);
    call.state(cellWarningsOf(result, subject.overview));
    return result;
}

Page pageOfDiff(Call& call, const InputSource& earlier, const InputSource& input)
{
    std::string before = shownNameOf(earlier);
    std::string after = shownNameOf(input);
    if (before == after) {
        before += " (A)";
        after += " (B)";
    }
    if (isFolder(earlier) || isFolder(input)) {
        const FolderDiff diff = diffFolders(earlier.name, input.name);
        call.state(diff.warnings());
        return {diffPageOf(diff, before, after), fmt::format("{} pairs of records were compared.", diff.pairs.size())};
    }
    const Record first = readStatedRecord(call, earlier);
    const auto recordNow = [&] {
        const Subject subject = call.openAnySize(input);
        return makeRecord(subject, sweepForPage(call, subject), call.stop);
    };
    const RecordDiff diff = diffRecords(first, isRecord(input) ? readStatedRecord(call, input) : recordNow());
    return {diffPageOf(diff, before, after), diff.headline(before, after)};
}

Page pageOfSuite(Call& call, const SuiteInputs& inputs)
{
    const SuiteResult result = sweptSuiteOf(call, inputs);
    call.spare(result.files());
    std::string name = shownNameOf(inputs.sources.front());
    if (inputs.sources.size() > 1)
        name += fmt::format(" and {} more", inputs.sources.size() - 1);
    return {suitePageOf(result, name), summarize(result, cellsOf(result)).headline, outcomeOf(result)};
}

Page pageOfInput(Call& call, const InputSource& input)
{
    const std::string name = shownNameOf(input);
    if (isRecord(input)) {
        const Record record = readStatedRecord(call, input);
        call.refuseUnknownNames(input, record.settings());
        return {sweepPageOf(record, name), summarize(record.result, record.overview).headline,
                outcomeOf(hasAnswer(record.result))};
    }
    const Subject subject = call.openAnySize(input);
    const Review found = review(subject, sweepForPage(call, subject), call.executor(), call.stop);
    return {sweepPageOf(found, name), found.remedies ? found.remedies->headline() : found.summary.headline,
            outcomeOf(hasAnswer(found.result))};
}

} // namespace

Report pageUse(Call& call, const SuiteInputs& inputs, const std::optional<InputSource>& earlier)
{
    const InputSource& first = inputs.sources.front();
    call.settings = withGridNarrowed(call.settings);
    const bool isSeveral = inputs.sources.size() > 1 || !inputs.varied.empty() || !inputs.records.empty();
    if (isSeveral && earlier)
        throw Error(ErrorKind::BadSetting, "--against", "it compares one module, one record or one folder of records");
    Page page;
    if (earlier)
        page = pageOfDiff(call, *earlier, first);
    else
        page = isSeveral || isFolder(first) ? pageOfSuite(call, inputs) : pageOfInput(call, first);
    Report report = call.reportOf(
        page.outcome, [&](JsonWriter& json) { json.member("headline", page.headline); },
        [&] { return page.headline + '\n'; });
    report.file = std::move(page.html);
    return report;
}

} // namespace pga::uses
