#include "core/explore/settings/setting_table.h"
#include "tests/app/explorer/user.h"
#include "tests/support/errors.h"
#include "tests/support/paths.h"
#include "tests/support/samples.h"
#include "ui/inspector/operators_panel.h"
#include "ui/message_bar.h"
#include "ui/start_panel.h"
#include "ui/summary_panel.h"

#include <QApplication>
#include <QClipboard>
#include <QCommandLinkButton>
#include <QLabel>
#include <QRegularExpression>
#include <QToolButton>

using namespace pga;
using test::User;

/// The window opens on what to do, and leaves room for what matters.
class AdviceTest : public QObject {
    Q_OBJECT

private slots:
    void theBestActionIsOnScreenWithNoClick_data()
    {
        QTest::addColumn<QString>("file");
        QTest::addColumn<QString>("action");
        QTest::newRow("ViT") << u"exports/vit_b_16.onnx"_s << u"bfloat16"_s;
        QTest::newRow("Llama decode") << u"exports/llama_decode.onnx"_s << u"int8"_s;
        QTest::newRow("Swin") << u"exports/swin_t.onnx"_s << u"bfloat16"_s;
    }

    void theBestActionIsOnScreenWithNoClick()
    {
        QFETCH(QString, file);
        QFETCH(QString, action);
        SKIP_WITHOUT_SHARED(file.toStdString());
        User user;
        user.open(test::toQString(test::sharedPath(file.toStdString())));
        const auto& headline = user.find<QLabel>(u"advice"_s);
        QVERIFY2(headline.text().contains(action) && headline.text().contains(u"times as fast"),
                 qPrintable(headline.text()));
        QCOMPARE(headline.visibleRegion().boundingRect(), headline.rect());
        QVERIFY(user.headline().contains(u"The price: ") && user.find<QPushButton>(u"apply"_s).isVisible());
    }

    void oneClickAppliesItAndAnotherTakesItBack()
    {
        User user;
        user.open(m_dense);
        const Remedy best = user.session().findings().remedies->found.at(0);
        user.press(u"apply"_s);
        QCOMPARE(user.session().result().stock->score, best.after);
        user.panels().messages->offerButton().click();
        user.settle();
        QCOMPARE(user.session().result().stock->score, best.before);
    }

    void theFlagsAreAllThatTheAdviceNeeds()
    {
        User user;
        user.open(m_dense);
        QCOMPARE(adviceOf(user.session().result()), Advice::Stock);
        user.clickLink(u"Apply"_s);
        user.trigger(user.actions().copyFlags);
        for (const char* flag :
             {"--min_split_size=10240 --max_dup_factor=2.05", "--auto-cast matmult", "--target trn1"})
            VERIFY_CONTAINS(QGuiApplication::clipboard()->text().toStdString(), flag);
    }

    void whatTuningFindsLeadsTheWindowAndItsPage()
    {
        // With a quarter of SBUF the stock cell's pieces spill, and the grid has no smaller ones.
        Options options;
        assign(options.settings, {"sbuf_usable", "0.25x"});
        User user(options);
        user.open(test::toQString(test::sourcePath("resources/examples/conv_stack.hlo")));
        user.type(u"rows values"_s, u"10240"_s);
        user.trigger(user.actions().tune);
        VERIFY_CONTAINS(user.headline().toStdString(), "Use the tuned knobs");
        VERIFY_CONTAINS(user.save(user.actions().exportReport, u"page.html"_s), "<b>Use the tuned knobs");
    }

    void theFirstLaunchExplainsItsWordsAndOffersExamples()
    {
        User user;
        user.window.openFirst({});
        user.settle();
        QVERIFY(user.panels().start->isVisible() && user.session().result().grid == Grid::standard());
        const QString words = user.panels().start->findChild<QLabel*>()->text();
        QVERIFY(words.contains(u"<b>cell</b>") && words.contains(u"<b>level</b>") && words.contains(u"<b>memeff</b>"));
        QVERIFY(!user.panels().heatmaps->isStrip() && user.headline().contains(u"times as fast"));

        const QList<QCommandLinkButton*> examples = user.panels().start->findChildren<QCommandLinkButton*>();
        examples.at(1)->click();
        user.settle();
        VERIFY_CONTAINS(user.headline().toStdString(), "Set TILES_M=");
        const Score winner = winningScoreOf(user.session().result());
        user.press(u"apply"_s);
        QCOMPARE(user.session().result().stock->score, winner);
        VERIFY_CONTAINS(user.headline().toStdString(), "Change nothing");

        examples.at(2)->click();
        user.settle();
        QVERIFY(user.session().result().grid.isScenario());
        user.open(m_dense);
        QVERIFY(user.panels().isInFront(*user.panels().operators));
    }

    void aFlatMapShrinksToAStripThatStillSelects()
    {
        User user;
        user.open(m_dense);
        HeatmapPanel& maps = *user.panels().heatmaps;
        QVERIFY(maps.isStrip());
        QTRY_VERIFY(user.panels().operators->height() > 2 * maps.height());
        QVERIFY(!user.summary().contains(u"edge"));
        user.clickCell(stockKnobs);
        QCOMPARE(user.session().selectedCell()->knobs, stockKnobs);

        user.find<QToolButton>(u"unfold"_s).click();
        QTRY_VERIFY(!maps.isStrip() && maps.height() > user.panels().operators->height());
    }

    void aViewOrTheMapsTakeTheWholeWindow()
    {
        User user;
        user.window.openFirst({});
        user.settle();
        Panels& panels = user.panels();
        user.reveal(panels.operators);
        const QSize usual = panels.operators->size();
        QTest::keyClick(&user.window, Qt::Key_F12);
        QTRY_VERIFY(panels.operators->width() > 1150 && panels.operators->height() > 550);
        QTest::keyClick(&user.window, Qt::Key_F12);
        QTRY_COMPARE(panels.operators->size(), usual);

        user.reveal(panels.heatmaps);
        QTest::keyClick(&user.window, Qt::Key_F12);
        QTRY_VERIFY(panels.heatmaps->width() > 1250 && panels.heatmaps->height() > 600);
        user.reveal(panels.summary);
        QVERIFY(panels.summary->isVisible() && !user.actions().enlarge->isChecked());
    }

    void tabAndF6ComeBackToTheMaps()
    {
        User user;
        user.open(m_dense);
        const auto pressesUntilBack = [&](Qt::Key key) {
            user.reveal(user.panels().heatmaps);
            const QWidget* map = QApplication::focusWidget();
            int presses = 0;
            while (presses == 0 || (presses < 100 && QApplication::focusWidget() != map)) {
                QTest::keyClick(QApplication::focusWidget(), key);
                ++presses;
            }
            return presses;
        };
        for (const Panels::View& view : user.panels().views()) {
            user.reveal(view.widget);
            QVERIFY2(pressesUntilBack(Qt::Key_Tab) < 100, qPrintable(view.title));
            QVERIFY2(pressesUntilBack(Qt::Key_Backtab) < 100, qPrintable(view.title));
            QCOMPARE(pressesUntilBack(Qt::Key_F6), 3);
        }
    }

    void theHeadlineIsAppliedWithThreeKeys()
    {
        User user;
        user.open(m_dense);
        VERIFY_CONTAINS(user.headline().toStdString(), "bfloat16");
        const QString before = user.headline();
        user.reveal(user.panels().heatmaps);
        for (const Qt::Key key : {Qt::Key_F6, Qt::Key_F6, Qt::Key_Space})
            QTest::keyClick(QApplication::focusWidget(), key);
        user.settle();
        QCOMPARE_NE(user.headline(), before);
    }

    void twoRecordsCompareFromTheOlderToTheNewerWhicheverIsOpen()
    {
        const QString older = m_folder.filePath(u"old.json"_s);
        const QString newer = m_folder.filePath(u"new.json"_s);
        test::runPga({u"sweep"_s, m_dense, u"--record"_s, older});
        test::runPga({u"sweep"_s, m_dense, u"--set=peak_rate=0.5x"_s, u"--record"_s, newer});
        for (const auto& [open, other] : {std::pair(older, newer), std::pair(newer, older)}) {
            User user;
            user.open(open);
            user.choose(user.actions().compareWith, other);
            QVERIFY2(user.headline().contains(QRegularExpression(u"new.json takes .* more cycles than old.json"_s)),
                     qPrintable(user.headline()));
            VERIFY_CONTAINS(user.headline().toStdString(), "block/up/dot slowed down most");
            const Heatmap& map = user.view(Side::Right).heatmap();
            QCOMPARE(map.title(), u"cycles of new.json ÷ old.json"_s);
            QCOMPARE_GT(map.range()->lowest, 1.5);
            VERIFY_CONTAINS(user.save(user.actions().exportReport, u"changes.html"_s), "From old.json to new.json");

            user.press(u"apply"_s);
            VERIFY_CONTAINS(user.headline().toStdString(), "fewer cycles than new.json");
        }
    }

    void theExportedPageIsThatOfTheCommand()
    {
        User user;
        user.open(m_dense);
        QCOMPARE(user.save(user.actions().exportReport, u"page.html"_s),
                 test::runPga({u"report"_s, m_dense, u"-o"_s, u"-"_s}).out);
    }

private:
    using Panels = explorer::Panels;

    test::Workspace m_folder;
    QString m_dense = m_folder.write(u"dense.hlo"_s, test::denseModel);
};

QTEST_MAIN(AdviceTest)
#include "tst_advice.moc"
