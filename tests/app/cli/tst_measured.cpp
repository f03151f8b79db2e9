#include "tests/support/errors.h"
#include "tests/support/paths.h"
#include "tests/support/program.h"
#include "tests/support/samples.h"

#include <QJsonArray>

using namespace pga;

/// `pga compare --measured`.
class MeasuredTest : public QObject {
    Q_OBJECT

private slots:
    void setsTheProfileBesideTheCellOnItsTarget()
    {
        const QString profile = m_folder.write("profile.json", test::deviceProfile);
        const QJsonObject report = compareWith(profile, {"--json"}).json();
        const QJsonObject measured = report["measured"].toObject();
        QCOMPARE(measured["time_us"].toDouble(), 12.0);
        QCOMPARE(measured["hbm_bytes"].toInt(), 3500);
        QCOMPARE(measured["cycles"].toInt(), 2500);
        QList<int> busy;
        for (const QJsonValueRef lane : measured["lanes"].toArray())
            busy << lane.toObject().value("busy_cycles").toInt();
        QCOMPARE(busy, QList<int>({600, 400, 0, 0, 500, 800}));
        QCOMPARE(report["simulated"]["cycles"],
                 test::runPga({"profile", m_model, "--target=trn2", "--json"}).json().value("cycles"));

        const std::string text = compareWith(profile, {"--target=trn1"}).out;
        VERIFY_CONTAINS(text, "measured   Tensor");
        VERIFY_CONTAINS(test::runPga({"sweep", profile}).err, "this is a device profile");
        VERIFY_CONTAINS(text, "The profile is from trn2.3xlarge, but the cell is simulated on trn1.");
    }

    void aProfileOfAnotherProgramIsNoErrorOfTheSimulation_data()
    {
        // The model's inputs and result are 13,107,200 bytes, and its 1.3 billion MACs in float32 take over 100 µs.
        QTest::addColumn<int>("bytes");
        QTest::addColumn<int>("lastPacket");
        QTest::addColumn<QString>("reason");
        QTest::newRow("plausible") << 20'000'000 << 250'000 << "";
        QTest::newRow("only slow") << 20'000'000 << 9'000'000 << "";
        QTest::newRow("too few bytes") << 3000 << 250'000 << "and this one needs 12.5 MiB";
        QTest::newRow("too soon done") << 20'000'000 << 3100 << "and this one's matmuls need";
        QTest::newRow("far larger") << 2'000'000'000 << 9'000'000 << "it moves 1.86 GiB";
    }

    void aProfileOfAnotherProgramIsNoErrorOfTheSimulation()
    {
        QFETCH(int, bytes);
        QFETCH(int, lastPacket);
        QFETCH(QString, reason);
        const QString profile = QString(test::deviceProfile)
                                    .replace("3000", QString::number(bytes))
                                    .replace("3100", QString::number(lastPacket));
        const QString text = test::toQString(compareWith(m_folder.write("other.json", profile.toStdString())).out);
        QCOMPARE(text.contains("The profile is of another program"), !reason.isEmpty());
        QCOMPARE(text.contains('%'), reason.isEmpty());
        VERIFY_CONTAINS(text.toStdString(), reason.toStdString());
    }

    void aTraceOfAnotherNeffIsKnownByItsIdentifier()
    {
        SKIP_WITHOUT_SHARED("measured/traces/attention_fused_bf16.neff");
        const auto traced = [](const std::string& name) {
            return test::toQString(test::sharedPath("measured/traces/" + name));
        };
        const auto textFor = [&](const std::string& trace) {
            return test::runPga({"compare", traced("attention_fused_bf16.neff"), "--measured", traced(trace)}).out;
        };
        QCOMPARE(textFor("attention_fused_bf16.ntff").find("another"), std::string::npos);
        VERIFY_CONTAINS(textFor("attention_unfused_bf16.ntff"), "it was measured on another NEFF");
    }

    void aProfileThatCannotBeComparedSaysWhy_data()
    {
        QTest::addColumn<QString>("from");
        QTest::addColumn<QString>("to");
        QTest::addColumn<QString>("message");
        QTest::newRow("simulated") << "false" << "true" << "was simulated, not measured";
        QTest::newRow("two cores") << "DRAIN" << "COPY" << "2 cores do work in this profile (sg00, sg01)";
        QTest::newRow("no time") << R"("timestamp": 2600,)" << ""
                                 << "instruction[3].timestamp: this should be a number";
        QTest::newRow("negative") << R"("duration": 300)" << R"("duration": -3)" << "dma[1].duration";
        QTest::newRow("endless") << "1.2e-5" << "1e300" << "summary[0].total_time";
        QTest::newRow("no table") << R"("instruction": [)" << R"("other": [)" << "not a whole device profile";
        QTest::newRow("cut off") << "}]\n}" << "" << "line ";
    }

    void aProfileThatCannotBeComparedSaysWhy()
    {
        QFETCH(QString, from);
        QFETCH(QString, to);
        QFETCH(QString, message);
        const test::Run run =
            compareWith(m_folder.write("bad.json", QString(test::deviceProfile).replace(from, to).toStdString()));
        QCOMPARE(run.status, 2);
        VERIFY_CONTAINS(run.err, "bad.json: ");
        VERIFY_CONTAINS(run.err, message.toStdString());
    }

    void aRealTraceGivesItsOwnSummary()
    {
        SKIP_WITHOUT_SHARED("measured/profiles/fused_fp32_s512.json.gz");
        const QJsonObject report =
            compareWith(test::toQString(test::sharedPath("measured/profiles/fused_fp32_s512.json.gz")), {"--json"})
                .json();
        // As Python reads them from the file.
        QCOMPARE(report["measured"]["time_us"].toDouble(), 38.091607);
        QCOMPARE(report["measured"]["hbm_bytes"].toInt(), 851968 + 262144);
        QCOMPARE(report["measured"]["cycles"].toInt(), 36017 - 13289);
    }

private:
    test::Run compareWith(const QString& profile, const QStringList& more = {}) const
    {
        return test::runPga(QStringList{"compare", m_model, "--baseline", "--measured", profile} + more);
    }

    test::Workspace m_folder;
    QString m_model = m_folder.write("dense.hlo", test::denseModel);
};

QTEST_GUILESS_MAIN(MeasuredTest)
#include "tst_measured.moc"
