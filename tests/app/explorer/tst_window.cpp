#include "core/explore/settings/axes.h"
#include "core/readers/bir/bir_writer.h"
#include "tests/app/explorer/user.h"
#include "tests/support/errors.h"
#include "tests/support/generated_module.h"
#include "tests/support/paths.h"
#include "tests/support/sketch.h"
#include "ui/inspector/operators_panel.h"
#include "ui/inspector/tensors_panel.h"
#include "ui/load_dialogs.h"
#include "ui/log_panel.h"

#include <QApplication>
#include <QComboBox>
#include <QDockWidget>
#include <QLabel>
#include <QMenu>
#include <QSpinBox>
#include <QToolButton>
#include <QToolTip>
#include <QTreeView>

#include <sys/stat.h>

using namespace pga;
using explorer::Session;
using test::User;

namespace {

std::size_t countOf(const Heatmap& map, CellState state)
{
    return static_cast<std::size_t>(std::ranges::count(map.cells, state, &HeatCell::state));
}

Options oneThread()
{
    Options options;
    options.jobs = 1;
    return options;
}

} // namespace

/// Opening, sweeping and selecting.
class WindowTest : public QObject {
    Q_OBJECT

private slots:
    void everyExampleSweeps()
    {
        User user;
        QCOMPARE_GE(user.actions().examples->actions().size(), 3);
        for (QAction* example : user.actions().examples->actions()) {
            user.trigger(example);
            // The kernel comes with a map of five sizes against four.
            QCOMPARE(countOf(user.view(Side::Left).heatmap(), CellState::Scored),
                     example->text().contains(u"Kernel"_s) ? 20U : 64U);
        }
        user.trigger(user.actions().examples->actions().front());
        QCOMPARE(countOf(user.view(Side::Left).heatmap(), CellState::Scored), 64U);
        const QLabel& caveats = user.find<QLabel>(u"caveats"_s);
        QVERIFY(!caveats.isVisible());
        user.find<QToolButton>(u"caveat line"_s).click();
        QVERIFY(caveats.isVisible());
        VERIFY_CONTAINS(caveats.text().toStdString(), "The tiling is this tool's own");
    }

    void showsWhatTheCommandPrints()
    {
        User user;
        user.choose(user.actions().open, m_small);
        const std::string printed = test::runPga({u"sweep"_s, m_small}).out;
        const std::size_t endOfLines = printed.find("\n\n");
        QCOMPARE(user.panels().log->toPlainText().toStdString(), printed.substr(0, endOfLines));
        const QString headline = test::runPga({u"sweep"_s, m_small, u"--json"_s}).json().value(u"headline").toString();
        QVERIFY(!headline.isEmpty());
        VERIFY_CONTAINS(printed, headline.toStdString());
        VERIFY_CONTAINS(user.summary().toStdString(), headline.toStdString());
        QVERIFY(user.window.windowTitle().startsWith(u"small.json"_s));
    }

    void cellsArriveWhileTheSweepRuns()
    {
        User user(oneThread());
        bool sawEveryState = false;
        connect(&user.session(), &Session::changed, this, [&] {
            const Heatmap& map = user.view(Side::Right).heatmap();
            sawEveryState = sawEveryState
                || (countOf(map, CellState::Scored) > 0 && countOf(map, CellState::Running) > 0
                    && countOf(map, CellState::Pending) > 0);
        });
        user.open(m_large);
        QVERIFY(sawEveryState);
        QCOMPARE(countOf(user.view(Side::Right).heatmap(), CellState::Scored), 64U);
    }

    void stopKeepsFinishedCellsAndResumeAddsTheRest()
    {
        User user(oneThread());
        user.drop(m_large);
        user.waitUntil([&] { return user.session().scoredCount() > 0; });
        user.trigger(user.actions().stop);
        const std::size_t kept = user.session().scoredCount();
        QVERIFY(kept > 0 && kept < 64);
        QCOMPARE(countOf(user.view(Side::Left).heatmap(), CellState::Scored), kept);
        QCOMPARE(countOf(user.view(Side::Left).heatmap(), CellState::Pending), 64 - kept);

        user.trigger(user.actions().resume);
        QVERIFY(user.session().isComplete());
        QVERIFY(!user.actions().resume->isEnabled());
    }

    void reopeningMidSweepShowsNothingStale()
    {
        User user(oneThread());
        user.drop(m_large);
        user.waitUntil([&] { return user.session().scoredCount() > 0; });
        QVERIFY(user.session().isSweeping());
        bool sawStale = false;
        connect(&user.session(), &Session::changed, this, [&] {
            for (const std::optional<Cell>& cell : user.session().result().cells)
                sawStale =
                    sawStale || (cell && cell->score.ioBytes != user.session().document()->overview().stats.ioBytes);
        });
        user.open(m_small);
        QVERIFY(!sawStale);
        QCOMPARE(user.session().request().source.path, m_small);
        QVERIFY(user.session().isComplete());
    }

    void closingMidSweepIsSafe()
    {
        auto user = std::make_unique<User>();
        user->drop(m_large);
        user->waitUntil([&] { return user->session().scoredCount() > 0; });
        QVERIFY(user->session().isSweeping());
        QVERIFY(user->window.close());
        user.reset();
        QCoreApplication::processEvents();
    }

    void bothMapsShareTheSelection()
    {
        User user;
        user.open(m_small);
        const Grid grid = Grid::standard();
        QCOMPARE(user.view(Side::Left).selected(), winnerOf(user.session().result()));
        user.clickCell(stockKnobs, Side::Right);
        QCOMPARE(user.view(Side::Left).selected(), grid.cellAt(3, 4));
        QTest::keyClick(&user.view(Side::Left), Qt::Key_Up);
        QTest::keyClick(&user.view(Side::Left), Qt::Key_Left);
        QCOMPARE(user.view(Side::Right).selected(), grid.cellAt(4, 3));
    }

    void theSessionSaysWhatChanged()
    {
        User user;
        user.open(m_small);
        Session::Changes seen;
        connect(&user.session(), &Session::changed, this, [&](Session::Changes changes) { seen |= changes; });
        user.clickCell(stockKnobs);
        QCOMPARE(std::exchange(seen, {}), Session::SelectionChange | Session::FindingsChange);
        user.trigger(user.actions().pin);
        QCOMPARE(std::exchange(seen, {}), Session::ReferenceChange);
        user.trigger(user.actions().tune);
        QCOMPARE(std::exchange(seen, {}), Session::FindingsChange);
        user.trigger(user.actions().refine);
        QCOMPARE(seen, Session::AnyChange);
    }

    void aGridThatNoRecordCouldHoldIsRefused()
    {
        User user;
        user.open(m_small);
        user.session().change([](SweepSettings& settings) {
            while (settings.grid.rowCount() < 300)
                settings.grid.rows.values.push_back(std::to_string(30000 + settings.grid.rowCount()));
        });
        VERIFY_CONTAINS(user.message().toStdString(), "1 to 256 values");
        QVERIFY(user.session().result().grid == Grid::standard());
    }

    void aGridTooLargeToShowIsRefused()
    {
        User user;
        user.open(m_small);
        user.session().change([](SweepSettings& settings) {
            settings.grid = gridOf({.levels = "256:65536:256", .thresholds = "1:3.55:0.01"});
        });
        VERIFY_CONTAINS(user.message().toStdString(), "65536 cells, and the window shows at most 4096");
        QVERIFY(user.session().result().grid == Grid::standard());
    }

    void aPipeWithNoWriterDoesNotKeepTheWindowOpen()
    {
        auto user = std::make_unique<User>();
        const QString pipe = user->folder.filePath(u"pipe"_s);
        QCOMPARE(::mkfifo(qPrintable(pipe), 0600), 0);
        user->drop(pipe);
        QTest::qWait(100);
        QVERIFY(user->window.workbench().jobs.isBusy(explorer::JobKind::Open));
        user.reset(); // It waits for its workers.
    }

    void aShortcutGivesItsViewTheKeys()
    {
        User user;
        user.open(m_small);
        QTest::keyClick(&user.window, Qt::Key_8, Qt::ControlModifier);
        QVERIFY(user.panels().isInFront(*user.panels().tensors));
        QTest::keyClick(QApplication::focusWidget(), Qt::Key_Down);
        QVERIFY(user.panels().tensors->selection().tensor.valid());
        QTest::keyClick(&user.window, Qt::Key_1, Qt::ControlModifier);
        QVERIFY(user.panels().operators->isAncestorOf(QApplication::focusWidget()));
    }

    void hoverGivesExactValues()
    {
        User user;
        user.open(m_small);
        HeatmapView& map = user.view(Side::Right);
        const QPoint centre = map.rectOf(CellId(9)).center().toPoint();
        QHelpEvent hover(QEvent::ToolTip, centre, map.mapToGlobal(centre));
        QCoreApplication::sendEvent(&map, &hover);
        VERIFY_CONTAINS(QToolTip::text().toStdString(), "level 5120, threshold 1.30");
        QVERIFY(QToolTip::text().contains(grouped(user.session().result().cells[CellId(9)]->score.cycles.value)));
    }

    void anotherTargetSweepsAgain()
    {
        User user;
        user.open(m_small);
        QComboBox& targets = *user.actions().target;
        emit targets.activated(targets.findText(u"trn2"_s));
        user.settle();
        const QJsonObject expected = test::runPga({u"profile"_s, m_small, u"--json"_s, u"--target=trn2"_s}).json();
        QCOMPARE(user.session().result().baseline->cycles.value, expected[u"cycles"].toInteger());
    }

    void aGraphIsLoweredAgainForAnotherTargetOrCast()
    {
        const QString graph = m_graphs.write(u"dot.hlo"_s, R"(HloModule m ENTRY e {
            a = f32[2048,8192] parameter(0)
            b = f32[8192,1024] parameter(1)
            ROOT c = f32[2048,1024] dot(a, b), lhs_contracting_dims={1}, rhs_contracting_dims={0} })");
        User user;
        user.open(graph);
        QComboBox& targets = *user.actions().target;
        emit targets.activated(targets.findText(u"trn3"_s));
        user.settle();
        const auto cyclesWith = [&](const QString& cast) {
            return test::runPga({u"profile"_s, graph, u"--json"_s, u"--target=trn3"_s, u"--auto-cast"_s, cast})
                .json()
                .value(u"cycles")
                .toInteger();
        };
        QCOMPARE(user.session().result().baseline->cycles.value, cyclesWith(u"none"_s));
        QVERIFY(user.summary().contains(u"Roofline"));

        user.trigger(user.actions().loadOptions);
        user.find<QComboBox>(u"auto-cast"_s).setCurrentIndex(static_cast<int>(AutoCast::Matmult));
        user.find<LoadOptionsDialog>().accept();
        user.settle();
        QCOMPARE(user.session().result().baseline->cycles.value, cyclesWith(u"matmult"_s));
        QVERIFY(user.summary().contains(u"auto-cast matmult"));
    }

    void dimensionsStartAtTheSizesOfAnExportsExample()
    {
        User user;
        user.open(test::toQString(test::sourcePath("tests/fuzz/seeds/program.pt2.json")));
        user.trigger(user.actions().loadOptions);
        QCOMPARE(user.find<QSpinBox>(u"batch"_s).value(), 2);
        QCOMPARE(user.find<QSpinBox>(u"x.1"_s).value(), 6);
    }

    void aBadFileLeavesWhatWasShown_data()
    {
        QTest::addColumn<QString>("path");
        QTest::addColumn<QString>("cause");
        const std::string good = m_folder.read(u"small.json"_s);
        QString dangling = toQString(good);
        dangling.replace(u"\"memref\":\"t\""_s, u"\"memref\":\"<b>u\""_s);
        QTest::newRow("missing") << m_folder.filePath(u"absent.json"_s) << u"No such file"_s;
        QTest::newRow("empty") << m_folder.write(u"empty.json"_s, "") << u"empty"_s;
        QTest::newRow("truncated") << m_folder.write(u"cut.json"_s, good.substr(0, 900)) << u"line "_s;
        QTest::newRow("foreign") << m_folder.write(u"notes.txt"_s, "Buy milk.\n") << u"HLO"_s;
        QTest::newRow("too large") << test::toQString(test::sourcePath("tests/cases/over_64TiB.hlo")) << u"64 TiB"_s;
        QTest::newRow("dangling") << m_folder.write(u"loose.json"_s, dangling.toStdString()) << u"<b>u"_s;
    }

    void aBadFileLeavesWhatWasShown()
    {
        QFETCH(QString, path);
        QFETCH(QString, cause);
        User user;
        user.open(m_small);
        const SweepResult shown = user.session().result();
        user.open(path);
        VERIFY_CONTAINS(user.message().toStdString(), path.toStdString());
        VERIFY_CONTAINS(user.message().toStdString(), cause.toStdString());
        QVERIFY(user.session().result() == shown);
        user.clickCell(stockKnobs);
        QCOMPARE(user.session().selectedCell()->knobs, stockKnobs);
    }

    void reloadsWhenTheFileChanges()
    {
        User user;
        const QString path = user.folder.write(u"live.json"_s, birText(*test::twoLayers(2, 64)));
        user.open(path);
        user.folder.write(u"live.json"_s, birText(*test::twoLayers(3, 64)));
        user.waitUntil([&] { return user.session().document()->overview().stats.instructions != 2 * 7; });
        QCOMPARE(user.session().document()->overview().stats.instructions, 3U * 7);
    }

    void reloadingOutlastsTheFolder()
    {
        User user;
        QDir folder(user.folder.filePath(u"out"_s));
        const auto build = [&](std::int64_t tiles) {
            folder.mkpath(u"."_s);
            return user.folder.write(u"out/live.json"_s, birText(*test::twoLayers(tiles, 64)));
        };
        user.open(build(2));
        QVERIFY(folder.removeRecursively());
        QTest::qWait(1000); // Long enough for the window to find it gone.
        build(3);
        user.waitUntil([&] { return user.session().document()->overview().stats.instructions != 2 * 7; });
        QCOMPARE(user.session().document()->overview().stats.instructions, 3U * 7);
    }

    void remembersRecentFilesAndTheLayout()
    {
        User user;
        user.open(m_small);
        user.find<QDockWidget>(u"Which setting?"_s).close();
        user.window.close();

        explorer::MainWindow next({}, user.settings);
        next.show();
        QVERIFY(next.findChild<QDockWidget*>(u"Which setting?"_s)->isHidden());
        next.workbench().actions.recentFiles->actions().front()->trigger();
        user.waitUntil([&] { return next.workbench().session.isComplete(); });
        QCOMPARE(next.workbench().session.request().source.path, m_small);
    }

    void fitsASmallScreen()
    {
        User user;
        user.open(m_small);
        // The second is a full HD screen at a scale of 2.
        for (const QSize size : {QSize(1280, 720), QSize(960, 540)}) {
            user.window.resize(size);
            user.trigger(user.actions().resetLayout);
            user.window.grab();
            user.settle();
            QCOMPARE(user.window.size(), size);
            QFont smallest = user.window.font();
            smallest.setPixelSize(9);
            QCOMPARE_GE(user.view(Side::Left).rectOf(CellId(0)).width(),
                        QFontMetrics(smallest).horizontalAdvance(u"0.000"_s) + 4);
        }
    }

private:
    test::Workspace m_folder;
    test::Workspace m_graphs;
    QString m_small = m_folder.write(u"small.json"_s, birText(*test::twoLayers(12, 512, 200)));
    QString m_large = m_folder.write(u"large.json"_s, birText(*test::generatedModule(25'000)));
};

QTEST_MAIN(WindowTest)
#include "tst_window.moc"
