#pragma once

#include "app/explorer/workbench.h"

namespace pga::explorer {

/// Shows the list of parts while a graph is taken by parts, and lets it choose the one to inspect.
class PartsPresenter : public QObject {
public:
    explicit PartsPresenter(Workbench& bench);

private:
    void refresh() const;

    Workbench& m_bench;
};

} // namespace pga::explorer
