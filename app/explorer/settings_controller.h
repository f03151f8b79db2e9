#pragma once

#include "app/explorer/workbench.h"

namespace pga::explorer {

/// Changes what is swept: the target, the goal, the axes, the budget and the skip list.
class SettingsController : public QObject {
public:
    explicit SettingsController(Workbench& bench);

private:
    void showRequest();
    void showChoosers();
    void sweepGrid(const Grid& grid);
    void sweepRefined(const Grid& grid);
    void goBack();
    void followSelection();
    void sweepBreakpoints();
    void sweepKnobsInCell();

    Workbench& m_bench;
    Session& m_session;
    Source m_source;
    Grid m_grid; ///< The session's, as last seen.
    std::vector<Grid> m_earlierGrids;
    bool m_wasOpening = false;

    std::weak_ptr<const Study> m_breakpointStudy;
    std::optional<Bytes> m_breakpointLevel;
    std::vector<Threshold> m_breakpoints;
};

} // namespace pga::explorer
