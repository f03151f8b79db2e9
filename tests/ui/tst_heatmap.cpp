#include "tests/support/subjects.h"
#include "ui/heatmap/color_scale.h"
#include "ui/heatmap/heatmap_view.h"
#include "ui/text.h"

#include <QTest>
#include <QTextDocument>

#include <set>

using namespace pga;

namespace {

constexpr CellId good(0);
constexpr CellId bad(1);
constexpr CellId infeasible(2);
constexpr CellId pending(3);
constexpr CellId running(4);

SweepResult partialSweep()
{
    SweepResult result;
    const auto set = [&](CellId id, const Score& score) {
        result.cells[id] = {.knobs = test::knobsAt(result.grid, id), .score = score, .plan = id.value};
    };
    set(good, {.cycles = Cycles(100), .ioBytes = Bytes(8), .hbmBytes = Bytes(10)});
    set(bad, {.cycles = Cycles(300), .ioBytes = Bytes(8), .hbmBytes = Bytes(40)});
    set(infeasible, {.reason = "it does not fit"});
    return result;
}

} // namespace

class HeatmapTest : public QObject {
    Q_OBJECT

private slots:
    void infeasibleCellsStayOutOfTheRange()
    {
        const ValueRange range = *heatmapOf(partialSweep(), measureWithKey("memeff")).range();
        QCOMPARE(range.lowest, 0.2);
        QCOMPARE(range.highest, 0.8);
    }

    void betterLooksTheSameInBothMaps()
    {
        const Heatmap memeff = heatmapOf(partialSweep(), measureWithKey("memeff"));
        const Heatmap cycles = heatmapOf(partialSweep(), measureWithKey("cycles"));
        for (const CellId cell : {good, bad})
            QCOMPARE(ColorScale(memeff).colorOf(memeff.cells[cell].value),
                     ColorScale(cycles).colorOf(cycles.cells[cell].value));
        QVERIFY(cycles.cells[good].isWinner && !cycles.cells[bad].isWinner);
    }

    void theHintSaysWhenAMapIsFlat()
    {
        const auto hintFor = [](double other) {
            Heatmap map;
            for (const double value : {100.0, other})
                map.cells.add({.state = CellState::Scored, .value = value});
            return map.hint();
        };
        QCOMPARE(hintFor(100), u"100 in every cell"_s);
        QCOMPARE(hintFor(103), u"flat, from 100 to 103"_s);
        QCOMPARE(hintFor(106), u"lower is better"_s);
    }

    void theOrderSurvivesWithoutColour()
    {
        const ColorScale scale(heatmapOf(partialSweep(), measureWithKey("memeff")));
        for (int step = 2; step < 8; ++step)
            QCOMPARE_LT(qGray(scale.colorOf(step / 10.0).rgb()), qGray(scale.colorOf((step + 1) / 10.0).rgb()));
    }

    void eachStateHasItsOwnLook()
    {
        Heatmap map = heatmapOf(partialSweep(), measureWithKey("memeff"));
        map.cells[running].state = CellState::Running;
        HeatmapView view;
        view.resize(600, 500);
        view.setHeatmap(map);
        view.show();
        QVERIFY(QTest::qWaitForWindowExposed(&view));
        QCoreApplication::processEvents();
        std::set<QRgb> looks;
        for (const CellId cell : {good, bad, infeasible, pending, running}) {
            const QImage picture = view.grab(view.rectOf(cell).toRect().adjusted(4, 4, -4, -4)).toImage();
            const QRgb mean = picture.scaled(1, 1, Qt::IgnoreAspectRatio, Qt::SmoothTransformation).pixel(0, 0);
            looks.insert(mean & 0xF0F0F0U);
        }
        QCOMPARE(looks.size(), 5U);
    }

    void ratiosToSomethingInfeasibleAreNotShown()
    {
        const SweepResult result = partialSweep();
        QCOMPARE(ratioHeatmapOf(result, measureWithKey("cycles"), *result.cells[good], {}).cells[bad].value, 3.0);
        QCOMPARE(ratioHeatmapOf(result, measureWithKey("cycles"), *result.cells[infeasible], {}).cells[bad].state,
                 CellState::Incomparable);
    }

    void textIgnoresTheLocaleAndMarkup()
    {
        QLocale::setDefault(QLocale(QLocale::German));
        QCOMPARE(grouped(1234567), u"1,234,567"_s);
        QCOMPARE(heatmapOf(partialSweep(), measureWithKey("memeff")).textOf(good).left(3), u"0.8"_s);
        QLocale::setDefault(QLocale::c());
        QTextDocument shown;
        shown.setHtml(plainToolTip(u"<img src=x> &lt;"_s));
        QCOMPARE(shown.toPlainText(), u"<img src=x> &lt;"_s);
    }
};

QTEST_MAIN(HeatmapTest)
#include "tst_heatmap.moc"
