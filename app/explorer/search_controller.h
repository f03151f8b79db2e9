#pragma once

#include "app/explorer/workbench.h"

namespace pga::explorer {

/// Goes beyond a finished sweep: tunes its winner, and tests it under other schedules.
class SearchController : public QObject {
public:
    explicit SearchController(Workbench& bench);

private:
    bool canSearch() const;
    void updateActions();
    void startTuning(const TuneSettings& settings);
    void showTuned();
    void tuneAgainIfBeaten();
    void askForSchedules();
    void testSchedules(std::size_t count);

    Workbench& m_bench;
    Session& m_session;
    TuneSettings m_tuneSettings;
    int m_schedules = 16;
};

} // namespace pga::explorer
