#include "core/explore/inspect/inspection.h"
#include "tests/app/explorer/user.h"
#include "tests/support/errors.h"
#include "tests/support/operator_named.h"
#include "tests/support/samples.h"
#include "ui/inspector/changes_panel.h"
#include "ui/inspector/code_panel.h"
#include "ui/inspector/flame_panel.h"
#include "ui/inspector/graph_panel.h"
#include "ui/inspector/operators_panel.h"
#include "ui/inspector/roofline_panel.h"
#include "ui/inspector/tensors_panel.h"
#include "ui/inspector/timeline_panel.h"
#include "ui/message_bar.h"
#include "ui/summary_panel.h"

#include <QClipboard>
#include <QComboBox>
#include <QGraphicsView>
#include <QGuiApplication>
#include <QLabel>
#include <QLineEdit>
#include <QPlainTextEdit>
#include <QPushButton>
#include <QTableView>
#include <QTextBrowser>
#include <QToolButton>
#include <QTreeView>

using namespace pga;
using test::User;

/// From "why is my model slow?" to an operator, its cause and its instructions.
class DiagnosisTest : public QObject {
    Q_OBJECT

private slots:
    void init()
    {
        m_user = std::make_unique<User>();
        m_user->testModelsIn(m_user->window);
        m_user->open(m_file);
        m_user->clickCell(stockKnobs);
        m_run = inspect(*m_user->session().study(), stockKnobs);
    }
    void cleanup() { m_user.reset(); }

    void theOperatorsComeFirstAndLeadToTheirCode()
    {
        QVERIFY(panels().isInFront(*panels().operators));
        auto& tree = m_user->find<QTreeView>(u"operators"_s);
        const QAbstractItemModel& model = *tree.model();
        const QModelIndex dot = model.index(0, 0, model.index(0, 0, model.index(0, 0)));
        QCOMPARE(dot.parent().parent().data(), u"block\u00a0(3)"_s);
        QCOMPARE(dot.siblingAtColumn(5).data(), u"float32 matmuls"_s);
        QCOMPARE(dot.siblingAtColumn(11).data(), u"net.py:7"_s);
        QTest::mouseClick(tree.viewport(), Qt::LeftButton, {}, tree.visualRect(dot).center());
        QCOMPARE(panels().timeline->selection().modelOperator, named("block/up/dot"));

        QTest::keyClick(&tree, Qt::Key_Return);
        QVERIFY(panels().isInFront(*panels().operatorCode));

        for (const QString& side : {u"code before"_s, u"code after"_s})
            QVERIFY(tableOf(*panels().operatorCode, side)
                        .model()
                        ->headerData(1, Qt::Horizontal)
                        .toString()
                        .contains(u"Matmult"));
        m_user->clickRow(tableOf(*panels().operatorCode, u"code after"_s), 3);
        QCOMPARE(m_run->operatorOf(m_run->timeline.events[panels().timeline->selection().event]),
                 named("block/up/dot"));
    }

    void theOperatorsCanBeGroupedAndSearched()
    {
        const QAbstractItemModel& model = *m_user->find<QTreeView>(u"operators"_s).model();
        m_user->find<QComboBox>(u"grouping"_s).setCurrentText(u"By type"_s);
        QCOMPARE(model.index(0, 0).data(), u"dot\u00a0(2)"_s);
        QTest::keyClicks(panels().operators->findChild<QLineEdit*>(), u"head"_s);
        QCOMPARE(model.rowCount(), 1);
        QCOMPARE(model.index(0, 0).data(), u"head/exp"_s);
    }

    void aTensorLeadsToItsOwnCode()
    {
        m_user->reveal(panels().tensors);
        auto& table = m_user->find<QTableView>(u"tensors"_s);
        m_user->clickRow(table, test::rowWith(table, 1, u"block/up/tanh"_s));
        QTest::keyClick(&table, Qt::Key_Return);
        QVERIFY(panels().isInFront(*panels().tensorCode));
        const auto tallyOn = [&](const QString& side) {
            return tableOf(*panels().tensorCode, side).model()->headerData(1, Qt::Horizontal).toString();
        };
        QVERIFY(tallyOn(u"code before"_s).contains(u"Save"));
        QVERIFY(!tallyOn(u"code after"_s).contains(u"Save"));
    }

    void aFindingLeadsToItsEvidence()
    {
        const auto& browser = *panels().summary->findChild<QTextBrowser*>();
        QVERIFY(!browser.toPlainText().contains(u"4 times as long"));
        m_user->clickLink(u"Float32 matmuls"_s);
        VERIFY_CONTAINS(browser.toPlainText().toStdString(), "4 times as long");
        QVERIFY(panels().isInFront(*panels().roofline));
        QCOMPARE(panels().roofline->selection().modelOperator, named("block/up/dot"));
    }

    void theFlameGraphIsWalkedByKeys()
    {
        m_user->reveal(panels().flame);
        auto& flame = m_user->find<QWidget>(u"flame"_s);
        // The whole run, block, and then its costliest member, beside which lies the other product.
        for (const Qt::Key key : {Qt::Key_Down, Qt::Key_Down, Qt::Key_Down, Qt::Key_Right})
            QTest::keyClick(&flame, key);
        QCOMPARE(panels().operators->selection().modelOperator, named("block/down/dot"));
        QTest::keyClick(&flame, Qt::Key_Return);
        QVERIFY(panels().isInFront(*panels().operatorCode));
    }

    void aRemedyGainsWhatItSaysAndShowsEverywhere()
    {
        m_user->trigger(m_user->actions().pin);
        const Remedy remedy = m_user->session().findings().remedies->found.back();
        QCOMPARE(remedy.flags, "--auto-cast matmult");
        m_user->clickLink(u"Apply"_s);
        m_user->clickCell(stockKnobs);
        QCOMPARE(m_user->session().selectedCell()->score.cycles, remedy.after.cycles);

        const explorer::Actions& actions = m_user->actions();
        VERIFY_CONTAINS(m_user->summary().toStdString(), "with --auto-cast matmult");
        for (QAction* action : {actions.exportCsv, actions.exportJson, actions.exportSvg, actions.exportTrace})
            VERIFY_CONTAINS(m_user->save(action, u"export.txt"_s), "--auto-cast matmult");

        m_user->reveal(panels().changes);
        VERIFY_CONTAINS(m_user->find<QLabel>(u"headline"_s).text().toStdString(),
                        "Cell (10240, 2.05) with --auto-cast matmult takes "
                            + durationText(remedy.before.cycles - remedy.after.cycles).toStdString());
    }

    void theRooflinePlotSelectsItsPoints()
    {
        m_user->reveal(panels().roofline);
        auto& plot = m_user->find<QWidget>(u"roofline"_s);
        const QPointF product = panels().roofline->positionOf(named("block/down/dot"));
        const QPointF tanh = panels().roofline->positionOf(named("block/up/tanh"));
        QVERIFY(tanh.y() > product.y() && tanh.x() > product.x()); // It is slower, and has no traffic.
        QTest::mouseClick(&plot, Qt::LeftButton, {}, tanh.toPoint());
        QCOMPARE(panels().operators->selection().modelOperator, named("block/up/tanh"));
    }

    void theGraphIsWalkedByClicksAndKeys()
    {
        GraphPanel& graph = *panels().graph;
        m_user->reveal(&graph);
        m_user->waitUntil([&] { return graph.positionOf(named("block/up/dot")) || !graph.message().isEmpty(); });
        QCOMPARE(graph.message(), QString());
        QVERIFY(!graph.positionOf(named("head/exp"))); // It is three steps away.
        QCOMPARE_LT(graph.positionOf(named("block/up/dot"))->x(), graph.positionOf(named("block/up/tanh"))->x());

        auto& view = m_user->find<QGraphicsView>(u"graph"_s);
        QTest::mouseClick(view.viewport(), Qt::LeftButton, {}, *graph.positionOf(named("block/up/tanh")));
        m_user->waitUntil([&] { return graph.positionOf(named("head/exp")).has_value(); });
        QTest::keyClick(&view, Qt::Key_Right);
        QCOMPARE(panels().operators->selection().modelOperator, named("block/down/dot"));
    }

    void withoutGraphvizTheGraphSaysWhatToInstall()
    {
        const QByteArray path = qgetenv("PATH");
        qputenv("PATH", QFile::encodeName(m_folder.path()));
        m_user->reveal(panels().graph);
        m_user->waitUntil([&] { return !panels().graph->message().isEmpty(); });
        qputenv("PATH", path);
        VERIFY_CONTAINS(panels().graph->message().toStdString(), "Install the package graphviz");
    }

    void anEventIsFoundAndItsWaitFollowed()
    {
        TimelinePanel& timeline = *panels().timeline;
        m_user->reveal(&timeline);
        auto* search = timeline.findChild<QLineEdit*>();
        QTest::keyClicks(search, u"head/exp"_s);
        QTest::keyClick(search, Qt::Key_Return);
        QVERIFY(m_user->find<QLabel>(u"matches"_s).text().startsWith(u"1 of "));
        const EventId found = timeline.selection().event;
        QCOMPARE(m_run->operatorOf(m_run->timeline.events[found]), named("head/exp"));
        VERIFY_CONTAINS(details(), "Operator: head/exp");

        m_user->find<QToolButton>(u"follow"_s).click();
        QCOMPARE(timeline.selection().event, m_run->timeline.events[found].waitedFor);
        m_user->find<QToolButton>(u"back"_s).click();
        QCOMPARE(timeline.selection().event, found);
    }

    void aDraggedRangeIsSummedUp()
    {
        TimelinePanel& timeline = *panels().timeline;
        m_user->reveal(&timeline);
        auto& plot = m_user->find<QWidget>(u"timeline"_s);
        const QPoint from = timeline.positionOf(Lane::Tensor, {}) - QPoint(5, 0);
        const QPoint to = timeline.positionOf(Lane::Tensor, m_run->score.cycles) + QPoint(5, 0);
        QTest::mousePress(&plot, Qt::LeftButton, Qt::ShiftModifier, from);
        QTest::mouseMove(&plot, to);
        QTest::mouseRelease(&plot, Qt::LeftButton, Qt::ShiftModifier, to);
        VERIFY_CONTAINS(details(), (durationText(m_run->score.cycles) + u" (100.0%)"_s).toStdString());
        VERIFY_CONTAINS(details(), bytesText(m_run->score.hbmBytes).toStdString());
    }

    void aDeviceProfileStandsBesideTheCell()
    {
        const QString profile = m_folder.write(u"profile.json"_s, test::deviceProfile);
        m_user->choose(m_user->actions().openProfile, profile);
        QVERIFY(panels().isInFront(*panels().timeline));
        panels().messages->offerButton().click();
        m_user->settle();
        QCOMPARE(m_user->session().document()->overview().targetName(), "trn2");
        const auto& figures = m_user->find<QTableView>(u"measured"_s);
        QCOMPARE(test::textAt(figures, 0, u"Measured"_s), u"12.0"_s);
        QCOMPARE(test::textAt(figures, 0, u"Simulated"_s),
                 QString::number(m_user->session().selectedCell()->score.timeUs(), 'f', 1));

        m_user->choose(m_user->actions().openProfile, m_file);
        VERIFY_CONTAINS(m_user->message().toStdString(), "dense.hlo");
        QVERIFY(figures.isVisible());
        m_user->trigger(m_user->actions().closeProfile);
        QVERIFY(!figures.isVisible());
    }

    void tablesAndPlotsAreCopiedAndExported()
    {
        const QStringList rows = toQString(m_user->save(m_user->actions().exportTable, u"operators.csv"_s))
                                     .split(u"\r\n"_s, Qt::SkipEmptyParts);
        QCOMPARE(rows.size(), 1 + 4);
        QCOMPARE(rows[1].section(u',', 0, 0), u"\"block/up/dot\""_s);
        QCOMPARE(rows[1].section(u',', 7, 7).toInt(), 512 * 1024 * 2048);
        m_user->trigger(m_user->actions().copyTable);
        QVERIFY(QGuiApplication::clipboard()->text().startsWith(u"\"Operator\"\t\"Time\""));
        QVERIFY(!m_user->actions().exportPlot->isEnabled());

        m_user->reveal(panels().roofline);
        const QImage png =
            QImage::fromData(QByteArray::fromStdString(m_user->save(m_user->actions().exportPlot, u"plot.png"_s)));
        QCOMPARE(png.width(), 2 * m_user->find<QWidget>(u"roofline"_s).width());
        QVERIFY(!png.allGray());
    }

private:
    explorer::Panels& panels() { return m_user->panels(); }
    std::string details() { return m_user->find<QPlainTextEdit>(u"details"_s).toPlainText().toStdString(); }
    static QTableView& tableOf(const QWidget& panel, const QString& name)
    {
        return *panel.findChild<QTableView*>(name);
    }

    ModelOperatorId named(std::string_view name) const { return test::operatorNamed(*m_run, name); }

    test::Workspace m_folder;
    QString m_file = m_folder.write(u"dense.hlo"_s, test::denseModel);
    std::unique_ptr<User> m_user;
    std::shared_ptr<const Inspection> m_run;
};

QTEST_MAIN(DiagnosisTest)
#include "tst_diagnosis.moc"
