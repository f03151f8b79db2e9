#include "app/explorer/record_comparer.h"

#include "core/explore/record/diff.h"

namespace pga::explorer {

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
    const bool isLater = other && reference->isLater;
    if (std::exchange(m_otherIsLater, isLater) == isLater && other == m_other)
        return;
    forget();
    m_other = other;
    const auto show = [this](const std::shared_ptr<const RecordDiff>& diff) {
        m_session.addFindings([&](Findings& findings) { findings.recordDiff = diff; });
    };
    show({});
    if (!other)
        return;
    const auto work = [other, isLater, document = m_session.document(), result = m_session.result()](const Job& job) {
        const auto own = document->record()
            ? document->record()
            : std::make_shared<const Record>(makeRecord(*document->subject(), result, job.stop));
        return std::make_shared<const RecordDiff>(isLater ? diffRecords(*own, *other) : diffRecords(*other, *own));
    };
    m_jobs.start(JobKind::CompareRecords, {}, work, show);
}

} // namespace pga::explorer
