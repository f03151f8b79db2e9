#include "core/readers/bir/bir_writer.h"
#include "tests/support/errors.h"
#include "tests/support/program.h"
#include "tests/support/sketch.h"

#include <QCryptographicHash>
#include <QDir>
#include <QJsonArray>
#include <QJsonDocument>

using namespace pga;
using test::Run;
using test::runPga;

namespace {

std::string sha256Of(const std::string& content)
{
    return QCryptographicHash::hash(QByteArray::fromStdString(content), QCryptographicHash::Sha256)
        .toHex()
        .toStdString();
}

} // namespace

class RecordsTest : public QObject {
    Q_OBJECT

private slots:
    void initTestCase() { QCOMPARE(runPga({"sweep", m_file, "--record", m_record}).status, 0); }

    void theBytesDependOnNothingButTheInputs()
    {
        const test::Workspace elsewhere;
        const QString copy = elsewhere.write("другой.bin", m_folder.read("layers.json"));
        const Run run = runPga({"sweep", copy, "--jobs", "5", "--record", "-"}, {},
                               {"TZ=Asia/Tokyo", "LC_ALL=de_DE.UTF-8", "QT_HASH_SEED=7"});
        QCOMPARE(run.out, m_folder.read("run.json"));
        QCOMPARE(runPga({"sweep", m_file, "--reference", "--record", "-"}).out, run.out);
        VERIFY_CONTAINS(run.out, sha256Of(m_folder.read("layers.json")));
    }

    void checkAnswersWithItsStatus()
    {
        QCOMPARE(runPga({"check", m_record, m_file}).status, 0);
        const Run other = runPga({"check", m_record, m_other});
        QCOMPARE(other.status, 1);
        VERIFY_CONTAINS(other.out, "input");
        QCOMPARE(runPga({"check", m_file, m_file}).status, 2);
    }

    void applyWritesTheRecordedBytes()
    {
        const Run applied = runPga({"apply", m_file, "--record", m_record, "-o", "-"});
        QCOMPARE(applied.out, runPga({"apply", m_file, "-o", "-"}).out);
        VERIFY_CONTAINS(m_folder.read("run.json"), sha256Of(applied.out));

        const QString output = m_folder.filePath("refused.json");
        QCOMPARE(runPga({"apply", m_other, "--record", m_record, "-o", output}).status, 2);
        QCOMPARE(runPga({"apply", m_file, "--record", m_record, "--target", "trn2", "-o", output}).status, 2);
        QVERIFY(!QFile::exists(output));
    }

    void foldersGiveTheGeometricMeanAndTheWorst()
    {
        const test::Workspace before;
        const test::Workspace after;
        before.write("same.json", m_folder.read("run.json"));
        after.write("same.json", m_folder.read("run.json"));
        const auto bestCycles = [&](const QStringList& options) {
            return runPga(QStringList{"sweep", m_file, "--json"} + options).json().value("best")["cycles"].toDouble();
        };
        const double ratio = bestCycles({"--skip", "t", "--record", after.filePath("slower.json")})
            / bestCycles({"--record", before.filePath("slower.json")});

        const Run diff = runPga({"diff", before.path(), after.path(), "--json"});
        QCOMPARE(diff.status, 1);
        QCOMPARE_LT(std::abs(diff.json().value("geometric_mean").toDouble() - std::sqrt(ratio)), 1e-6);
        VERIFY_CONTAINS(runPga({"diff", before.path(), after.path()}).out, "slower.json");
        QCOMPARE(runPga({"diff", before.path(), after.path(), "--tolerance", "500"}).status, 0);
        QCOMPARE(runPga({"diff", before.path(), before.path()}).status, 0);
    }

    void schedulesAreLabelledAndChecked()
    {
        const QString record = m_folder.filePath("schedules.json");
        VERIFY_CONTAINS(runPga({"sweep", m_file, "--schedules", "3", "--record", record}).out,
                        "not a confidence interval");
        QCOMPARE(runPga({"check", record, m_file}).status, 0);
    }

    /// A limit on file size stands in for a full disk.
    void aFullDiskLeavesTheOldFile()
    {
        for (const QStringList& command : {QStringList{"sweep", "--record"}, {"apply", "-o"}, {"trace", "-o"}}) {
            const test::Workspace folder;
            const QString path = folder.write("out.json", "old");
            const Run run = test::runInShell(R"(ulimit -f 1; exec "$@")", "sh",
                                             {test::pgaPath(), command[0], m_file, command[1], path});
            QCOMPARE(run.status, 2);
            VERIFY_CONTAINS(run.err, "out.json");
            QCOMPARE(folder.read("out.json"), "old");
            QCOMPARE(QDir(folder.path()).entryList(QDir::Files | QDir::Hidden), QStringList{"out.json"});
        }
    }

private:
    test::Workspace m_folder;
    QString m_file = m_folder.write("layers.json", birText(*test::twoLayers(12, 512, 8)));
    QString m_other = m_folder.write("other.json", birText(*test::twoLayers(11, 512, 8)));
    QString m_record = m_folder.filePath("run.json");
};

QTEST_GUILESS_MAIN(RecordsTest)
#include "tst_records.moc"
