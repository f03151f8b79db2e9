#include "core/base/support/files.h"
#include "tests/fuzz/harness.h"
#include "tests/support/paths.h"

#include <QTest>

using namespace pga;

class FindingsTest : public QObject {
    Q_OBJECT

private slots:
    /// Seeds that are refused would lead the fuzzer nowhere.
    void seedsOpen()
    {
        for (const char* seed : {"tests/fuzz/seeds/loops.json", "tests/fuzz/seeds/operators.hlo",
                                 "tests/fuzz/seeds/located.mlir", "tests/fuzz/seeds/program.pt2.json"})
            QCOMPARE(test::exercise(readFile(test::sourcePath(seed))), "");
    }

    /// Each once crashed, hung or overflowed. The sanitized build sees the faults that this one may not.
    void findingsEndInAScoreOrAnError_data()
    {
        QTest::addColumn<QString>("path");
        for (const auto& entry : std::filesystem::directory_iterator(test::sourcePath("tests/fuzz/findings")))
            QTest::newRow(entry.path().filename().c_str()) << entry.path().c_str();
    }

    void findingsEndInAScoreOrAnError()
    {
        QFETCH(QString, path);
        QVERIFY_THROWS_NO_EXCEPTION(test::exercise(readFile(path.toStdString())));
    }
};

QTEST_APPLESS_MAIN(FindingsTest)
#include "tst_findings.moc"
