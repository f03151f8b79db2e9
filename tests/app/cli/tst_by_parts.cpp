#include "tests/support/errors.h"
#include "tests/support/layered_model.h"
#include "tests/support/loop_text.h"
#include "tests/support/program.h"

#include <QJsonArray>

using namespace pga;
using test::Run;
using test::runPga;

class ByPartsTest : public QObject {
    Q_OBJECT

private slots:
    void aCellIsTheSumOfItsParts()
    {
        const QJsonObject all = sweep({"--parts"}).json();
        const QJsonObject whole = sweep({}).json();
        QVERIFY(!whole.contains("parts"));
        QCOMPARE(all["module"]["macs"], whole["module"]["macs"]);
        QCOMPARE(all["module"]["io_bytes"], whole["module"]["io_bytes"]);
        QCOMPARE(all["parts"].toArray().size(), 3);
        std::array<std::array<double, 2>, 4> sums{};
        for (const QJsonValue part : all["parts"].toArray()) {
            const QJsonObject alone = sweep({"--part", part["name"].toString()}).json();
            QCOMPARE(alone["module"]["instructions"], part["instructions"]);
            for (int cell = 0; cell < 4; ++cell) {
                sums.at(cell)[0] += part["repeats"].toDouble() * alone["cells"][cell]["cycles"].toDouble();
                sums.at(cell)[1] += part["repeats"].toDouble() * alone["cells"][cell]["hbm_bytes"].toDouble();
            }
        }
        for (int cell = 0; cell < 4; ++cell) {
            QCOMPARE(all["cells"][cell]["cycles"].toDouble(), sums.at(cell)[0]);
            QCOMPARE(all["cells"][cell]["memeff"].toDouble(),
                     whole["module"]["io_bytes"].toDouble() / sums.at(cell)[1]);
        }
    }

    void theBytesAreTheSameHoweverItIsRun()
    {
        const std::string text = sweep({"--parts", "-j1"}).out;
        VERIFY_CONTAINS(text, "estimate by parts");
        QCOMPARE(sweep({"--parts", "-j5"}).out, text);
        QCOMPARE(sweep({"--parts", "--reference"}).out, text);
    }

    void whatIsTooLargeGoesByPartsUnasked()
    {
        const QString dot = m_folder.write("dot.hlo", R"(HloModule m ENTRY e { p = f32[65536,65536] parameter(0)
            ROOT a = f32[65536,65536] dot(p, p), lhs_contracting_dims={1}, rhs_contracting_dims={0} })");
        const QJsonObject report = runPga({"profile", dot, "--json"}).json();
        QCOMPARE(report["module"]["macs"].toInteger(), std::int64_t{1} << 48);
        QCOMPARE_GE(report["cycles"].toInteger(), report["roofline"]["cycles"].toInteger());
        for (const QStringList& command : {QStringList{"lower", dot, "-o", "-"}, {"profile", dot, "--whole"}}) {
            const Run refused = runPga(command);
            QCOMPARE(refused.status, 2);
            VERIFY_CONTAINS(refused.err, "--part NAME");
        }
        const QString loop = m_folder.write("loop.hlo", test::LoopText{.bound = 1'000'000}.text());
        VERIFY_CONTAINS(runPga({"profile", loop}).out, "Estimate by parts");
        VERIFY_CONTAINS(runPga({"inspect", loop}).err, "--part NAME");
        QCOMPARE(runPga({"profile", loop, "--ops", "0:40"}).status, 0);
    }

    void aCommandThatTakesOneModuleListsTheParts()
    {
        for (const QStringList& options : {QStringList{"--parts"}, {"--part", "net/layer_1"}}) {
            const Run run = runPga(QStringList{"inspect", m_model} + options);
            QCOMPARE(run.status, 2);
            VERIFY_CONTAINS(run.err, m_model.toStdString());
            VERIFY_CONTAINS(run.err, "\n  net/layer_0\n");
        }
        VERIFY_CONTAINS(runPga({"inspect", m_model, "--part", "net/layer_0"}).out, "net/layer_0/up0");
    }

    void aSkipGoesToThePartThatHasTheTensor()
    {
        const auto trafficWith = [&](const QStringList& options) {
            return sweep(options).json()["stock"].toObject()["hbm_bytes"].toInteger();
        };
        // The wide value is saved and loaded once in each of five layers.
        QCOMPARE_GE(trafficWith({"--parts", "--skip", "net/layer_0/act"}) - trafficWith({"--parts"}),
                    5 * 2 * 64 * 4 * 3072 * 4);
        VERIFY_CONTAINS(sweep({"--parts", "--skip", "nothing"}).err, "no tensor is named 'nothing'");
    }

    void aRecordIsCheckedAndApplied()
    {
        const QString record = m_folder.filePath("run.json");
        const QJsonObject best = sweep({"--parts", "--schedules", "2", "--record", record}).json()["best"].toObject();
        QCOMPARE(runPga({"check", record, m_model}).status, 0);

        const Run applied = runPga({"apply", m_model, "--record", record, "--part", "net/layer_0", "-o", "-"});
        QCOMPARE(applied.status, 0);
        QCOMPARE(applied.out,
                 runPga({"apply", m_model, "--part", "net/layer_0", "--level", best["level"].toVariant().toString(),
                         "--threshold", best["threshold"].toVariant().toString(), "-o", "-"})
                     .out);
        VERIFY_CONTAINS(runPga({"apply", m_model, "--record", record, "-o", "-"}).err, "one part at a time");

        const QString text = QString::fromStdString(m_folder.read("run.json"));
        const QString edited =
            m_folder.write("edited.json", QString(text).replace(R"("repeats":5)", R"("repeats":4)").toStdString());
        const Run differs = runPga({"check", edited, m_model});
        QCOMPARE(differs.status, 1);
        VERIFY_CONTAINS(differs.out, "part net/layer_0: 4 ×");
    }

    void aDiffNamesThePartsThatMoved()
    {
        sweep({"--parts", "--record", m_folder.filePath("five.json")});
        runPga(QStringList{"sweep", m_folder.write("six.hlo", test::heavyLayers(6)), "--parts", "--record",
                           m_folder.filePath("six.json")}
               + m_grid);
        const QJsonArray parts =
            runPga({"diff", m_folder.filePath("five.json"), m_folder.filePath("six.json"), "--json"})
                .json()["parts"]
                .toArray();
        QCOMPARE(parts.size(), 1);
        QCOMPARE(parts[0]["name"], "net/layer_0");
        QCOMPARE(parts[0]["cycles_b"].toInteger() * 5, parts[0]["cycles_a"].toInteger() * 6);

        sweep({"--record", m_folder.filePath("whole.json")});
        VERIFY_CONTAINS(runPga({"diff", m_folder.filePath("whole.json"), m_folder.filePath("five.json")}).out,
                        "--parts: none -> yes");
    }

    void aCastKeepsTheModelsNames()
    {
        const QJsonObject report = sweep({"--parts", "--auto-cast", "matmult"}).json();
        QCOMPARE(report["parts"][1]["name"], "net/layer_0");
    }

private:
    Run sweep(const QStringList& options) const
    {
        return runPga(QStringList{"sweep", m_model, "--json"} + m_grid + options);
    }

    test::Workspace m_folder;
    QString m_model = m_folder.write("layers.hlo", test::heavyLayers(5));
    QStringList m_grid{"--levels", "1024,10240", "--thresholds", "1.05,2.8"};
};

QTEST_GUILESS_MAIN(ByPartsTest)
#include "tst_by_parts.moc"
