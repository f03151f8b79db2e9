#include "tests/support/errors.h"
#include "tests/support/program.h"
#include "tests/support/samples.h"

#include <QJsonArray>
#include <QJsonDocument>
#include <QRegularExpression>

using namespace pga;
using test::runPga;

namespace {

QString denseWith(const char* from, const char* to)
{
    return QString(test::denseModel).replace(from, to);
}

/// It needs no other file, and nothing in it can run.
bool standsAlone(const std::string& page)
{
    const QRegularExpression outside(R"(<(script|img|link|iframe|object|a)\b|url\(|@import|https?:)");
    return page.starts_with("<!DOCTYPE html>") && page.ends_with("</html>\n")
        && !QString::fromStdString(page).contains(outside);
}

} // namespace

/// One page to send, and the diff that names what got slower.
class PagesTest : public QObject {
    Q_OBJECT

private slots:
    void aSweepsPageHasAllThatMatters()
    {
        const test::Run run = runPga({"report", m_dense, "-o", m_folder.filePath("dense.html")});
        QCOMPARE(run.status, 0);
        const std::string page = m_folder.read("dense.html");
        QVERIFY(standsAlone(page));
        const QJsonObject remedy = runPga({"inspect", m_dense, "--json"}).json().value("remedies")[0].toObject();
        QVERIFY(run.out.starts_with(remedy["text"].toString().toStdString()));
        for (const char* part : {"times as fast", "--target trn1", "What could be saved", "Float32 matmuls", "memeff",
                                 "block/up/dot", "<svg", "--budget", "The tiling is this tool"})
            VERIFY_CONTAINS(page, part);
        QVERIFY(page.find(m_folder.path().toStdString()) == std::string::npos);
    }

    void namesStayText()
    {
        const std::string model = denseWith("block/up", "<script>alert(1)</script>'><img src=x>").toStdString();
        const QString file = m_folder.write("<img src=y>.hlo", model);
        const QString record = m_folder.filePath("<script>.json");
        QCOMPARE(runPga({"sweep", file, "--record", record}).status, 0);
        for (const QStringList& paths :
             {QStringList{file}, {record}, {file, m_dense}, {m_dense, "--against", record}}) {
            const std::string page = runPga(QStringList{"report", "-o", "-"} + paths).out;
            QVERIFY2(standsAlone(page), qPrintable(paths.join(' ')));
            VERIFY_CONTAINS(page, "&#60;");
        }
    }

    void aDiffNamesTheOperatorItsCauseAndItsEngine()
    {
        // The second product gets four times its columns.
        const QString wider = m_folder.write("wider.hlo", denseWith("256]", "1024]").toStdString());
        const QString before = m_folder.filePath("before.json");
        const QString after = m_folder.filePath("after.json");
        runPga({"sweep", m_dense, "--record", before});
        runPga({"sweep", wider, "--record", after});
        const QJsonObject diff = runPga({"diff", before, after, "--json"}).json();
        QCOMPARE(diff["operators"][0]["name"], "block/down/dot");
        QCOMPARE(diff["operators"][0]["cause"], "float32_matmuls");
        QCOMPARE(diff["operators"][0]["lane"], "Tensor");
        for (const char* list : {"operators", "causes", "lanes"}) {
            qint64 growth = 0;
            for (const auto& change : diff[list].toArray())
                growth += change.toObject()["cycles_b"].toInteger() - change.toObject()["cycles_a"].toInteger();
            QCOMPARE(growth, diff["best"]["b"]["cycles"].toInteger() - diff["best"]["a"]["cycles"].toInteger());
        }
        VERIFY_CONTAINS(runPga({"diff", before, after}).out, "block/down/dot slowed down most");
        VERIFY_CONTAINS(runPga({"diff", after, before}).out, "block/down/dot sped up most");
        const std::string page = runPga({"report", after, "--against", before, "-o", "-"}).out;
        VERIFY_CONTAINS(page, "more cycles than before.json");
        VERIFY_CONTAINS(page, "block/down/dot slowed down most");
    }

    void aRecordWhoseOperatorsOutlastTheRunIsDamaged()
    {
        QJsonObject record =
            QJsonDocument::fromJson(QByteArray::fromStdString(runPga({"sweep", m_dense, "--record", "-"}).out))
                .object();
        QJsonArray operators = record["operators"].toArray();
        operators.append(operators[0]);
        record["operators"] = operators;
        const QString file = m_folder.write("damaged.json", QJsonDocument(record).toJson().toStdString());
        const test::Run run = runPga({"diff", file, file});
        QCOMPARE(run.status, 2);
        VERIFY_CONTAINS(run.err, "].cycles: the record is damaged");
    }

    void noInputIsReplaced()
    {
        const QString record = m_folder.filePath("kept.json");
        runPga({"sweep", m_dense, "--record", record});
        const std::string kept = m_folder.read("kept.json");
        QCOMPARE(runPga({"report", m_dense, "-o", m_dense}).status, 2);
        QCOMPARE(runPga({"report", m_dense, "-o", record}).status, 2);
        QCOMPARE(runPga({"report", m_dense, record, "-o", m_dense}).status, 2);
        QCOMPARE(m_folder.read("dense.hlo"), test::denseModel);
        QCOMPARE(m_folder.read("kept.json"), kept);
    }

    void withNothingFeasibleThePageSaysSo()
    {
        const test::Run run = runPga({"report", m_dense, "--set", "sbuf_usable=8", "-o", "-"});
        QCOMPARE(run.status, 1);
        VERIFY_CONTAINS(run.out, "No cell is feasible");
    }

private:
    test::Workspace m_folder;
    QString m_dense = m_folder.write("dense.hlo", test::denseModel);
};

QTEST_GUILESS_MAIN(PagesTest)
#include "tst_pages.moc"
