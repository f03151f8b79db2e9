#include "core/base/ir/verify_module.h"
#include "core/passes/split/split.h"
#include "core/passes/verify/compare_dataflow.h"
#include "tests/support/errors.h"
#include "tests/support/sketch.h"

#include <QTest>

using namespace pga;
using test::Sketch;

namespace {

constexpr Knobs lenient{Bytes(1), Threshold{1000}};

struct Outcome {
    Decision decision; ///< About the tensor "t".
    std::string reason;
    Module module;
};

/// Splits, and throws unless the result is a sound module with the same dataflow.
Outcome splitOf(const std::shared_ptr<const Module>& module, Knobs knobs = lenient, const SplitLimits& limits = {})
{
    const Analysis analysis(*module);
    const Splitter splitter(analysis, limits);
    Outcome outcome{.module = split(analysis, splitter.plan(knobs)).module};
    verifyModule(outcome.module);
    if (const std::string difference = dataflowDifference(*module, outcome.module); !difference.empty())
        throw std::logic_error(difference);
    for (const Decision& decision : splitter.decisions(knobs)) {
        if (module->nameOf(decision.tensor) == "t")
            outcome.decision = decision;
    }
    outcome.reason = reasonOf(outcome.decision, *module, knobs.threshold, limits.budget);
    return outcome;
}

const Tensor& pieceOf(const Outcome& outcome, int number)
{
    const TensorId id = test::tensorNamed(outcome.module, "t_VN_" + std::to_string(number));
    if (!id.valid())
        throw std::logic_error("there is no such piece");
    return outcome.module.tensors[id];
}

/// t has `rows` rows of 4 elements. One save writes it, band by band, and one load reads it onto `group` partitions.
std::shared_ptr<const Module> rowsReadInGroups(std::int64_t rows, std::int64_t group)
{
    Sketch sketch;
    const TensorId t = sketch.hbm("t", 4, {.rows = rows});
    const auto inGroupsOf = [&](std::int64_t size) {
        return sketch.access(t, 0, {{4, size}, {4 * size, rows / size}, {1, 4}});
    };
    sketch.move(sketch.load(sketch.whole(sketch.input("x", 4 * rows / partitionCount))), inGroupsOf(partitionCount));
    const Operand tile = sketch.whole(sketch.sbuf("tile", 4 * rows / group, {.rows = group}));
    sketch.move(inGroupsOf(group), tile);
    sketch.move(tile, sketch.whole(sketch.output("y", 4 * rows / group, {.rows = group})));
    return sketch.share();
}

/// Has an input x, an output y, and t in HBM, each of 16 columns.
struct Scene : Sketch {
    TensorId x = input("x", 16);
    TensorId y = output("y", 16);
    TensorId t = hbm("t", 16);

    void write(Interval columns) { move(exp(load(at(x, columns))), at(t, columns)); }
    void read(Interval columns) { move(exp(load(at(t, columns))), at(y, columns)); }
};

} // namespace

class SplitTest : public QObject {
    Q_OBJECT

private slots:
    void piecesGrowUntilTheyReachTheLevel_data()
    {
        QTest::addColumn<int>("level");
        QTest::addColumn<std::size_t>("pieces");
        // Twelve tiles of 40 bytes per partition.
        QTest::newRow("one tile") << 40 << std::size_t{12};
        QTest::newRow("a byte more") << 41 << std::size_t{6};
        QTest::newRow("five tiles") << 200 << std::size_t{3};
        QTest::newRow("everything") << 5000 << std::size_t{1};
    }

    void piecesGrowUntilTheyReachTheLevel()
    {
        QFETCH(int, level);
        QFETCH(std::size_t, pieces);
        const Outcome outcome = splitOf(test::twoLayers(12, 10), {Bytes(level), Threshold{100}});
        QVERIFY(outcome.decision.split());
        QCOMPARE(outcome.decision.figures->pieces, pieces);
        QCOMPARE(pieceOf(outcome, 0).memory, Memory::Sbuf);
        QCOMPARE(test::countOf(outcome.module, "Load"), 12U);
        QCOMPARE(test::countOf(outcome.module, "Save"), 12U);
    }

    void theThresholdIsComparedExactly()
    {
        // Reads need the writes 01, 012, 123, 234 and 34. The last joins the piece before it: 11 writes for 5.
        const auto module = test::twoLayers(5, 10, 1);
        QCOMPARE(splitOf(module, {Bytes(1), Threshold{220}}).decision.verdict, Verdict::Split);
        const Outcome refused = splitOf(module, {Bytes(1), Threshold{219}});
        QCOMPARE(refused.reason, "duplication 2.20 is over 2.19");
        QCOMPARE(refused.decision.figures->pieces, 4U);
        QCOMPARE(refused.module.tensors[test::tensorNamed(refused.module, "t")].memory, Memory::Hbm);
    }

    void theBudgetStopsGrowthAndRefusesWhatCannotFit()
    {
        const Knobs unbounded{Bytes(5000), Threshold{100}};
        QCOMPARE(splitOf(test::twoLayers(12, 10), unbounded, {.budget = Bytes(120)}).decision.figures->pieces, 4U);
        QCOMPARE(splitOf(test::twoLayers(12, 10), unbounded, {.budget = Bytes(39)}).reason,
                 "a piece of 40 bytes per partition is over the budget of 39");
    }

    void aLevelGivesTheSameWhateverWasPlannedBefore()
    {
        const auto module = test::twoLayers(12, 10, 3);
        const Analysis analysis(*module);
        const Splitter shared(analysis, {});
        for (const int level : {400, 1, 120, 121, 119, 160, 161, 80, 81}) {
            const Knobs knobs{Bytes(level), Threshold{300}};
            QCOMPARE(shared.plan(knobs).key(), Splitter(analysis, {}).plan(knobs).key());
        }
    }

    void aPieceNeverHoldsTwoValuesOfAnElement()
    {
        Scene scene;
        for (int round = 0; round < 2; ++round) {
            scene.write({0, 16});
            scene.read({0, 16});
        }
        QCOMPARE(splitOf(scene.share(), {Bytes(5000), Threshold{100}}).decision.figures->pieces, 2U);
    }

    void unreadWritesAreDropped()
    {
        Scene scene;
        scene.write({0, 8});
        scene.write({8, 16});
        scene.read({8, 16});
        const Outcome outcome = splitOf(scene.share());
        QCOMPARE(pieceOf(outcome, 0).rowBytes, Bytes(32));
        QCOMPARE(outcome.module.instructions.size(), scene.module().instructions.size() - 1);
    }

    void paddingIsClippedToEachPieceAndCostsNoDuplication()
    {
        Scene scene;
        scene.fill(scene.whole(scene.t));
        scene.write({2, 8});
        scene.write({8, 14});
        scene.read({0, 8});
        scene.read({8, 16});
        const Outcome outcome = splitOf(scene.share());
        QCOMPARE(outcome.decision.figures->duplication.factor(), 1.0);
        QCOMPARE(test::countOf(outcome.module, "Memset"), 2U);
        QCOMPARE(pieceOf(outcome, 0).rowBytes, Bytes(32));
        QCOMPARE(pieceOf(outcome, 1).rowBytes, Bytes(32));
    }

    void bandsLieSideBySide()
    {
        Sketch sketch;
        const TensorId x = sketch.input("x", 10);
        const TensorId t = sketch.hbm("t", 10, {.rows = 384});
        for (const std::int64_t row : {0, 128, 256})
            sketch.move(sketch.exp(sketch.load(sketch.whole(x))), sketch.block(t, row, 128, 0, 10));
        const Operand allBands = sketch.access(t, 0, {{10, 128}, {1280, 3}, {1, 10}});
        sketch.transform(allBands, sketch.whole(sketch.output("y", 1)));
        const Outcome outcome = splitOf(sketch.share());
        QCOMPARE(pieceOf(outcome, 0).rows, 128);
        QCOMPARE(pieceOf(outcome, 0).rowBytes, Bytes(120));
    }

    void aRandomResultIsCopiedWhereAnotherIsMadeTwice()
    {
        for (const auto& [opcode, runs] : {std::pair("Reciprocal", 4U), std::pair("Dropout", 3U)}) {
            Sketch sketch;
            const Operand x = sketch.load(sketch.whole(sketch.input("x", 4)));
            const TensorId t = sketch.sbuf("t", 12);
            for (const std::int64_t first : {0, 4, 8})
                sketch.compute(opcode, {x}, sketch.at(t, {first, first + 4}));
            for (const std::int64_t first : {0, 4})
                sketch.move(sketch.at(t, {first, first + 8}), sketch.whole(sketch.output({}, 8)));
            QCOMPARE(test::countOf(splitOf(sketch.share()).module, opcode), runs);
        }
    }

    void eachRefusalHasItsReason()
    {
        const auto reasonAfter = [](const std::function<void(Scene&)>& addAccess) {
            Scene scene;
            scene.write({0, 8});
            addAccess(scene);
            const Outcome outcome = splitOf(scene.share());
            return outcome.decision.figures ? "it was grouped" : outcome.reason;
        };
        const auto usedBy = [](std::string_view opcode) {
            return [opcode](Scene& s) { s.compute(opcode, {s.at(s.t, {0, 8})}, s.at(s.y, {0, 8})); };
        };
        VERIFY_CONTAINS(reasonAfter([](Scene& s) { s.load(s.access(s.t, 0, {{1, 8}, {16, 128}})); }),
                        "partition steps differ: I-3");
        VERIFY_CONTAINS(reasonAfter([](Scene& s) { s.read({4, 12}); }), "I-3 reads what was never written");
        VERIFY_CONTAINS(reasonAfter([](Scene& s) {
                            Operand bits = s.at(s.t, {0, 8});
                            bits.dtype = DType::Int32;
                            s.load(bits);
                        }),
                        "I-3 reinterprets its type");
        VERIFY_CONTAINS(reasonAfter([](Scene& s) { s.compute("CopyPredicated", {s.whole(s.x)}, s.whole(s.t)); }),
                        "I-3 reads it through its output operand");
        VERIFY_CONTAINS(reasonAfter(usedBy("IndirectLoad")), "I-3 is an indirect access");
        VERIFY_CONTAINS(reasonAfter(usedBy("CollectiveCompute")), "I-3 is a collective");
        VERIFY_CONTAINS(reasonAfter(usedBy("SomeKernel")), "I-3 is opaque");
        // One partition fits any step.
        QCOMPARE(reasonAfter([](Scene& s) { s.load(s.access(s.t, 16, {{999, 1}, {1, 8}})); }), "it was grouped");
    }

    void aReadThatWalksTheRowsTwiceBecomesAFewStridedCopies()
    {
        // The load takes 32 rows at a time from 1024. Every fourth step lies on the same partitions.
        const Outcome outcome = splitOf(rowsReadInGroups(1024, 32), {Bytes(1024), Threshold{100}});
        QCOMPARE(outcome.decision.verdict, Verdict::Split);
        QCOMPARE(outcome.module.instructions.size(), 2U + 4U + 1U);
        QCOMPARE(outcome.decision.figures.value().cutTransfers, 3); // One of the four keeps its partitions.
    }

    void aSplitThatWouldMultiplyTransfersIsRefused()
    {
        // With 8 rows at a time it takes 16 copies, of which 15 cross partitions.
        const Outcome outcome = splitOf(rowsReadInGroups(1024, 8), {Bytes(1024), Threshold{100}});
        QCOMPARE(outcome.decision.verdict, Verdict::TooManyCopies);
        QCOMPARE(outcome.reason, "its 2 loads and saves would become 15 copies between partitions");
    }

    void skipLeavesATensorWhole()
    {
        QCOMPARE(splitOf(test::twoLayers(2, 10), lenient, {.skip = {"t"}}).decision.verdict, Verdict::Skipped);
        VERIFY_CONTAINS(test::messageOf([] { splitOf(test::twoLayers(2, 10), lenient, {.skip = {"u"}}); }),
                        "no tensor is named 'u'");
    }
};

QTEST_APPLESS_MAIN(SplitTest)
#include "tst_split.moc"
