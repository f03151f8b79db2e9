#include "core/base/support/files.h"
#include "core/readers/bir/bir_writer.h"
#include "tests/app/explorer/user.h"
#include "tests/support/cases.h"
#include "tests/support/errors.h"
#include "tests/support/sketch.h"
#include "ui/message_bar.h"

#include <QClipboard>
#include <QGuiApplication>
#include <QJsonArray>
#include <QTableView>
#include <QTreeView>
#include <QXmlStreamReader>

using namespace pga;
using test::runPga;
using test::User;

/// What the window saves, against what the commands write.
class ExportsTest : public QObject {
    Q_OBJECT

private slots:
    void init()
    {
        m_user = std::make_unique<User>();
        m_user->open(m_file);
        m_user->clickCell({Bytes(20480), {130}});
    }
    void cleanup() { m_user.reset(); }

    void theModuleIsThatOfApply()
    {
        QCOMPARE(m_user->save(m_user->actions().saveModule, u"cell.json"_s),
                 runPga(QStringList{u"apply"_s} + m_cell).out);
    }

    void theTraceIsThatOfTheCommand()
    {
        QCOMPARE(m_user->save(m_user->actions().exportTrace, u"trace.json"_s),
                 runPga(QStringList{u"trace"_s} + m_cell).out);
    }

    void theJsonIsThatOfTheCommand()
    {
        QCOMPARE(m_user->save(m_user->actions().exportJson, u"grid.json"_s),
                 runPga({u"sweep"_s, m_file, u"--json"_s}).out);
    }

    void theRecordIsThatOfTheCommand()
    {
        QCOMPARE(m_user->save(m_user->actions().saveRecord, u"run.json"_s),
                 runPga({u"sweep"_s, m_file, u"--record=-"_s}).out);
    }

    void theTunedModuleIsThatOfTheCommand()
    {
        m_user->trigger(m_user->actions().tunePerTensor);
        QCOMPARE(m_user->save(m_user->actions().saveTunedModule, u"tuned.json"_s),
                 runPga({u"tune"_s, m_file, u"--per-tensor"_s, u"--output=-"_s}).out);
    }

    void theCsvHasEveryCellAndNoFormula()
    {
        const QStringList rows =
            toQString(m_user->save(m_user->actions().exportCsv, u"grid.csv"_s)).split(u"\r\n"_s, Qt::SkipEmptyParts);
        QCOMPARE(rows.size(), 1 + 3 + 64);
        const QStringList last = rows.back().split(u',');
        QCOMPARE(last.mid(0, 5), QStringList({u"\"'=1+1.json\""_s, u"\"trn1\""_s, u"cell"_s, u"20480"_s, u"2.8"_s}));
        QCOMPARE(last[6].toLongLong(), m_user->session().result().cells[CellId(63)]->score.cycles.value);
    }

    void thePicturesAreWhatTheirNamesSay()
    {
        const QImage png = QImage::fromData(
            QByteArray::fromStdString(m_user->save(m_user->actions().exportPng, u"maps.png"_s)), "PNG");
        QVERIFY(png.width() > png.height() && png.height() > 400);
        QVERIFY(!png.allGray());
        QVERIFY(m_user->save(m_user->actions().exportPdf, u"maps.pdf"_s).starts_with("%PDF-"));

        QXmlStreamReader svg(QByteArray::fromStdString(m_user->save(m_user->actions().exportSvg, u"maps.svg"_s)));
        QVERIFY(svg.readNextStartElement());
        const std::string words = svg.readElementText(QXmlStreamReader::IncludeChildElements).toStdString();
        QVERIFY(!svg.hasError());
        VERIFY_CONTAINS(m_user->folder.read(u"maps.svg"_s), ", sans-serif\"");
        VERIFY_CONTAINS(words, "Cycles are simulated");
        VERIFY_CONTAINS(words, m_user->view(Side::Right).heatmap().textOf(CellId(63)).toStdString());
    }

    void flagsAreCopiedWithAWarning()
    {
        m_user->trigger(m_user->actions().copyFlags);
        const std::string flags = QGuiApplication::clipboard()->text().toStdString();
        for (const char* part :
             {"--enable-bir-vnsplitter", "--min_split_size=20480", "--max_dup_factor=1.3", "--vn_limit=50000"})
            VERIFY_CONTAINS(flags, part);
        VERIFY_CONTAINS(m_user->message().toStdString(), "untested");
    }

    void theOpenFileIsNeverSavedOver()
    {
        const std::string before = readFile(m_file.toStdString());
        for (QAction* action :
             {m_user->actions().saveModule, m_user->actions().saveRecord, m_user->actions().exportTrace}) {
            m_user->panels().messages->dismiss();
            m_user->choose(action, m_file);
            VERIFY_CONTAINS(m_user->message().toStdString(), "would overwrite");
        }
        QCOMPARE(test::runProgram(QStringLiteral(PGA_EXPLORER), {m_file, u"--screenshot"_s, m_file}).status, 2);
        QCOMPARE(readFile(m_file.toStdString()), before);
    }

    void aFailedSaveIsReported()
    {
        QVERIFY(QFile::link(m_folder.filePath(u"gone/grid.csv"_s), m_folder.filePath(u"link.csv"_s)));
        m_user->choose(m_user->actions().exportCsv, m_folder.filePath(u"link.csv"_s));
        VERIFY_CONTAINS(m_user->message().toStdString(), "link.csv");
    }

    void aRecordOpensWithoutItsModuleAndComparesWithAnother()
    {
        const QString first = m_folder.write(u"first.json"_s, runPga({u"sweep"_s, m_file, u"--record=-"_s}).out);
        const QString second =
            m_folder.write(u"second.json"_s, runPga({u"sweep"_s, m_file, u"--record=-"_s, u"--skip=t"_s}).out);
        const SweepResult swept = m_user->session().result();
        m_user->open(first);
        QVERIFY(!m_user->session().study());
        const CellId cell(63);
        QCOMPARE(m_user->session().result().cells[cell]->score, swept.cells[cell]->score);

        VERIFY_CONTAINS(m_user->summary().toStdString(), "a record of =1+1.json");
        m_user->clickCell({Bytes(20480), {130}});
        const auto& decisions = m_user->find<QTableView>(u"tensors"_s);
        QCOMPARE(test::textAt(decisions, test::rowWith(decisions, 0, u"t"_s), u"Pieces"_s), u"2"_s);

        m_user->choose(m_user->actions().compareWith, second);
        QCOMPARE(m_user->view(Side::Left).heatmap().cells[cell].value,
                 swept.baseline->memeff()); // The second is the later.
        VERIFY_CONTAINS(m_user->summary().toStdString(), "t in (");
        m_user->clickLink(u"Open =1+1.json"_s);
        QVERIFY(m_user->session().result() == swept);

        // Away from its module, it has the name that the module gave itself.
        m_user->open(m_user->folder.write(u"moved.json"_s, m_folder.read(u"first.json"_s)));
        VERIFY_CONTAINS(m_user->summary().toStdString(), "a record of sg0000 with SHA-256");
    }

    void aRecordFindsItsArchiveAndExportsNoBound()
    {
        test::User user;
        const QString archive = user.folder.filePath(u"lora.pt2"_s);
        QVERIFY(QFile::copy(test::numbersCase(u"einsum_lora.pt2"_s), archive));
        user.open(user.folder.write(u"run.json"_s, runPga({u"sweep"_s, archive, u"--record=-"_s}).out));
        VERIFY_CONTAINS(user.summary().toStdString(), "a record of lora.pt2");
        const QJsonObject report = test::Run{.out = user.save(user.actions().exportJson, u"report.json"_s)}.json();
        QVERIFY(report.contains(u"cells") && !report.contains(u"lower_bound"));
    }

    void aRecordDoesNotReopenOnAnotherTargetOfItsName()
    {
        test::User user;
        const std::string text = readFile(test::sourcePath("resources/targets/trn1.json"));
        const QString target =
            user.folder.write(u"own.json"_s, QByteArray::fromStdString(text).replace("180224", "99000").toStdString());
        const QString model = user.folder.write(u"model.json"_s, m_folder.read(u"=1+1.json"_s));
        user.open(
            user.folder.write(u"run.json"_s, runPga({u"sweep"_s, model, u"--target"_s, target, u"--record=-"_s}).out));
        user.clickLink(u"Open model.json"_s);
        QVERIFY(!user.session().study());
        VERIFY_CONTAINS(user.message().toStdString(), "target");
    }

    void aNameCannotTurnTheText()
    {
        test::User user;
        const std::string turn = QString(QChar(0x202E)).toStdString();
        user.open(user.folder.write(u"turned.hlo"_s,
                                    "HloModule m ENTRY e { x = f32[256,256] parameter(0) "
                                    "ROOT y = f32[256,256] tanh(x), metadata={op_name=\"a"
                                        + turn + "bc\"} }"));
        const QString name = user.find<QTreeView>(u"operators"_s).model()->index(0, 0).data().toString();
        QVERIFY2(name.contains(u"202E", Qt::CaseInsensitive) && !name.contains(QChar(0x202E)), qPrintable(name));
        QVERIFY(!user.summary().contains(QChar(0x202E)));
    }

    void theProgramSavesAScreenshotAndExits()
    {
        const QString path = m_folder.filePath(u"window.png"_s);
        QCOMPARE(test::runProgram(QStringLiteral(PGA_EXPLORER), {u"--screenshot"_s, path}).status, 0);
        QVERIFY(!QImage(path).allGray());
        const test::Run failed =
            test::runProgram(QStringLiteral(PGA_EXPLORER), {u"absent.hlo"_s, u"--screenshot"_s, path});
        QCOMPARE(failed.status, 2);
        VERIFY_CONTAINS(failed.err, "absent.hlo");
    }

private:
    test::Workspace m_folder;
    QString m_file = m_folder.write(u"=1+1.json"_s, birText(*test::twoLayers(12, 512, 200)));
    QStringList m_cell{m_file, u"--level=20480"_s, u"--threshold=1.3"_s, u"--output=-"_s};
    std::unique_ptr<User> m_user;
};

QTEST_MAIN(ExportsTest)
#include "tst_exports.moc"
