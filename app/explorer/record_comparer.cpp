#include "app/explorer/record_comparer.h"

#include "core/explore/record/diff.h"
#include "ui/text.h"

namespace pga::explorer {
namespace {

QStringList describeDifferences(const RecordDiff& diff)
{
    constexpr std::size_t longestList = 6;
    QStringList lines = toQStrings(diff.setup);
    if (diff.hasWinners)
        lines << u"Winner against winner: %1."_s.arg(toQString(changeText(diff.winner)));
    if (const ScoreChange* worst = diff.worstRegression())
        lines << u"Worst regression: %1, %2."_s.arg(toQString(worst->label), toQString(changeText(*worst)));
    if (diff.tensors.empty() && !diff.grid.changesModule())
        lines << u"No tensor is treated differently in the cells that both have."_s;
    for (const auto& change : std::span(diff.tensors).first(std::min(diff.tensors.size(), longestList))) {
        lines << u"%1 in %2: was %3; now %4."_s.arg(
            toQString(change.name), diff.grid.isOfKnobs() ? knobsText(change.firstCell) : toQString(change.firstLabel),
            toQString(cutText(change.before)), toQString(cutText(change.after)));
    }
    if (diff.tensors.size() > longestList)
        lines << u"%1 more tensors differ; pga diff lists them."_s.arg(diff.tensors.size() - longestList);
    return lines;
}

} // namespace

RecordComparer::RecordComparer(Session& session, JobRunner& jobs)
    : m_session(session)
    , m_jobs(jobs)
{
    session.onChange(Session::RequestChange, this, &RecordComparer::forget);
    session.onChange(Session::ScoresChange | Session::ReferenceChange, this, &RecordComparer::follow);
}

void RecordComparer::forget()
{
    m_other.reset();
    m_jobs.abandon(JobKind::CompareRecords);
}

void RecordComparer::follow()
{
    const std::optional<Reference>& reference = m_session.reference();
    const bool isComparable = reference && reference->sweep() != nullptr && m_session.isComplete();
    const std::shared_ptr<const Record> other = isComparable ? reference->document->record() : nullptr;
    if (other == m_other)
        return;
    forget();
    m_other = other;
    const auto show = [this](const QStringList& lines) {
        m_session.addFindings([&](Findings& findings) { findings.recordChanges = lines; });
    };
    show({});
    if (!other)
        return;
    const auto work = [other, document = m_session.document(), result = m_session.result()](const Job& job) {
        if (document->record())
            return describeDifferences(diffRecords(*other, *document->record()));
        return describeDifferences(diffRecords(*other, makeRecord(*document->subject(), result, job.stop)));
    };
    m_jobs.start(JobKind::CompareRecords, {}, work, show);
}

} // namespace pga::explorer
