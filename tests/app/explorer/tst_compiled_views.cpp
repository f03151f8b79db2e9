#include "tests/app/explorer/user.h"
#include "tests/support/errors.h"
#include "tests/support/samples.h"

#include <QTableView>

using namespace pga;
using test::User;

/// NEFFs and NTFFs in the window. tests/support/compiled_samples.py says what each sample is.
class CompiledViewsTest : public QObject {
    Q_OBJECT

private slots:
    void initTestCase() { m_folder.writeCompiledSamples(); }

    void aNeffIsReplayedAndItsTraceGoesBesideIt()
    {
        User user;
        user.testModelsIn(user.window);
        user.open(m_folder.filePath(u"scaling.neff"_s));
        VERIFY_CONTAINS(user.summary().toStdString(), "replayed as it is");
        for (const QAction* action : {user.actions().tune, user.actions().saveModule, user.actions().copyFlags})
            QVERIFY(!action->isEnabled());

        user.drop(m_folder.filePath(u"scaling.ntff"_s));
        user.waitUntil([&] { return user.actions().closeProfile->isEnabled(); });
        user.settle();
        QVERIFY(!user.window.traceWindow().isVisible());
        const auto& figures = user.find<QTableView>(u"measured"_s);
        QCOMPARE(test::textAt(figures, test::rowWith(figures, 0, u"Vector TENSOR_SCALAR, µs"_s), u"Measured"_s),
                 u"0.50"_s);
    }

    void aTraceAloneGetsAWindowOfItsOwn()
    {
        User user;
        user.drop(m_folder.filePath(u"scaling.ntff"_s));
        QWidget& window = user.window.traceWindow();
        user.waitUntil([&] { return window.isVisible(); });
        QCOMPARE(test::textAt(*window.findChild<QTableView*>(), 0, u"Measured"_s), u"20.0"_s);

        user.open(m_folder.filePath(u"scaling.neff"_s));
        QVERIFY(user.window.isVisible());
    }

    void aGraphShowsTheNeffBesideItOrOneThatIsChosen()
    {
        User user;
        user.folder.write(u"model.neff"_s, m_folder.read(u"scaling.neff"_s));
        user.open(user.folder.write(u"model.hlo"_s, test::denseModel));
        const auto compiledBytes = [&] { return user.session().findings().compiled.comparison.value().score.hbmBytes; };
        constexpr Bytes tile(128 * 512 * 4);
        QCOMPARE(compiledBytes(), tile * 2);
        VERIFY_CONTAINS(user.summary().toStdString(), "The compiler's program takes");
        QVERIFY(test::Run{.out = user.save(user.actions().exportJson, u"report.json"_s)}.json().contains(u"compiled"));

        user.choose(user.actions().openCompiled, m_folder.filePath(u"pipeline.neff"_s));
        QCOMPARE(compiledBytes(), tile * 6);
        user.choose(user.actions().openCompiled, m_folder.filePath(u"cut_off.neff"_s));
        VERIFY_CONTAINS(user.message().toStdString(), "cut_off.neff");
    }

private:
    test::Workspace m_folder;
};

QTEST_MAIN(CompiledViewsTest)
#include "tst_compiled_views.moc"
