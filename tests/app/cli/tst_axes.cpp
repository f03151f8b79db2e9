#include "core/base/support/files.h"
#include "tests/support/dynamic_model.h"
#include "tests/support/errors.h"
#include "tests/support/layered_model.h"
#include "tests/support/paths.h"
#include "tests/support/program.h"

#include <QJsonArray>
#include <QJsonDocument>

#include <cmath>
#include <set>

using namespace pga;
using test::Run;
using test::runPga;

/// Maps of any two settings, from the command line.
class AxesTest : public QObject {
    Q_OBJECT

private slots:
    void eachCellEqualsTheSingleRunWithItsSettings_data()
    {
        QTest::addColumn<QString>("file");
        QTest::addColumn<QString>("given");
        QTest::addColumn<QString>("axes");
        const QString sized = "--dim batch=2,seq=64,total=64";
        QTest::newRow("two constants") << m_convolutions << "" << "--rows sbuf=0.25x,1x --columns bandwidth=0.5x,544";
        QTest::newRow("PSUM and the peak rate")
            << m_dynamic << sized << "--rows psum_banks=2,8 --columns peak_rate=1x,2x";
        QTest::newRow("dimensions, one following")
            << m_dynamic << "--dim total=2*seq" << "--rows batch=1,3 --columns seq=32,200";
        QTest::newRow("batch against chip")
            << m_dynamic << "--dim seq=64,total=8" << "--rows batch=1,4 --columns target=trn1,trn2," + m_target;
        QTest::newRow("a constant of each target")
            << m_dynamic << sized << "--rows target=trn1,trn3 --columns hbm_bandwidth=0.5x,1x";
        QTest::newRow("casts") << m_dynamic << sized << "--rows dtype=none,bf16 --columns auto-cast=none,matmult,all";
        QTest::newRow("weights") << m_dynamic << sized + " --set bandwidth=0.25x" << "--rows weights";
        QTest::newRow("the budget and a knob")
            << m_convolutions << "--threshold 1.3" << "--rows budget=3000,50000 --columns level=2560,20480";
        QTest::newRow("a knob and a constant")
            << m_convolutions << "--level 2560" << "--rows threshold=1.05,2.8 --columns sbuf=0.5x,1x";
        QTest::newRow("schedules") << m_convolutions << "" << "--rows schedule=0,1,2";
        QTest::newRow("by parts") << m_layers << "--parts" << "--rows weights=none,int8 --columns bandwidth=1x,2x";
        QTest::newRow("tiles, of which some do not fit")
            << m_tiles << "" << "--rows sbuf=64,1x --columns dma_latency=1x,4x";
    }
    void eachCellEqualsTheSingleRunWithItsSettings()
    {
        QFETCH(const QString, file);
        QFETCH(const QString, given);
        QFETCH(const QString, axes);
        const Run map = sweep(file, given + ' ' + axes + " -j1");
        QVERIFY2(map.status == 0, map.err.c_str());
        for (const char* way : {" -j2", " -j7", " --reference"})
            QCOMPARE(sweep(file, given + ' ' + axes + way).out, map.out);

        std::set<double> times;
        for (const QJsonValue cell : map.json()["cells"].toArray()) {
            QString alone = given;
            const QJsonObject settings = cell["settings"].toObject();
            for (const QString& name : settings.keys()) {
                const QString value = settings[name].toVariant().toString();
                if (name != "level" && name != "threshold")
                    alone += QString(" --set %1=%2").arg(name, value == "slow.json" ? m_target : value);
            }
            alone +=
                QString(" --levels %1 --thresholds %2").arg(cell["level"].toInt()).arg(cell["threshold"].toDouble());
            const QJsonObject single = sweep(file, alone).json();
            const QJsonObject own = single["cells"][0].toObject();
            QVERIFY(own.contains("cycles"));
            for (const QString& key : own.keys()) {
                if (key != "settings")
                    QVERIFY2(cell[key] == own[key], qPrintable(key + " with " + alone));
            }
            if (own["cycles"].toDouble() > 0 && cell.toObject().contains("module")) {
                for (const char* key : {"module", "lower_bound", "roofline"})
                    QCOMPARE(cell[key], single[key]);
            }
            times.insert(own["cycles"].toDouble());
        }
        QCOMPARE_GT(times.size(), 1U);
    }

    void aFollowerHasTheSizeOfItsFormula()
    {
        const QJsonArray cells = cellsOf(m_dynamic, "--dim batch=1 --dim total=seq+100 --rows seq=10,20");
        for (const int index : {0, 1}) {
            const int seq = 10 * (index + 1);
            // Two matrices of weights, x and y, and the cache in and out.
            QCOMPARE(cells[index]["module"]["io_bytes"].toInt(),
                     4 * (2 * 256 * 1024 + 2 * seq * 256 + 2 * (seq + 100) * 64));
        }
    }

    void throughputIsAChipsItemsOverTheLatency()
    {
        // A trn1 has two cores, and a trn2 eight.
        const QJsonArray cells = cellsOf(m_dynamic, "--dim seq=16,total=4 --rows batch=1,5 --columns target=trn1,trn2");
        const std::array items{2, 8, 10, 40};
        for (int index = 0; index < 4; ++index)
            QCOMPARE(cells[index]["items_per_second"].toDouble(),
                     items.at(index) * 1e6 / cells[index]["time_us"].toDouble());
        const QJsonValue tokens = cellsOf(m_dynamic, "--dim seq=16,total=4 --set items=batch*seq --rows batch=5")[0];
        QCOMPARE(tokens["items_per_second"].toDouble(), 16 * cells[2]["items_per_second"].toDouble());
    }

    void aLimitOnLatencyGivesTheBestThroughputWithinIt()
    {
        const QString map = "--dim seq=16,total=4 --rows batch=1:64:*4";
        const QJsonObject open = sweep(m_dynamic, map).json();
        QVERIFY(open["best"].isNull());
        // The weights are loaded once for any batch, so throughput grows with latency.
        const double third = open["cells"][2]["time_us"].toDouble();
        const auto within = [&](double limit) {
            return sweep(m_dynamic, map + QString(" --max-latency %1us").arg(limit, 0, 'f', 3));
        };
        QCOMPARE(within(third).json()["best"], open["cells"][2]);
        QCOMPARE(within(third - 0.001).json()["best"], open["cells"][1]);
        const Run none = within(1);
        QCOMPARE(none.status, 1);
        VERIFY_CONTAINS(none.json()["headline"].toString().toStdString(),
                        "No cell runs within 1.00 µs. The quickest is (batch=");
    }

    void whatDoesNotFitHbmIsMarkedAndCannotWin()
    {
        // A core gets 4 MiB. The weights take 2, and each item a quarter.
        const QString map = "--dim seq=128,total=1 --set hbm_capacity=8 --rows batch=1,2,16 --objective throughput";
        const QJsonObject report = sweep(m_dynamic, map).json();
        QCOMPARE(report["cells"][1]["fits_hbm"], true);
        QCOMPARE(report["cells"][2]["fits_hbm"], false);
        QCOMPARE_GT(report["cells"][2]["items_per_second"].toDouble(),
                    report["cells"][1]["items_per_second"].toDouble());
        QCOMPARE(report["best"], report["cells"][1]);
    }

    void aCellThatCannotBeMadeLeavesTheOthers()
    {
        const QJsonArray cells =
            cellsOf(test::toQString(test::sourcePath("tests/cases/numbers/dim_2x.pt2")), "--rows batch=4,5,6");
        QCOMPARE(cells[1]["cycles"], -1);
        VERIFY_CONTAINS(cells[1]["reason"].toString().toStdString(), "multiples of 2");
        QCOMPARE_GT(cells[2]["cycles"].toInt(), 0);
    }

    void everyConstantCanBeAnAxis()
    {
        int constants = 0;
        for (const QJsonValue setting : runPga({"settings", "--json"}).json()["settings"].toArray()) {
            if (setting["kind"] != "scenario")
                continue;
            const Run run = sweep(m_dynamic, "--dim batch=1,seq=200,total=8 --rows " + setting["name"].toString());
            QVERIFY2(run.status == 0, qPrintable(setting["name"].toString()));
            ++constants;
        }
        QCOMPARE_GT(constants, 40);
        QCOMPARE(cellsOf(m_convolutions, "--rows psum_bank=1,100,511,100000 --columns psum_banks=1,3,1024").size(), 12);
    }

    void aMistakeIsNamed_data()
    {
        QTest::addColumn<QString>("flags");
        QTest::addColumn<QString>("cause");
        QTest::newRow("a static export") << "--rows batch=1,2" << "symbolic_shape(";
        QTest::newRow("a misspelt name") << "--rows hbm_bandwith=1,2" << "hbm_bandwith";
        QTest::newRow("one setting twice") << "--rows sbuf --columns sbuf_usable" << "sbuf_usable";
        QTest::newRow("no such value") << "--rows weights=int3" << "int3";
        QTest::newRow("out of range") << "--rows tensor_efficiency=1x,2x" << "from 1 to 100";
        QTest::newRow("no axis") << "--rows ops=0:1,1:2" << "ops";
        QTest::newRow("no such target") << "--rows target=trn1,trn9" << "trn9";
    }
    void aMistakeIsNamed()
    {
        QFETCH(const QString, flags);
        QFETCH(const QString, cause);
        const Run run = sweep(m_convolutions, flags);
        QCOMPARE(run.status, 2);
        VERIFY_CONTAINS(run.err, cause.toStdString());
    }

    void aRecordOfAMapChecksAppliesAndDiffers()
    {
        const QString record = m_folder.filePath("map.json");
        const QString map =
            "--dim seq=16 --dim total=seq+1 --rows batch=1,8 --max-latency 1s --columns target=trn1," + m_target;
        const QJsonObject report = sweep(m_dynamic, map + " --record " + record).json();
        QVERIFY(m_folder.read("map.json").find(m_folder.path().toStdString()) == std::string::npos);
        QCOMPARE(runPga({"check", record, m_dynamic, "--target", m_target}).status, 0);
        const Run lost = runPga({"check", record, m_dynamic});
        QCOMPARE_NE(lost.status, 0);
        VERIFY_CONTAINS(lost.out + lost.err, "slow.json");

        const QString applied = m_folder.filePath("applied.json");
        QCOMPARE(runPga({"apply", m_dynamic, "--record", record, "--target", m_target, "-o", applied}).status, 0);
        const QJsonObject replayed = runPga({"profile", applied, "--json"}).json();
        QCOMPARE(report["best"]["settings"]["batch"].toVariant().toInt(), 8);
        for (const char* key : {"cycles", "items_per_second"})
            QCOMPARE(replayed[key], report["best"][key]);

        const QString other = m_folder.filePath("other.json");
        sweep(m_dynamic, map + " --weights int8 --record " + other);
        QCOMPARE(runPga({"diff", record, record}).status, 0);
        const Run changed = runPga({"diff", record, other});
        QCOMPARE(changed.status, 1);
        VERIFY_CONTAINS(changed.out, "(batch=8, target=trn1)");
    }

    void aSuiteSharesTheMap()
    {
        const QString axes = "--rows bandwidth=0.25x,1x --columns weights=none,int8";
        const QString csv = m_folder.filePath("suite.csv");
        const QJsonArray shared =
            runPga(QStringList{"suite", m_convolutions, m_layers, "--json", "--csv", csv} + axes.split(' '))
                .json()["cells"]
                .toArray();
        const QJsonArray first = cellsOf(m_convolutions, axes);
        const QJsonArray second = cellsOf(m_layers, axes);
        QCOMPARE(shared.size(), 4);
        for (int cell = 0; cell < 4; ++cell) {
            const auto ratioIn = [&](const QJsonArray& own) {
                return own[cell]["cycles"].toDouble() / own[2]["cycles"].toDouble();
            };
            QCOMPARE(shared[cell]["geometric_mean"].toDouble(), std::sqrt(ratioIn(first) * ratioIn(second)));
            QCOMPARE(shared[cell]["settings"], first[cell]["settings"]);
        }
        for (const char* text : {"hbm_bandwidth", "0.25x", "int8"})
            VERIFY_CONTAINS(m_folder.read("suite.csv"), text);
    }

private:
    static Run sweep(const QString& file, const QString& flags)
    {
        return runPga(QStringList{"sweep", file, "--json"} + flags.split(' ', Qt::SkipEmptyParts));
    }
    static QJsonArray cellsOf(const QString& file, const QString& flags)
    {
        return sweep(file, flags).json()["cells"].toArray();
    }

    static std::string slowTarget()
    {
        QJsonObject target =
            QJsonDocument::fromJson(readFile(test::sourcePath("resources/targets/trn1.json")).c_str()).object();
        QJsonObject constants = target["constants"].toObject();
        constants["dma_engine_rate"] = QJsonObject{{"value", 4}};
        target["constants"] = constants;
        target["name"] = "slow";
        return QJsonDocument(target).toJson().toStdString();
    }

    test::Workspace m_folder;
    QString m_convolutions = test::toQString(test::sourcePath("resources/examples/conv_stack.hlo"));
    QString m_tiles = test::toQString(test::sourcePath("tests/cases/halo.bir.json.gz"));
    QString m_dynamic = m_folder.write("dynamic.onnx", test::dynamicModel());
    QString m_layers = m_folder.write("layers.hlo", test::heavyLayers(3));
    QString m_target = m_folder.write("slow.json", slowTarget());
};

QTEST_GUILESS_MAIN(AxesTest)
#include "tst_axes.moc"
