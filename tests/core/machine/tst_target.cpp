#include "core/base/support/files.h"
#include "core/machine/target/target.h"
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
            QVERIFY(loadTarget(name).warnings.empty()); // They are the defaults, so each sets every constant.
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

    void onlyNameArchAndValuesMakeItsIdentity()
    {
        const auto identityWith = [](const char* from, const char* to) {
            return parseTarget(fileOf("trn1").replace(from, to).toStdString()).identity;
        };
        const std::string identity = loadTarget("trn1").identity;
        QCOMPARE(identityWith(R"(guides/architecture")", R"(guides/architecture.")"), identity);
        QCOMPARE(identityWith(R"({"value": 8, "unit": "banks")", R"({"value": 8.0, "note": "eight")"), identity);
        QCOMPARE_NE(identityWith(R"("value": 8,)", R"("value": 9,)"), identity);
        QCOMPARE_NE(identityWith(R"("sunda")", R"("gen3")"), identity);
        QCOMPARE_NE(identityWith(R"("trn1")", R"("mine")"), identity);
    }

    /// As when a later release has added constants. Its identity must then be what it was before.
    void aMissingConstantTakesAStatedDefault()
    {
        const Target target =
            parseTarget(R"({"format": 1, "name": "mine", "arch": "gen3", "constants": {"psum_banks": 4}})");
        const Target trn2 = loadTarget("trn2");
        QCOMPARE(target.psumBanks, 4);
        QCOMPARE(target.sbufBytes, trn2.sbufBytes);
        QCOMPARE(target.warnings.front(),
                 "the target does not set 'sbuf_usable', so it is " + std::to_string(trn2.sbufBytes.value)
                     + ", as on trn2");
        QCOMPARE(target.identity, R"({"arch":"gen3","constants":{"psum_banks":4},"name":"mine"})");
        QCOMPARE(parseTarget(R"({"format": 1, "name": "mine", "constants": {}})").sbufBytes,
                 loadTarget("trn1").sbufBytes);
    }
};

QTEST_APPLESS_MAIN(TargetTest)
#include "tst_target.moc"
