#include "core/explore/settings/axes.h"
#include "tests/app/explorer/user.h"
#include "tests/support/dynamic_model.h"
#include "tests/support/errors.h"
#include "tests/support/samples.h"

#include "ui/inspector/panel.h"

#include <QJsonArray>

using namespace pga;
using test::User;

/// Maps of any two settings, in the window.
class MapsTest : public QObject {
    Q_OBJECT

private slots:
    void eachQuestionGivesTheMapOfTheCommand_data()
    {
        QTest::addColumn<QString>("question");
        QTest::addColumn<QStringList>("axes");
        QTest::newRow("sequence") << u"Batch against sequence"_s
                                  << QStringList{u"--rows=batch=1:32:*2"_s, u"--columns=seq=2:64:*2"_s};
        QTest::newRow("chip") << u"Batch against chip"_s
                              << QStringList{u"--rows=batch=1:32:*2"_s, u"--columns=target"_s};
        QTest::newRow("memory") << u"SBUF against bandwidth"_s
                                << QStringList{u"--rows=sbuf"_s, u"--columns=bandwidth"_s};
    }
    void eachQuestionGivesTheMapOfTheCommand()
    {
        QFETCH(const QString, question);
        QFETCH(const QStringList, axes);
        User user(sized());
        openDynamic(user);
        QVERIFY(user.session().result().grid.isOfKnobs());
        user.pick(u"question"_s, question);
        const QJsonObject report =
            test::runPga(QStringList{u"sweep"_s, m_dynamic, u"--json"_s, u"--dim=batch=1,seq=16,total=8"_s} + axes)
                .json();
        const SweepResult& result = user.session().result();
        QVERIFY(result.isFinished());
        QCOMPARE(std::ssize(result.cells), report[u"cells"_s].toArray().size());
        for (const CellId id : result.cells.ids())
            QCOMPARE(result.cells[id]->score.cycles.value,
                     report[u"cells"_s][static_cast<int>(id.value)][u"cycles"_s].toInteger());
        QVERIFY(user.summary().contains(report[u"headline"_s].toString()));
    }

    void aCellOpensInTheViewsWithItsOwnModule()
    {
        User user(sized());
        user.testModelsIn(user.window);
        openDynamic(user);
        user.pick(u"question"_s, u"Batch against chip"_s);
        user.type(u"rows values"_s, u"2, 6"_s);
        user.clickCell(CellId(4));
        const Study& study = *user.session().inspected()->study();
        QCOMPARE(study.target().name, "trn2");
        QCOMPARE(study.stats().macs, 2 * 6 * 16 * 256 * 1024);
        for (QWidget* view : user.window.findChildren<InspectorPanel*>())
            user.reveal(view);
        QCOMPARE(user.session().findings().diagnosis->diagnosis.score.cycles,
                 user.session().selectedCell()->score.cycles);
        QCOMPARE(user.message(), u""_s);
    }

    void theBoxesChooseTheAxesAndTheLimit()
    {
        User user(sized());
        openDynamic(user);
        const SweepResult& result = user.session().result();
        user.pick(u"rows"_s, u"batch"_s);
        user.pick(u"columns"_s, u"none: a curve"_s);
        QVERIFY(result.grid.isCurve() && result.isFinished());
        QVERIFY(!winnerOf(result).valid());
        user.type(u"maximum latency"_s, u"%1us"_s.arg(result.cells[CellId(4)]->score.timeUs() + 0.01));
        QCOMPARE(winnerOf(result), CellId(4));

        user.type(u"rows values"_s, u"1,two"_s);
        QVERIFY(user.message().contains(u"two"_s));
        QCOMPARE(result.cells.size(), 6U);
    }

    void aStaticExportIsToldHowToBecomeDynamic()
    {
        User user;
        user.open(m_static);
        user.pick(u"question"_s, u"Batch against chip"_s);
        QVERIFY(user.message().contains(u"symbolic_shape("_s));
        QVERIFY(user.session().result().grid.isOfKnobs());
    }

    void aFlatMapOffersOneThatIsNot()
    {
        User user;
        user.open(m_static);
        user.clickLink(u"Peak rate against bandwidth"_s);
        const SweepResult& result = user.session().result();
        QCOMPARE(result.grid.rows.name, "peak_rate");
        QCOMPARE_GT(result.cells[CellId(0)]->score.cycles, result.cells[CellId(63)]->score.cycles * 4);
    }

    void aMapCanBeStoppedAndResumed()
    {
        User user(sized());
        openDynamic(user);
        explorer::Session& session = user.session();
        session.change([](SweepSettings& settings) {
            settings.grid = gridOf({.rows = "batch=1:24:1", .columns = "seq=16:256:16"});
        });
        user.waitUntil([&] { return session.result().grid.isScenario() && session.scoredCount() > 0; });
        user.trigger(user.actions().stop);
        QCOMPARE_LT(session.scoredCount(), 24U * 16);
        const SweepResult stopped = session.result();
        user.trigger(user.actions().resume);
        QVERIFY(session.isComplete());
        for (const CellId id : stopped.cells.ids())
            QVERIFY(!stopped.cells[id] || stopped.cells[id] == session.result().cells[id]);
    }

private:
    void openDynamic(User& user) const
    {
        user.window.openFirst({explorer::Source::file(m_dynamic)});
        user.settle();
    }

    static Options sized()
    {
        Options options;
        options.settings.load.dimensions = {{"batch", 1}, {"seq", 16}, {"total", 8}};
        return options;
    }

    test::Workspace m_folder;
    QString m_dynamic = m_folder.write(u"dynamic.onnx"_s, test::dynamicModel());
    QString m_static = m_folder.write(u"dense.hlo"_s, test::denseModel);
};

QTEST_MAIN(MapsTest)
#include "tst_maps.moc"
