#include "core/base/support/files.h"
#include "core/readers/bir/bir_writer.h"
#include "tests/support/errors.h"
#include "tests/support/layered_model.h"
#include "tests/support/paths.h"
#include "tests/support/program.h"
#include "tests/support/sketch.h"

#include <QDir>
#include <QJsonArray>
#include <QProcess>
#include <QRegularExpression>

#include <cmath>

using namespace pga;
using test::Run;
using test::runPga;

class SuitesTest : public QObject {
    Q_OBJECT

private slots:
    void initTestCase()
    {
        QDir(m_models.path()).mkpath("cache/MODULE_1");
        m_models.write("a.hlo", readFile(test::sourcePath("resources/examples/conv_stack.hlo")));
        m_models.write("b.hlo", test::layeredModel(2, 2048));
        m_models.write("c.json", birText(*test::twoLayers(12, 512, 200)));
        m_models.write("cache/MODULE_1/model.hlo", m_models.read("b.hlo"));
        m_models.write("notes.txt", "These are models.");
        m_expected = suite({m_models.path(), "-j1"});
        QCOMPARE(m_expected.status, 0);
    }

    void theCellsFollowFromTheModulesOwnSweeps()
    {
        const QJsonObject report = m_expected.json();
        const QStringList names{"a.hlo", "b.hlo", "c.json", "cache/MODULE_1/model.hlo"};
        QCOMPARE(report["modules"].toArray().size(), names.size());
        std::vector<QJsonObject> sweeps;
        for (const QString& name : names)
            sweeps.push_back(runPga(QStringList{"sweep", m_models.filePath(name), "--json"} + m_grid).json());

        int best = 0;
        const QJsonArray cells = report["cells"].toArray();
        QCOMPARE(cells.size(), 4);
        for (int cell = 0; cell < cells.size(); ++cell) {
            double product = 1;
            double worst = 0;
            for (const QJsonObject& own : sweeps) {
                const double ratio = own["cells"][cell]["cycles"].toDouble() / own["stock"]["cycles"].toDouble();
                product *= ratio;
                worst = std::max(worst, ratio);
            }
            QCOMPARE(cells[cell]["geometric_mean"].toDouble(), std::pow(product, 0.25));
            QCOMPARE(cells[cell]["worst"].toDouble(), worst);
            best = cells[cell]["geometric_mean"].toDouble() < cells[best]["geometric_mean"].toDouble() ? cell : best;
        }
        QCOMPARE(report["best"], cells[best]);
        QCOMPARE_NE(cells[0]["geometric_mean"], cells[3]["geometric_mean"]);
        for (int index = 0; index < names.size(); ++index) {
            const QJsonValue module = report["modules"][index];
            const QJsonObject& own = sweeps.at(index);
            QCOMPARE(module["name"], names[index]);
            QCOMPARE(module["best"], own["best"]);
            QCOMPARE(module["over_own_best"].toDouble(),
                     own["cells"][best]["cycles"].toDouble() / own["best"]["cycles"].toDouble());
        }
        VERIFY_CONTAINS(m_expected.err, "4 modules: 3 swept, 1 identical to another.");
    }

    void anyJobsAndRecordsGiveTheSameBytes()
    {
        const test::Workspace records;
        QCOMPARE(suite({m_models.path(), "-j7", "--records", records.path()}).out, m_expected.out);
        QCOMPARE(records.read("cache/MODULE_1/model.hlo.record.json"),
                 runPga(QStringList{"sweep", m_models.filePath("b.hlo"), "--record", "-"} + m_grid).out);
        const Run resumed = suite({m_models.path(), "--records", records.path()});
        QCOMPARE(resumed.out, m_expected.out);
        VERIFY_CONTAINS(resumed.err, "4 modules: 4 from records.");
        // The grid is the records' own.
        QCOMPARE(runPga({"suite", records.path(), "--json"}).out, m_expected.out);
    }

    void aKilledRunResumes()
    {
        const test::Workspace records;
        QProcess run;
        run.start(test::pgaPath(), QStringList{"suite", m_models.path(), "-j1", "--records", records.path()} + m_grid);
        QVERIFY(QTest::qWaitFor([&] { return QFile::exists(records.filePath("a.hlo.record.json")); }, 200'000));
        run.kill();
        run.waitForFinished();
        // As if a disk had failed, too.
        records.write("c.json.record.json", records.read("a.hlo.record.json").substr(0, 500));
        const Run resumed = suite({m_models.path(), "--records", records.path()});
        QCOMPARE(resumed.out, m_expected.out);
        VERIFY_CONTAINS(resumed.err, " swept,");
        VERIFY_CONTAINS(resumed.err, " from records");
    }

    void aRecordOfOtherSettingsIsNotResumedFrom()
    {
        const test::Workspace records;
        const QString changed = records.write("b.hlo", test::layeredModel(1));
        for (const QStringList& other :
             {QStringList{m_models.path(), "--target", "trn2"}, {m_models.path(), "--budget", "900"}, {changed}}) {
            QCOMPARE(suite(other + QStringList{"--records", records.filePath("r")}).status, 0);
            QCOMPARE(suite({m_models.path(), "--records", records.filePath("r")}).out, m_expected.out);
            QVERIFY(QDir(records.filePath("r")).removeRecursively());
        }
    }

    void gnuParallelCanSpreadTheSweeps()
    {
        const test::Workspace records;
        const QString script = R"(cd "$0" && out=$1 && shift && mkdir -p "$out/cache/MODULE_1" &&
            HOME=$out parallel --will-cite -j2 -q "$@" {} --record "$out"/{}.record.json ::: a.hlo b.hlo c.json cache/MODULE_1/model.hlo)";
        const Run spread =
            test::runInShell(script, m_models.path(), QStringList{records.path(), test::pgaPath(), "sweep"} + m_grid);
        QVERIFY2(spread.status == 0, spread.err.c_str());
        QCOMPARE(runPga({"suite", records.path(), "--json"}).out, m_expected.out);
    }

    void recordsThatDoNotBelongAreRefusedByName()
    {
        const test::Workspace records;
        suite({m_models.path(), "--records", records.path()});
        const std::string old = test::sourcePath("tests/release/0.1.0/mlp.record.json");
        records.write("old.json", readFile(old));
        runPga({"sweep", m_models.filePath("c.json"), "--levels", "512", "--record", records.filePath("fine.json")});
        for (const Run& run :
             {runPga({"suite", records.path()}), suite({m_models.path(), "--records", records.path()})}) {
            QCOMPARE(run.status, 2);
            VERIFY_CONTAINS(run.err, "old.json: model version 1");
            VERIFY_CONTAINS(run.err, "fine.json: another grid, --levels 512 ");
            QVERIFY(run.err.find("a.hlo") == std::string::npos);
        }
        QCOMPARE(runPga({"suite", QString::fromStdString(old)}).status, 0);
    }

    void aFileThatFailsStopsNothing()
    {
        const test::Workspace broken;
        broken.write("cut.hlo", m_models.read("b.hlo").substr(0, 300));
        broken.write("empty.onnx", "");
        const Run run = suite({m_models.path(), broken.path(), broken.filePath("missing.hlo")});
        QCOMPARE(run.status, 0);
        const QJsonObject report = run.json();
        QCOMPARE(report["best"]["geometric_mean"], m_expected.json()["best"].toObject()["geometric_mean"]);
        QVERIFY(report["modules"][4]["reason"].toString().startsWith("line "));
        QCOMPARE(report["modules"][5]["reason"], "the file is empty");
        QVERIFY(report["modules"][6]["name"].toString().endsWith("missing.hlo")
                && report["modules"][6]["best"].isNull());
        QCOMPARE(suite({broken.path()}).status, 2);
    }

    void variantsAreSweptSideBySide()
    {
        const QString model = m_models.filePath("b.hlo");
        const test::Workspace records;
        const QStringList options{model,       "--vary",      "target=trn1,trn2", "--vary", "auto-cast=none,matmult",
                                  "--records", records.path()};
        const Run run = suite(options);
        const QJsonArray modules = run.json()["modules"].toArray();
        QCOMPARE(modules.size(), 4);
        QCOMPARE(modules[1]["name"], "b.hlo (target=trn1, auto-cast=matmult)");
        QCOMPARE(modules[3]["best"],
                 runPga(QStringList{"sweep", model, "--json", "--target", "trn2", "--auto-cast", "matmult"} + m_grid)
                     .json()["best"]);
        const Run resumed = suite(options);
        QCOMPARE(resumed.out, run.out);
        VERIFY_CONTAINS(resumed.err, "4 from records");
    }

    void aBadVariationIsRefused()
    {
        for (const char* text :
             {"target", "target=trn1,", "=1", "batch=many", "auto-cast=some", "batch=1,1", "target=trn9"}) {
            const Run run = suite({m_models.path(), "--vary", text});
            QVERIFY2(run.status == 2 && run.out.empty(), text);
        }
    }

    void theCsvHasARowForEachCellAndModuleAndNoFormula()
    {
        const test::Workspace folder;
        const QString model = folder.write("=1+1.hlo", test::layeredModel(1));
        const QStringList lines =
            QString::fromStdString(suite({model, "--csv", "-"}).out).split("\r\n", Qt::SkipEmptyParts);
        QCOMPARE(lines.size(), 1 + 1 + 4 + 1);
        for (QString line : lines)
            QCOMPARE(line.remove(QRegularExpression("\"[^\"]*\"")).count(','), lines.front().count(','));
        QVERIFY(lines.back().startsWith("module,\"'=1+1.hlo\",\"trn1\","));
        QCOMPARE(suite({model, "--csv", model}).status, 2);
        QCOMPARE(folder.read("=1+1.hlo"), test::layeredModel(1));
    }

private:
    Run suite(const QStringList& arguments) const
    {
        return runPga(QStringList{"suite", "--json"} + m_grid + arguments);
    }

    test::Workspace m_models;
    QStringList m_grid{"--levels", "1024,20480", "--thresholds", "1.05,2.8"};
    Run m_expected;
};

QTEST_GUILESS_MAIN(SuitesTest)
#include "tst_suites.moc"
