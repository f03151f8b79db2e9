#pragma once

#include "app/explorer/workbench.h"

namespace pga {
struct DeviceProfile;
} // namespace pga

namespace pga::explorer {

/// Opens a device profile for the timeline. It stays until it is closed, or until another file is opened.
class ProfileController : public QObject {
public:
    explicit ProfileController(Workbench& bench);

private:
    void open(const QString& path);
    void show(std::shared_ptr<const DeviceProfile> profile);
    void offerTargetOf(const DeviceProfile& profile);
    void followRequest();

    Workbench& m_bench;
    Source m_source; ///< The session's, as last seen.
    std::shared_ptr<const DeviceProfile> m_profile;
};

} // namespace pga::explorer
