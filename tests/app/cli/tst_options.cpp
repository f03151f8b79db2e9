#include "tests/support/cases.h"
#include "tests/support/errors.h"

#include <QJsonArray>

using namespace pga;
using test::numbersCase;
using test::Run;
using test::runOnStockCell;
using test::runPga;

/// What options may look like, and that each result says which it rests on.
class OptionsTest : public QObject {
    Q_OBJECT

private slots:
    void aNameThatNothingHasIsRefused_data()
    {
        QTest::addColumn<QStringList>("call");
        QTest::addColumn<QString>("cause");
        const QString lstm = numbersCase("lstm.onnx");
        QTest::newRow("fixed sizes") << QStringList{"sweep", numbersCase("einsum_lora.pt2"), "--dim", "batch=8"}
                                     << "'batch', since all sizes are fixed";
        QTest::newRow("another name") << QStringList{"sweep", lstm, "--dim", "T=4,b=8"}
                                      << "'b'; those that there are: 'T'";
        QTest::newRow("another loop") << QStringList{"sweep", m_loop, "--dim", "m.trips=8"} << "'l.trips'";
        QTest::newRow("an option") << QStringList{"suite", m_dot, "--vary", "jobs=1,2"}
                                   << "no dimension is named 'jobs'";
        QTest::newRow("in a suite") << QStringList{"suite", m_dot, lstm, "--dim", "T=4", "--dim", "b=8"}
                                    << "those that there are: 'T'";
        QTest::newRow("a tensor") << QStringList{"suite", m_dot, "--skip", "nothing"} << "'nothing'";
    }

    void aNameThatNothingHasIsRefused()
    {
        QFETCH(QStringList, call);
        QFETCH(QString, cause);
        const Run run = runOnStockCell(call);
        QCOMPARE(run.status, 2);
        VERIFY_CONTAINS(run.err, cause.toStdString());
    }

    void anOptionForAnotherFormatIsNotShownAsApplied()
    {
        const QJsonObject report =
            runPga({"profile", numbersCase("last_token_logits.hlo"), "--dim", "N=1", "--json"}).json();
        QVERIFY(report["settings"]["dim"].toObject().empty());
        QCOMPARE(report["warnings"][0], "--dim does not apply to HLO text, and is ignored");
    }

    void aCommaThatMayBeInANumberIsRefused()
    {
        for (const char* option : {"--levels=10,240", "--thresholds=2,05"}) {
            const Run run = runPga({"sweep", m_dot, option});
            QCOMPARE(run.status, 2);
            VERIFY_CONTAINS(run.err, "ambiguous");
        }
        QCOMPARE(runPga({"sweep", m_dot, "--levels=10, 240", "--thresholds=2,3", "--json"})
                     .json()
                     .value("cells")
                     .toArray()
                     .size(),
                 4);
    }

    void aSpellingChangesNothing_data()
    {
        QTest::addColumn<QString>("loose");
        QTest::addColumn<QString>("exact");
        for (const auto& [loose, exact] : {std::pair("--target=TRN2", "--target=trn2"),
                                           {"--target=trainium2", "--target=trn2"},
                                           {"--target=trn2.48xlarge", "--target=trn2"},
                                           {"--dtype=BF16", "--dtype=bf16"},
                                           {"--budget=10k", "--budget=10240"},
                                           {"--dim=trips = 4", "--dim=trips=4"},
                                           {"--pin=(2560, 1.05)", "--pin=2560,1.05"}})
            QTest::newRow(loose) << loose << exact;
    }

    void aSpellingChangesNothing()
    {
        QFETCH(QString, loose);
        QFETCH(QString, exact);
        const Run run = runOnStockCell({"compare", m_loop, "--json", loose});
        QVERIFY2(run.status == 0, run.err.c_str());
        QCOMPARE(run.out, runOnStockCell({"compare", m_loop, "--json", exact}).out);
        QVERIFY(run.out != runOnStockCell({"compare", m_loop, "--json"}).out);
    }

    void everyResultStatesItsSettingsAndWarnings_data()
    {
        QTest::addColumn<QStringList>("command");
        const QString out = "--output=" + m_folder.filePath("out.json");
        for (const QStringList& command : {QStringList{"sweep"},
                                           {"suite"},
                                           {"explain"},
                                           {"inspect"},
                                           {"code"},
                                           {"compare"},
                                           {"tune", "--evaluations=2"},
                                           {"trace", out},
                                           {"apply", out}})
            QTest::newRow(qPrintable(command[0])) << command;
    }

    void everyResultStatesItsSettingsAndWarnings()
    {
        QFETCH(QStringList, command);
        command += {m_loop, "--budget=3000", "--schedule=3"};
        const std::string text = runOnStockCell(command).out;
        VERIFY_CONTAINS(text, "--budget 3000");
        VERIFY_CONTAINS(text, "--schedule 3");
        const QJsonObject report = runOnStockCell(command << "--json").json();
        QCOMPARE(report["settings"]["budget"], 3000);
        QCOMPARE(report["settings"]["schedule"], 3);
        VERIFY_CONTAINS(report["warnings"][0].toString().toStdString(), warning);
    }

    void warningsGoIntoWhatIsSaved()
    {
        VERIFY_CONTAINS(runOnStockCell({"sweep", m_loop, "--record=-"}).out, warning);
        VERIFY_CONTAINS(runOnStockCell({"suite", m_loop, "--csv=-"}).out, warning);
        VERIFY_CONTAINS(runOnStockCell({"trace", m_loop, "--output=-"}).out, warning);
        const QStringList suite{"suite", m_loop, "--json", "--records", m_folder.filePath("records")};
        runOnStockCell(suite);
        const Run resumed = runOnStockCell(suite);
        VERIFY_CONTAINS(resumed.err, "1 from records");
        VERIFY_CONTAINS(resumed.out, warning);
    }

private:
    static constexpr auto warning = "the loop's trip count depends on data";

    test::Workspace m_folder;
    QString m_dot = numbersCase("unused_dot.mlir");
    QString m_loop = numbersCase("early_exit_128.hlo");
};

QTEST_GUILESS_MAIN(OptionsTest)
#include "tst_options.moc"
