#include "core/passes/fuse/fuse.h"
#include "core/passes/profile/profile.h"
#include "core/passes/verify/compare_dataflow.h"
#include "tests/support/sketch.h"

#include <QTest>

using namespace pga;
using test::countOf;
using test::Sketch;

namespace {

Target trn1With(Bytes sbuf = Bytes(100'000))
{
    Target target = loadTarget("trn1");
    target.sbufBytes = sbuf;
    return target;
}

/// Splits into the smallest pieces and fuses. Throws if that changes the dataflow.
Module fused(const std::shared_ptr<const Module>& module, const Target& target = trn1With())
{
    const Analysis analysis(*module);
    const Splitter splitter(analysis, {});
    Module result = *fuse(split(analysis, splitter.plan({Bytes(1), Threshold{1000}})), target).module;
    if (const std::string difference = dataflowDifference(*module, result); !difference.empty())
        throw std::logic_error(difference);
    return result;
}

std::size_t copiesIn(const Module& module)
{
    return countOf(module, module.tables->operations[ModuleTables::engineCopy].opcode)
        + countOf(module, module.tables->operations[ModuleTables::dmaCopy].opcode);
}

/// x goes through `producer` into t, which is stored as `stored`, and from there through an exponential to y.
std::shared_ptr<const Module> throughHbm(std::string_view producer, DType stored)
{
    Sketch sketch;
    const Operand t = sketch.whole(sketch.hbm("t", 8, {.dtype = stored}));
    const Operand made = sketch.whole(sketch.sbuf("made", 8));
    const Operand loaded = sketch.whole(sketch.sbuf("loaded", 8));
    sketch.compute(producer, {sketch.load(sketch.whole(sketch.input("x", 8)))}, made);
    sketch.move(made, t);
    sketch.move(t, loaded);
    sketch.move(sketch.exp(loaded), sketch.whole(sketch.output("y", 8)));
    return sketch.share();
}

/// Each layer loads its own weights once, and uses them for each of its tiles of 40 bytes per partition.
std::shared_ptr<const Module> layersWithWeights(int layers, std::int64_t tiles, Bytes weightBytes)
{
    Sketch sketch;
    TensorId from = sketch.input("x", tiles * 10);
    for (int layer = 1; layer <= layers; ++layer) {
        const TensorId to = layer == layers ? sketch.output("y", tiles * 10) : sketch.hbm({}, tiles * 10);
        const Operand weights = sketch.load(sketch.whole(sketch.input({}, weightBytes.value / 4)));
        for (Interval tile{0, 10}; tile.end <= tiles * 10; tile = {tile.end, tile.end + 10}) {
            const Operand result = sketch.whole(sketch.sbuf({}, 10));
            sketch.compute("TensorTensor", {sketch.load(sketch.at(from, tile)), sketch.at(weights.tensor, {0, 10})},
                           result);
            sketch.move(result, sketch.at(to, tile));
        }
        from = to;
    }
    return sketch.share();
}

} // namespace

class FuseTest : public QObject {
    Q_OBJECT

private slots:
    void aRoundTripThroughHbmLeavesNothingBehind()
    {
        const Module module = fused(throughHbm("Reciprocal", DType::Float32));
        QCOMPARE(module.instructions.size(), 4U); // Load, Reciprocal, Activation, Save.
        QVERIFY(test::tensorNamed(module, "t_VN_0").valid());
        QCOMPARE(module.tensors.size(), 5U); // x, its tile, the piece, y's tile and y.
    }

    void castsFoldIntoProducerAndConsumer()
    {
        const Module module = fused(throughHbm("Reciprocal", DType::BFloat16));
        QCOMPARE(copiesIn(module), 0U);
        QCOMPARE(module.tensors[test::tensorNamed(module, "t_VN_0")].dtype, DType::BFloat16);
    }

    void aConversionToIntegersStays() { QCOMPARE(copiesIn(fused(throughHbm("Reciprocal", DType::Int32))), 2U); }

    void aRandomInstructionKeepsItsOwnOutput() { QCOMPARE(copiesIn(fused(throughHbm("Dropout", DType::Float32))), 1U); }

    void aWriteThatTwoPiecesNeedIsMadeInOneAndCopiedToTheOther()
    {
        // The pieces hold the writes 01, 012, 123 and 234: eleven for five.
        const Module module = fused(test::twoLayers(5, 10, 1));
        QCOMPARE(copiesIn(module), 11U - 5U);
    }

    void workForAnUnreadWriteIsDroppedButWhatWasUnreadBeforeStays()
    {
        Sketch sketch;
        const Operand x = sketch.load(sketch.whole(sketch.input("x", 8)));
        sketch.move(sketch.exp(x), sketch.whole(sketch.hbm("t", 8)));
        sketch.compute("Reciprocal", {x}, sketch.whole(sketch.psum("unread", 8)));
        const Module module = fused(sketch.share());
        QCOMPARE(countOf(module, "Activation"), 0U);
        QCOMPARE(countOf(module, "Reciprocal"), 1U);
    }

    void aCopyStaysIfItsReaderWouldNotFitWithThePiece()
    {
        // The sum takes 40 bytes of each of two pieces of 400.
        Sketch sketch;
        const auto startOfPiece = [&] {
            const TensorId between = sketch.hbm({}, 100);
            sketch.move(sketch.load(sketch.whole(sketch.input({}, 100))), sketch.whole(between));
            return sketch.load(sketch.at(between, {0, 10}));
        };
        const Operand sum = sketch.whole(sketch.sbuf("sum", 10));
        sketch.compute("TensorTensor", {startOfPiece(), startOfPiece()}, sum);
        sketch.move(sum, sketch.whole(sketch.output("y", 10)));
        const auto module = sketch.share();

        QCOMPARE(copiesIn(fused(module, trn1With(Bytes(840)))), 0U);
        const Target small = trn1With(Bytes(832));
        const Module result = fused(module, small);
        QCOMPARE(copiesIn(result), 1U);
        QVERIFY(profile(Analysis(result), small).feasible());
    }

    void piecesLiveBriefly()
    {
        // t is 4000 bytes per partition, and each step needs a few tiles of 40.
        const Module module = fused(test::twoLayers(100, 10));
        QCOMPARE_LE(profile(Analysis(module), trn1With()).peakSbuf, Bytes(200));
    }

    void aNetworkIsNotPulledDepthFirstPastItsWeights()
    {
        // Three layers' weights fit, and so do all tiles of one layer. Depth first, each tile would reload them all.
        const Target target = trn1With(Bytes(4000));
        const Module module = fused(layersWithWeights(12, 8, Bytes(1000)), target);
        const Score score = profile(Analysis(module), target);
        QCOMPARE(score.spillBytes, Bytes(0));
        QCOMPARE(score.memeff(), 1.0);
    }

    void nothingCrossesABarrier()
    {
        Sketch sketch;
        const TensorId x = sketch.input("x", 20);
        const TensorId t = sketch.hbm("t", 20);
        for (const Interval tile : {Interval{0, 10}, Interval{10, 20}})
            sketch.move(sketch.exp(sketch.load(sketch.at(x, tile))), sketch.at(t, tile));
        sketch.add(sketch.operation("AllEngineBarrier"), std::span<const Operand>(), {});
        for (const Interval tile : {Interval{0, 10}, Interval{10, 20}})
            sketch.move(sketch.load(sketch.at(t, tile)), sketch.whole(sketch.output({}, 10)));
        const Module module = fused(sketch.share());
        QCOMPARE(module.operationOf(module.instructions[InstructionId(4)]).opcode, "AllEngineBarrier");
    }
};

QTEST_APPLESS_MAIN(FuseTest)
#include "tst_fuse.moc"
