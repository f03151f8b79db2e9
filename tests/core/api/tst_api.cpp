#include "core/api/pga/pga.h"
#include "tests/support/layered_model.h"
#include "tests/support/paths.h"
#include "tests/support/program.h"

#include <QDir>
#include <QTest>

using namespace pga;

/// What the installed header has gained since the last release. tests/release covers the rest.
class ApiTest : public QObject {
    Q_OBJECT

private slots:
    void autoCastSpeedsUpADotAndKeepsItsTraffic()
    {
        const test::Workspace folder;
        const QString path = folder.write("dot.hlo", R"(HloModule m ENTRY e {
            a = f32[1024,1024] parameter(0)
            b = f32[1024,1024] parameter(1)
            ROOT c = f32[1024,1024] dot(a, b), lhs_contracting_dims={1}, rhs_contracting_dims={0} })");
        const api::Score plain = api::Module(path.toStdString()).profile();
        const api::Score cast = api::Module(path.toStdString(), {}, api::AutoCast::Matmult).profile();
        QCOMPARE_LT(cast.cycles, plain.cycles);
        QCOMPARE(cast.hbmBytes, 3 * 1024 * 1024 * 4);
    }

    void aModuleHasParts()
    {
        const api::Module whole(m_layers);
        QVERIFY(whole.parts().empty());
        const api::Module byParts = whole.byParts();
        std::int64_t cycles = 0;
        for (const api::Part& part : byParts.parts())
            cycles += part.repeats * whole.part(part.name).profile().cycles;
        QCOMPARE(byParts.parts().at(1).repeats, 4);
        QCOMPARE(byParts.profile().cycles, cycles);
        QVERIFY_THROWS_EXCEPTION(api::Error, whole.part("nothing"));

        whole.apply(2560, 1.3, m_folder.filePath("whole.json").toStdString());
        byParts.apply(2560, 1.3, m_folder.filePath("parts.json").toStdString());
        QCOMPARE(m_folder.read("parts.json"), m_folder.read("whole.json"));
    }

    void aSweepReportsItsProgressAndCanBeCancelled()
    {
        const api::Module module(m_layers);
        std::size_t calls = 0;
        api::Control control;
        control.progress = [&](std::size_t done, std::size_t total) {
            calls += done == calls + 1 && total == 64 ? 1 : 0;
        };
        QCOMPARE(module.sweep({}, control).cells.size(), 64U);
        QCOMPARE(calls, 64U);

        calls = 0;
        control.progress = [&](std::size_t, std::size_t) {
            ++calls;
            control.cancellation.cancel();
        };
        QVERIFY_THROWS_EXCEPTION(api::Cancelled, module.sweep({.jobs = 1}, control));
        QCOMPARE(calls, 1U);
    }

    void aCancelledSuiteKeepsItsRecords()
    {
        const api::SuiteOptions options{.sweep = {.levels = {2560}, .jobs = 1},
                                        .vary = {"target=trn1,trn2"},
                                        .records = m_folder.filePath("records").toStdString()};
        api::Control control;
        control.progress = [&](std::size_t, std::size_t) { control.cancellation.cancel(); };
        QVERIFY_THROWS_EXCEPTION(api::Cancelled, api::sweepSuite({m_layers}, options, control));
        QCOMPARE(QDir(options.records).entryList({"*.json"}).size(), 1);

        const api::Suite suite = api::sweepSuite({m_layers}, options);
        QCOMPARE(suite.cells.size(), 8U);
        QCOMPARE(suite.modules.at(1).name, "layers.hlo (target=trn2)");
        QCOMPARE(suite.modules.at(1).best->score.cycles,
                 api::Module(m_layers, {.target = "trn2"}).sweep(options.sweep).best->score.cycles);
    }

    void anyTwoSettingsAreAxes()
    {
        const api::Module module(m_layers, {.set = {{"items", "10"}}});
        api::SweepOptions options{.rows = "bandwidth=1x,2x", .columns = "weights=none,int8"};
        const api::Sweep map = module.sweep(options);
        QCOMPARE(map.axes.at(0).name, "hbm_bandwidth");
        QVERIFY(!map.best && map.headline.find("More HBM bandwidth pays") != std::string::npos);
        for (const api::Cell& cell : map.cells) {
            QCOMPARE(cell.score.cycles, module.with(cell.settings).sweep({.levels = {2560}}).stock.score.cycles);
            QCOMPARE(cell.score.itemsPerSecond, 2 * 10 * 1e6 / cell.score.timeUs);
        }
        options.maxLatency = "1s";
        const auto throughput = [](const api::Cell& cell) { return cell.score.itemsPerSecond; };
        QCOMPARE(module.sweep(options).best->settings, std::ranges::max(map.cells, {}, throughput).settings);
        QVERIFY_THROWS_EXCEPTION(api::Error, module.with({{"weights", "int3"}}));
    }

    void aKernelRunsOnlyIfItIsGivenArguments()
    {
        const std::filesystem::path file = test::sourcePath("resources/examples/matmul.py");
        const api::Module kernel(file, {.arg = {{"lhsT", "bf16[1024,512]"}, {"rhs", "bf16[1024,512]"}}});
        const api::Sweep map = kernel.sweep({.rows = "TILES_M=1,4"});
        // With one block, each operand and the result move once. With four, rhs moves four times.
        QCOMPARE(map.cells.at(1).score.hbmBytes, 2 * (2 * 1024 + 512) * 512);
        QCOMPARE(map.cells.at(0).score.hbmBytes, 2 * (5 * 1024 + 512) * 512);
        QCOMPARE(map.best->settings.at("TILES_M"), "4");
        QCOMPARE(kernel.with(map.best->settings).profile().cycles, map.best->score.cycles);

        const QString marker = m_folder.filePath("ran");
        const QString script = m_folder.write("script.py", "import os\nos.mkdir('" + marker.toStdString() + "')\n");
        QVERIFY_THROWS_EXCEPTION(api::Error, api::Module(script.toStdString()));
        QVERIFY(!QFile::exists(marker));
    }

private:
    test::Workspace m_folder;
    std::filesystem::path m_layers = m_folder.write("layers.hlo", test::heavyLayers(4)).toStdString();
};

QTEST_GUILESS_MAIN(ApiTest)
#include "tst_api.moc"
