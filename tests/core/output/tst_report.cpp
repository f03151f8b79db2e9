#include "core/explore/record/measures.h"
#include "core/output/report/csv_report.h"
#include "core/output/report/json_report.h"

#include <QTest>

#include <set>

using namespace pga;

namespace {

Cell sampleCell()
{
    return {{Bytes(2560), {130}},
            {.cycles = Cycles(1000),
             .launchOverhead = Cycles(500),
             .ioBytes = Bytes(10),
             .hbmBytes = Bytes(40),
             .spillBytes = Bytes(7),
             .peakSbuf = Bytes(8),
             .peakHbm = Bytes(30),
             .hbmCapacity = Bytes(20),
             .chipItems = 3,
             .approximatedCycles = Cycles(9)}};
}

} // namespace

class ReportTest : public QObject {
    Q_OBJECT

private slots:
    /// Two that shared a member would each be written and read back without a sign of it.
    void eachRecordedMeasureHasAPlaceOfItsOwn()
    {
        std::vector<const Measure*> stored = measuresFor(Measure::Record);
        std::erase_if(stored, [](const Measure* measure) { return !measure->source.write; });
        Cell cell;
        std::set<std::string_view> keys;
        for (const Measure* measure : stored) {
            QVERIFY(keys.insert(measure->key).second);
            measure->source.write(cell, std::ssize(keys));
        }
        for (std::size_t index = 0; index < stored.size(); ++index)
            QCOMPARE(stored[index]->textIn(cell), std::to_string(index + 1));
    }

    void aCellsJsonHasItsFigures()
    {
        JsonWriter json;
        writeCell(json, sampleCell());
        QCOMPARE(
            json.take(),
            R"({"level":2560,"threshold":1.3,"memeff":0.25,"cycles":1000,"time_us":1.5,"hbm_bytes":40,)"
            R"("spill_bytes":7,"peak_sbuf":8,"peak_hbm":30,"fits_hbm":false,"items_per_second":2e+06,"approximated_cycles":9})");
    }

    void theCsvHasItsColumnsAndNoFormula()
    {
        SweepResult result(Grid::ofKnobs({Bytes(2560)}, {{130}}));
        result.baseline = {.reason = R"(-"t" is large)"};
        result.cells[CellId(0)] = sampleCell();
        Overview overview;
        overview.premises = {{.load = {.operators = {{0, 9}}}, .target = "trn1"}, {"=a warning"}};
        const std::string loading = ",\"'--ops 0:9\",";
        const std::string premises = ",\"'--ops 0:9 --levels 2560 --thresholds 1.3\",\"'=a warning\"\r\n";
        const std::string cell = ",2560,1.3,0.25,1000,1.5,40,7,8,\"\"" + loading + "30,false,2000000" + premises;
        QCOMPARE(gridCsv(result, "=m", overview),
                 "module,target,role,level,threshold,memeff,cycles,time_us,hbm_bytes,spill_bytes,peak_sbuf,reason,"
                 "loading,peak_hbm,fits_hbm,items_per_second,settings,warnings\r\n"
                 R"("'=m","trn1",baseline,,,-1,-1,-1,0,0,0,"'-""t"" is large")"
                     + loading + "0,,-1" + premises + R"("'=m","trn1",best)" + cell + R"("'=m","trn1",cell)" + cell);
    }
};

QTEST_APPLESS_MAIN(ReportTest)
#include "tst_report.moc"
