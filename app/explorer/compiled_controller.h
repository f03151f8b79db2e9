#pragma once

#include "app/explorer/workbench.h"

namespace pga::explorer {

/// Sets the real compiler's result beside a finished sweep: the NEFF that the user chose, or else the one beside the
/// graph.
class CompiledController : public QObject {
public:
    /// `file` goes with the first document, and may be empty.
    CompiledController(Workbench& bench, QString file);

private:
    void followRequest();
    void compareIfDone();

    Workbench& m_bench;
    Source m_source; ///< The session's, as last seen.
    QString m_chosen;
    bool m_hasBegun = false; ///< For this result.
};

} // namespace pga::explorer
