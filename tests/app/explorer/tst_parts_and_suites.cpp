#include "app/explorer/suite_page.h"
#include "tests/app/explorer/user.h"
#include "tests/support/errors.h"
#include "tests/support/layered_model.h"
#include "ui/load_dialogs.h"
#include "ui/parts_panel.h"

#include <QComboBox>
#include <QFileDialog>
#include <QHeaderView>
#include <QLabel>
#include <QLineEdit>
#include <QPushButton>
#include <QSpinBox>
#include <QTableView>
#include <QTest>

using namespace pga;
using test::textAt;
using test::User;

namespace {

Options withSmallGrid(LoadOptions load = {.parting = Parting::IfLarge})
{
    return {.settings = {.load = std::move(load),
                         .grid = Grid::ofKnobs({Bytes(1024), stockKnobs.level}, {{105}, stockKnobs.threshold})}};
}

QTableView& modulesOf(User& user)
{
    return *user.window.suitePage().findChild<QTableView*>(u"modules"_s);
}

} // namespace

class PartsAndSuitesTest : public QObject {
    Q_OBJECT

private slots:
    void initTestCase() { m_folder.write(u"broken.hlo"_s, "HloModule m\nENTRY e {"); }

    void aModelPastTheLimitOpensByParts()
    {
        Options options = withSmallGrid();
        options.settings.load.maxInstructions = 2000;
        User user(options);
        user.open(user.folder.write(u"deep.hlo"_s, test::layeredModel(12, 512, 512)));
        QVERIFY(user.session().isComplete());
        QVERIFY(user.summary().contains(u"Estimate by parts"));
        QVERIFY(user.panels().parts->isVisible());
    }

    void aClickOnAPartInspectsIt()
    {
        User user(withSmallGrid({.parting = Parting::Always}));
        user.open(m_layers);
        auto& parts = user.find<QTableView>(u"parts"_s);
        user.testModelsIn(*user.panels().parts);
        QCOMPARE(textAt(parts, 0, u"Part"_s), u"net/layer_0"_s);
        QCOMPARE(textAt(parts, 0, u"Repeats"_s), u"4"_s);
        QVERIFY(user.summary().contains(u"estimated by parts") && user.summary().contains(u"4 × "));

        user.clickRow(parts, test::rowWith(parts, 0, u"net/head"_s));
        QCOMPARE(user.session().inspected()->subject()->settings.load.part, "net/head");
        const std::string module = user.save(user.actions().saveModule, u"part.json"_s);
        QVERIFY(module.find("net/head") != std::string::npos && module.find("net/layer_0/up0") == std::string::npos);
        user.save(user.actions().saveRecord, u"run.json"_s);
        QCOMPARE(test::runPga({u"check"_s, user.folder.filePath(u"run.json"_s), m_layers}).status, 0);

        user.open(user.folder.filePath(u"run.json"_s));
        QCOMPARE(textAt(parts, 0, u"Repeats"_s), u"4"_s);
    }

    void aPartOpensAloneToBeTuned()
    {
        User user(withSmallGrid({.parting = Parting::Always}));
        user.open(m_layers);
        QVERIFY(!user.actions().tune->isEnabled());
        const SweepResult swept = user.session().result();
        user.panels().parts->findChild<QPushButton*>()->click();
        user.settle();
        QVERIFY(user.actions().tune->isEnabled() && !user.panels().parts->isVisible());
        // The cells come back as they were, with no new sweep.
        bool wasEverEmptied = false;
        const QObject watcher;
        connect(&user.session(), &explorer::Session::changed, &watcher,
                [&] { wasEverEmptied = wasEverEmptied || !user.session().isComplete(); });
        user.clickLink(u"Back to all"_s);
        QVERIFY(user.panels().parts->isVisible());
        QVERIFY(!wasEverEmptied && user.session().result() == swept);
    }

    void theOptionsNameTheOperatorsAndOfferParts()
    {
        User user(withSmallGrid());
        user.open(m_layers);
        user.trigger(user.actions().loadOptions);
        user.find<QSpinBox>(u"first operator"_s).setValue(2);
        QCOMPARE(user.find<QLabel>(u"first operator's name"_s).text(), u"net/embed/h0 (dot)"_s);
        user.find<QComboBox>(u"parts"_s).setCurrentIndex(static_cast<int>(Parting::Always));
        user.find<LoadOptionsDialog>().accept();
        user.settle();
        QCOMPARE(user.session().document()->parts().size(), 3U);
    }

    void aFolderIsASuiteWhoseRowsOpen()
    {
        User user(withSmallGrid());
        user.open(m_folder.path());
        QVERIFY(user.window.suitePage().isVisible() && user.window.suitePage().window() == &user.window);
        QTableView& modules = modulesOf(user);
        user.testModelsIn(user.window.suitePage());
        QCOMPARE(modules.model()->rowCount(), 3);
        QVERIFY(textAt(modules, 0, u"Note"_s).startsWith(u"Failed: line 2"));

        const QJsonObject report = test::runPga({u"suite"_s, m_folder.path(), u"--json"_s, u"--levels=1024,10240"_s,
                                                 u"--thresholds=1.05,2.05"_s})
                                       .json();
        const auto* maps = user.window.suitePage().findChild<HeatmapPanel*>();
        QCOMPARE(maps->view(Side::Left).heatmap().cells[CellId(0)].value,
                 report[u"cells"][0][u"geometric_mean"].toDouble());
        QCOMPARE(maps->view(Side::Right).heatmap().cells[CellId(0)].value, report[u"cells"][0][u"worst"].toDouble());

        modules.horizontalHeader()->setSortIndicator(3, Qt::DescendingOrder);
        QCOMPARE(textAt(modules, 0, u"Module"_s), u"layers.hlo"_s);
        user.clickRow(modules, 1);
        QTest::keyClick(&modules, Qt::Key_Return);
        user.settle();
        QVERIFY(user.panels().heatmaps->isVisible() && user.session().isComplete());
        QCOMPARE(user.session().request().source.path, m_one);

        QTest::keyClick(&user.window, Qt::Key_U, Qt::ControlModifier);
        QVERIFY(user.window.suitePage().isVisible());
        VERIFY_CONTAINS(user.save(user.window.suitePage().ownActions().exportReport, u"suite.html"_s), "layers.hlo");
    }

    void severalFilesAreASuiteThatStopsAndResumes()
    {
        User user(withSmallGrid());
        explorer::SuiteSession& suite = user.window.suitePage().session();
        connect(&suite, &explorer::SuiteSession::opened, this, [&] { user.window.suitePage().jobs().stop(); });
        user.drop(QStringList{m_layers, m_one});
        user.settle();
        // The worker may have been quicker than the stop.
        QCOMPARE(user.window.suitePage().ownActions().resume->isEnabled(), !suite.result().isFinished());
        user.window.suitePage().ownActions().resume->trigger();
        user.settle();
        QCOMPARE(suite.result().doneCount(), 2U);

        user.window.suitePage().ownActions().exportCsv->trigger();
        QDialog* dialog = user.window.suitePage().findChild<QFileDialog*>();
        dialog->findChild<QLineEdit*>(u"fileNameEdit"_s)->setText(user.folder.filePath(u"suite.csv"_s));
        dialog->accept();
        user.settle();
        QCOMPARE(user.folder.read(u"suite.csv"_s),
                 test::runPga(
                     {u"suite"_s, m_layers, m_one, u"--csv=-"_s, u"--levels=1024,10240"_s, u"--thresholds=1.05,2.05"_s})
                     .out);
    }

    void keepingRecordsKeepsTheFinishedModules()
    {
        User user(withSmallGrid());
        explorer::SuiteSession& suite = user.window.suitePage().session();
        user.drop(QStringList{m_layers, m_one});
        user.settle();
        suite.keepRecordsIn(user.folder.path().toStdString());
        QCOMPARE(suite.result().doneCount(), 2U);
        user.settle();
        QCOMPARE(test::runPga({u"check"_s, user.folder.filePath(u"one.hlo.record.json"_s), m_one}).status, 0);
    }

    void variantsOfTheOpenModelAreASuite()
    {
        Options options = withSmallGrid();
        options.varied = {"target=trn1,trn2"};
        User user(options);
        user.window.openFirst({explorer::Source::file(m_one)});
        user.settle();

        QTableView& modules = modulesOf(user);
        QCOMPARE(textAt(modules, 1, u"Module"_s), u"one.hlo (target=trn2)"_s);
        user.clickRow(modules, 1);
        QTest::keyClick(&modules, Qt::Key_Return);
        user.settle();
        QCOMPARE(user.session().document()->overview().targetName(), "trn2");
    }

    void anEmptyFolderIsRefusedWhereTheUserIs()
    {
        User user;
        const test::Workspace empty;
        user.open(empty.path());
        QVERIFY(user.message().contains(u"there is no record here") && !user.window.suitePage().isVisible());
    }

private:
    test::Workspace m_folder;
    QString m_layers = m_folder.write(u"layers.hlo"_s, test::heavyLayers(4));
    QString m_one = m_folder.write(u"one.hlo"_s, test::layeredModel(1));
};

QTEST_MAIN(PartsAndSuitesTest)
#include "tst_parts_and_suites.moc"
