#include "core/output/record/record_file.h"
#include "tests/support/errors.h"
#include "tests/support/paths.h"
#include "tests/support/program.h"

#include <QDir>
#include <QJsonArray>
#include <QJsonDocument>
#include <QTest>

using namespace pga;
using test::Run;
using test::runPga;

namespace {

/// Whether a value of this type lies at a path such as "cells[].level". An empty list has no entry to be wrong.
bool hasType(const QJsonValue& value, const QStringList& path, const QString& type)
{
    if (path.empty()) {
        return (type == "number" && value.isDouble()) || (type == "text" && value.isString())
            || (type == "flag" && value.isBool()) || (type == "list" && value.isArray());
    }
    if (path[0] != "[]")
        return hasType(value[path[0]], path.mid(1), type);
    const QJsonArray list = value.toArray();
    // A key may be null in some entries, as `pieces` is for a tensor that was refused before grouping.
    bool isFound = value.isArray() && list.empty();
    for (const auto& entry : list)
        isFound = isFound || hasType(entry, path.mid(1), type);
    return isFound;
}

void addRecords()
{
    QTest::addColumn<QString>("record");
    QTest::addColumn<QStringList>("inputs");
    QTest::newRow("built in") << "built_in.record.json" << QStringList{"model.hlo"};
    QTest::newRow("with plans") << "mlp.record.json" << QStringList{"mlp.hlo"};
    QTest::newRow("user's") << "user_target.record.json" << QStringList{"model.hlo", "--target", "user_target.json"};
    QTest::newRow("infeasible") << "infeasible.record.json" << QStringList{"model.hlo", "--target", "tiny_target.json"};
}

} // namespace

/// What users saved with release 0.1.0, and what their scripts rely on. See README.md beside this file.
class ReleaseTest : public QObject {
    Q_OBJECT

private slots:
    void initTestCase()
    {
        for (const QFileInfo& file :
             QDir(test::toQString(test::sourcePath("tests/release/0.1.0"))).entryInfoList(QDir::Files))
            QVERIFY(QFile::copy(file.filePath(), m_folder.filePath(file.fileName())));
        QVERIFY(QDir::setCurrent(m_folder.path()));
        QVERIFY(QDir().mkdir("old") && QFile::copy("built_in.record.json", "old/run.json"));
        QVERIFY(QDir().mkdir("new") && QFile::copy("user_target.record.json", "new/run.json"));
    }

    void aRecordOpensWhole_data() { addRecords(); }

    void aRecordOpensWhole()
    {
        QFETCH(QString, record);
        QCOMPARE(recordText(readRecord(record.toStdString())), m_folder.read(record));
    }

    void aRecordAgreesOrTheEngineChanged_data() { addRecords(); }

    void aRecordAgreesOrTheEngineChanged()
    {
        QFETCH(QString, record);
        QFETCH(QStringList, inputs);
        const Run run = runPga(QStringList{"check", "--json", record} + inputs);
        const QString verdict = run.json().value("verdict").toString();
        const bool isOlder = readRecord(record.toStdString()).modelVersion < engineModelVersion;
        QVERIFY2(verdict == "agrees" || (isOlder && verdict == "engine changed"), (run.out + run.err).c_str());
    }

    void proseIsNoPartOfATarget()
    {
        const QString reworded = userTargetWith("half of trn1's", "Half of trn1's.");
        QCOMPARE(verdictOn("user_target.record.json", reworded),
                 verdictOn("user_target.record.json", "user_target.json"));
        QCOMPARE(runPga({"sweep", "model.hlo", "--target", "user_target.json", "--record", "now.json"}).status, 0);
        QCOMPARE(runPga({"sweep", "model.hlo", "--target", reworded, "--record", "-"}).out, m_folder.read("now.json"));
        QCOMPARE(runPga({"apply", "model.hlo", "--target", reworded, "--record", "now.json", "-o", "-"}).status, 0);
    }

    /// A record of format 1 cannot tell a changed value from changed prose, except by the results.
    void anotherValueIsStillNoticed()
    {
        const QString faster = userTargetWith("20000", "10000");
        const bool isOlder = readRecord("user_target.record.json").modelVersion < engineModelVersion;
        QCOMPARE(verdictOn("user_target.record.json", faster), isOlder ? "engine changed" : "target differs");
        QCOMPARE(verdictOn("built_in.record.json", "trn2"), "target differs");
        QCOMPARE(runPga({"sweep", "model.hlo", "--target", "user_target.json", "--record", "now.json"}).status, 0);
        QCOMPARE(verdictOn("now.json", faster), "target differs");
    }

    /// A later engine is played by making the record older, and changing one of its scores.
    void otherResultsAreBlamedOnTheEngine()
    {
        const QString reworded = userTargetWith("half of trn1's", "Half of trn1's.");
        for (const auto& [name, target] :
             {std::pair("built_in", QString("trn1")), {"user_target", "user_target.json"}, {"user_target", reworded}}) {
            Record record = readRecord(std::string(name) + ".record.json");
            record.modelVersion = 0;
            record.result.baseline->cycles += Cycles(1);
            QCOMPARE(verdictOn(m_folder.write("older.json", recordText(record)), target), "engine changed");
        }
        QVERIFY(readRecord("built_in.record.json").target.isBuiltin);
        QVERIFY(!readRecord("user_target.record.json").target.isBuiltin);
    }

    void aUsersTargetOpensWithItsValues()
    {
        const QJsonObject run = runPga({"inspect", "model.hlo", "--target", "user_target.json", "--json"}).json();
        QCOMPARE(run["target"].toString(), "half_sbuf");
        QCOMPARE(run["sbuf"]["capacity"].toInt(), 90112);
        QCOMPARE(qRound(run["time_us"].toDouble() * 1000) - run["cycles"].toInt(), 20000);
    }

    void anAppliedModuleOpensWhole()
    {
        QCOMPARE(test::Run{.out = runPga({"lower", "applied.bir.json", "-o", "-"}).out}.json(),
                 test::Run{.out = m_folder.read("applied.bir.json")}.json());
        const QJsonObject score = runPga({"profile", "applied.bir.json", "--json"}).json();
        QCOMPARE(score["module"]["macs"].toInt(), 2 * 256 * 128 * 256);
        QCOMPARE_GT(score["approximated_cycles"].toInt(), 0);
    }

    void aCallKeepsItsStatusAndKeys_data()
    {
        QTest::addColumn<QJsonObject>("call");
        const QJsonArray calls =
            QJsonDocument::fromJson(QByteArray::fromStdString(m_folder.read("calls.json"))).array();
        QVERIFY(!calls.empty());
        for (const auto& call : calls)
            QTest::newRow(qPrintable(call[u"arguments"].toString())) << call.toObject();
    }

    void aCallKeepsItsStatusAndKeys()
    {
        QFETCH(const QJsonObject, call);
        const Run run = runPga(call["arguments"].toString().split(' '));
        QVERIFY2(run.status == call["status"].toInt(), run.err.c_str());
        const QJsonObject printed = run.json();
        const QJsonObject keys = call["keys"].toObject();
        for (const QString& type : keys.keys()) {
            for (QString path : keys[type].toString().split(' '))
                QVERIFY2(hasType(printed, path.replace("[]", ".[]").split('.'), type), qPrintable(path));
        }
    }

private:
    QString userTargetWith(const char* from, const char* to) const
    {
        return m_folder.write(
            "edited.json",
            QByteArray::fromStdString(m_folder.read("user_target.json")).replace(from, to).toStdString());
    }

    static QString verdictOn(const QString& record, const QString& target)
    {
        return runPga({"check", record, "model.hlo", "--target", target, "--json"}).json().value("verdict").toString();
    }

    test::Workspace m_folder;
};

QTEST_GUILESS_MAIN(ReleaseTest)
#include "tst_release.moc"
