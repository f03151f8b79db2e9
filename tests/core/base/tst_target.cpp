#include "core/base/support/files.h"
#include "core/base/target/target.h"
#include "tests/support/errors.h"
#include "tests/support/paths.h"

#include <QJsonDocument>
#include <QJsonObject>

using namespace pga;

namespace {

QByteArray fileOf(const std::string& name)
{
    return QByteArray::fromStdString(readFile(test::sourcePath("resources/targets/" + name + ".json")));
}

} // namespace

class TargetTest : public QObject {
    Q_OBJECT

private slots:
    void everyConstantHasAUnitAndASourceAndFewAreFitted()
    {
        for (const std::string& name : builtinTargetNames()) {
            const QJsonObject constants = QJsonDocument::fromJson(fileOf(name))["constants"].toObject();
            QVERIFY(!constants.isEmpty());
            int fitted = 0;
            for (const QString& key : constants.keys()) {
                const QJsonValue constant = constants[key];
                QVERIFY2(!constant["unit"].toString().isEmpty(), qPrintable(key));
                QVERIFY2(constant["fitted"].toBool() || !constant["source"].toString().isEmpty(), qPrintable(key));
                fitted += constant["fitted"].toBool() ? 1 : 0;
            }
            QCOMPARE_LE(fitted, 6);
        }
    }

    void anArchPicksItsTarget()
    {
        QCOMPARE(targetForArch("").name, "trn1");
        QCOMPARE(targetForArch("sunda").name, "trn1");
        QCOMPARE(targetForArch("gen3").name, "trn2");
        QCOMPARE(targetForArch("core_v4").name, "trn3");
        VERIFY_CONTAINS(test::messageOf([] { targetForArch("abacus"); }), "abacus");
    }

    void howAFileWasSavedChangesNothing()
    {
        const QByteArray windows = "\xEF\xBB\xBF" + fileOf("trn2").replace("\n", "\r\n\t");
        QVERIFY(parseTarget(windows.toStdString()) == loadTarget("trn2"));
        QVERIFY(parseTarget(QJsonDocument::fromJson(fileOf("trn2")).toJson().toStdString()) == loadTarget("trn2"));
    }

    void aBadConstantIsNamed_data()
    {
        QTest::addColumn<QByteArray>("replacement");
        QTest::newRow("zero") << QByteArray(R"("dma_engines": {"value": 0)");
        QTest::newRow("huge") << QByteArray(R"("dma_engines": {"value": 9000000000000000000)");
        QTest::newRow("text") << QByteArray(R"("dma_engines": {"value": "many")");
        QTest::newRow("misspelt") << QByteArray(R"("dma_enginess": {"value": 16)");
    }

    void aBadConstantIsNamed()
    {
        QFETCH(QByteArray, replacement);
        const QByteArray text = fileOf("trn1").replace(R"("dma_engines": {"value": 16)", replacement);
        VERIFY_CONTAINS(test::messageOf([&] { parseTarget(text.toStdString()); }), "constant 'dma_engines");
    }
};

QTEST_APPLESS_MAIN(TargetTest)
#include "tst_target.moc"
