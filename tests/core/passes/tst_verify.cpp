#include "core/base/ir/verify_module.h"
#include "core/passes/profile/profile.h"
#include "core/passes/verify/byte_history.h"
#include "core/passes/verify/compare_dataflow.h"
#include "core/passes/verify/verify_rules.h"
#include "core/passes/verify/verify_timing.h"
#include "core/passes/verify/verify_trace.h"
#include "tests/support/errors.h"
#include "tests/support/sketch.h"

#include <QTest>

using namespace pga;
using test::Sketch;

namespace {

// In twoLayers(2, 10): Load, Activation and Save for each tile of t; then Load, TensorReduce, Activation and Save
// for each tile of y.
constexpr InstructionId firstExp{1};
constexpr InstructionId secondSave{5};
constexpr InstructionId secondLoadOfT{10};

std::string differenceAfter(const std::function<void(Module&)>& transform)
{
    const auto original = test::twoLayers(2, 10);
    Module changed = *original;
    transform(changed);
    return dataflowDifference(*original, changed);
}

void moveLater(Module& module, InstructionId first, std::ptrdiff_t count, std::ptrdiff_t places)
{
    const auto begin = module.instructions.begin() + first.value;
    std::rotate(begin, begin + count, begin + count + places);
}

/// With this little SBUF, `kept` is evicted and reloaded.
std::string faultAfter(const std::function<void(Trace&, Score&)>& tamper)
{
    Sketch sketch;
    const TensorId x = sketch.input("x", 100);
    const Operand kept = sketch.exp(sketch.load(sketch.whole(x)));
    sketch.move(sketch.exp(sketch.load(sketch.whole(x))), sketch.whole(sketch.output("y", 100)));
    sketch.move(sketch.exp(kept), sketch.whole(sketch.output("z", 100)));
    Target target = loadTarget("trn1");
    target.sbufBytes = Bytes(800);

    const Analysis analysis(sketch.module());
    Trace trace;
    Score score = profile(analysis, target, {}, &trace);
    tamper(trace, score);
    return faultOfTrace(sketch.module(), target, trace, score);
}

Event& eventOf(Trace& trace, EventKind kind, InstructionId instruction)
{
    return *std::ranges::find_if(trace.events, [&](const Event& event) {
        return event.kind == kind && event.instruction == instruction && event.lane != Lane::DmaTrigger;
    });
}

} // namespace

class VerifyTest : public QObject {
    Q_OBJECT

private slots:
    void aLegalReorderingHasTheSameDataflow()
    {
        QCOMPARE(differenceAfter([](Module& module) { moveLater(module, InstructionId(3), 3, 4); }), "");
    }

    void aBrokenTransformIsCaught()
    {
        const auto inputOf = [](Module& module, InstructionId id) -> Operand& {
            return module.operands[module.instructions[id].firstOperand];
        };
        // A write moved past its read, a read of the wrong place, a stale tile, and another operation.
        QCOMPARE(differenceAfter([](Module& m) { moveLater(m, secondSave, 1, 5); }), "element 10 of 'y' differs");
        QCOMPARE(differenceAfter([&](Module& m) { --inputOf(m, secondLoadOfT).offset; }), "element 10 of 'y' differs");
        QCOMPARE(differenceAfter([&](Module& m) { inputOf(m, secondSave) = inputOf(m, InstructionId(2)); }),
                 "element 10 of 'y' differs");
        QCOMPARE(differenceAfter([](Module& m) { m.instructions[firstExp].operation = ModuleTables::engineCopy; }),
                 "element 0 of 'y' differs");
    }

    void aLostNarrowingIsCaught()
    {
        const auto storedAs = [](DType type) {
            Sketch sketch;
            const Operand tile = sketch.whole(sketch.sbuf("tile", 4, {.dtype = type}));
            sketch.move(sketch.whole(sketch.input("x", 4)), tile);
            sketch.move(tile, sketch.whole(sketch.output("y", 4)));
            return sketch.share();
        };
        QCOMPARE(dataflowDifference(*storedAs(DType::BFloat16), *storedAs(DType::Float32)), "element 0 of 'y' differs");
    }

    void aClonedRandomInstructionIsCaught()
    {
        const auto drawing = [](int times) {
            Sketch sketch;
            const Operand tile = sketch.whole(sketch.sbuf("tile", 4));
            for (int draw = 0; draw < times; ++draw)
                sketch.compute("Rand", {}, tile);
            sketch.move(tile, sketch.whole(sketch.output("y", 4)));
            return sketch.share();
        };
        QCOMPARE(dataflowDifference(*drawing(1), *drawing(2)), "element 0 of 'y' differs");
    }

    void aBadAccessIsNamed()
    {
        const auto messageFor = [](std::int64_t offset, const Pattern& pattern) {
            Sketch sketch;
            sketch.fill(sketch.access(sketch.sbuf("t", 10, {.rows = 4}), offset, pattern));
            return test::messageOf([&] { verifyModule(sketch.module()); });
        };
        QCOMPARE(messageFor(0, {{10, 4}, {1, 10}}), "no error");
        QCOMPARE(messageFor(1, {{10, 4}, {1, 10}}),
                 "instruction I-0: its access to 't' reaches element 40, but the tensor has 40");
        VERIFY_CONTAINS(messageFor(2, {{10, 1}, {-1, 4}}), "reaches element -1");
        VERIFY_CONTAINS(messageFor(5, {{10, 2}, {1, 10}}), "runs from one partition into another");
        VERIFY_CONTAINS(messageFor(0, {{10, 4}, {1, 0}}), "has a count below 1");
        VERIFY_CONTAINS(messageFor(0, {{0, std::int64_t{1} << 40}, {0, std::int64_t{1} << 40}}), "is too large");
    }

    void anInstructionFollowsThoseWhoseBytesItTouches()
    {
        Sketch sketch;
        const TensorId t = sketch.sbuf("t", 8);
        const InstructionId left = sketch.fill(sketch.at(t, {0, 4}));
        const InstructionId right = sketch.fill(sketch.at(t, {4, 8}));
        const InstructionId readsBoth = sketch.move(sketch.at(t, {3, 5}), sketch.whole(sketch.output("y", 2)));
        const InstructionId readsRight = sketch.move(sketch.at(t, {4, 6}), sketch.whole(sketch.output("z", 2)));
        const InstructionId overwrites = sketch.fill(sketch.at(t, {4, 5}));
        const InstructionId untouched = sketch.fill(sketch.at(t, {0, 3}));
        const InstructionId firstDraw = sketch.compute("Rand", {}, sketch.whole(sketch.sbuf("a", 1)));
        const InstructionId secondDraw = sketch.compute("Rand", {}, sketch.whole(sketch.sbuf("b", 1)));

        const auto& before = ByteHistory(sketch.module()).predecessors;
        QVERIFY(before[right].empty() && before[firstDraw].empty());
        QVERIFY(before[readsBoth] == (std::vector{left, right}));
        QVERIFY(before[readsRight] == std::vector{right});
        QVERIFY(before[overwrites] == (std::vector{right, readsBoth, readsRight}));
        QVERIFY(before[untouched] == std::vector{left});
        QVERIFY(before[secondDraw] == std::vector{firstDraw});
    }

    void aBrokenProfileIsCaught()
    {
        constexpr InstructionId lastExp{5};
        QCOMPARE(faultAfter([](Trace&, Score&) { }), "");
        VERIFY_CONTAINS(
            faultAfter([](Trace& t, Score&) { t.stays[1].residency.address = t.stays[0].residency.address; }),
            "share an address");
        VERIFY_CONTAINS(faultAfter([](Trace& t, Score& score) { t.stays[0].until = score.cycles; }),
                        "share an address");
        VERIFY_CONTAINS(faultAfter([](Trace& t, Score&) { t.stays[0].residency.address = Bytes(408); }),
                        "does not fit its place");
        VERIFY_CONTAINS(faultAfter([](Trace& t, Score&) { eventOf(t, EventKind::Instruction, firstExp).start = {}; }),
                        "I-1 starts before I-0 has ended");
        VERIFY_CONTAINS(
            faultAfter([&](Trace& t, Score& s) { eventOf(t, EventKind::SpillReload, lastExp).end = s.cycles; }),
            "was not reloaded");
        VERIFY_CONTAINS(faultAfter([](Trace&, Score& score) { score.cycles += Cycles(1); }), "do not add up");
    }

    void aRunOnBetterHardwareThanTheTargetIsCaught()
    {
        Sketch sketch;
        for (const char* name : {"x", "y"}) {
            const Operand tile = sketch.load(sketch.whole(sketch.input(name, 2048)));
            sketch.compute("TensorReduce", {tile}, sketch.whole(sketch.sbuf({}, 2048)));
            sketch.compute("Iota", {}, sketch.whole(sketch.sbuf({}, 2048)));
        }
        const Target trn1 = loadTarget("trn1");
        const auto faultWith = [&](const std::function<void(Target&)>& improve) {
            Target better = trn1;
            improve(better);
            Trace trace;
            profile(Analysis(sketch.module()), better, {}, &trace);
            return faultOfTiming(sketch.module(), trn1, trace.events);
        };
        QCOMPARE(faultWith([](Target&) { }), "");
        VERIFY_CONTAINS(faultWith([](Target& t) { t.dmaEngineRate = t.dmaEngineRate * 2; }),
                        "faster than its DMA engines");
        VERIFY_CONTAINS(faultWith([](Target& t) { t.gpSimdClock.megahertz *= 2; }), "faster than its engine");
        VERIFY_CONTAINS(faultWith([](Target& t) { t.dmaLatency = t.dmaTrigger = Cycles(1); }), "before its trigger");
        VERIFY_CONTAINS(faultWith([](Target& t) {
                            t.enginesSharePorts = false;
                            t.gpSimdStartup = Ticks(9000);
                        }),
                        "uses a port");
    }

    void anInstructionThatTheHardwareLacksIsCaught()
    {
        const auto ruleOf = [](const std::function<void(Sketch&)>& write, const char* target = "trn1") {
            Sketch sketch;
            write(sketch);
            return std::string(brokenRuleOf(sketch.module(), loadTarget(target)).value_or(BrokenRule()).rule);
        };
        const auto matmul = [](DType type, std::int64_t rows, std::int64_t columns) {
            return [=](Sketch& s) {
                const auto tile = [&](std::int64_t width) {
                    return s.whole(s.sbuf({}, rows * width, {.dtype = type}));
                };
                s.compute("Matmult", {tile(columns), tile(128)}, s.whole(s.psum({}, columns)),
                          {Attribute::text("perf_mode", rows == 2 ? "DoubleRow" : "")});
            };
        };
        QCOMPARE(ruleOf(matmul(DType::BFloat16, 1, 512)), "");
        QCOMPARE(ruleOf(matmul(DType::Float8E4, 2, 512), "trn2"), "");
        VERIFY_CONTAINS(ruleOf(matmul(DType::Float8E4, 2, 512)), "no such mode");
        VERIFY_CONTAINS(ruleOf(matmul(DType::Float8E3, 2, 512), "trn2"), "no such mode");
        VERIFY_CONTAINS(ruleOf(matmul(DType::Int32, 1, 512)), "takes only floats");
        VERIFY_CONTAINS(ruleOf(matmul(DType::BFloat16, 1, 513)), "too wide for the Tensor engine");
        QCOMPARE(ruleOf(matmul(DType::BFloat16, 1, 4096), "trn3"), "");

        const auto inPsum = [](Sketch& s) { return s.whole(s.psum({}, 8)); };
        const auto inSbuf = [](Sketch& s) { return s.whole(s.sbuf({}, 8)); };
        VERIFY_CONTAINS(ruleOf([&](Sketch& s) { s.compute("TensorTensor", {inPsum(s), inPsum(s)}, inSbuf(s)); }),
                        "two inputs in PSUM");
        VERIFY_CONTAINS(ruleOf([&](Sketch& s) {
                            s.compute("TensorTensor", {inPsum(s), inSbuf(s)}, inSbuf(s),
                                      {Attribute::text("op", "pow")});
                        }),
                        "can reach PSUM");
        VERIFY_CONTAINS(ruleOf([&](Sketch& s) { s.compute("Save", {inPsum(s)}, s.whole(s.output({}, 8))); }),
                        "can reach PSUM");
        VERIFY_CONTAINS(ruleOf([&](Sketch& s) { s.compute("Activation", {s.whole(s.input({}, 8))}, inSbuf(s)); }),
                        "an engine touches HBM");
    }
};

QTEST_APPLESS_MAIN(VerifyTest)
#include "tst_verify.moc"
