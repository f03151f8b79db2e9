#include "tests/support/errors.h"
#include "tests/support/paths.h"
#include "tests/support/program.h"
#include "tests/support/shared_models.h"

#include <QDir>
#include <QJsonArray>

using namespace pga;

namespace {

/// What scaling.neff was compiled from.
constexpr std::string_view scalingGraph =
    "HloModule m ENTRY e { x = f32[128,512] parameter(0) ROOT scaled = f32[128,512] multiply(x, x) }";
constexpr int tileBytes = 128 * 512 * 4;

QJsonObject profileOf(const QString& file)
{
    return test::runPga({"profile", file, "--json"}).json();
}

} // namespace

/// NEFFs and NTFFs. tests/support/compiled_samples.py says what each sample is.
class CompiledTest : public QObject {
    Q_OBJECT

private slots:
    void initTestCase() { m_folder.writeCompiledSamples(); }

    void aNeffIsReplayedOnItsOwnTarget()
    {
        const test::Run run = runOn("profile", "scaling.neff", {"--json"});
        QCOMPARE(run.err, "");
        const QJsonObject report = run.json();
        QCOMPARE(report["target"].toString(), "trn2");
        QCOMPARE(report["hbm_bytes"].toInt(), 2 * tileBytes);
        // From trn2's constants. A DMA engine moves 16,384 bytes: at 88% of 23 a ns on the way in, and at 23 out.
        const int load = 770 + 810 + 390;
        const int scale = (124 + 512 / 2) * 1000 / 960 + 87 * 1000 / 960 + 38;
        const int save = 1900 + 713;
        QCOMPARE_LE(std::abs(report["cycles"].toInt() - (load + scale + save)), 2);
    }

    void itIsKnownByItsContent()
    {
        const std::string bytes = m_folder.read("scaling.neff");
        const QJsonValue cycles = profileOf(m_folder.filePath("scaling.neff")).value("cycles");
        QCOMPARE(profileOf(m_folder.write("renamed.json", bytes)).value("cycles"), cycles);
        QCOMPARE(test::runPga({"profile", "-", "--json"}, bytes).json().value("cycles"), cycles);
    }

    void itsWeightsAreNoPartOfARecord()
    {
        const QString record = m_folder.filePath("scaling.record");
        QCOMPARE(runOn("sweep", "scaling.neff", {"--record", record}).status, 0);
        const test::Run check = test::runPga({"check", record, m_folder.filePath("with_weights.neff")});
        QCOMPARE(check.status, 0);
        QCOMPARE(check.err, "");
    }

    void aMatmulIsOneInstructionWithItsWeights()
    {
        const QJsonObject module = profileOf(m_folder.filePath("pipeline.neff")).value("module").toObject();
        QCOMPARE(module["instructions"].toInt(), 3 * 5);
        QCOMPARE(module["macs"].toInt(), 3 * 128 * 128 * 512);
    }

    void debugMembersNameItsOperatorsAndInstructions()
    {
        VERIFY_CONTAINS(runOn("inspect", "scaling.neff").out, "scaled (multiply)");
        const std::string program = runOn("code", "scaling.neff", {"--program"}).out;
        VERIFY_CONTAINS(program, "Vector:\n  I-dve-0  wait S8 >= 16; ");
        VERIFY_CONTAINS(program, "Sync:\n  I-sp-0  static trigger\n  I-sp-0    qIn: ");
    }

    void targetConstantsAreItsAxes()
    {
        const QJsonArray cells = runOn("sweep", "scaling.neff", {"--rows", "dma_static_latency=770,1770", "--json"})
                                     .json()
                                     .value("cells")
                                     .toArray();
        QCOMPARE(cells.size(), 2);
        QCOMPARE(cells[1]["cycles"].toInt() - cells[0]["cycles"].toInt(), 1000);
        VERIFY_CONTAINS(runOn("profile", "scaling.neff", {"--target=trn1"}).err,
                        "compiled for trn2, and is replayed on trn1");
        QCOMPARE(runOn("profile", "pipeline.neff", {"--set", "psum_banks=1", "--set", "psum_bank=1024"}).status, 1);
    }

    void whatIsNotReplayedIsNamed()
    {
        const test::Run unknown = runOn("profile", "unknown_opcode.neff");
        VERIFY_CONTAINS(unknown.err, "1 of 0x5A");
        VERIFY_CONTAINS(unknown.out, "Approximated");
        const test::Run twoCores = runOn("profile", "two_cores.neff");
        VERIFY_CONTAINS(twoCores.err, "That of sg01 has 1 instruction of its own");
        VERIFY_CONTAINS(twoCores.out, "another core's work");
        VERIFY_CONTAINS(runOn("profile", "damaged_debug.neff").err, "warning: sg00/bir_DVE.dbg is damaged");
    }

    void aFaultyFileSaysWhereAndWhy_data()
    {
        QTest::addColumn<QString>("message");
        QTest::newRow("waits_for_nothing.neff")
            << "the Vector engine, at I-dve-0: its wait never ends: it needs semaphore S8 to reach 17";
        QTest::newRow("waits_in_a_circle.neff") << "the engines wait for each other";
        QTest::newRow("no_such_block.neff") << "sg00/SP.bin, instruction 0: it triggers block 7";
        QTest::newRow("half_an_instruction.neff") << "sg00/DVE.bin: its 96 bytes are no whole number";
        QTest::newRow("bad_json.neff") << "sg00/def.json, line 1";
        QTest::newRow("no_code.neff") << "sg00/DVE.bin: the NEFF lacks this member";
        QTest::newRow("cut_off.neff") << "byte 1200: the gzip data ends early";
        QTest::newRow("only_a_header.neff") << "holds no program";
        QTest::newRow("flipped_bit.neff") << "the gzip data is damaged";
        QTest::newRow("stub.neff") << "a stub of 7 bytes";
        QTest::newRow("code_bomb.neff") << "sg00/PE.bin: the NEFF's code and descriptions come to more than";
        QTest::newRow("weights_bomb.neff") << "sg00/weights.npy: the NEFF unpacks to more than";
        QTest::newRow("cut_off.ntff") << "the trace ends before its records do";
        QTest::newRow("bad_head.ntff") << "byte 128: the trace's description is damaged";
    }

    void aFaultyFileSaysWhereAndWhy()
    {
        QFETCH(QString, message);
        const test::Run run = runOn("profile", QTest::currentDataTag());
        QCOMPARE(run.status, 2);
        VERIFY_CONTAINS(run.err, QTest::currentDataTag());
        VERIFY_CONTAINS(run.err, message.toStdString());
    }

    void aNeffCannotBeTunedOrApplied()
    {
        const QString output = m_folder.filePath("applied.json");
        for (const QString command : {"tune", "apply", "lower"})
            VERIFY_CONTAINS(runOn(command, "scaling.neff", {"-o", output}).err, "a NEFF can be replayed, but not");
        QVERIFY(!QFile::exists(output));
    }

    void aTraceOpensAlone()
    {
        const QJsonObject measured = profileOf(m_folder.filePath("scaling.ntff")).value("measured").toObject();
        QCOMPARE(measured["time_us"].toDouble(), 20.0);
        QCOMPARE(measured["cycles"].toInt(), 6100 - 1000);
        QCOMPARE(measured["hbm_bytes"].toInt(), 2 * tileBytes);
        QCOMPARE(runOn("trace", "scaling.ntff", {"-o", m_folder.filePath("timeline")}).status, 0);
        VERIFY_CONTAINS(m_folder.read("timeline"), "TENSOR_SCALAR");
        VERIFY_CONTAINS(runOn("sweep", "scaling.ntff").err, "this is a device's trace");
    }

    void besideItsNeffATraceGivesEachKindsError()
    {
        const QJsonArray kinds =
            runOn("compare", "scaling.neff", {"--measured", m_folder.filePath("scaling.ntff"), "--json"})
                .json()
                .value("kinds")
                .toArray();
        QCOMPARE(kinds.size(), 1);
        QCOMPARE(kinds[0]["opcode"].toString(), "TENSOR_SCALAR");
        QCOMPARE(kinds[0]["measured_us"].toDouble(), 0.5);
        QCOMPARE_LE(std::abs(kinds[0]["error"].toDouble() - ((124 + 256 + 87) / 0.96 / 500 - 1)), 0.004);
        VERIFY_CONTAINS(runOn("compare", "scaling.neff", {"--measured", m_folder.filePath("of_another.ntff")}).out,
                        "measured on another NEFF");
    }

    void aGraphIsSetBesideItsNeff()
    {
        const test::Workspace cache;
        QDir(cache.path()).mkdir("MODULE_1");
        const QString graph = cache.write("MODULE_1/model.hlo_module.pb", scalingGraph);
        QVERIFY(!test::runPga({"sweep", graph, "--json"}).json().contains("compiled"));
        const QJsonObject chosen =
            test::runPga({"sweep", graph, "--json", "--compiled", m_folder.filePath("pipeline.neff")}).json();
        QCOMPARE(chosen["target"].toString(), "trn2");
        QCOMPARE(chosen["compiled"]["hbm_bytes"].toInt(), 6 * tileBytes);

        const QString neff = cache.write("MODULE_1/model.neff", m_folder.read("scaling.neff"));
        const QJsonObject compiled =
            test::runPga({"sweep", graph, "--json", "--target=trn2"}).json().value("compiled").toObject();
        QCOMPARE(compiled["cycles"], profileOf(neff).value("cycles"));
        QCOMPARE(compiled["operators"][0]["name"].toString(), "scaled");
        // Alone it counts as one item. The graph says that it does 128.
        QCOMPARE(compiled["items_per_second"].toDouble(), 128 * profileOf(neff).value("items_per_second").toDouble());
        QCOMPARE(test::runPga({"suite", cache.path(), "--json"}).json().value("modules").toArray().size(), 1);
        QCOMPARE(test::runPga({"sweep", graph, "--record", neff}).status, 2);

        cache.write("MODULE_1/model.neff", m_folder.read("stub.neff"));
        const test::Run besideStub = test::runPga({"sweep", graph});
        QCOMPARE(besideStub.status, 0);
        VERIFY_CONTAINS(besideStub.err, "the NEFF beside the graph is left out");
    }

    void realNeffsReplayWithTheirTraffic()
    {
        SKIP_WITHOUT_SHARED("measured/compiled.tsv");
        const std::vector<test::TableRow> rows = test::sharedTable("measured/compiled.tsv");
        QCOMPARE(rows.size(), 25U);
        for (const test::TableRow& row : rows) {
            const QString file =
                test::toQString(test::sharedPath("measured/" + row.at("file"))).replace(".pb.gz", ".neff");
            const test::Run run = test::runPga({"profile", file, "--json"});
            QCOMPARE(run.err, "");
            // The table counts static descriptors only. The indirect transfers of a piece move under 4 KiB.
            const qint64 internal = std::stoll(row.at("internal_traffic"));
            const qint64 indirect =
                run.json().value("hbm_bytes").toInteger() - std::stoll(row.at("io_traffic")) - internal;
            QVERIFY2(indirect >= 0 && indirect < 4096, qPrintable(file));
            const qint64 spilled = run.json().value("spill_bytes").toInteger();
            QVERIFY2(spilled >= internal && spilled < internal + 4096, qPrintable(file));
        }
    }

    void aRealTraceAgreesWithItsJsonExport()
    {
        SKIP_WITHOUT_SHARED("measured/traces/attention_fused_fp32.ntff");
        const auto measuredBy = [&](const char* profile) {
            const QString path = test::toQString(test::sharedPath("measured") / profile);
            return runOn("compare", "scaling.neff", {"--measured", path, "--json"}).json();
        };
        const QJsonObject raw = measuredBy("traces/attention_fused_fp32.ntff");
        const QJsonObject exported = measuredBy("profiles/fused_fp32_s512.json.gz");
        QCOMPARE(raw["measured"]["time_us"].toDouble(), exported["measured"]["time_us"].toDouble());
        QCOMPARE(raw["measured"]["hbm_bytes"], exported["measured"]["hbm_bytes"]);
        // The export rounds each start and each duration to a nanosecond.
        QCOMPARE_LE(std::abs(raw["measured"]["cycles"].toInt() - exported["measured"]["cycles"].toInt()), 2);
        for (int lane = 0; lane < 6; ++lane) {
            const int busy = exported["measured"]["lanes"][lane]["busy_cycles"].toInt();
            QCOMPARE_LE(std::abs(raw["measured"]["lanes"][lane]["busy_cycles"].toInt() - busy), busy / 100);
        }
        const QJsonArray kinds = exported["kinds"].toArray();
        QCOMPARE(raw["kinds"].toArray().size(), kinds.size());
        for (int kind = 0; kind < kinds.size(); ++kind) {
            QCOMPARE(raw["kinds"][kind]["opcode"], kinds[kind]["opcode"]);
            QCOMPARE(raw["kinds"][kind]["count"], kinds[kind]["count"]);
        }
    }

private:
    test::Run runOn(const QString& command, const QString& sample, const QStringList& more = {}) const
    {
        return test::runPga(QStringList{command, m_folder.filePath(sample)} + more);
    }

    test::Workspace m_folder;
};

QTEST_GUILESS_MAIN(CompiledTest)
#include "tst_compiled.moc"
