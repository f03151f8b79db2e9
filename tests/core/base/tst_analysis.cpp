#include "core/base/analysis/copy_shape.h"
#include "core/base/analysis/module_stats.h"
#include "tests/support/random_module.h"
#include "tests/support/sketch.h"

#include <QTest>

#include <set>

using namespace pga;
using test::Sketch;

namespace {

using Writes = std::set<OperandId>;

Writes setOf(std::span<const OperandId> list)
{
    return {list.begin(), list.end()};
}

std::vector<std::int64_t> elementsOf(const Pattern& pattern, std::int64_t offset)
{
    std::vector<std::int64_t> elements{offset};
    for (const Pair& pair : pattern) {
        std::vector<std::int64_t> finer;
        for (const std::int64_t element : elements) {
            for (std::int64_t index = 0; index < pair.count; ++index)
                finer.push_back(element + index * pair.step);
        }
        elements = std::move(finer);
    }
    return elements;
}

/// Follows each element of a tensor, backwards for overwriters and forwards for sources, and compares.
std::string faultOfDataflow(const Analysis& analysis, TensorId tensor, bool backwards)
{
    const auto& [module, accesses, dataflow] = analysis;
    std::vector<OperandId> order(accesses.of(tensor).begin(), accesses.of(tensor).end());
    if (backwards)
        std::ranges::reverse(order);
    std::vector<OperandId> owners(static_cast<std::size_t>(module.tensors[tensor].bytes().value));
    for (const OperandId id : order) {
        const Operand& access = module.operands[id];
        Writes expected;
        for (const std::int64_t element : elementsOf(module.patternOf(access), access.offset)) {
            OperandId& owner = owners[static_cast<std::size_t>(element * sizeOf(access.dtype))];
            expected.insert(accesses.isWrite(id) ? std::exchange(owner, id) : owner);
        }
        const bool readsUnwritten = expected.erase(OperandId()) > 0;
        if (backwards ? setOf(dataflow.overwritersOf(id)) != expected
                      : !accesses.isWrite(id)
                    && (setOf(dataflow.sourcesOf(id)) != expected || dataflow.readsUnwritten(id) != readsUnwritten))
            return "wrong for " + module.nameOf(accesses.instructionOf(id));
    }
    return {};
}

} // namespace

class AnalysisTest : public QObject {
    Q_OBJECT

private slots:
    void dataflowAgreesWithFollowingEachElement()
    {
        VERIFY_NO_FAULT(test::counterexample(25, [](const test::RandomCase& sample) {
            const Analysis analysis(*sample.module);
            std::string fault;
            for (const TensorId id : sample.module->tensors.ids())
                fault += faultOfDataflow(analysis, id, false) + faultOfDataflow(analysis, id, true);
            return fault;
        }));
    }

    void interleavedWritesDoNotMeet()
    {
        Sketch sketch;
        const TensorId t = sketch.sbuf("t", 8);
        const auto everyOther = [&](std::int64_t first) { return sketch.access(t, first, {{8, 128}, {2, 4}}); };
        const InstructionId even = sketch.fill(everyOther(0));
        sketch.fill(everyOther(1));
        sketch.exp(everyOther(0));

        const Module& module = sketch.module();
        const Analysis analysis(module);
        QVERIFY(setOf(analysis.dataflow.sourcesOf(module.instructions[InstructionId(2)].firstOperand))
                == Writes{module.instructions[even].firstOutput()});
    }

    void aWriteThroughAnAliasIsSeen()
    {
        Sketch sketch;
        const TensorId t = sketch.hbm("t", 8);
        const TensorId alias = sketch.addTensor({.name = "alias", .memory = Memory::Hbm, .columns = 8, .aliasOf = t});
        const InstructionId write = sketch.fill(sketch.whole(alias));
        sketch.load(sketch.whole(t));
        QVERIFY(Analysis(sketch.module()).dataflow.isRead(sketch.module().instructions[write].firstOutput()));
    }

    void ioBytesCountEachTouchedByteOnce()
    {
        Sketch sketch;
        const TensorId x = sketch.input("x", 100);
        sketch.input("unused", 100);
        sketch.load(sketch.at(x, {0, 30}));
        sketch.load(sketch.at(x, {20, 50}));
        sketch.move(sketch.load(sketch.at(x, {90, 100})), sketch.whole(sketch.hbm("internal", 10)));
        sketch.move(sketch.load(sketch.at(x, {0, 5})), sketch.at(sketch.output("y", 20), {0, 5}));
        QCOMPARE(ioBytesOf(Analysis(sketch.module())), Bytes(128) * 4 * (50 + 10 + 5));
    }

    void anAccessHasTheHullOfItsBytes()
    {
        VERIFY_NO_FAULT(test::counterexample(50, [](const test::RandomCase& sample) {
            const Module& module = *sample.module;
            for (const Operand& access : module.operands) {
                if (!access.isAccess() || access.isDynamic || !module.tensors[access.tensor].onChip())
                    continue;
                const Bytes pitch = module.tensors[access.tensor].rowBytes;
                const std::int64_t size = sizeOf(access.dtype);
                Box expected;
                for (const std::int64_t element : elementsOf(module.patternOf(access), access.offset)) {
                    const std::int64_t row = element * size / pitch.value;
                    const std::int64_t column = element * size % pitch.value;
                    expected = expected.hull({{row, row + 1}, {column, column + size}});
                }
                if (hullOf(module, access, pitch) != expected)
                    return "wrong for " + module.nameOf(access.tensor);
            }
            return std::string();
        }));
    }

    void macsAreTheProductOfAMatmulsThreeSizes()
    {
        Sketch sketch;
        const Operand moving = sketch.whole(sketch.sbuf("moving", 512, {.rows = 96}));
        const Operand stationary = sketch.whole(sketch.sbuf("stationary", 64, {.rows = 96}));
        sketch.matmul(moving, stationary, sketch.whole(sketch.psum("sums", 512, {.rows = 64})));
        QCOMPARE(matmulMacsOf(sketch.module()), std::int64_t{96} * 64 * 512);
    }

    void aCopyShapeKeepsBothOrdersOfElements()
    {
        const Pattern from{{100, 4}, {10, 3}, {1, 2}};
        const Pattern to{{6, 4}, {1, 6}};
        const std::optional<CopyShape> shape = copyShapeOf(from, to);
        QVERIFY(shape);
        QCOMPARE(elementsOf(shape->from, 0), elementsOf(from, 0));
        QCOMPARE(elementsOf(shape->to, 0), elementsOf(to, 0));
        QVERIFY(std::ranges::equal(shape->from, shape->to, {}, &Pair::count, &Pair::count));
        QVERIFY(!copyShapeOf({{10, 2}, {1, 3}}, {{10, 3}, {1, 2}}));
    }
};

QTEST_APPLESS_MAIN(AnalysisTest)
#include "tst_analysis.moc"
