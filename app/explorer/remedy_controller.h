#pragma once

#include "app/explorer/workbench.h"
#include "ui/headline_card.h"

namespace pga::explorer {

/// Looks for remedies in the background, once for each finished sweep.
class RemedyController : public QObject {
public:
    explicit RemedyController(Workbench& bench);

private:
    void startAnew();
    void follow();

    Workbench& m_bench;
    Session& m_session;
    bool m_hasStarted = false;
};

/// With what tuning has found among them. Nothing until they have arrived.
std::optional<Remedies> remediesOf(const Session& session);

/// What one click does with a remedy: it sweeps with its settings, or where it has only other knobs, saves its module.
/// Empty if there is nothing to do but to leave the splitter off.
Offer offerToApply(const Remedy& remedy, Workbench& bench);

} // namespace pga::explorer
