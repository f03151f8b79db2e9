#include "tests/app/explorer/user.h"
#include "tests/support/errors.h"
#include "ui/inspector/operators_panel.h"
#include "ui/inspector/source_panel.h"
#include "ui/kernel_dialog.h"

#include <QLineEdit>
#include <QMenu>
#include <QTableView>

using namespace pga;
using test::User;

namespace {

/// It leaves a mark when it runs.
constexpr std::string_view kernelText = "import nki, nki.language as nl\n"
                                        "from helper import REPEATS\n"
                                        "open(__file__ + '.ran', 'w')\n"
                                        "@nki.jit\n"
                                        "def kernel(x, WIDTH=256):\n"
                                        "    out = nl.ndarray(x.shape, x.dtype, buffer=nl.shared_hbm)\n"
                                        "    for at in list(range(0, x.shape[1], WIDTH)) * REPEATS:\n"
                                        "        tile = nl.load(x[:, nl.ds(at, WIDTH)])  # <b>\n"
                                        "        nl.store(out[:, nl.ds(at, WIDTH)], tile)\n"
                                        "    return out\n";

QString writeKernel(User& user)
{
    user.folder.write(u"helper.py"_s, "REPEATS = 1\n");
    return user.folder.write(u"kernel.py"_s, kernelText);
}

void answer(User& user, QDialog& dialog, QDialog::DialogCode code)
{
    QVERIFY(dialog.isVisible());
    if (code == QDialog::Accepted)
        dialog.accept();
    else
        dialog.reject();
    QCoreApplication::sendPostedEvents(nullptr, QEvent::DeferredDelete);
    user.settle();
}

void openAndAnswer(User& user, const QString& file)
{
    user.open(file);
    answer(user, user.find<QDialog>(u"leave"_s), QDialog::Accepted);
    user.find<QLineEdit>(u"x"_s).setText(u"f32[128,1024]"_s);
    answer(user, user.find<KernelDialog>(), QDialog::Accepted);
}

std::size_t instructionsIn(User& user)
{
    return user.session().document()->overview().stats.instructions;
}

} // namespace

class KernelViewsTest : public QObject {
    Q_OBJECT

private slots:
    void aDroppedKernelRunsOnlyWithLeaveAndTheAnswersAreKept()
    {
        User user;
        const QString file = writeKernel(user);
        user.open(file);
        answer(user, user.find<QDialog>(u"leave"_s), QDialog::Rejected);
        QVERIFY(!QFile::exists(file + u".ran"_s));

        openAndAnswer(user, file);
        QCOMPARE(instructionsIn(user), 8);
        user.trigger(user.actions().examples->actions().at(1));
        user.open(file);
        QVERIFY(user.window.findChildren<QDialog*>().empty());
        QCOMPARE(instructionsIn(user), 8);

        // Leave for one file is none for its copy, even through a record.
        user.save(user.actions().saveRecord, u"run.json"_s);
        const test::Workspace other;
        const QString copy = other.write(u"kernel.py"_s, kernelText);
        user.open(other.write(u"run.json"_s, user.folder.read(u"run.json"_s)));
        user.clickLink(u"Open kernel.py"_s);
        user.settle();
        QVERIFY(user.find<QDialog>(u"leave"_s).isVisible());
        QVERIFY(!QFile::exists(copy + u".ran"_s));
    }

    void parametersAreOfferedAndSavingAnyFileSweepsAgain()
    {
        User user;
        openAndAnswer(user, writeKernel(user));
        user.clickLink(u"Sweep WIDTH against REPEATS"_s);
        user.settle();
        const SweepResult& result = user.session().result();
        QCOMPARE(result.grid.rows.values, std::vector<std::string>({"64", "128", "256", "512"}));
        QCOMPARE(result.labelOf(result.stockId), "(WIDTH=256, REPEATS=1)");
        QCOMPARE(result.grid.columnOf(winnerOf(result)), 0);
        user.type(u"rows values"_s, u"128, 1000"_s);
        VERIFY_CONTAINS(user.summary().toStdString(), "at line 8, index 1999 is outside");

        user.pick(u"columns"_s, u"none: a curve"_s);
        user.folder.write(u"helper.py"_s, "REPEATS = 10\n");
        user.waitUntil([&] { return instructionsIn(user) == 80; });
        QCOMPARE(user.session().result().grid.rows.name, "WIDTH");
    }

    void theSourceHasEachLinesTimeAndSharesTheSelection()
    {
        User user;
        user.testModelsIn(user.window);
        openAndAnswer(user, writeKernel(user));
        QVERIFY(user.panels().isInFront(*user.panels().source));
        auto& lines = user.find<QTableView>(u"source"_s);
        QCOMPARE(lines.model()->rowCount(), 10);
        QCOMPARE(test::textAt(lines, 7, u"Source"_s), u"        tile = nl.load(x[:, nl.ds(at, WIDTH)])  # <b>"_s);
        QCOMPARE(test::textAt(lines, 7, u"HBM"_s), bytesText(Bytes(128 * 1024 * 4)));
        QCOMPARE(test::textAt(lines, 6, u"Busy"_s), QString());

        user.clickRow(lines, 8);
        const Module& module = user.session().study()->module();
        QCOMPARE(module.nameOf(user.panels().operators->selection().modelOperator), "line 9");
    }

    void theBundledKernelOpensUnaskedOnItsParameters()
    {
        User user;
        user.trigger(user.actions().examples->actions().at(1));
        QCOMPARE(user.session().result().grid.rows.name, "TILES_M");
        VERIFY_CONTAINS(user.summary().toStdString(), "times as fast as the kernel as given");
        user.trigger(user.actions().copyFlags);
        VERIFY_CONTAINS(user.message().toStdString(), "TILES_M=");
        VERIFY_CONTAINS(user.save(user.actions().saveModule, u"best.json"_s), "Matmult");
    }
};

QTEST_MAIN(KernelViewsTest)
#include "tst_kernel_views.moc"
