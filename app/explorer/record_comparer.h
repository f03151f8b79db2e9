#pragma once

#include "app/explorer/session.h"

namespace pga::explorer {

/// While a finished sweep is set against a record, works out their differences for the summary.
class RecordComparer : public QObject {
public:
    RecordComparer(Session& session, JobRunner& jobs);

private:
    void follow();
    void forget();

    Session& m_session;
    JobRunner& m_jobs;
    std::shared_ptr<const Record> m_other; ///< Being compared, or compared already.
    bool m_otherIsLater = false;
};

} // namespace pga::explorer
