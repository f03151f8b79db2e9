#include "tests/support/errors.h"
#include "tests/support/paths.h"
#include "tests/support/program.h"

#include <QDir>
#include <QJsonArray>

using namespace pga;

namespace {

/// Five lines, so a body that follows starts at line 6.
constexpr std::string_view newerHead = "import nki\nimport nki.isa as nisa\nimport nki.language as nl\n"
                                       "@nki.jit\ndef kernel(x, WIDTH=512):\n";
constexpr std::string_view olderHead =
    "import neuronxcc.nki as nki\nimport neuronxcc.nki.isa as nisa\nimport neuronxcc.nki.language as nl\n"
    "@nki.jit\ndef kernel(x, WIDTH=512):\n";

/// A load and a store for each strip.
constexpr std::string_view copyBody = "    assert x.shape[1] % WIDTH == 0, 'ragged strips'\n"
                                      "    out = nl.ndarray(x.shape, x.dtype, buffer=nl.shared_hbm)\n"
                                      "    for at in range(0, x.shape[1], WIDTH):\n"
                                      "        tile = nl.load(x[:, nl.ds(at, WIDTH)])\n"
                                      "        nl.store(out[:, nl.ds(at, WIDTH)], tile)\n"
                                      "    return out\n";
constexpr int copiedBytes = 128 * 2048 * 4;

QStringList wordsOf(const char* text)
{
    return QString(text).split(' ', Qt::SkipEmptyParts);
}

int instructionsIn(const test::Run& run)
{
    return run.json()["module"].toObject()["instructions"].toInt(-1);
}

} // namespace

class KernelsTest : public QObject {
    Q_OBJECT

private slots:
    void aParameterIsAnAxisWithAWinnerAndEachCellIsASingleRun()
    {
        const QString file = write(copyBody);
        const test::Run run = runOn("sweep", file, "--rows WIDTH=8,512,700 --columns dge=on,off --json");
        QCOMPARE(run.err, "");
        const QJsonObject sweep = run.json();
        const QJsonArray cells = sweep["cells"].toArray();
        QCOMPARE(sweep["best"]["settings"]["WIDTH"].toInt(), 512);
        QVERIFY(sweep["best"]["level"].isNull());
        QCOMPARE(sweep["stock"]["cycles"], cells[2]["cycles"]);
        QCOMPARE(cells[1]["cycles"], runOn("profile", file, "--set WIDTH=8 --dge off --json").json()["cycles"]);
        // On trn1 a descriptor takes 320 ns at run time, and there are 512 of them.
        QCOMPARE_GE(cells[0]["cycles"].toInt(), 512 * 320);
        QCOMPARE_LT(cells[1]["cycles"].toInt(), cells[0]["cycles"].toInt());
        QCOMPARE(cells[0]["hbm_bytes"].toInt(), 2 * copiedBytes);
        QCOMPARE(cells[4]["reason"].toString(), "at line 6, an assertion fails: ragged strips");
        QCOMPARE(runOn("sweep", file, "--rows WIDTH=8,512,700 --columns dge=on,off --json --reference").out, run.out);
    }

    void aKernelThatFailsAsItIsWrittenStillHasAWinner()
    {
        const QString file = write(copyBody);
        const QJsonObject sweep = runOn("sweep", file, "--arg x=f32[128,768] --rows WIDTH --json").json();
        QCOMPARE(sweep["axes"][0]["values"].toArray(), QJsonArray({128, 256, 512, 1024}));
        QCOMPARE(sweep["advice"].toString(), "winner");
        QCOMPARE(runOn("profile", file, "--arg x=f32[128,768]").status, 1);
        const test::Run lowered = runOn("lower", file, "--arg x=f32[128,768] -o -");
        QCOMPARE(lowered.out, "");
        VERIFY_CONTAINS(lowered.err, "ragged strips");
    }

    void constantsAreSetWhereTheyAreWrittenSoThatOthersFollow()
    {
        m_folder.write("sizes.py", "DEPTH = 1\nTWICE = 2 * DEPTH\n");
        const QString file = write("    ROUNDS, unused = 1, 0\n"
                                   "    for _ in range(ROUNDS * TWICE * TIMES * (3 if MODE == 'slow' else 1)):\n"
                                   "        nisa.memset(nl.ndarray((1, 1), nl.float32), 0)\n"
                                   "from sizes import TWICE\nHALF = 1\nTIMES = 2 * HALF\nMODE = 'fast'\n");
        QCOMPARE(instructionsIn(runOn("profile", file, "--json")), 4);
        QCOMPARE(
            instructionsIn(runOn("profile", file, "--set ROUNDS=5 --arg DEPTH=7 --set HALF=11 --set MODE=slow --json")),
            4 * 5 * 7 * 11 * 3);
        VERIFY_CONTAINS(runOn("sweep", file, "--rows ROUND=1,2").err, "no argument or constant named 'ROUND'");
    }

    void aDimensionOfAShapeIsAScenario()
    {
        const QString file = write(copyBody);
        const QJsonObject sweep =
            runOn("sweep", file, "--arg x=f32[128,N] --dim N=2*half --rows half=256,1024 --json").json();
        QVERIFY(sweep["best"].isNull());
        QCOMPARE(sweep["cells"][1]["hbm_bytes"].toInt(), 2 * copiedBytes);
        VERIFY_CONTAINS(runOn("profile", file, "--arg x=f32[128,N]").err, "--dim N=");
    }

    /// Each load waits 320 ns for its descriptor on trn1. With the launch, 2120 of them take 6% longer than 2000,
    /// and 17% longer than 1800.
    void besideAScenarioAParameterIsStillAChoiceWithTheKernelsMargin()
    {
        const QString file = write("    for _ in range(batch): nl.load(x[:, :1])\nbatch = 2120\n");
        const std::string near = runOn("sweep", file, "--rows batch=2000,2120 --columns target=trn1").out;
        VERIFY_CONTAINS(near, "No other value does clearly better than batch=2120.");
        QVERIFY(near.find("Give a maximum latency") == std::string::npos);
        VERIFY_CONTAINS(runOn("sweep", file, "--rows batch=1800,2120 --columns target=trn1").out,
                        "times the throughput of 2120");
    }

    void starredParametersTakeArgumentsToo()
    {
        const QString file = write("    for _ in range(sum(counts) + more.get('EXTRA', 0) + len(more)):\n"
                                   "        nl.load(x)\n",
                                   "import nki\nimport nki.language as nl\n@nki.jit\n"
                                   "def kernel(x, /, unused=0, *counts, **more):\n");
        QCOMPARE(instructionsIn(runOn("profile", file, "--arg counts=(1,2) --json")), 3);
        QCOMPARE(instructionsIn(runOn("profile", file, "--arg EXTRA=4 --arg more={'other':0} --json")), 6);
        VERIFY_CONTAINS(runOn("profile", file, "--arg EXTRAS=4").err, "it has x, unused, counts, more, EXTRA");
    }

    void aLaunchGridRunsEachProgram()
    {
        const QString file = write("    nl.load(x[:, nl.ds(nl.program_id(0) * 8 + nl.program_id(1), 1)])\n");
        QCOMPARE(instructionsIn(runOn("profile", file, "--launch-grid 3,5 --json")), 15);
    }

    void whatTheHardwareCannotRunIsInfeasibleAtItsLine_data()
    {
        QTest::addColumn<QString>("line");
        QTest::addColumn<QString>("reason");
        const auto add = [](const char* line, const char* reason) { QTest::newRow(reason) << line << reason; };
        add("nl.ndarray((129, 4), nl.float32)", "more than 128 partitions");
        add("nl.load(x[:, nl.ds(2000, 64)])", "index 2063 is outside an axis of x");
        add("nl.load(x.ap([[2048, 128], [1, 8]], offset=2047))", "an access to x reaches element");
        add("nisa.dma_copy(bank(8), x[:, :8])", "can reach PSUM");
        add("nisa.dma_copy(tile(8), x[:, :9])", "takes a shape of (128, 9) to one of (128, 8)");
        add("nisa.nc_matmul(bank(1024), tile(128), tile(1024))", "too wide for the Tensor engine");
        add("nisa.nc_matmul(tile(8), tile(128), tile(8))", "from SBUF to PSUM");
        add("nisa.tensor_copy(tile(8), x[:, :8])", "an engine touches HBM");
        add("nisa.memset(nl.ndarray((1, 100), nl.float32, address=(0, 180000)), 0)", "but trn1 has 180224");
        add("nisa.memset(tile(50000), 0)", "200000 bytes of SBUF");
    }

    void whatTheHardwareCannotRunIsInfeasibleAtItsLine()
    {
        QFETCH(const QString, line);
        QFETCH(const QString, reason);
        const test::Run run = runOn("profile",
                                    write("    " + line.toStdString()
                                          + "\ndef tile(n): return nl.ndarray((128, n), nl.float32)\n"
                                            "def bank(n): return nl.ndarray((128, n), nl.float32, nl.psum)\n"),
                                    "--json");
        QCOMPARE(run.status, 1);
        VERIFY_CONTAINS(run.json()["reason"].toString().toStdString(), reason.toStdString());
        VERIFY_CONTAINS(run.json()["reason"].toString().toStdString(), "line 6");
    }

    void otherErrorsShowTheUsersOwnFrames()
    {
        m_folder.write("steps.py", "def step(n):\n    return 1 // n\n");
        const test::Run run = runOn("profile", write("    from steps import step\n    step(0)\n"));
        QCOMPARE(run.status, 2);
        VERIFY_CONTAINS(run.err, "kernel.py: steps.py, line 2: ZeroDivisionError");
        VERIFY_CONTAINS(run.err, "line 7, in kernel");
        QVERIFY(run.err.find("pga_tracer") == std::string::npos);
        VERIFY_CONTAINS(runOn("profile", write("    nisa.teleport(x)\n")).err, "line 6: nki.isa.teleport is not among");
        VERIFY_CONTAINS(runOn("profile", write("    nisa.sendrecv(x, x, 0, 0, 0)\n")).err, "between cores");
        VERIFY_CONTAINS(runOn("profile", write("    nl.load(x\n")).err, "line 6: SyntaxError");
        VERIFY_CONTAINS(test::runPga({"profile", write(copyBody)}).err, "kernel needs x");
        VERIFY_CONTAINS(runOn("profile", write(copyBody), "--function other").err, "--function: kernel");
        VERIFY_CONTAINS(runOn("profile", write("    import os; os._exit(3)\n")).err, "with status 3");
        VERIFY_CONTAINS(test::runPga({"profile", write(copyBody)}, {}, {"PGA_PYTHON=/no/python"}).err, "/no/python");
        VERIFY_CONTAINS(runOn("profile", test::toQString(test::sourcePath("resources/examples/mlp.hlo"))).err,
                        "no kernel");
    }

    void printingAndTestsAroundAKernelChangeNothing()
    {
        const test::Run clean = runOn("profile", write(copyBody), "--json");
        const std::string noisy = "    import os; print('{' * 99999); os.write(2, b'x' * 99999)\n"
            + std::string(copyBody)
            + "import torch, no_such_module\nfrom jax import numpy as jnp\n"
              "class Model(torch.nn.Module): pass\nsample = torch.rand(128, 2048).to('xla')\n"
              "result = kernel(sample)\nopen(__file__ + '.ran', 'w')\n";
        const test::Run run = runOn("profile", write(noisy), "--json");
        QCOMPARE(run.err, "");
        QCOMPARE(run.out, clean.out);
        QVERIFY(!QFile::exists(m_folder.filePath("kernel.py.ran")));
        VERIFY_CONTAINS(runOn("profile", write("    no_such_module.f()\nimport no_such_module\n")).err,
                        "No module named 'no_such_module'");
    }

    void aKernelRunsOnlyWhereItIsNamed()
    {
        const test::Workspace folder;
        const std::string marks = "import os\nopen(os.path.dirname(__file__) + '/ran', 'w')\n";
        const QString file = folder.write("kernel.py", std::string(newerHead) + std::string(copyBody) + marks);
        QCOMPARE(runOn("sweep", folder.path()).status, 2);
        QCOMPARE(test::runPga({"suite", folder.path()}).status, 2);
        const test::Run suite = test::runPga({"suite", file});
        VERIFY_CONTAINS(suite.out + suite.err, "runs only where");
        // Nor does a file in the current folder run for having the name of one of Python's own.
        folder.write("json.py", marks);
        QCOMPARE(test::runInShell("cd \"$0\" && \"$@\"", folder.path(),
                                  {test::pgaPath(), "profile", write(copyBody), "--arg=x=f32[128,512]"})
                     .status,
                 0);
        QVERIFY(!QFile::exists(folder.filePath("ran")));
        QCOMPARE(runOn("profile", file).status, 0);
        QVERIFY(QFile::exists(folder.filePath("ran")));
        QVERIFY(!QFile::exists(folder.filePath("__pycache__")));
    }

    /// A record has the arguments, and may be anybody's.
    void anArgumentIsDataAndNeverCode()
    {
        const QString file = write("    for _ in range(WIDTH.trips * WIDTH.mode.value): nl.load(x)\n"
                                   "import dataclasses, enum, os\nMode = enum.Enum('Mode', 'ONE TWO')\n"
                                   "@dataclasses.dataclass\nclass Plan:\n    trips: int\n    mode: Mode\n");
        QCOMPARE(instructionsIn(runOn("profile", file, "--arg WIDTH=Plan(3,mode=Mode.TWO) --json")), 6);
        for (const char* value : {"os.mkdir('made')", "open('made')", "Plan.__init__", "[1][0]", "(lambda:1)()"})
            QCOMPARE(test::runPga({"profile", file, "--arg=x=f32[1,1]", QString("--arg=WIDTH=") + value}).status, 2);
        QVERIFY(!QFile::exists("made"));
    }

    void aRecordCoversTheImportsAndAppliesTheWinner()
    {
        const QString helper = m_folder.write("helper.py", "# One.\n");
        const QString file = write("    import helper\n" + std::string(copyBody));
        const QString record = m_folder.filePath("run.json");
        const char* axes = "--rows WIDTH=64,1024 --columns target=trn1,trn2 --objective latency --json --record";
        const QJsonObject sweep =
            test::runPga(QStringList{"sweep", file, "--arg=x=f32[128,2048]"} + wordsOf(axes) + QStringList{record})
                .json();
        const QString renamed = m_folder.write("renamed.py", m_folder.read("kernel.py"));
        QCOMPARE(test::runPga({"check", record, renamed}).status, 0);
        const QString applied = m_folder.filePath("applied.json");
        QCOMPARE(test::runPga({"apply", file, "--record", record, "-o", applied}).status, 0);
        QCOMPARE(test::runPga({"profile", applied, "--json"}).json()["cycles"], sweep["best"]["cycles"]);
        QCOMPARE(test::runPga({"diff", record, record}).status, 0);
        VERIFY_CONTAINS(runOn("lower", file, qPrintable("-o " + helper)).err, "would overwrite");

        m_folder.write("helper.py", "# Two.\n");
        const test::Run check = test::runPga({"check", record, file});
        QCOMPARE(check.status, 1);
        VERIFY_CONTAINS(check.out, "helper.py, which");
    }

    void theSplittersGridShowsWhatFusingThroughScratchWouldGain()
    {
        const QJsonObject sweep = runOn("sweep", test::toQString(test::sourcePath("tests/cases/kernels/newer.py")),
                                        "--function through_scratch --arg x=f32[512,2048] --json")
                                      .json();
        QCOMPARE(sweep["cells"].toArray().size(), 64);
        QCOMPARE(sweep["baseline"]["memeff"].toDouble(), 0.5);
        QCOMPARE(sweep["best"]["memeff"].toDouble(), 1.0);
    }

    void onlyTheOlderCompilerHoistsALoadAndOnlyIfItFits()
    {
        const std::string body = "    out = nl.ndarray((8, 128, 1), x.dtype, buffer=nl.shared_hbm)\n"
                                 "    for trip in nl.affine_range(8):\n"
                                 "        for at in nl.affine_range(0, x.shape[1], WIDTH):\n"
                                 "            total = nl.sum(nl.load(x[:, nl.ds(at, WIDTH)]) + trip, axis=1)\n"
                                 "        nl.store(out[trip], total)\n"
                                 "    return out\n";
        const auto loadsOf = [&](std::string_view head, const char* columns) {
            const QJsonObject score =
                runOn("profile", write(body, head), qPrintable(QString("--arg x=f32[128,%1] --json").arg(columns)))
                    .json();
            return (score["hbm_bytes"].toInteger() - 8 * 128 * 4) / (QString(columns).toLongLong() * 128 * 4);
        };
        QCOMPARE(loadsOf(olderHead, "2048"), 1);
        QCOMPARE(loadsOf(newerHead, "2048"), 8);
        QCOMPARE(loadsOf(olderHead, "65536"), 8);
    }

    void theBundledKernelsMapIsSteepAndItsFindingsSayWhy()
    {
        const QStringList kernel{test::toQString(test::sourcePath("resources/examples/matmul.py")),
                                 "--arg=lhsT=bf16[1024,1024]", "--arg=rhs=bf16[1024,2048]", "--json"};
        const QJsonObject sweep =
            test::runPga(QStringList{"sweep", "--rows=TILES_M=1,8", "--columns=TILES_N=1,2"} + kernel).json();
        QCOMPARE_GT(sweep["cells"][0]["cycles"].toInt(), 2 * sweep["best"]["cycles"].toInt());
        const QJsonObject finding =
            test::runPga(QStringList{"inspect"} + kernel).json()["findings"].toArray()[0].toObject();
        // Each of the 8 bands of the result loads all of rhs.
        VERIFY_CONTAINS(finding["text"].toString().toStdString(), "rhs is moved 8.0 times");
        QCOMPARE(finding["operator"].toString(), "line 22");
    }

private:
    QString write(std::string_view body, std::string_view head = newerHead) const
    {
        return m_folder.write("kernel.py", std::string(head) + std::string(body));
    }

    static test::Run runOn(const char* command, const QString& file, const char* options = "")
    {
        return test::runPga(QStringList{command, file, "--arg=x=f32[128,2048]"} + wordsOf(options));
    }

    test::Workspace m_folder;
};

QTEST_GUILESS_MAIN(KernelsTest)
#include "tst_kernels.moc"
