#include "core/readers/bir/bir_writer.h"
#include "tests/support/errors.h"
#include "tests/support/paths.h"
#include "tests/support/program.h"
#include "tests/support/sketch.h"

#include <QDir>
#include <QJsonArray>
#include <QTest>

#include <map>

using namespace pga;
using test::Run;
using test::runPga;

namespace {

void addWritingCommands()
{
    QTest::addColumn<QString>("command");
    QTest::addColumn<QString>("option");
    for (const char* command : {"apply", "lower", "trace", "tune"})
        QTest::newRow(command) << command << "-o";
    QTest::newRow("sweep") << "sweep" << "--record";
}

/// Each with FILE for the module, and RECORD for a record of it.
void addEveryCommand()
{
    QTest::addColumn<QString>("call");
    for (const char* call :
         {"sweep FILE", "profile FILE", "explain FILE", "inspect FILE", "trace FILE -o out", "compare FILE",
          "compare FILE FILE", "tune FILE", "apply FILE -o out", "apply FILE --record RECORD -o out",
          "lower FILE -o out", "check RECORD FILE", "diff RECORD RECORD"})
        QTest::newRow(call) << call;
}

QStringList argumentsFor(QString call, const QString& file)
{
    const QString record = file + ".record";
    runPga({"sweep", file, "--record", record});
    return call.replace("FILE", file).replace("RECORD", record).split(' ');
}

} // namespace

/// Where the commands write, and what reaches the terminal.
class OutputsTest : public QObject {
    Q_OBJECT

private slots:
    void initTestCase() { QVERIFY(QDir::setCurrent(m_folder.path())); }

    void noInputIsOverwritten_data() { addWritingCommands(); }

    void noInputIsOverwritten()
    {
        QFETCH(QString, command);
        QFETCH(QString, option);
        const test::Workspace folder;
        const std::string targetText = readFile(test::sourcePath("resources/targets/trn2.json"));
        const QString model = folder.write("model.json", m_layers);
        const QString target = folder.write("target.json", targetText);
        const QString link = m_folder.filePath(command + ".link");
        QVERIFY(QFile::link(model, link));

        for (const Run& run :
             {runPga({command, model, option, model}), runPga({command, model, option, link}),
              runPga({command, folder.path(), option, model}),
              runPga({command, model, "--target", target, option, target}),
              test::runInShell(R"(exec "$@" <"$0")", model, {test::pgaPath(), command, "-", option, model})}) {
            QCOMPARE(run.status, 2);
            VERIFY_CONTAINS(run.err, "would overwrite");
        }
        QCOMPARE(folder.read("model.json"), m_layers);
        QCOMPARE(folder.read("target.json"), targetText);
    }

    void applyingARecordSparesItAndItsModule()
    {
        QCOMPARE(runPga({"sweep", m_file, "--record", "run.json"}).status, 0);
        for (const QString& output : {QString("run.json"), m_file})
            VERIFY_CONTAINS(runPga({"apply", m_file, "--record", "run.json", "-o", output}).err, "would overwrite");
        QCOMPARE(runPga({"check", "run.json", m_file}).status, 0);
    }

    void standardOutputByAnyNameHoldsOnlyTheFile_data() { addWritingCommands(); }

    void standardOutputByAnyNameHoldsOnlyTheFile()
    {
        QFETCH(QString, command);
        QFETCH(QString, option);
        const Run dash = runPga({command, m_file, option, "-"});
        QVERIFY(!dash.json().isEmpty() && !dash.err.empty());
        for (const char* name : {"/dev/stdout", "/dev/fd/1"}) {
            const Run named = runPga({command, m_file, option, name});
            QCOMPARE(named.out, dash.out);
            QCOMPARE(named.err, dash.err);
        }
    }

    void aFolderListsOneModuleALine()
    {
        const test::Workspace folder;
        folder.write("a.json", m_layers);
        folder.write("two\nlines.json", m_layers);
        const QStringList lines =
            QString::fromStdString(runPga({"sweep", folder.path()}).err).split('\n', Qt::SkipEmptyParts);
        QCOMPARE(lines.size(), 3);
        QVERIFY(lines[0].endsWith("holds 2 modules; sweep them all with `pga suite`, or open one of them:"));
        QVERIFY(lines[1].startsWith("  " + folder.filePath("a.json")));
        QVERIFY(lines[2].startsWith("  " + folder.filePath(R"(two\x0alines.json)")));
    }

    void everyCommandSaysWhatIsApproximated_data() { addEveryCommand(); }

    /// The kernel is the module's only instruction.
    void everyCommandSaysWhatIsApproximated()
    {
        QFETCH(QString, call);
        m_folder.write("kernel.hlo", readFile(test::sourcePath("tests/cases/nki_kernel.hlo")));
        const QStringList arguments = argumentsFor(call, "kernel.hlo");
        const std::string text = runPga(arguments).out;
        VERIFY_CONTAINS(text, "Approximated operators take 100.0% of ");
        VERIFY_CONTAINS(text, "AwsNeuronCustomNativeKernel (y)");
        VERIFY_CONTAINS(QString::fromStdString(runPga(arguments + QStringList{"--json"}).out)
                            .simplified()
                            .remove(' ')
                            .toStdString(),
                        R"({"share":1,"operators":[{"name":"y","type":"AwsNeuronCustomNativeKernel"}]})");
        QVERIFY(runPga(argumentsFor(call, "layers.json")).out.find("Approximated") == std::string::npos);
    }

    void noControlInANameReachesTheTerminal_data() { addEveryCommand(); }

    void noControlInANameReachesTheTerminal()
    {
        QFETCH(QString, call);
        // CSI, and the right-to-left override.
        const QString name = QString("a") + QChar(0x9B) + QChar(0x202E) + "z";
        test::Sketch sketch;
        sketch.beginModelOperator({name.toStdString(), "sort", true});
        const Operand between = sketch.whole(sketch.hbm(name.toStdString(), 8));
        sketch.transform(sketch.whole(sketch.input("x", 8)), between);
        sketch.transform(between, sketch.whole(sketch.output("y", 8)));
        m_folder.write("named.json", birText(sketch.module()));

        const QStringList arguments = argumentsFor(call, "named.json");
        for (const Run& run : {runPga(arguments), runPga(arguments + QStringList{"--json"}), runPga({"sweep", name}),
                               runPga({"sweep", "named.json", name})}) {
            const QString shown = QString::fromStdString(run.out + run.err);
            QVERIFY2(shown.contains(R"(a\u009b\u202ez)") && !shown.contains(name[1]) && !shown.contains(name[2]),
                     qPrintable(shown));
        }
    }

    /// Its narrow transfers use different DMA engines, and so run at the same time.
    void noSlicesCrossOnATrack()
    {
        const QString file = test::toQString(test::sourcePath("tests/cases/trace_overlap.bir.json"));
        const QJsonObject trace = runPga({"trace", file, "--baseline", "-o", "-"}).json();
        std::map<int, QString> names;
        std::map<int, long long> busyUntil;
        for (const QJsonValueRef value : trace["traceEvents"].toArray()) {
            const QJsonValue event = value;
            const int track = event["tid"].toInt();
            if (event["name"] == "thread_name")
                names[track] = event["args"]["name"].toString();
            if (event["ph"] != "X")
                continue;
            QCOMPARE_GE(std::llround(event["ts"].toDouble() * 1000), busyUntil[track]);
            busyUntil[track] = std::llround((event["ts"].toDouble() + event["dur"].toDouble()) * 1000);
        }
        QVERIFY(names[busyUntil.rbegin()->first].startsWith("DMA ")); // A further track was needed, and has a name.
    }

private:
    test::Workspace m_folder;
    std::string m_layers = birText(*test::twoLayers(2, 64));
    QString m_file = m_folder.write("layers.json", m_layers);
};

QTEST_GUILESS_MAIN(OutputsTest)
#include "tst_outputs.moc"
