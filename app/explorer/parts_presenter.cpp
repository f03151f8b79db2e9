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
        const SweepSettings alone = session.inspected()->subject->settings;
        session.change([&](SweepSettings& settings) {
            settings.load = alone.load;
            settings.limits = alone.limits;
        });
    });
    connect(bench.actions.inspectBaseline, &QAction::toggled, this, &PartsPresenter::refresh);
    session.onChange(Session::ScoresChange | Session::SelectionChange, this, &PartsPresenter::refresh);
}

void PartsPresenter::refresh() const
{
    const Session& session = m_bench.session;
    PartsPanel& panel = *m_bench.panels.parts;
    const bool isByParts = session.document() && session.document()->overview().isByParts();
    panel.setVisible(isByParts);
    if (!isByParts)
        return;
    const Overview& overview = session.document()->overview();
    const std::optional<Cell> cell = session.selectedCell();
    if (m_bench.actions.inspectBaseline->isChecked() && session.result().baseline)
        panel.setParts(overview, *session.result().baseline, u"the baseline"_s);
    else
        panel.setParts(overview, cell ? cell->score : Score(), cell ? u"cell "_s + knobsText(cell->knobs) : QString());
    panel.setSelected(session.part());
}

} // namespace pga::explorer
