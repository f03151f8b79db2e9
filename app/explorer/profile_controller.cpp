#include "app/explorer/profile_controller.h"

#include "app/explorer/file_dialogs.h"
#include "core/explore/measured/side_by_side.h"
#include "ui/inspector/timeline_panel.h"
#include "ui/message_bar.h"
#include "ui/text.h"

namespace pga::explorer {

ProfileController::ProfileController(Workbench& bench)
    : m_bench(bench)
{
    connect(bench.actions.openProfile, &QAction::triggered, this, [this] {
        askToOpen(m_bench.dialogHome(), u"Open Device Profile"_s, [this](const QString& path) { open(path); });
    });
    connect(bench.actions.closeProfile, &QAction::triggered, this, [this] { show(nullptr); });
    bench.session.onChange(Session::RequestChange, this, &ProfileController::followRequest);
    show(nullptr);
}

void ProfileController::open(const QString& path)
{
    const auto work = [file = toPath(path)](const Job& job) {
        return std::make_shared<const DeviceProfile>(readDeviceProfile(file, job.stop));
    };
    m_bench.jobs.start(JobKind::OpenProfile, u"Opening %1…"_s.arg(Source{path}.name()), work,
                       [this](std::shared_ptr<const DeviceProfile> profile) {
                           m_bench.panels.messages->dismiss();
                           offerTargetOf(*profile);
                           show(std::move(profile));
                           m_bench.panels.reveal(*m_bench.panels.timeline);
                       });
}

void ProfileController::show(std::shared_ptr<const DeviceProfile> profile)
{
    m_profile.swap(profile);
    m_bench.panels.timeline->setProfile(m_profile);
    m_bench.actions.closeProfile->setEnabled(m_profile != nullptr);
    m_bench.jobs.discard(std::move(profile));
}

void ProfileController::offerTargetOf(const DeviceProfile& profile)
{
    const std::shared_ptr<const Study> study = m_bench.session.study();
    const std::string note = study ? otherTargetNote(study->target(), profile) : std::string();
    if (note.empty())
        return;
    MessageBar& messages = *m_bench.panels.messages;
    messages.showMessage(MessageBar::Tone::Notice, toQString(note));
    messages.offer(u"Simulate on "_s + toQString(profile.target), [this, target = profile.target] {
        m_bench.panels.messages->dismiss();
        m_bench.session.change([&](SweepSettings& settings) { settings.target = target; });
    });
}

void ProfileController::followRequest()
{
    const Source& source = m_bench.session.request().source;
    m_bench.actions.openProfile->setEnabled(m_bench.session.study() != nullptr);
    if (std::exchange(m_source, source) == source)
        return;
    m_bench.jobs.abandon(JobKind::OpenProfile);
    show(nullptr);
}

} // namespace pga::explorer
