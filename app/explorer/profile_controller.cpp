#include "app/explorer/profile_controller.h"

#include "app/explorer/file_dialogs.h"
#include "core/explore/measured/side_by_side.h"
#include "ui/inspector/timeline_panel.h"
#include "ui/message_bar.h"
#include "ui/text.h"

namespace pga::explorer {

ProfileController::ProfileController(Workbench& bench, QString file)
    : m_bench(bench)
    , m_first(std::move(file))
{
    connect(&bench.session, &Session::refused, this, [this](const Refusal& refusal) {
        if (refusal.isDeviceTrace)
            open(refusal.request.source.path, true);
    });
    connect(bench.actions.quit, &QAction::triggered, &m_window, &QWidget::close);
    m_window.addActions({bench.actions.open, bench.actions.quit});
    connect(bench.actions.openProfile, &QAction::triggered, this, [this] {
        askToOpen(m_bench.dialogHome(), u"Open Device Profile"_s, [this](const QString& path) { open(path); });
    });
    connect(bench.actions.closeProfile, &QAction::triggered, this, [this] { show(nullptr); });
    bench.session.onChange(Session::RequestChange, this, &ProfileController::followRequest);
    show(nullptr);
}

void ProfileController::open(const QString& path, bool mayStandAlone)
{
    const auto work = [file = toPath(path)](const Job& job) {
        return std::make_shared<const DeviceProfile>(readDeviceProfile(file, job.stop));
    };
    m_bench.jobs.start(JobKind::OpenProfile, u"Opening %1…"_s.arg(Source{path}.name()), work,
                       [this, mayStandAlone](std::shared_ptr<const DeviceProfile> profile) {
                           if (const auto study = m_bench.session.study();
                               mayStandAlone && !(study && isTraceOf(study->module(), *profile))) {
                               showAlone(profile);
                               return;
                           }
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

void ProfileController::showAlone(const std::shared_ptr<const DeviceProfile>& profile)
{
    m_window.setProfile(profile);
    bringToFront(m_window);
    // An empty window would only be in the way.
    if (!m_bench.session.document())
        m_bench.window.window()->hide();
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
    if (m_window.isVisible())
        bringToFront(m_bench.window);
    if (!m_first.isEmpty())
        open(std::exchange(m_first, {}));
}

} // namespace pga::explorer
