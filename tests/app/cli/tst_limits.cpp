#include "core/readers/bir/bir_writer.h"
#include "tests/support/errors.h"
#include "tests/support/generated_module.h"
#include "tests/support/paths.h"
#include "tests/support/program.h"
#include "tests/support/sketch.h"

#include <QFileInfo>
#include <QTest>

using namespace pga;
using test::Run;
using test::runPga;

namespace {

QString caseFile(const char* name)
{
    return test::toQString(test::sourcePath("tests/cases") / name);
}

/// `limits` are calls of ulimit, which counts in KiB. A program that hangs is ended, and fails by its status.
Run runLimited(const QString& limits, const QStringList& command, const std::string& input = {})
{
    return test::runInShell(R"(eval "$0" && exec timeout 120 "$@")", limits, command, input);
}

double peakMemoryOf(const QStringList& arguments)
{
    const Run run = test::runProgram("/usr/bin/time", QStringList{"--format=%M", test::pgaPath()} + arguments);
    return run.status == 0 ? std::stod(run.err) : std::nan("");
}

/// Step k saves column k of t, and then loads columns 0 to k.
std::string growingReads(std::int64_t steps)
{
    test::Sketch sketch;
    const TensorId t = sketch.hbm("t", steps);
    const Operand column = sketch.load(sketch.whole(sketch.input("x", 1)));
    for (std::int64_t step = 0; step < steps; ++step) {
        sketch.move(column, sketch.at(t, {step, step + 1}));
        sketch.load(sketch.at(t, {0, step + 1}));
    }
    return birText(sketch.module());
}

constexpr auto roomForFewThreads = "ulimit -v 1000000";
constexpr auto roomForNoThread = "ulimit -v 1000000 && ulimit -s 1000000";

} // namespace

/// The programs where memory or threads are short, and on inputs that would take too much of either.
class LimitsTest : public QObject {
    Q_OBJECT

private slots:
    void aSweepGoesOnWithFewerThreads_data()
    {
        QTest::addColumn<QString>("limits");
        QTest::newRow("few") << roomForFewThreads;
        QTest::newRow("none") << roomForNoThread;
    }

    void aSweepGoesOnWithFewerThreads()
    {
        QFETCH(QString, limits);
        for (const char* option : {"-j64", "--reference"}) {
            const Run run = runLimited(limits, {test::pgaPath(), "sweep", m_halo, option});
            QVERIFY2(run.status == 0, run.err.c_str());
            QCOMPARE(run.out, runPga({"sweep", m_halo}).out);
        }
    }

    void theWindowGoesOnWithFewerThreadsAndSaysIfThereAreNone()
    {
        const QString explorer = QFileInfo(test::pgaPath()).path() + "/pga-explorer";
        const QStringList command{explorer, m_halo, "-j64", "--screenshot", m_folder.filePath("window.png")};
        const Run run = runLimited(roomForFewThreads, command);
        QVERIFY2(run.status == 0, run.err.c_str());
        const Run refused = runLimited(roomForNoThread, command);
        QCOMPARE(refused.status, 2);
        VERIFY_CONTAINS(refused.err, "lets no thread start");
    }

    /// The stacks of a thread for each cell would take 32 GiB.
    void theReferenceSweepsALargeGrid()
    {
        const QStringList sweep{"sweep", m_folder.write("small.json", birText(*test::twoLayers(1, 8))),
                                "--levels=1:256:1", "--thresholds=1:1.15:0.01"};
        const Run run =
            runLimited("ulimit -v 16000000", QStringList{test::pgaPath()} + sweep + QStringList{"--reference"});
        QVERIFY2(run.status == 0, run.err.c_str());
        QCOMPARE(run.out, runPga(sweep).out);
    }

    void standardInputNeedsNoMoreRoomThanItBrings()
    {
        const std::string text = birText(*test::twoLayers(1, 8));
        const Run run =
            runLimited("ulimit -v 500000", {test::pgaPath(), "profile", "-"}, text + std::string(17 << 20, ' '));
        QVERIFY2(run.status == 0, run.err.c_str());
        QCOMPARE(run.out, runPga({"profile", "-"}, text).out);
    }

    void aSecondFunctionTakesNoMoreMemory()
    {
        const std::string one = birText(*test::generatedModule(60'000));
        std::string two = one;
        two.insert(two.rfind(']'), R"(,{"name":"main","blocks":[{"instructions":[{"opcode":"Call"}]}]})");
        QCOMPARE_LE(peakMemoryOf({"profile", m_folder.write("two.json", two)}),
                    1.1 * peakMemoryOf({"profile", m_folder.write("one.json", one)}));
    }

    void whatIsTooLargeIsRefusedInLittleMemory_data()
    {
        QTest::addColumn<QString>("file");
        QTest::addColumn<QString>("cause");
        QTest::newRow("instructions") << caseFile("range_1e12.onnx")
                                      << "operator y (number 0): it alone needs at least ";
        QTest::newRow("bytes") << caseFile("over_64TiB.hlo") << "the limit for a tensor is 64 TiB";
        // 12,500 steps make 78 million links. The limit is 8 million, and 16 for each of 50,002 operands.
        QTest::newRow("links") << m_folder.write("growing.json", growingReads(12'500)) << "its limit of 8800032 links";
    }

    void whatIsTooLargeIsRefusedInLittleMemory()
    {
        QFETCH(QString, file);
        QFETCH(QString, cause);
        const Run run = runLimited("ulimit -v 500000", {test::pgaPath(), "profile", "--whole", file});
        QCOMPARE(run.status, 2);
        VERIFY_CONTAINS(run.err, file.toStdString());
        VERIFY_CONTAINS(run.err, cause.toStdString());
    }

    void whatIsTooLargeWholeOpensByPartsInLittleMemory()
    {
        const Run run = runLimited("ulimit -v 500000", {test::pgaPath(), "profile", caseFile("range_1e12.onnx")});
        VERIFY_CONTAINS(run.out, "7.28 TiB of I/O");
        VERIFY_CONTAINS(runPga({"profile", caseFile("over_64TiB.hlo")}).err, "the limit for a tensor is 64 TiB");
    }

    void memoryFollowsTheInstructionsAndNotTheElements()
    {
        for (const char* name : {"kv_chunk_write.hlo", "kv_chunk_write_oom.hlo", "interior_pad_slow.hlo"}) {
            const Run run = runLimited("ulimit -v 500000", {test::pgaPath(), "profile", caseFile("numbers/") + name});
            QVERIFY2(run.status == 0, run.err.c_str());
        }
    }

    void noScreenshotReplacesARecordOrWeights()
    {
        const test::Workspace folder;
        std::filesystem::copy(caseFile("numbers/external/a").toStdString(), folder.path().toStdString());
        const QString model = folder.filePath("model.onnx");
        const QString records = "--records=" + folder.filePath("records");
        QCOMPARE(runPga({"suite", model, records}).status, 0);
        const QString explorer = QFileInfo(test::pgaPath()).path() + "/pga-explorer";
        for (const auto& [name, option] :
             {std::pair("records/model.onnx.record.json", records), {"model.onnx.data", "-j1"}}) {
            const std::string before = folder.read(name);
            const Run run = test::runProgram(explorer, {model, option, "--screenshot", folder.filePath(name)});
            VERIFY_CONTAINS(run.err, "would overwrite");
            QVERIFY(run.status == 2 && folder.read(name) == before);
        }
    }

    void growingReadsOpenWithinTheLimit() { QCOMPARE(runPga({"profile", "-"}, growingReads(1000)).status, 0); }

private:
    test::Workspace m_folder;
    QString m_halo = caseFile("halo.bir.json.gz");
};

QTEST_GUILESS_MAIN(LimitsTest)
#include "tst_limits.moc"
