#include "app/complaints.h"
#include "app/explorer/main_window.h"
#include "app/explorer/suite_page.h"
#include "app/heap.h"
#include "core/base/support/files.h"
#include "ui/text.h"

#include <QApplication>
#include <QBuffer>
#include <QTemporaryDir>
#include <QThreadPool>

namespace pga::explorer {
namespace {

constexpr int badInput = static_cast<int>(ExitStatus::BadInput);

template <typename Failure>
int failWith(const Failure& failure)
{
    complain("pga-explorer", failure);
    return badInput;
}

bool hasDisplay()
{
    return std::ranges::any_of(std::array{"DISPLAY", "WAYLAND_DISPLAY", "QT_QPA_PLATFORM"},
                               [](const char* name) { return !qEnvironmentVariableIsEmpty(name); });
}

/// QThreadPool does not notice when a thread fails to start, and then waits for it for ever. So ask this first.
bool canStartThread()
{
    // Two are tried, since the kernel may count one for a moment after it has ended.
    try {
        std::mutex gate;
        std::array<std::jthread, 2> probes;
        const std::scoped_lock closed(gate);
        for (std::jthread& probe : probes)
            probe = std::jthread([&] { const std::scoped_lock opened(gate); });
        return true;
    } catch (const std::system_error&) {
        return false;
    }
}

/// Qt paints on its global pool, and would hang if a thread of that failed to start later. So it gets one to keep.
void startPaintingThread()
{
    QThreadPool& pool = *QThreadPool::globalInstance();
    pool.setMaxThreadCount(1);
    pool.setExpiryTimeout(-1);
    pool.start([] { });
}

/// Shows the window with its default layout until all work is done, and saves a picture of it.
int takeScreenshot(const std::vector<Source>& sources, const Options& options, const std::string& output)
{
    const QTemporaryDir folder;
    QSettings settings(folder.filePath(u"settings.ini"_s), QSettings::IniFormat);
    MainWindow window(options, settings);
    window.resize(1440, 880);
    Workbench& bench = window.workbench();

    std::optional<int> failure;
    SuitePage& suite = window.suitePage();
    QObject::connect(&bench.session, &Session::refused, [&](const Refusal& refusal) {
        if (!refusal.error.choices().isFolder && !refusal.isDeviceTrace)
            failure = failWith(refusal.error);
    });
    for (const JobRunner* jobs : {&bench.jobs, &suite.jobs()}) {
        QObject::connect(jobs, &JobRunner::failed,
                         [&](const QString& message) { failure = failWith(message.simplified().toStdString()); });
    }
    window.show();
    window.openFirst(sources);
    while (!(bench.jobs.isIdle() && suite.jobs().isIdle()) && !failure)
        QApplication::processEvents(QEventLoop::WaitForMoreEvents);
    if (failure)
        return *failure;
    QWidget* shown = &window;
    std::vector<std::filesystem::path> files;
    if (suite.isVisible()) {
        files = suite.session().result().files();
    } else if (window.traceWindow().isVisible()) {
        shown = &window.traceWindow();
        files = {toPath(sources.front().path)};
    } else {
        files = bench.session.document()->files;
    }
    files.insert(files.end(), {options.compiled, options.measured});
    refuseToOverwrite(output, files);

    // Layouts and plots catch up through the event queue.
    QEventLoop settle;
    QTimer::singleShot(100, &settle, &QEventLoop::quit);
    settle.exec();
    QBuffer png;
    shown->grab().save(&png, "PNG");
    writeFile(output, png.data().toStdString());
    return 0;
}

int run(int argc, char** argv)
{
    Options options;
    std::vector<std::string> files;
    std::string screenshot;
    CommandLine commandLine("pga-explorer",
                            "Shows a map of any two settings as it fills; by default, those of the tensor splitter.");
    Arguments arguments = commandLine.arguments();
    arguments.addPositional("FILE",
                            readableFormats()
                                + "; or a record or an NTFF. A folder, or several, make a suite (default: an example)",
                            files, false);
    arguments.addOption("--screenshot", "OUT.png", "Save the window once the sweep is done, and exit", screenshot);
    addModuleOptions(arguments, options.settings);
    addSweepOptions(arguments, options.settings);
    addSuiteOptions(arguments, options.varied, options.records);
    addCompiledOption(arguments, options.compiled);
    arguments.addOption("--measured", "PROFILE", "Show an NTFF, or its JSON, under the timeline", options.measured);
    addJobsOption(arguments, options.jobs);
    if (const std::optional<ExitStatus> status = commandLine.parse(argc, argv))
        return static_cast<int>(*status);

    options.settings = withGridNarrowed(options.settings);
    validateForWindow(options.settings);
    if (files.empty() && (!options.varied.empty() || !options.records.empty()))
        return failWith("--vary and --records are for a suite, so name its files");
    if (!hasDisplay()) {
        if (screenshot.empty())
            return failWith("there is no display; use --screenshot OUT.png, or `pga sweep FILE`");
        qputenv("QT_QPA_PLATFORM", "offscreen");
    }
    if (!canStartThread())
        return failWith("the system lets no thread start, and the window needs some; `pga sweep FILE` needs none");
    int programOnly = 1;
    const QApplication application(programOnly, argv);
    startPaintingThread();
    QApplication::setOrganizationName(u"pga"_s);
    QApplication::setApplicationName(u"pga-explorer"_s);
    QApplication::setDesktopFileName(u"pga-explorer"_s);
    std::vector<Source> sources(files.size());
    std::ranges::transform(files, sources.begin(),
                           [](const std::string& file) { return Source::file(fromPath(file)); });
    if (!screenshot.empty())
        return takeScreenshot(sources, options, screenshot);

    QSettings settings;
    MainWindow window(options, settings);
    window.show();
    window.openFirst(sources);
    return QApplication::exec();
}

} // namespace
} // namespace pga::explorer

int main(int argc, char** argv)
{
    pga::keepFreedMemory();
    try {
        return pga::explorer::run(argc, argv);
    } catch (const std::exception& error) {
        return pga::explorer::failWith(error);
    }
}
