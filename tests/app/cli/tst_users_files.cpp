#include "tests/support/cases.h"
#include "tests/support/errors.h"
#include "tests/support/layered_model.h"

#include <QDir>
#include <QJsonArray>

#include <unistd.h>

using namespace pga;
using test::numbersCase;
using test::Run;
using test::runOnStockCell;
using test::runPga;

namespace {

namespace fs = std::filesystem;

/// Copies one of two models that differ only in a shape, which they keep beside their weights.
QString copyExternal(const test::Workspace& folder, const char* which)
{
    fs::copy(numbersCase("external/").toStdString() + which, folder.path().toStdString(),
             fs::copy_options::recursive | fs::copy_options::overwrite_existing);
    return folder.filePath("model.onnx");
}

QJsonArray modulesOf(const QStringList& arguments)
{
    return runOnStockCell(QStringList{"suite", "--json"} + arguments).json().value("modules").toArray();
}

} // namespace

/// No file of a user's is replaced, mistaken for another, or passed over in silence.
class UsersFilesTest : public QObject {
    Q_OBJECT

private slots:
    void noOutputReplacesAFileOfTheInput_data()
    {
        QTest::addColumn<QString>("command");
        QTest::addColumn<QString>("flag");
        for (const auto& [command, flag] : {std::pair("lower", "-o"),
                                            {"apply", "-o"},
                                            {"trace", "-o"},
                                            {"tune", "-o"},
                                            {"sweep", "--record"},
                                            {"suite", "--csv"}})
            QTest::newRow(command) << command << flag;
    }

    void noOutputReplacesAFileOfTheInput()
    {
        QFETCH(QString, command);
        QFETCH(QString, flag);
        const test::Workspace folder;
        const QString model = copyExternal(folder, "a");
        const std::string weights = folder.read("model.onnx.data");
        const Run run = runPga({command, model, flag, folder.filePath("model.onnx.data")});
        QCOMPARE(run.status, 2);
        VERIFY_CONTAINS(run.err, "would overwrite");
        QVERIFY(folder.read("model.onnx.data") == weights);
    }

    void aModulesIdentityCoversAllThatWasRead()
    {
        const QJsonArray both = modulesOf({numbersCase("external/a"), numbersCase("external/b")});
        QCOMPARE_NE(both[0]["stock_cycles"], both[1]["stock_cycles"]);

        const test::Workspace folder;
        const test::Workspace records;
        const QStringList suite{copyExternal(folder, "a"), "--records", records.path()};
        QCOMPARE(modulesOf(suite).at(0)["stock_cycles"], both[0]["stock_cycles"]);
        runOnStockCell({"sweep", suite[0], "--record", folder.filePath("run.json")});
        copyExternal(folder, "b");
        QCOMPARE(modulesOf(suite).at(0)["stock_cycles"], both[1]["stock_cycles"]);
        QCOMPARE(runPga({"check", folder.filePath("run.json"), suite[0], "--json"}).json().value("verdict"),
                 "input differs");
    }

    void twoSuitesShareAFolderOfRecords()
    {
        const std::array<test::Workspace, 2> models;
        const test::Workspace records;
        for (const char* origin : {"1 swept", "1 from records"}) {
            for (std::size_t index = 0; index < models.size(); ++index) {
                const QString model =
                    models.at(index).write("model.hlo", test::layeredModel(1 + static_cast<int>(index)));
                VERIFY_CONTAINS(runOnStockCell({"suite", model, "--records", records.path()}).err, origin);
            }
        }
        QCOMPARE(modulesOf({records.path()}).size(), 2);
    }

    void aUsersOwnRecordIsKept()
    {
        const test::Workspace folder;
        const test::Workspace records;
        const QString model = folder.write("model.hlo", test::layeredModel(1));
        runOnStockCell(
            {"sweep", model, "--skip=net/layer_0/act", "--record", records.filePath("model.hlo.record.json")});
        const std::string own = records.read("model.hlo.record.json");
        QCOMPARE(modulesOf({model, "--records", records.path()}).size(), 1);
        QCOMPARE(records.read("model.hlo.record.json"), own);
    }

    void aModuleThatChangesLeavesOneRecord()
    {
        const test::Workspace folder;
        const test::Workspace records;
        for (const int layers : {1, 2})
            modulesOf({folder.write("model.hlo", test::layeredModel(layers)), "--records", records.path()});
        QCOMPARE(modulesOf({records.path()}).size(), 1);
    }

    void noOutputReplacesARecordThatWasResumedFrom()
    {
        const test::Workspace records;
        const QStringList suite{"suite", numbersCase("unused_dot.mlir"), "--records", records.path()};
        runOnStockCell(suite);
        const QString name = "unused_dot.mlir.record.json";
        const std::string record = records.read(name);
        QCOMPARE(runOnStockCell(suite + QStringList{"--csv", records.filePath(name)}).status, 2);
        QCOMPARE(records.read(name), record);
    }

    void aLinkedFolderIsFollowedOnce()
    {
        const test::Workspace folder;
        const test::Workspace elsewhere;
        folder.write("a.hlo", test::layeredModel(1));
        elsewhere.write("b.hlo", test::layeredModel(2));
        QVERIFY(QFile::link(elsewhere.path(), folder.filePath("linked")));
        QVERIFY(QFile::link(folder.path(), elsewhere.filePath("back")));
        const QJsonArray modules = modulesOf({folder.path()});
        QCOMPARE(modules.size(), 2);
        QCOMPARE(modules[1]["name"], "linked/b.hlo");
    }

    void whatIsLeftOutIsNamed()
    {
        const test::Workspace folder;
        runOnStockCell(
            {"sweep", folder.write("a.hlo", test::layeredModel(1)), "--record", folder.filePath("run.json")});
        QVERIFY(QFile::link(folder.filePath("gone"), folder.filePath("broken")));
        QVERIFY(QDir(folder.path()).mkdir("locked") && QFile::setPermissions(folder.filePath("locked"), {}));
        const std::string report = runOnStockCell({"suite", folder.path(), "--json"}).out;
        QFile::setPermissions(folder.filePath("locked"), QFile::ReadOwner | QFile::ExeOwner);
        VERIFY_CONTAINS(report, "run.json");
        VERIFY_CONTAINS(report, "broken");
        // No folder is locked to the superuser.
        if (geteuid() != 0)
            VERIFY_CONTAINS(report, "locked");
    }

    void aSuiteGoesOnPastARecordThatCannotBeWritten()
    {
        const test::Workspace folder;
        const test::Workspace records;
        QVERIFY(QDir(folder.path()).mkdir("deep"));
        folder.write("a.hlo", test::layeredModel(1));
        folder.write("deep/b.hlo", test::layeredModel(2));
        records.write("deep", "This is no folder.");
        const QJsonArray modules = modulesOf({folder.path(), "--records", records.path()});
        QCOMPARE(modules.size(), 2);
        QCOMPARE_GT(modules[1]["stock_cycles"].toInt(), 0);
        VERIFY_CONTAINS(modules[1]["warnings"][0].toString().toStdString(), "record");
        QVERIFY(QFile::exists(records.filePath("a.hlo.record.json")));
    }

    void aSuiteSkipsATensorWhereThereIsOne()
    {
        const test::Workspace folder;
        folder.write("a.hlo", test::layeredModel(1));
        folder.write("b.hlo", test::layeredModel(2));
        const QJsonArray plain = modulesOf({folder.path()});
        const QJsonArray skipped = modulesOf({folder.path(), "--skip", "net/layer_1/act"});
        QCOMPARE(skipped[0]["stock_cycles"], plain[0]["stock_cycles"]);
        QCOMPARE_GT(skipped[1]["best"]["hbm_bytes"].toInt(), plain[1]["best"]["hbm_bytes"].toInt());
    }
};

QTEST_GUILESS_MAIN(UsersFilesTest)
#include "tst_users_files.moc"
