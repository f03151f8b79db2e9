#pragma once

#include "app/explorer/actions.h"
#include "app/explorer/file_dialogs.h"
#include "app/explorer/panels.h"
#include "app/explorer/session.h"
#include "app/options.h"

#include <QSettings>

namespace pga::explorer {

/// What the controllers share. They know nothing of each other: each reads the session, and asks it for changes.
struct Workbench {
    Workbench(QMainWindow& mainWindow, const Options& startOptions, QSettings& userSettings)
        : window(mainWindow)
        , settings(userSettings)
        , defaults(startOptions.settings)
        , jobs(startOptions.jobs)
        , kernels(userSettings)
        , session(jobs, kernels, defaults)
        , panels(mainWindow)
        , actions(mainWindow)
    {
    }

    DialogHome dialogHome() const { return {window, settings}; }

    /// For the next file: the target and the objective carry over, and nothing that fits only one file does.
    SweepSettings nextSettings() const
    {
        SweepSettings next = defaults;
        next.load = {.maxInstructions = defaults.load.maxInstructions, .parting = defaults.load.parting};
        next.limits.skip.clear();
        if (!next.grid.isOfKnobs())
            next.grid = Grid::standard();
        next.target = session.request().settings.target;
        next.goal.objective = session.request().settings.goal.objective;
        return next;
    }

    QMainWindow& window;
    QSettings& settings;
    const SweepSettings defaults; ///< From the command line.
    JobRunner jobs;
    KnownKernels kernels;
    Session session;
    Panels panels;
    Actions actions;
};

} // namespace pga::explorer
