// How the window responds while it works.

#include "tests/app/explorer/user.h"
#include "tests/bench/samples.h"

#include <QComboBox>
#include <QElapsedTimer>
#include <QEventLoop>
#include <QHeaderView>
#include <QLineEdit>
#include <QTest>
#include <benchmark/benchmark.h>

namespace pga::bench {
namespace {

/// Runs the event loop, and notes the longest time between two ticks of a 1 ms timer.
class Watch {
public:
    /// Gives the milliseconds that it took.
    double until(const std::function<bool()>& condition)
    {
        QEventLoop loop;
        QTimer ticks;
        QElapsedTimer clock;
        double lastTick = 0;
        QObject::connect(&ticks, &QTimer::timeout, [&] {
            const double now = static_cast<double>(clock.nsecsElapsed()) / 1e6;
            longestStall = std::max(longestStall, now - std::exchange(lastTick, now));
            if (condition())
                loop.quit();
        });
        clock.start();
        ticks.start(1);
        loop.exec();
        return lastTick;
    }

    /// Does something in the event loop, and lets the window draw the result.
    void during(const std::function<void()>& action)
    {
        constexpr int ticksToDraw = 60;
        int ticks = 0;
        until([&] {
            if (ticks == 0)
                action();
            return ++ticks > ticksToDraw;
        });
    }

    double longestStall = 0;
};

void tryControlsOf(const QWidget& view, Watch& watch)
{
    // In a plot these zoom and pan, and in a table they select.
    for (const Qt::Key key : {Qt::Key_Down, Qt::Key_Plus, Qt::Key_Right, Qt::Key_Plus, Qt::Key_Plus, Qt::Key_Left,
                              Qt::Key_End, Qt::Key_Home})
        watch.during([&] { QTest::keyClick(view.focusWidget(), key); });
    for (QComboBox* chooser : view.findChildren<QComboBox*>()) {
        for (int index = 0; index < chooser->count(); ++index)
            watch.during([&] { chooser->setCurrentIndex(index); });
    }
    if (auto* search = view.findChild<QLineEdit*>(); search && search->isClearButtonEnabled()) {
        for (const Qt::Key key : {Qt::Key_A, Qt::Key_Return, Qt::Key_Backspace})
            watch.during([&] { QTest::keyClick(search, key); });
    }
    for (QHeaderView* header : view.findChildren<QHeaderView*>()) {
        for (int section = 0; header->isSortIndicatorShown() && section < header->count(); ++section)
            watch.during([&] { header->setSortIndicator(section, Qt::AscendingOrder); });
    }
}

void sweepStopAndInspect(benchmark::State& state, const std::string& sample)
{
    const QString path = test::toQString(sampleFile(sample));
    while (state.KeepRunning()) {
        test::User user;
        const explorer::Session& session = user.session();
        const auto isIdle = [&] { return user.window.workbench().jobs.isIdle(); };
        Watch watch;
        user.drop(path);
        watch.until([&] { return session.document() != nullptr; });
        state.counters["first_cell_ms"] = watch.until([&] { return session.scoredCount() > 0; });

        watch.until([&] { return session.scoredCount() >= 20; });
        user.actions().stop->trigger();
        state.counters["stop_ms"] = watch.until([&] { return !session.isSweeping(); });

        user.actions().resume->trigger();
        watch.until([&] { return session.isComplete() && isIdle(); });
        for (const explorer::Panels::View& view : user.panels().views()) {
            watch.during([&] { user.panels().reveal(*view.widget); });
            watch.until(isIdle);
            tryControlsOf(*view.widget, watch);
        }
        state.counters["stall_ms"] = watch.longestStall;
    }
}

} // namespace

void registerWindowBenchmarks()
{
    for (const std::string sample : {"400k", "operators"})
        benchmark::RegisterBenchmark(("window/" + sample).c_str(), sweepStopAndInspect, sample)->UseRealTime();
}

} // namespace pga::bench
