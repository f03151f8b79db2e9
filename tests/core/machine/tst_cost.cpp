#include "core/machine/cost/cost_model.h"
#include "core/machine/cost/tensor_pace.h"
#include "tests/support/sketch.h"

#include <QTest>

using namespace pga;
using test::Sketch;

namespace {

constexpr Sketch::Form half{.dtype = DType::BFloat16};

/// Of the last instruction, on trn2.
LaneCost costOfLast(Sketch& sketch)
{
    const Module& module = sketch.module();
    const Instruction& last = module.instructions[InstructionId(module.instructions.size() - 1)];
    return costOf(module, last, loadTarget("trn2"), Operands::AsGiven).preferred;
}

LaneCost matmul(Sketch::Form form, std::int64_t moving, bool isTranspose)
{
    Sketch sketch;
    sketch.compute("Matmult", {sketch.whole(sketch.sbuf({}, moving, form)), sketch.whole(sketch.sbuf({}, 128, form))},
                   sketch.whole(sketch.psum({}, moving)), {Attribute::flag("is_transpose", isTranspose)});
    return costOfLast(sketch);
}

LaneCost elementwise(std::string_view opcode, Memory from, std::int64_t columns)
{
    Sketch sketch;
    const TensorId input = from == Memory::Psum ? sketch.psum({}, columns) : sketch.sbuf({}, columns);
    sketch.compute(opcode, {sketch.whole(input)}, sketch.whole(sketch.sbuf({}, columns)));
    return costOfLast(sketch);
}

LaneCost sum(std::int64_t columns)
{
    Sketch sketch;
    const auto tile = [&] { return sketch.whole(sketch.sbuf({}, columns)); };
    sketch.compute("TensorTensor", {tile(), tile()}, tile());
    return costOfLast(sketch);
}

LaneCost stridedCopy()
{
    Sketch sketch;
    sketch.move(sketch.access(sketch.sbuf({}, 1152, half), 0, {{1152, partitionCount}, {9, 128}}),
                sketch.whole(sketch.sbuf({}, 128, half)));
    return costOfLast(sketch);
}

/// The lanes that may run a tensor-scalar with this operator.
std::vector<Lane> lanesOf(std::string_view op)
{
    Sketch sketch;
    const InstructionId id = sketch.compute("TensorScalarPtr", {sketch.whole(sketch.sbuf({}, 512))},
                                            sketch.whole(sketch.sbuf({}, 512)), {Attribute::text("op0", op)});
    const Cost cost = costOf(sketch.module(), sketch.module().instructions[id], loadTarget("trn2"), Operands::AsGiven);
    return cost.alternative ? std::vector{cost.preferred.lane, cost.alternative->lane}
                            : std::vector{cost.preferred.lane};
}

/// Of a float32 tile, into `runs` runs of a wider tensor.
LaneCost store(std::int64_t runs, std::int64_t runElements, Sketch::Form inHbm = Sketch::usual)
{
    Sketch sketch;
    const std::int64_t pitch = 2 * runs * runElements;
    const TensorId output = sketch.output({}, pitch, inHbm);
    sketch.move(sketch.whole(sketch.sbuf({}, runs * runElements)),
                sketch.access(output, 0, {{pitch, partitionCount}, {2 * runElements, runs}, {1, runElements}}));
    return costOfLast(sketch);
}

} // namespace

/// The measured times are medians from the traces on trn2 of allenkchau/trainium-kernel-fusion.
class CostTest : public QObject {
    Q_OBJECT

private slots:
    void anInstructionTakesAboutWhatWasMeasured_data()
    {
        QTest::addColumn<qint64>("predicted");
        QTest::addColumn<int>("measured");
        const auto busy = [](const char* name, const LaneCost& cost, int measured) {
            QTest::newRow(name) << qint64{cost.busy.value} << measured;
        };
        busy("float32 transpose", matmul(Sketch::usual, 128, true), 109);
        busy("bfloat16 transpose", matmul(half, 128, true), 56);
        busy("narrow float32 matmul", matmul(Sketch::usual, 128, false), 223);
        busy("wide float32 matmul", matmul(Sketch::usual, 512, false), 858);
        busy("wide bfloat16 matmul", matmul(half, 512, false), 216);
        busy("exponential", elementwise("Activation", Memory::Sbuf, 512), 612);
        busy("exponential from PSUM", elementwise("Activation", Memory::Psum, 512), 570);
        busy("copy from PSUM", elementwise("TensorCopy", Memory::Psum, 128), 157);
        busy("tensor-scalar", elementwise("TensorScalarPtr", Memory::Sbuf, 512), 396);
        busy("reduction", elementwise("TensorReduce", Memory::Sbuf, 512), 603);
        busy("store in runs of 256 bytes", store(4, 64), 526);
        busy("store in runs of 512 bytes", store(4, 128), 865);
        busy("store in runs of 2 KiB", store(2, 512), 1327);
        busy("store that casts", store(4, 128, half), 891);

        const LaneCost tiny = elementwise("TensorReduce", Memory::Sbuf, 4);
        QTest::newRow("lone tiny reduction") << qint64{(tiny.busy + tiny.latency).value} << 157 + 38;

        // These are from chengli2003/asst4-trainium2.
        busy("float32 sum of two tiles", sum(1000), 1201 - 91);
        busy("copy of halves at a wide stride", stridedCopy(), 183);
        busy("writes of 4 bytes", store(16, 1), 8 * 16 * 100);
        busy("static trigger", staticTriggerCost(Engine::Sync, loadTarget("trn2")), 82);
    }

    void anInstructionTakesAboutWhatWasMeasured()
    {
        QFETCH(qint64, predicted);
        QFETCH(int, measured);
        QCOMPARE_LE(std::abs(predicted - measured) * 100, 10 * measured);
    }

    void eachOperatorRunsOnlyOnTheEnginesThatHaveIt()
    {
        QVERIFY(lanesOf("mult") == (std::vector{Lane::Vector, Lane::Scalar}));
        QVERIFY(lanesOf("bitwise_xor") == std::vector{Lane::Vector});
        QVERIFY(lanesOf("max") == std::vector{Lane::Vector});
        QVERIFY(lanesOf("pow") == std::vector{Lane::GpSimd});

        Sketch sketch;
        sketch.compute("TensorReduce", {sketch.whole(sketch.sbuf({}, 8))},
                       sketch.whole(sketch.sbuf({}, 8, {.rows = 1})), {Attribute::text("axis", "C")});
        QVERIFY(costOfLast(sketch).lane == Lane::GpSimd);
    }

    void aCollectiveIsChargedItsBytesHoweverTheyLie()
    {
        Sketch sketch;
        constexpr std::int64_t elements = std::int64_t{128} << 12;
        const Pattern scattered{{1, 128}, {128, elements / 128}};
        sketch.compute("CollectiveCompute", {sketch.access(sketch.input({}, elements / 128), 0, scattered)},
                       sketch.access(sketch.output({}, elements / 128), 0, scattered));
        const std::int64_t atSustainedRate = 2 * elements * 4 * 100 / 88 / 368;
        QCOMPARE_LE(std::abs(costOfLast(sketch).busy.value - atSustainedRate), 2);
    }

    void shortRunsDoNotGetTheFullBandwidth()
    {
        // A run of 64 bytes takes 2.5 ns and a gap of 6, where the sustained rate would give it 2.8.
        QCOMPARE_GT(store(64, 16).busy.value, 3 * store(1, 1024).busy.value);
    }

    void aGathersIndicesDoNotShortenItsRuns()
    {
        const auto busyOf = [](bool hasIndices) {
            Sketch sketch;
            const Operand table = sketch.whole(sketch.input({}, 1024));
            const Operand indices = sketch.whole(sketch.sbuf({}, 1, {.dtype = DType::Int32}));
            const Operand rows = sketch.whole(sketch.sbuf({}, 1024));
            if (hasIndices)
                sketch.compute("GenericIndirectLoad", {table, indices}, rows);
            else
                sketch.move(table, rows);
            return costOfLast(sketch).busy;
        };
        QCOMPARE(busyOf(true), busyOf(false));
    }

    void theTensorEngineWarmsUpAndCoolsDown()
    {
        Target target = loadTarget("trn2");
        target.tensorWindow = Cycles(1000);
        TensorPace pace(target);
        const auto run = [&](std::int64_t start, std::int64_t work) {
            return pace.run(Cycles(start), Cycles(work)).value;
        };
        QCOMPARE(run(0, 500), 1000);
        QCOMPARE(run(1000, 500), 750); // Half of it is done by the end of the 1500.
        QCOMPARE(run(2750, 500), 500); // After a pause of one window.
        QCOMPARE(run(5250, 500), 1000); // And of two.
    }

    void halfOfTheRowsKeepTheTensorEngineWarmButDoNotWarmIt()
    {
        Target target = loadTarget("trn2");
        target.tensorWindow = Cycles(1000);
        TensorPace pace(target);
        QCOMPARE(pace.run(Cycles(0), Cycles(5000), 64).value, 10'000);
        QCOMPARE(pace.run(Cycles(10'000), Cycles(750), 128).value, 1500);
        QCOMPARE(pace.run(Cycles(11'500), Cycles(5000), 64).value, 5000);
    }
};

QTEST_APPLESS_MAIN(CostTest)
#include "tst_cost.moc"
