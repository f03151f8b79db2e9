#include "core/explore/record/record_file.h"
#include "tests/support/cases.h"
#include "tests/support/paths.h"
#include "tests/support/program.h"

#include <QDir>
#include <QTest>

using namespace pga;
using test::runPga;
using test::toQString;

/// A record of each example on each built-in target. These catch change, not error: no score, decision or applied byte
/// may move while engineModelVersion stands. With PGA_RENEW_GOLDEN set, as `./run golden` does, they are written anew.
class GoldenTest : public QObject {
    Q_OBJECT

private slots:
    void nothingMovesWhileTheModelVersionStands_data()
    {
        QTest::addColumn<QString>("example");
        QTest::addColumn<QString>("target");
        for (const QFileInfo& example :
             QDir(toQString(test::sourcePath("resources/examples"))).entryInfoList(QDir::Files)) {
            for (const std::string& target : builtinTargetNames()) {
                QTest::addRow("%s.%s.json", qPrintable(example.baseName()), target.c_str())
                    << example.filePath() << QString::fromStdString(target);
            }
        }
    }

    void nothingMovesWhileTheModelVersionStands()
    {
        QFETCH(QString, example);
        QFETCH(QString, target);
        const QString golden = toQString(test::sourcePath("tests/golden") / QTest::currentDataTag());
        const test::Run check = runPga({"check", golden, example, "--json"});
        const QString verdict = check.json().value("verdict").toString();
        QVERIFY2(verdict != "not reproducible" && verdict != "target differs",
                 ("if this is meant, raise engineModelVersion and then run ./run golden\n" + check.out).c_str());

        if (qEnvironmentVariableIsSet("PGA_RENEW_GOLDEN")) {
            const QStringList sweep{"sweep", example, "--target", target, "--record", golden};
            QCOMPARE(runPga(sweep + test::argumentsOfExample(example)).status, 0);
            return;
        }
        QVERIFY2(verdict == "agrees", ("run ./run golden\n" + check.out + check.err).c_str());
        QVERIFY2(readRecord(golden.toStdString()).modelVersion == engineModelVersion, "run ./run golden");
    }
};

QTEST_GUILESS_MAIN(GoldenTest)
#include "tst_golden.moc"
