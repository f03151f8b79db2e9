#include "tests/support/errors.h"
#include "tests/support/paths.h"
#include "tests/support/program.h"

#include <QJsonArray>
#include <QTest>

#include <fmt/format.h>

using namespace pga;

namespace {

void runCMake(const QStringList& arguments)
{
    const test::Run run = test::runProgram(PGA_CMAKE, arguments);
    QVERIFY2(run.status == 0, (run.out + run.err).c_str());
}

/// As a C++ stream prints it.
std::string lineOf(const QJsonValue& score)
{
    const std::string knobs = score["level"].isUndefined()
        ? ""
        : fmt::format("{} {:g} ", score["level"].toInt(), score["threshold"].toDouble());
    return fmt::format("{}{:g} {} {:g} {} {} \n", knobs, score["memeff"].toDouble(), score["cycles"].toInt(),
                       score["time_us"].toDouble(), score["hbm_bytes"].toInt(), score["spill_bytes"].toInt());
}

} // namespace

class InstallTest : public QObject {
    Q_OBJECT

private slots:
    void initTestCase()
    {
        runCMake({"--install", PGA_BINARY_DIR, "--prefix", m_prefix});
        QVERIFY(QFile::exists(m_prefix + "/share/man/man1/pga.1.gz"));
    }

    void theInstalledExampleCompilesAndAgreesWithPga()
    {
        const QString program = build(m_prefix + "/share/doc/pga-explorer/example", "best_cell");
        const QString module = m_prefix + "/share/pga/examples/attention.hlo";
        const QJsonValue best = runInstalledPga({"sweep", module, "--json"}).json().value("best");
        QCOMPARE(
            test::runProgram(program, {module}).out,
            fmt::format("{} {} {}\n", best["level"].toInt(), best["threshold"].toDouble(), best["cycles"].toInt()));
    }

    void theInstalledProgramTracesTheInstalledKernel()
    {
        const QJsonObject sweep =
            runInstalledPga({"sweep", m_prefix + "/share/pga/examples/matmul.py", "--json",
                             "--arg=lhsT=bf16[1024,1024]", "--arg=rhs=bf16[1024,512]", "--rows=TILES_M=1,4"})
                .json();
        QCOMPARE(sweep["module"]["macs"].toInteger(), 1024 * 1024 * 512);
        QCOMPARE(sweep["best"]["settings"]["TILES_M"].toInt(), 4);
    }

    void aProgramForTheFirstReleaseCompilesAndAgreesWithPga()
    {
        const QString release = test::toQString(test::sourcePath("tests/release/0.1.0"));
        const QString program = build(release + "/program", "program");
        const QString model = m_folder.filePath("model.hlo");
        QVERIFY(QFile::copy(release + "/model.hlo", model));
        const test::Run run = test::runProgram(program, {model, m_folder.filePath("applied.json")});

        const QStringList options =
            QString("--target trn2 --dim N=1 --dtype bf16 --ops 0:6 --budget 40000 --skip hidden "
                    "--schedule 1 --levels 1024,2048 --thresholds 1.05,1.3 --objective memeff")
                .split(' ');
        const QJsonObject sweep = runInstalledPga(QStringList{"sweep", model, "--json"} + options).json();
        std::string expected = lineOf(sweep["baseline"]) + lineOf(sweep["baseline"]) + lineOf(sweep["stock"]);
        for (const auto& cell : sweep["cells"].toArray())
            expected += lineOf(cell);
        QCOMPARE(run.out, expected);
        QCOMPARE(m_folder.read("applied.json"), runInstalledPga(QStringList{"apply", model, "-o", "-"} + options).out);
        VERIFY_CONTAINS(run.err, "--function does not apply");
        QCOMPARE(test::runProgram(program, {m_folder.filePath("absent.hlo"), "-"}).status, 2);
        VERIFY_CONTAINS(test::runProgram(program, {model, model}).err, "would overwrite");
    }

    void aProgramForTheSecondReleaseCompilesAndAgreesWithPga()
    {
        const QString release = test::toQString(test::sourcePath("tests/release/1bbd328"));
        const QString model = release + "/layers.hlo";
        const QString program = build(release + "/program", "program");
        const test::Run run = test::runProgram(program, {model, m_folder.filePath("records")});

        std::string expected;
        for (const QJsonValue part :
             runInstalledPga({"profile", model, "--parts", "--json"}).json().value("parts").toArray()) {
            const QString name = part["name"].toString();
            const QJsonObject alone = runInstalledPga({"profile", model, "--part", name, "--json"}).json();
            expected += fmt::format("{} {} {} {}\n", name.toStdString(), part["repeats"].toInt(),
                                    part["instructions"].toInt(), alone["cycles"].toInt());
        }
        expected += "cancelled 1\n";
        const QJsonObject suite =
            runInstalledPga({"suite", model, "--auto-cast=matmult", "--parts", "--levels=2560,10240",
                             "--thresholds=1.05,2.8", "--vary=target=trn1,trn2", "--json"})
                .json();
        for (const QJsonValue module : suite["modules"].toArray()) {
            expected += fmt::format("{} {} {:g}\n", module["name"].toString().toStdString(),
                                    module["best"]["cycles"].toInt(), module["over_own_best"].toDouble());
        }
        for (const QJsonValue cell : suite["cells"].toArray()) {
            expected += fmt::format("{} {:g} {:g} {:g}\n", cell["level"].toInt(), cell["threshold"].toDouble(),
                                    cell["geometric_mean"].toDouble(), cell["worst"].toDouble());
        }
        QCOMPARE(run.out, expected + fmt::format("{}\n", suite["best"]["level"].toInt()));
    }

private:
    /// Gives the program's path.
    QString build(const QString& source, const QString& program) const
    {
        const QString folder = m_folder.filePath(program) + QString::number(qHash(source));
        runCMake({"-S", source, "-B", folder, "-G", "Ninja", "-DCMAKE_PREFIX_PATH=" + m_prefix});
        runCMake({"--build", folder});
        return folder + "/" + program;
    }

    test::Run runInstalledPga(const QStringList& arguments) const
    {
        return test::runProgram(m_prefix + "/bin/pga", arguments);
    }

    test::Workspace m_folder;
    QString m_prefix = m_folder.filePath("usr");
};

QTEST_GUILESS_MAIN(InstallTest)
#include "tst_install.moc"
