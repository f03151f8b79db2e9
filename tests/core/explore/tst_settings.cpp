#include "core/explore/load/dimensions.h"
#include "core/explore/settings/axes.h"
#include "core/explore/settings/setting_table.h"
#include "core/explore/settings/settings_text.h"
#include "core/explore/settings/values.h"
#include "core/machine/cost/peak_rates.h"
#include "tests/support/errors.h"

#include <QTest>

using namespace pga;

namespace {

using Texts = std::vector<std::string>;

Texts valuesOf(std::string_view name, std::string_view list)
{
    return axisOf(name, list).values;
}

Target trn1With(const Point& point)
{
    return withConstants(loadTarget("trn1"), settingsAt({}, point).constants);
}

} // namespace

class SettingsTest : public QObject {
    Q_OBJECT

private slots:
    void everyRowTakesBackWhatItPrints()
    {
        for (const Setting& setting : settingTable()) {
            if (setting.kind == SettingKind::Fixed)
                continue;
            const Axis axis = axisOf(setting.name, std::string_view());
            QVERIFY2(axis.values.size() > 1, setting.name.c_str());
            QVERIFY2(axisOf(setting.name, listOf(axis)) == axis, setting.name.c_str());
            for (const std::string& value : axis.values)
                QCOMPARE(setting.textIn(settingsAt({}, {{setting.name, value}})), value);
        }
    }

    void aSettingIsInTheKeysOfItsStageAndOfNoneBefore()
    {
        for (const Setting& setting : settingTable()) {
            if (setting.kind == SettingKind::Fixed || setting.name == "target")
                continue;
            const SweepSettings changed = settingsAt({}, {{setting.name, valuesOf(setting.name, {}).back()}});
            for (const Stage stage : {Stage::Read, Stage::Lower, Stage::Split, Stage::Plan, Stage::Schedule})
                QVERIFY2((keyOf(changed, stage) != keyOf({}, stage)) == (stage >= setting.stage), setting.name.c_str());
        }
    }

    void theUsualValuesOfEveryConstantSuitEveryTarget()
    {
        for (const std::string& target : builtinTargetNames()) {
            for (const Constant& constant : targetConstants()) {
                const std::string key(constant.key);
                for (const std::string& value : valuesOf(key, {}))
                    QVERIFY_THROWS_NO_EXCEPTION(
                        withConstants(loadTarget(target), settingsAt({}, {{key, value}}).constants));
            }
        }
    }

    void listsAreReadAsTyped()
    {
        QVERIFY(gridOf({.levels = "2560:20480:2560", .thresholds = "1.05:2.8:0.25"}) == Grid::standard());
        QVERIFY(gridOf({}) == Grid::standard());
        QCOMPARE(valuesOf("threshold", "2, 1.3,1.30"), (Texts{"1.3", "2"}));
        QCOMPARE(valuesOf("batch", "64,128, 1:8:*2,2k"), (Texts{"1", "2", "4", "8", "64", "128", "2048"}));
        QCOMPARE(valuesOf("sbuf", "2X,0.50x,96k"), (Texts{"98304", "0.5x", "2x"}));
        QCOMPARE(valuesOf("bandwidth", "0.5x:1.5x:0.5x"), (Texts{"0.5x", "1x", "1.5x"}));
        QCOMPARE(valuesOf("dtype", "f16,none,bf16,float16"), (Texts{"float16", "none", "bfloat16"}));
    }

    void badListsAreRefused()
    {
        const Point bad{{"threshold", "0.99"},
                        {"threshold", "1.005"},
                        {"threshold", "1e1"},
                        {"threshold", "nan"},
                        {"threshold", "2:1:0.1"},
                        {"threshold", "1:2:0"},
                        {"threshold", "1:2"},
                        {"threshold", "2,05"},
                        {"hbm_bandwidth", "1x,1,5x"},
                        {"level", "0"},
                        {"level", "-5"},
                        {"level", "1.5"},
                        {"level", "99999999999999999999"},
                        {"level", "1:999999999:1"},
                        {"level", "10,240"},
                        {"batch", "1,024"},
                        {"batch", "2x"},
                        {"batch", "seq+1"},
                        {"batch", "1,,2"},
                        {"batch", "0:8:*2"},
                        {"batch", "1:8:*1"},
                        {"psum_banks", "2.5"},
                        {"peak_rate", "x"},
                        {"peak_rate", "1:2x:1"},
                        {"auto-cast", "some"},
                        {"skip", "a,b"},
                        {"target", "a/chip.json,b/chip.json"}};
        for (const Assignment& list : bad)
            QVERIFY2(test::errorOf([&] { axisOf(list.name, list.value); }), list.value.c_str());
    }

    void flagsMakeOneAxisOrTwo()
    {
        QVERIFY(gridOf({.columns = "batch=1,2"}).isCurve());
        QCOMPARE(gridText(gridOf({.rows = "batch=1,2", .thresholds = "1.3"})),
                 "--rows batch=1,2 --columns threshold=1.3");
        QCOMPARE(gridText(gridOf({.columns = "Auto Cast", .levels = "512"})),
                 "--rows level=512 --columns auto-cast=none,matmult,all");
        QVERIFY(test::errorOf([] { gridOf({.rows = "batch=1", .columns = "seq=1", .levels = "512"}); }));
        QVERIFY(test::errorOf([] { gridOf({.rows = "bandwidth", .columns = "hbm_bandwidth"}); }));
    }

    void aDimensionMayHaveTheNameOfASetting()
    {
        const SweepSettings settings = settingsAt({}, {{"dim.level", "3"}, {"level", "512"}});
        QCOMPARE(flagsOf({.load = settings.load, .level = settings.level}), "--dim level=3 --level 512");
    }

    void dimensionsFollowOthersInAnyOrder()
    {
        SweepSettings settings;
        bindDimensions(settings, "all=2*total,total=past+seq,past=100,seq=28");
        QCOMPARE(sizesOf(settings.load), (Sizes{{"all", 256}, {"total", 128}, {"past", 100}, {"seq", 28}}));
        for (const char* bad : {"seq=all", "past=other", "past=seq-29"}) {
            SweepSettings broken = settings;
            bindDimensions(broken, bad);
            QVERIFY2(test::errorOf([&] { sizesOf(broken.load); }), bad);
        }
    }

    /// trn1 has 16 DMA engines of 17 GB/s, and 128 × 128 multipliers at 2.8 GHz.
    void plainNamesGiveWhatTheySay()
    {
        QCOMPARE(hbmRateOf(trn1With({{"hbm_bandwidth", "0.5x"}})), 136.0);
        QCOMPARE(hbmRateOf(trn1With({{"dma_engine_rate", "0.5x"}})), 136.0);
        QCOMPARE(hbmRateOf(trn1With({{"hbm_bandwidth", "1000"}, {"dma_engines", "8"}})), 1000.0);
        QCOMPARE(trn1With({{"peak_rate", "2x"}}).tensorClock.megahertz, 5600);
        QVERIFY(std::abs(peakTeraflopsOf(DType::BFloat16, trn1With({{"peak_rate", "200"}})) - 200) < 0.02);
        QCOMPARE(trn1With({{"hbm_capacity", "0.25x"}}).hbmOfACore(), Bytes(std::int64_t{4} << 30));
        QVERIFY(trn1With({{"peak_rate", "1x"}, {"hbm_bandwidth", "272"}}) == loadTarget("trn1"));
        VERIFY_CONTAINS(test::errorOf([] { trn1With({{"tensor_efficiency", "2x"}}); })->what(),
                        "2x is 172 on trn1, and it must be from 1 to 100");
    }

    void aLatencyIsInMicrosecondsUnlessItSays()
    {
        for (const char* text : {"1500", "1.5ms", "1.5 MS", "1500us", "1500 µs", "0.0015s", "1500000ns"})
            QCOMPARE(parseLatency(text), Cycles(1'500'000));
        for (const char* bad : {"", "0", "-1ms", "ms", "5 min", "1,5ms", "1e3"})
            QVERIFY2(test::errorOf([&] { parseLatency(bad); }), bad);
    }

    void settingsOutOfRangeAreRefusedByName()
    {
        const auto placeOf = [](const SweepSettings& settings) {
            const std::optional<Error> error = test::errorOf([&] { validate(settings); });
            return error ? error->place() : "";
        };
        Grid longest = gridOf({.levels = "1:256:1", .thresholds = "1:3.55:0.01"});
        QCOMPARE(placeOf({.grid = longest}), "");
        longest.rows.values.emplace_back("257");
        QCOMPARE(placeOf({.grid = longest}), "levels");
        QCOMPARE(placeOf({.grid = Grid::ofKnobs({Bytes(2), Bytes(2)}, {{100}})}), "levels");
        QCOMPARE(placeOf({.grid = Grid::ofKnobs({Bytes(2)}, {})}), "thresholds");
        QCOMPARE(placeOf({.grid = Grid::ofKnobs({Bytes(2)}, {{99}})}), "thresholds");
        QCOMPARE(placeOf({.limits = {.budget = Bytes(0)}}), "budget");
        QCOMPARE(placeOf({.load = {.dimensions = {{"N", -1}}}}), "dim.N");
        QCOMPARE(placeOf({.load = {.floatType = DType::Int8}}), "dtype");
        QCOMPARE(placeOf({.load = {.operators = OperatorRange{2, 1}}}), "ops");
    }

    void refiningKeepsTheOldValuesAndAddsSomeBetween()
    {
        const Grid knobs = gridOf({.levels = "100:400:100", .thresholds = "1, 1.02, 2"});
        QVERIFY(refinedAround(knobs, knobs.cellAt(1, 0))
                == gridOf({.levels = "100:300:25", .thresholds = "1, 1.01, 1.02"}));
        const Grid others = gridOf({"sbuf=1x,2x,4x", "target=trn1,trn2,trn3"});
        QVERIFY(refinedAround(others, others.cellAt(1, 2))
                == gridOf({"sbuf=1x:2x:0.25x,2x:4x:0.5x", "target=trn2,trn3"}));
    }
};

QTEST_APPLESS_MAIN(SettingsTest)
#include "tst_settings.moc"
