#pragma once

#include "app/explorer/workbench.h"
#include "ui/trace_window.h"

namespace pga {
struct DeviceProfile;
} // namespace pga

namespace pga::explorer {

/// Opens a device profile for the timeline. It stays until it is closed, or until another file is opened.
/// A trace that is opened as a file goes beside its own NEFF if that is open, and otherwise into a window of its own.
class ProfileController : public QObject {
public:
    /// `file` goes with the first document, and may be empty.
    ProfileController(Workbench& bench, QString file);

    TraceWindow& window() { return m_window; }

private:
    void open(const QString& path, bool mayStandAlone = false);
    void showAlone(const std::shared_ptr<const DeviceProfile>& profile);
    void show(std::shared_ptr<const DeviceProfile> profile);
    void offerTargetOf(const DeviceProfile& profile);
    void followRequest();

    Workbench& m_bench;
    Source m_source; ///< The session's, as last seen.
    std::shared_ptr<const DeviceProfile> m_profile;
    QString m_first;
    TraceWindow m_window;
};

} // namespace pga::explorer
