#include "core/base/support/files.h"
#include "core/explore/record/record_file.h"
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

/// Whether `now` has all the values of `saved`, at the same places. It may have more keys.
bool holdsAll(const QJsonValue& now, const QJsonValue& saved)
{
    if (saved.isArray()) {
        const QJsonArray earlier = saved.toArray();
        const QJsonArray later = now.toArray();
        return now.isArray() && std::ranges::equal(later, earlier, holdsAll);
    }
    const QJsonObject object = saved.toObject();
    return saved.isObject()
        ? std::ranges::all_of(object.keys(), [&](const QString& key) { return holdsAll(now[key], object[key]); })
        : now == saved;
}

QJsonObject jsonOf(std::string text)
{
    return Run{.out = std::move(text)}.json();
}

void addRecords()
{
    QTest::addColumn<QString>("release");
    QTest::addColumn<QString>("record");
    QTest::addColumn<QString>("inputs");
    const auto add = [](const char* release, const char* record, const char* inputs) {
        QTest::addRow("%s/%s", release, record) << release << QString(record) + ".record.json" << inputs;
    };
    add("0.1.0", "built_in", "model.hlo");
    add("0.1.0", "mlp", "mlp.hlo");
    add("0.1.0", "user_target", "model.hlo --target user_target.json");
    add("0.1.0", "infeasible", "model.hlo --target tiny_target.json");
    add("1bbd328", "whole", "rows.mlir --target user_target.json");
    add("1bbd328", "parts", "layers.hlo");
    add("1bbd328", "part", "layers.hlo");
    add("1bbd328", "suite/layers.hlo@arg0.0=512", "layers.hlo");
    add("1bbd328", "suite/rows.mlir@arg0.0=1024", "rows.mlir");
}

} // namespace

/// What users saved with each release, and what their scripts rely on. See README.md beside this file.
class ReleaseTest : public QObject {
    Q_OBJECT

private slots:
    void initTestCase()
    {
        std::filesystem::copy(test::sourcePath("tests/release"), m_folder.path().toStdString(),
                              std::filesystem::copy_options::recursive);
        init();
        QVERIFY(QDir().mkdir("old") && QFile::copy("built_in.record.json", "old/run.json"));
        QVERIFY(QDir().mkdir("new") && QFile::copy("user_target.record.json", "new/run.json"));
    }

    void init() { enter("0.1.0"); }

    void aRecordOpensWhole_data() { addRecords(); }

    void aRecordOpensWhole()
    {
        QFETCH(QString, release);
        QFETCH(QString, record);
        enter(release);
        QJsonObject saved = jsonOf(readFile(record.toStdString()));
        QJsonObject upgraded = jsonOf(recordText(readRecord(record.toStdString())));
        QCOMPARE_LT(saved.take("format_version").toInt(), upgraded["format_version"].toInt());
        for (const QString& key : saved.keys())
            QVERIFY2(holdsAll(upgraded.value(key), saved.value(key)), qPrintable(key));
    }

    void aRecordAgreesOrTheEngineChanged_data() { addRecords(); }

    void aRecordAgreesOrTheEngineChanged()
    {
        QFETCH(QString, release);
        QFETCH(QString, record);
        QFETCH(QString, inputs);
        enter(release);
        const Run run = runPga(QStringList{"check", "--json", record} + inputs.split(' '));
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
        QCOMPARE(runPga({"sweep", "model.hlo", "--target", reworded, "--record", "-"}).out, readFile("now.json"));
        QCOMPARE(runPga({"apply", "model.hlo", "--target", reworded, "--record", "now.json", "-o", "-"}).status, 0);
    }

    void anotherValueIsStillNoticed()
    {
        const QString faster = userTargetWith("20000", "10000");
        QCOMPARE(verdictOn("built_in.record.json", "trn2"), "target differs");
        QCOMPARE(runPga({"sweep", "model.hlo", "--target", "user_target.json", "--record", "now.json"}).status, 0);
        QCOMPARE(verdictOn("now.json", faster), "target differs");

        // A record of format 1 has only the hash of the target's text, so the value shows in the results.
        const auto checkOn = [](const QString& target) {
            return runPga({"check", "user_target.record.json", "model.hlo", "--target", target}).out;
        };
        VERIFY_CONTAINS(checkOn(faster), "launch_cycles 20000 -> 10000");
        VERIFY_CONTAINS(checkOn(faster), "the target's file has changed too");
        QVERIFY(checkOn("user_target.json").find("has changed too") == std::string::npos);
    }

    /// Today's scores are put into a record of an older engine, so that it agrees until one of them is changed.
    void otherResultsAreBlamedOnTheEngine()
    {
        const QString reworded = userTargetWith("half of trn1's", "Half of trn1's.");
        for (const auto& [name, target] :
             {std::pair("built_in", QString("trn1")), {"user_target", "user_target.json"}, {"user_target", reworded}}) {
            Record record = parseRecord(runPga({"sweep", "model.hlo", "--target", target, "--record", "-"}).out);
            const Record older = readRecord(std::string(name) + ".record.json");
            record.target = older.target;
            record.modelVersion = older.modelVersion;
            QCOMPARE(verdictOn(m_folder.write("older.json", recordText(record)), target), "agrees");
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
        for (const char* release : {"1bbd328", "0.1.0"}) {
            enter(release);
            QCOMPARE(runPga({"lower", "applied.bir.json", "-o", "-"}).json(), jsonOf(readFile("applied.bir.json")));
        }
        const QJsonObject score = runPga({"profile", "applied.bir.json", "--json"}).json();
        QCOMPARE(score["module"]["macs"].toInt(), 2 * 256 * 128 * 256);
        QCOMPARE_GT(score["approximated_cycles"].toInt(), 0);
    }

    void aCallKeepsItsStatusAndKeys_data()
    {
        QTest::addColumn<QString>("release");
        QTest::addColumn<QJsonObject>("call");
        for (const QString release : {"0.1.0", "1bbd328"}) {
            const QJsonArray calls =
                QJsonDocument::fromJson(QByteArray::fromStdString(m_folder.read(release + "/calls.json"))).array();
            QVERIFY(!calls.empty());
            for (const auto& call : calls)
                QTest::newRow(qPrintable(release + ": " + call[u"arguments"].toString())) << release << call.toObject();
        }
    }

    void aCallKeepsItsStatusAndKeys()
    {
        QFETCH(QString, release);
        QFETCH(const QJsonObject, call);
        enter(release);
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
    void enter(const QString& release) const { QVERIFY(QDir::setCurrent(m_folder.filePath(release))); }

    QString userTargetWith(const char* from, const char* to) const
    {
        return m_folder.write("edited.json",
                              QByteArray::fromStdString(readFile("user_target.json")).replace(from, to).toStdString());
    }

    static QString verdictOn(const QString& record, const QString& target)
    {
        return runPga({"check", record, "model.hlo", "--target", target, "--json"}).json().value("verdict").toString();
    }

    test::Workspace m_folder;
};

QTEST_GUILESS_MAIN(ReleaseTest)
#include "tst_release.moc"
