#include "core/readers/bir/bir_writer.h"
#include "tests/support/errors.h"
#include "tests/support/program.h"
#include "tests/support/sketch.h"

#include <QJsonArray>
#include <QTest>

#include <cmath>

using namespace pga;
using test::Run;
using test::runPga;

class CommandsTest : public QObject {
    Q_OBJECT

private slots:
    void sweepPrintsTheOriginalsLinesInGridOrder()
    {
        const Run run = runPga({"sweep", m_file});
        QCOMPARE(run.status, 0);
        QCOMPARE(run.err, "");
        const QStringList lines = QString::fromStdString(run.out).split('\n');
        QVERIFY(lines[0].startsWith("(PGA) memeff = 1, cycles = "));
        QVERIFY(lines[0].endsWith(" --> (2560, 1.05)"));
        QVERIFY(lines[1].endsWith(" --> (2560, 1.3)"));
        QVERIFY(lines[63].endsWith(" --> (20480, 2.8)"));
        VERIFY_CONTAINS(run.out, "Cycles are simulated");
    }

    void sweepGivesThePromisedKeys()
    {
        const QJsonObject sweep =
            runPga({"sweep", m_file, "--json", "--levels", "100:300:100", "--thresholds", "1.3"}).json();
        // Six tiles of 128 x 512 floats in each of x, t and y.
        constexpr int tensorBytes = 6 * 128 * 512 * 4;
        QCOMPARE(sweep["module"]["instructions"].toInt(), 6 * (3 + 4));
        QCOMPARE(sweep["module"]["macs"], QJsonValue(0));
        QCOMPARE(sweep["module"]["io_bytes"].toInt(), 2 * tensorBytes);
        QCOMPARE(sweep["baseline"]["hbm_bytes"].toInt(), 4 * tensorBytes);
        QCOMPARE(sweep["baseline"]["memeff"].toDouble(), 0.5);
        QCOMPARE(sweep["stock"]["level"].toInt(), 10240);
        QCOMPARE(sweep["stock"]["threshold"].toDouble(), 2.05);
        QCOMPARE(sweep["cells"].toArray().size(), 3);
        QCOMPARE(sweep["best"], sweep["cells"][0]);
        QCOMPARE(sweep["advice"], QJsonValue("stock"));
        QCOMPARE(sweep["best"]["spill_bytes"], QJsonValue(0));
        const double cycles = sweep["best"]["cycles"].toDouble();
        QCOMPARE_GT(sweep["best"]["time_us"].toDouble(), cycles / 1000);
        QCOMPARE(sweep["over_bound"]["best"].toDouble() + 1, cycles / sweep["lower_bound"]["cycles"].toDouble());
    }

    void aGraphHasARooflineWhichAutoCastMoves()
    {
        const QString graph = m_folder.write("dot.hlo", R"(HloModule m ENTRY e {
            a = f32[1024,1024] parameter(0)
            b = f32[1024,1024] parameter(1)
            ROOT c = f32[1024,1024] dot(a, b), lhs_contracting_dims={1}, rhs_contracting_dims={0} })");
        const QJsonObject plain = runPga({"sweep", graph, "--json"}).json();
        // 128 x 128 products at 2.8 GHz, and four times as slow in float32.
        QCOMPARE(plain["roofline"]["limit"], QJsonValue("Tensor"));
        QCOMPARE_LE(std::abs(plain["roofline"]["cycles"].toDouble() - 4 * std::pow(2, 30) / (128 * 128 * 2.8)), 1);

        const QString record = m_folder.filePath("cast.json");
        const QJsonObject cast =
            runPga({"sweep", graph, "--json", "--auto-cast", "matmult", "--record", record}).json();
        constexpr int ioBytes = 3 * 1024 * 1024 * 4;
        QCOMPARE(cast["module"]["io_bytes"].toInt(), ioBytes);
        QCOMPARE(cast["roofline"]["limit"], QJsonValue("HBM traffic"));
        QCOMPARE(cast["roofline"]["cycles"].toInt(), ioBytes / (16 * 17));
        QCOMPARE_LT(cast["best"]["cycles"].toInt(), plain["roofline"]["cycles"].toInt());
        QCOMPARE(runPga({"check", record, graph}).status, 0);

        VERIFY_CONTAINS(runPga({"sweep", graph}).out, "roofline (Tensor)");
        QVERIFY(!runPga({"sweep", m_file, "--json"}).json().contains("roofline"));
        VERIFY_CONTAINS(runPga({"sweep", graph, "--auto-cast", "matmul"}).err, "matmult");
    }

    void skipAndBudgetReachTheSplitter()
    {
        for (const QStringList& options : {QStringList{"--skip", "t"}, QStringList{"--budget", "2047"}})
            QCOMPARE(runPga(QStringList{"sweep", m_file, "--json"} + options).json().value("best")["memeff"],
                     QJsonValue(0.5));
    }

    void aWrittenModulePicksItsOwnTarget()
    {
        const QString applied = m_folder.filePath("applied.json");
        const QJsonObject cell = runPga({"apply", m_file, "--json", "--target", "trn2", "-o", applied}).json();
        const QJsonObject score = runPga({"profile", applied, "--json"}).json();
        QCOMPARE(score["target"].toString(), "trn2");
        QCOMPARE(score["cycles"], cell["cycles"]);
    }

    void modulesGoThroughPipes()
    {
        const Run lowered = runPga({"lower", m_file, "-o", "-"});
        QCOMPARE(runPga({"profile", "-"}, lowered.out).out, runPga({"profile", m_file}).out);
    }

    void nothingFeasibleIsANegativeAnswer()
    {
        const QString huge = m_folder.write("huge.json", birText(*test::twoLayers(1, 100'000)));
        const Run sweep = runPga({"sweep", huge, "--json"});
        QCOMPARE(sweep.status, 1);
        const QJsonObject result = sweep.json();
        QVERIFY(result["best"].isNull());
        QCOMPARE(result["cells"][0]["cycles"].toInt(), -1);
        QCOMPARE(result["cells"][0]["memeff"].toInt(), -1);
        VERIFY_CONTAINS(result["cells"][0]["reason"].toString().toStdString(), "needs 400000 bytes of SBUF");
        QCOMPARE(runPga({"profile", huge}).status, 1);
        QCOMPARE(runPga({"apply", huge, "-o", m_folder.filePath("none.json")}).status, 1);
        QVERIFY(!QFile::exists(m_folder.filePath("none.json")));
    }

    void badInputGetsOneMessage_data()
    {
        QTest::addColumn<QStringList>("arguments");
        QTest::addColumn<QString>("message");
        const auto row = [](const char* name, const QStringList& arguments, const QString& message) {
            QTest::newRow(name) << arguments << message;
        };
        const std::string cut = m_folder.read("layers.json").substr(0, 700);
        row("missing", {"sweep", "absent.json"}, "absent.json: ");
        row("empty", {"sweep", m_folder.write("empty.json", "")}, "empty.json: ");
        row("truncated", {"sweep", m_folder.write("cut.json", cut)}, "cut.json: line ");
        row("foreign", {"sweep", m_folder.write("notes.txt", "Buy milk.\n")}, "notes.txt: ");
        row("threshold", {"sweep", m_file, "--thresholds", "0.5"}, "--thresholds");
        row("level", {"explain", m_file, "--level", "ten"}, "--level");
        row("target", {"sweep", m_file, "--target", "trn9"}, "trn9");
        row("skip", {"sweep", m_file, "--skip", "u"}, "no tensor is named 'u'");
        row("output", {"apply", m_file, "-o", m_folder.filePath("no/such/out.json")}, "no/such/out.json: ");
    }

    void badInputGetsOneMessage()
    {
        QFETCH(QStringList, arguments);
        QFETCH(QString, message);
        const Run run = runPga(arguments);
        QCOMPARE(run.status, 2);
        QCOMPARE(run.out, "");
        VERIFY_CONTAINS(run.err, message.toStdString());
        QCOMPARE(std::ranges::count(run.err, '\n'), 1);
    }

    void helpAndVersionSucceedAndBadUsageDoesNot()
    {
        VERIFY_CONTAINS(runPga({"--help"}).out, "sweep");
        VERIFY_CONTAINS(runPga({"apply", "--help"}).out, "--threshold");
        QCOMPARE(runPga({"--version"}).status, 0);
        QCOMPARE(runPga({}).status, 2);
        QCOMPARE(runPga({"apply", m_file}).status, 2);
    }

private:
    test::Workspace m_folder;
    QString m_file = m_folder.write("layers.json", birText(*test::twoLayers(6, 512)));
};

QTEST_GUILESS_MAIN(CommandsTest)
#include "tst_commands.moc"
