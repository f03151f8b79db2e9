#include "tests/support/cases.h"
#include "tests/support/paths.h"
#include "tests/support/program.h"

#include <QDir>
#include <QTest>

using namespace pga;
using test::runPga;
using test::toQString;

/// What `pga apply` writes, judged by a tool from outside the project.
class SameDataflowTest : public QObject {
    Q_OBJECT

private slots:
    void anAppliedCellComputesTheSame_data()
    {
        SKIP_WITHOUT_SHARED("tools/same_dataflow");
        QTest::addColumn<QString>("file");
        for (const QFileInfo& file : QDir(toQString(test::sourcePath("resources/examples"))).entryInfoList(QDir::Files)
                 + QDir(toQString(test::sourcePath("tests/cases"))).entryInfoList({"*.bir.json.gz"}))
            QTest::newRow(qPrintable(file.baseName())) << file.filePath();
    }

    void anAppliedCellComputesTheSame()
    {
        QFETCH(QString, file);
        const test::Workspace folder;
        const QString before = folder.filePath("before.json");
        const QString after = folder.filePath("after.json");
        const QStringList arguments = test::argumentsOfExample(file);
        QCOMPARE(runPga(QStringList{"lower", file, "-o", before} + arguments).status, 0);
        QCOMPARE(runPga(QStringList{"apply", file, "--objective", "memeff", "-o", after} + arguments).status, 0);
        const test::Run judged = test::runProgram(toQString(test::sharedPath("tools/same_dataflow")), {before, after});
        QVERIFY2(judged.status == 0, (judged.out + judged.err).c_str());
    }
};

QTEST_GUILESS_MAIN(SameDataflowTest)
#include "tst_same_dataflow.moc"
