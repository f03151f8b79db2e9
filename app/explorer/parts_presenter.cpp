#include "app/explorer/parts_presenter.h"

#include "ui/parts_panel.h"
#include "ui/text.h"

namespace pga::explorer {

PartsPresenter::PartsPresenter(Workbench& bench)
    : m_bench(bench)
{
    Session& session = bench.session;
    connect(bench.panels.parts, &PartsPanel::partChosen, &session, &Session::selectPart);
    connect(bench.panels.parts, &PartsPanel::openAloneRequested, this, [&session] {
        const SweepSettings alone = session.inspected()->subject()->settings;
        session.change([&](SweepSettings& settings) {
            const Grid grid = settings.grid.changesOnlyKnobs() ? settings.grid : Grid::standard();
            const Goal goal = settings.goal;
            settings = alone;
            settings.grid = grid;
            settings.goal = goal;
            settings = withoutKnobsOfAxes(settings);
        });
    });
    connect(bench.actions.inspectBaseline, &QAction::toggled, this, &PartsPresenter::refresh);
    session.onChange(Session::ScoresChange | Session::SelectionChange, this, &PartsPresenter::refresh);
}

void PartsPresenter::refresh() const
{
    const Session& session = m_bench.session;
    PartsPanel& panel = *m_bench.panels.parts;
    const bool isByParts = session.document() && session.selectedOverview().isByParts();
    panel.setVisible(isByParts);
    if (!isByParts)
        return;
    const Overview& overview = session.selectedOverview();
    const std::optional<Cell> cell = session.selectedCell();
    if (m_bench.actions.inspectBaseline->isChecked() && session.cellBaseline())
        panel.setParts(overview, *session.cellBaseline(), u"the baseline"_s);
    else
        panel.setParts(overview, cell ? cell->score : Score(),
                       cell ? u"cell "_s + cellText(session.result().grid, session.selected()) : QString());
    panel.setSelected(session.part());
}

} // namespace pga::explorer
