#include "core/explore/evaluate/study.h"
#include "core/passes/profile/profile.h"
#include "core/passes/verify/verify_trace.h"
#include "tests/support/errors.h"
#include "tests/support/random_module.h"
#include "tests/support/sketch.h"

using namespace pga;
using test::RandomCase;
using test::Sketch;

namespace {

constexpr std::int64_t columns = 1024;
constexpr std::int64_t tileBytes = 128 * columns * 4;

Target withRoomFor(std::int64_t tiles)
{
    Target target = loadTarget("trn1");
    target.sbufBytes = Bytes(tiles * columns * 4);
    return target;
}

Score scoreOf(Sketch& sketch, const Target& target = loadTarget("trn1"))
{
    return profile(Analysis(*sketch.share()), target);
}

/// Makes three tiles, by loading or by filling, and then saves them all twice over.
Sketch threeLiveTiles(bool areLoaded)
{
    Sketch sketch;
    const TensorId x = sketch.input("x", 3 * columns);
    std::vector<Operand> tiles;
    for (std::int64_t tile = 0; tile < 3; ++tile) {
        tiles.push_back(sketch.at(sketch.sbuf("tile" + std::to_string(tile), columns), {0, columns}));
        if (areLoaded)
            sketch.move(sketch.at(x, {tile * columns, (tile + 1) * columns}), tiles.back());
        else
            sketch.fill(tiles.back());
    }
    for (int round = 0; round < 2; ++round) {
        for (const Operand& tile : tiles)
            sketch.move(tile, sketch.whole(sketch.output({}, columns)));
    }
    return sketch;
}

} // namespace

class ProfileTest : public QObject {
    Q_OBJECT

private slots:
    void eachEngineHasAnAccumulatorOfItsOwn()
    {
        const auto cyclesOf = [](bool onScalar, bool onVector) {
            Sketch sketch;
            const auto sum = [&](const char* opcode, Engine engine) {
                const Operand tile = sketch.whole(sketch.sbuf({}, 8 * columns));
                sketch.add(sketch.operation(opcode, {Attribute::text("acc", "Accumulate")}), {tile}, {tile}, engine);
            };
            for (int trip = 0; trip < 2; ++trip) {
                if (onScalar)
                    sum("Activation", Engine::Scalar);
                if (onVector)
                    sum("TensorScalarPtr", Engine::Vector);
            }
            return scoreOf(sketch).cycles.value;
        };
        QCOMPARE(cyclesOf(true, true), std::max(cyclesOf(true, false), cyclesOf(false, true)));
    }

    void readingTwiceLowersMemeff()
    {
        Sketch sketch;
        const Operand x = sketch.at(sketch.input("x", columns), {0, columns});
        sketch.move(sketch.load(x), sketch.at(sketch.output("y", columns), {0, columns}));
        sketch.move(sketch.load(x), sketch.at(sketch.output("z", columns), {0, columns}));
        const Score score = scoreOf(sketch);
        QCOMPARE(score.ioBytes.value, 3 * tileBytes);
        QCOMPARE(score.hbmBytes.value, 4 * tileBytes);
        QCOMPARE(score.memeff(), 0.75);
    }

    void aTransferTakesItsBytesOverTheBandwidth()
    {
        const auto cyclesFor = [](std::int64_t width) {
            Sketch sketch;
            sketch.load(sketch.at(sketch.input("x", width), {0, width}));
            return scoreOf(sketch).cycles.value;
        };
        // 16 engines move 17 bytes a cycle each, of which HBM sustains 88%.
        QCOMPARE(cyclesFor(3740) - cyclesFor(1870), 128 * 1870 * 4 * 100 / (16 * 17 * 88));
    }

    void whatDoesNotFitIsSavedAndReloaded()
    {
        Sketch roomy = threeLiveTiles(false);
        QCOMPARE(scoreOf(roomy, withRoomFor(3)).spillBytes.value, 0);
        Sketch tight = threeLiveTiles(false);
        QCOMPARE(scoreOf(tight, withRoomFor(2)).spillBytes.value, 2 * tileBytes);
    }

    void aStayOfASpilledTensorHoldsOnlyTheColumnsThatItUses()
    {
        Sketch sketch;
        const TensorId early = sketch.sbuf("early", columns);
        sketch.compute("Rand", {}, sketch.whole(early));
        sketch.compute("Rand", {}, sketch.whole(sketch.sbuf("late", columns)));
        sketch.move(sketch.at(early, {100, 150}), sketch.whole(sketch.output("y", 50)));
        const Target target = withRoomFor(1);
        Trace trace;
        const Score score = profile(Analysis(sketch.module()), target, {}, &trace);
        QCOMPARE(faultOfTrace(sketch.module(), target, trace, score), "");

        Residency& reloaded = trace.stays.back().residency;
        QVERIFY(reloaded.tensor == early);
        QCOMPARE(reloaded.firstColumn.value, 400);
        QCOMPARE(reloaded.size.value, 200);
        reloaded.firstColumn += Bytes(4);
        VERIFY_CONTAINS(faultOfTrace(sketch.module(), target, trace, score), "has no room for those columns");
    }

    void readsThatCreepAlongASpilledTensorShareReloads()
    {
        Sketch sketch;
        const TensorId early = sketch.sbuf("early", columns);
        sketch.compute("Rand", {}, sketch.whole(early));
        sketch.compute("Rand", {}, sketch.whole(sketch.sbuf("late", columns)));
        for (std::int64_t first = 100; first < 140; ++first)
            sketch.move(sketch.at(early, {first, first + 50}), sketch.whole(sketch.output({}, 50)));
        const Target target = withRoomFor(1);
        Trace trace;
        const Score score = profile(Analysis(sketch.module()), target, {}, &trace);
        QCOMPARE(faultOfTrace(sketch.module(), target, trace, score), "");
        // One for the first read's columns, and one for each 64 bytes of the 39 floats after them.
        const auto reloads = [](const Event& event) {
            return event.kind == EventKind::SpillReload && event.lane == Lane::Dma;
        };
        QCOMPARE(std::ranges::count_if(trace.events, reloads), 1 + 3);
    }

    void aTensorThatIsNotSpilledNeedsRoomForAllOfIt()
    {
        Sketch sketch;
        sketch.compute("Rand", {}, sketch.at(sketch.sbuf("wide", columns), {0, 50}));
        const Target target = withRoomFor(1);
        Trace trace;
        const Score score = profile(Analysis(sketch.module()), target, {}, &trace);
        QCOMPARE(faultOfTrace(sketch.module(), target, trace, score), "");
        trace.stays.front().residency.size = Bytes(200);
        VERIFY_CONTAINS(faultOfTrace(sketch.module(), target, trace, score), "has no room");
    }

    void loadedDataIsReloadedAndNotSaved()
    {
        Sketch sketch = threeLiveTiles(true);
        QCOMPARE(scoreOf(sketch, withRoomFor(2)).spillBytes.value, tileBytes);
    }

    void operandsThatCannotFitTogetherAreInfeasible()
    {
        Sketch sketch;
        sketch.exp(sketch.load(sketch.at(sketch.input("x", columns), {0, columns})));
        const Score score = scoreOf(sketch, withRoomFor(1));
        QCOMPARE(score.cycles.value, -1);
        QCOMPARE(score.memeff(), -1.0);
        VERIFY_CONTAINS(score.reason, "8192");
        VERIFY_CONTAINS(score.reason, "4096");
    }

    void noScoreBeatsTheLowerBound()
    {
        std::size_t close = 0;
        VERIFY_NO_FAULT(test::counterexample(300, [&](const RandomCase& sample) {
            for (const std::uint64_t seed : {0, 7}) {
                Target target = sample.target;
                target.scheduleSeed = seed;
                const Study study(sample.module, target, sample.limits);
                const Cycles bound = study.lowerBound().cycles();
                for (const Score& score : {study.baseline(), study.evaluate(sample.knobs).score}) {
                    if (score.feasible() && score.cycles < bound)
                        return "a score is under the bound";
                    close += score.feasible() && score.cycles < bound * 10 ? 1 : 0;
                }
            }
            return "";
        }));
        QCOMPARE_GT(close, 0U); // A bound of zero would hold too.
    }

    void theBoundIsTightWhereTrafficRules()
    {
        const Study study(test::twoLayers(200, 2048), loadTarget("trn1"));
        const Cycles bound = study.lowerBound().cycles();
        QCOMPARE(study.lowerBound().limit(), "HBM traffic");
        QCOMPARE_LE(bound.value, study.evaluate(stockKnobs).score.cycles.value);
        QCOMPARE_GE(bound.value, 2 * 200 * 128 * 2048 * 4 / (16 * 17));
    }

    void everyWaitHasACauseAndThePathAddsUp()
    {
        VERIFY_NO_FAULT(test::counterexample(150, [](const RandomCase& sample) {
            Trace trace;
            const Score score = profile(Analysis(*sample.module), sample.target, {}, &trace);
            Cycles path;
            for (const Event& event : trace.events) {
                path += event.critical;
                if (event.start > Cycles(0) && event.cause == WaitCause::None)
                    return "a late start has no cause";
            }
            return !score.feasible() || path == score.cycles ? "" : "the critical path is not the whole time";
        }));
    }

    void operandsThatOverflowAreNamedWithTheirSizesAndOperator()
    {
        test::Sketch sketch;
        sketch.beginModelOperator({"block/add"});
        const Operand a = sketch.whole(sketch.sbuf("a", 100));
        const Operand b = sketch.whole(sketch.sbuf("b", 150));
        sketch.compute("TensorTensor", {a, a}, sketch.block(b.tensor, 0, partitionCount, 0, 100));
        Target target = loadTarget("trn1");
        target.sbufBytes = Bytes(800);
        QCOMPARE(profile(Analysis(sketch.module()), target).reason,
                 "the operands of instruction I-0 (TensorTensor, of operator block/add) together need 1000 bytes of "
                 "SBUF per partition, but trn1 has 800: b takes 600, a takes 400");
    }
};

QTEST_APPLESS_MAIN(ProfileTest)
#include "tst_profile.moc"
