#include "core/explore/inspect/inspection.h"
#include "core/readers/bir/bir_writer.h"
#include "tests/app/explorer/user.h"
#include "tests/support/errors.h"
#include "tests/support/sketch.h"
#include "tests/support/subjects.h"
#include "ui/grid_panel.h"
#include "ui/inspector/changes_panel.h"
#include "ui/inspector/memory_panel.h"
#include "ui/inspector/tensors_panel.h"
#include "ui/inspector/timeline_panel.h"
#include "ui/scatter_view.h"

#include <QClipboard>
#include <QComboBox>
#include <QDoubleSpinBox>
#include <QGuiApplication>
#include <QHeaderView>
#include <QInputDialog>
#include <QJsonArray>
#include <QLabel>
#include <QLineEdit>
#include <QPushButton>
#include <QTableView>
#include <QTextDocument>

using namespace pga;
using test::rowWith;
using test::textAt;
using test::User;

namespace {

constexpr int nameColumn = 1;
// In the module below a read of t needs three writes of 2048 bytes. At level 2560 no piece can grow, so each of the 12
// reads opens one, but for the last, whose writes the one before holds. At level 20480 two pieces hold 10 + 4.
constexpr Knobs refusing{Bytes(2560), {105}};
constexpr Knobs accepting{Bytes(20480), {130}};

} // namespace

/// The inspector's panels, the comparisons, and going beyond the grid.
class PanelsTest : public QObject {
    Q_OBJECT

private slots:
    void init()
    {
        m_user = std::make_unique<User>();
        m_user->testModelsIn(m_user->window);
        m_user->open(m_file);
        m_user->reveal(m_user->panels().tensors);
    }
    void cleanup() { m_user.reset(); }

    void theTableFollowsTheCell()
    {
        const auto& table = m_user->find<QTableView>(u"tensors"_s);
        m_user->clickCell(refusing);
        int row = rowWith(table, nameColumn, u"t"_s);
        QCOMPARE(textAt(table, row, u"Pieces"_s), u"11"_s);
        VERIFY_CONTAINS(textAt(table, row, u"Reason"_s).toStdString(), "is over 1.05");

        m_user->clickCell(accepting);
        row = rowWith(table, nameColumn, u"t"_s);
        QCOMPARE(textAt(table, row, u"Pieces"_s), u"2"_s);
        QCOMPARE(textAt(table, row, u"Dup."_s), u"1.17"_s);
        QCOMPARE(textAt(table, row, u"HBM"_s), QString());
        QCOMPARE(textAt(table, row, u"In"_s), u"HBM→SBUF"_s);
    }

    void theTableSortsAndSearches()
    {
        auto& table = m_user->find<QTableView>(u"tensors"_s);
        m_user->clickCell(refusing);
        m_user->panels().tensors->findChild<QComboBox*>()->setCurrentText(u"All"_s);
        QCOMPARE(textAt(table, 0, u"Tensor"_s), u"t"_s); // Its transfers are most of the run.
        table.horizontalHeader()->setSortIndicator(nameColumn, Qt::DescendingOrder);
        QCOMPARE(textAt(table, 0, u"Tensor"_s), u"y"_s);
        QTest::keyClicks(m_user->panels().tensors->findChild<QLineEdit*>(), u"AN INPUT"_s);
        QCOMPARE(table.model()->rowCount(), 1);
        QCOMPARE(textAt(table, 0, u"Tensor"_s), u"x"_s);
    }

    void aTensorIsSelectedInEveryPanel()
    {
        auto& table = m_user->find<QTableView>(u"tensors"_s);
        m_user->clickRow(table, rowWith(table, nameColumn, u"t"_s));
        QCOMPARE(m_user->panels().timeline->selection().tensor, named("t"));
        QCOMPARE(m_user->panels().memory->selection().tensor, named("t"));
        QCOMPARE(m_user->panels().changes->selection().tensor, named("t"));
    }

    void theTimelineSelectsAndZooms()
    {
        m_user->clickCell(refusing);
        TimelinePanel& timeline = *m_user->panels().timeline;
        m_user->reveal(&timeline);
        auto& plot = m_user->find<QWidget>(u"timeline"_s);
        const Cycles end = m_user->session().selectedCell()->score.cycles;
        // The run ends with a save to y.
        QTest::mouseClick(&plot, Qt::LeftButton, {}, timeline.positionOf(Lane::Dma, end - Cycles(400)));
        QCOMPARE(m_user->panels().tensors->selection().tensor, named("y"));

        const auto whole = static_cast<double>(end.value);
        QCOMPARE(timeline.timeRange(), std::pair(0.0, whole));
        QTest::keyClick(&plot, Qt::Key_Plus);
        QCOMPARE(timeline.timeRange(), std::pair(whole / 4, whole * 3 / 4));
        QCOMPARE(m_user->panels().memory->timeRange(), timeline.timeRange());
    }

    void theMemoryMapSelectsWhatIsUnderThePointer()
    {
        m_user->clickCell(accepting);
        MemoryPanel& memory = *m_user->panels().memory;
        m_user->reveal(&memory);
        const auto inspection = inspect(*m_user->session().study(), accepting);
        const auto& [piece, from, until] = inspection->memory.stays()[inspection->staysOf[named("t")].front()];
        QTest::mouseClick(&m_user->find<QWidget>(u"memory"_s), Qt::LeftButton, {},
                          memory.positionOf(piece.address + piece.size / 2, (from + until) / 2));
        QCOMPARE(m_user->panels().tensors->selection().tensor, named("t"));
        QCOMPARE(textAt(m_user->find<QTableView>(u"peak"_s), 0, u"Alive at the peak"_s), u"t"_s);
    }

    void anInfeasibleCellSaysWhatItNeeded()
    {
        m_user->open(m_folder.write(u"huge.json"_s, birText(*test::twoLayers(1, 100'000))));
        m_user->clickCell(stockKnobs);
        QCOMPARE(m_user->view(Side::Left).heatmap().cells[CellId(0)].state, CellState::Infeasible);
        VERIFY_CONTAINS(m_user->panels().timeline->message().toStdString(),
                        "400000 bytes of SBUF per partition, but trn1 has 180224");
    }

    void changesNameTheTensorResponsible()
    {
        m_user->clickCell(accepting);
        m_user->trigger(m_user->actions().pin);
        const Cycles pinned = m_user->session().selectedCell()->score.cycles;
        m_user->clickCell(refusing);
        m_user->reveal(m_user->panels().changes);
        const auto& table = m_user->find<QTableView>(u"changes"_s);
        QCOMPARE(textAt(table, 0, u"Tensor"_s), u"t"_s);
        QCOMPARE(textAt(table, 0, u"Before"_s), u"2 pieces in SBUF"_s);
        QCOMPARE(textAt(table, 0, u"After"_s), u"whole in HBM"_s);
        // It is the only change, so it accounts for the whole difference.
        QCOMPARE(textAt(table, 0, u"Time"_s),
                 u"+"_s + durationText(m_user->session().selectedCell()->score.cycles - pinned));
    }

    void theMapsShowRatiosToThePin()
    {
        m_user->trigger(m_user->actions().pinBaseline);
        m_user->panels().heatmaps->setMeasure(Side::Left, measureWithKey("hbm_bytes"));
        const Heatmap& map = m_user->view(Side::Left).heatmap();
        QCOMPARE(map.cells[map.grid.cellWith(pointOf(refusing))].value, 1.0);
        // x and y, against those two, the writes of t, and its reads with their 22 halos.
        constexpr double columns = 12 * 512;
        QCOMPARE(map.cells[map.grid.cellWith(pointOf(accepting))].value, 2 * columns / (4 * columns + 22 * 200));
    }

    void anotherModulesPiecesAreSetAgainstOurs()
    {
        const QString after = m_folder.write(u"after.json"_s, birText(m_user->session().study()->apply(accepting)));
        m_user->choose(m_user->actions().compareWith, after);
        m_user->clickCell(accepting);
        m_user->reveal(m_user->panels().changes);
        const auto& table = m_user->find<QTableView>(u"changes"_s);
        const int row = rowWith(table, 0, u"t"_s);
        QCOMPARE(textAt(table, row, u"After"_s), u"2 pieces in SBUF"_s);
        QCOMPARE(textAt(table, row, u"Ours"_s), u"2 pieces in SBUF"_s);
    }

    void theScatterIsLinkedToTheMaps()
    {
        ScatterView& scatter = *m_user->panels().scatter;
        m_user->reveal(&scatter);
        const CellId cell = Grid::standard().cellWith(pointOf(refusing));
        QTest::mouseClick(&scatter, Qt::LeftButton, {}, scatter.positionOf(cell).toPoint());
        QCOMPARE(m_user->session().selectedCell()->score, m_user->session().result().cells[cell]->score);
        QCOMPARE(m_user->view(Side::Left).selected(), scatter.selected());
    }

    void aSkippedTensorStaysWholeInEveryCell()
    {
        auto& table = m_user->find<QTableView>(u"tensors"_s);
        m_user->clickRow(table, rowWith(table, nameColumn, u"t"_s), 0);
        QVERIFY(m_user->session().isComplete());
        for (const std::optional<Cell>& cell : m_user->session().result().cells)
            QCOMPARE(cell->score.hbmBytes, m_user->session().result().baseline->hbmBytes);
    }

    void draggingSweepsARegionMoreFinely()
    {
        HeatmapView& map = m_user->view(Side::Left);
        const Grid standard = Grid::standard();
        const QPoint to = map.rectOf(standard.cellAt(1, 1)).center().toPoint();
        QTest::mousePress(&map, Qt::LeftButton, {}, map.rectOf(standard.cellAt(0, 0)).center().toPoint());
        QTest::mouseMove(&map, to);
        QTest::mouseRelease(&map, Qt::LeftButton, {}, to);
        m_user->settle();
        const Grid& grid = m_user->session().result().grid;
        QVERIFY(grid.rowCount() > 2 && grid.columnCount() > 2);
        QCOMPARE(test::knobsAt(grid, CellId(0)), test::knobsAt(standard, CellId(0)));
        QCOMPARE(test::knobsAt(grid, CellId(grid.size() - 1)), test::knobsAt(standard, standard.cellAt(1, 1)));
        m_user->trigger(m_user->actions().previousGrid);
        QCOMPARE(m_user->session().result().grid, standard);
    }

    void theGridCanBeEditedAndShowsBreakpoints()
    {
        m_user->clickCell(accepting);
        VERIFY_CONTAINS(m_user->find<QLabel>(u"breakpoints"_s).text().toStdString(), "1.17");
        m_user->type(u"rows values"_s, u"2560:5120:2560"_s);
        QCOMPARE(m_user->session().scoredCount(), 16U);
    }

    void tuningAgreesWithTheCommand()
    {
        m_user->trigger(m_user->actions().tune);
        const QJsonObject expected = test::runPga({u"tune"_s, m_file, u"--json"_s}).json();
        QCOMPARE(m_user->session().findings().tuned->score.cycles.value, expected[u"tuned"][u"cycles"].toInteger());
        VERIFY_CONTAINS(m_user->summary().toStdString(), expected[u"headline"].toString().toStdString());
    }

    void aTunedResultStaysUntilItIsDismissed()
    {
        const auto& tuned = m_user->session().findings().tuned;
        m_user->trigger(m_user->actions().tune);
        const Score stock = m_user->session().result().stock->score;
        m_user->clickLink(u"Copy its flags"_s);
        VERIFY_CONTAINS(m_user->message().toStdString(), "Copied, for the tuned cell");
        VERIFY_CONTAINS(QGuiApplication::clipboard()->text().toStdString(),
                        "--min_split_size=" + std::to_string(tuned->knobs.level.value));

        m_user->clickLink(u"Show in the grid"_s);
        QCOMPARE(m_user->session().result().stock->score, stock);
        for (QAction* action : {m_user->actions().refine, m_user->actions().previousGrid}) {
            m_user->trigger(action);
            QVERIFY(tuned && tuned->score.cycles <= winningScoreOf(m_user->session().result()).cycles);
        }
        m_user->clickLink(u"Dismiss"_s);
        QVERIFY(!tuned);

        m_user->trigger(m_user->actions().tune);
        chooseTarget(u"trn2"_s);
        QVERIFY(!m_user->summary().contains(u"Show in the grid"));
    }

    void aPinOnAnotherTargetIsNamedAndExplained()
    {
        m_user->clickCell(refusing);
        m_user->trigger(m_user->actions().pin);
        chooseTarget(u"trn2"_s);
        m_user->reveal(m_user->panels().changes);
        const QLabel& headline = m_user->find<QLabel>(u"headline"_s);
        VERIFY_CONTAINS(headline.text().toStdString(), "Cell (2560, 1.05) on trn2 takes");
        VERIFY_CONTAINS(headline.text().toStdString(),
                        "than cell (2560, 1.05) on trn1. The change of the target explains all of that.");
        const Cycles sameKnobs = m_user->session().selectedCell()->score.cycles;
        m_user->clickCell(accepting);
        VERIFY_CONTAINS(headline.text().toStdString(),
                        "that of the knobs "
                            + std::to_string((m_user->session().selectedCell()->score.cycles - sameKnobs).value));
    }

    void aSkipDoesNotReachTheNextFile()
    {
        m_user->drop(m_folder.write(u"next.json"_s, birText(*test::twoLayers(3, 512))));
        emit m_user->panels().tensors->skipRequested(u"t"_s, true);
        m_user->settle();
        QCOMPARE(m_user->session().request().source.name(), u"next.json"_s);
        QVERIFY(m_user->session().request().settings.limits.skip.empty());
    }

    void schedulesShowSpreadAndWins()
    {
        m_user->trigger(m_user->actions().testSchedules);
        auto& dialog = m_user->find<QInputDialog>();
        dialog.setIntValue(3);
        dialog.accept();
        m_user->settle();
        QCOMPARE(m_user->panels().heatmaps->measure(Side::Right).key, "wins");
        QCOMPARE_GT(m_user->view(Side::Right).heatmap().range()->highest, 0.0);
        VERIFY_CONTAINS(m_user->summary().toStdString(), "not a confidence interval");
    }

    void namesStayText()
    {
        const QString name = u"<b>%1&amp;"_s;
        m_user->open(m_folder.write(
            u"odd.json"_s,
            toQString(m_folder.read(u"layers.json"_s)).replace(u"\"t\""_s, u'"' + name + u'"').toStdString()));
        const auto& table = m_user->find<QTableView>(u"tensors"_s);
        const QModelIndex index = table.model()->index(rowWith(table, nameColumn, name), nameColumn);
        QTextDocument shown;
        shown.setHtml(index.data(Qt::ToolTipRole).toString());
        QVERIFY(shown.toPlainText().startsWith(name));
    }

private:
    void chooseTarget(const QString& name)
    {
        emit m_user->actions().target->activated(m_user->actions().target->findText(name));
        m_user->settle();
    }

    TensorId named(std::string_view name) { return test::tensorNamed(m_user->session().study()->module(), name); }

    test::Workspace m_folder;
    QString m_file = m_folder.write(u"layers.json"_s, birText(*test::twoLayers(12, 512, 200)));
    std::unique_ptr<User> m_user;
};

QTEST_MAIN(PanelsTest)
#include "tst_panels.moc"
