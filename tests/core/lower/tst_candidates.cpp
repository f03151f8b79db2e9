#include "core/base/analysis/module_stats.h"
#include "core/explore/evaluate/study.h"
#include "tests/core/oracles/lowered.h"
#include "tests/core/oracles/model.h"
#include "tests/core/oracles/random_graph.h"

#include <QTest>

using namespace pga;
using namespace pga::test;

namespace {

/// With so little SBUF, graphs that are quick to interpret already need blocks, slabs and second readings.
Target tinyTarget()
{
    Target target = trn1();
    target.sbufBytes = Bytes(std::int64_t{64} * 1024);
    return target;
}

Score baselineOf(const Graph& graph, const Target& target = trn1())
{
    return Study(std::make_shared<Module>(lower(graph, target)), target).baseline();
}

Graph matmulOf(std::int64_t rows, std::int64_t depth, std::int64_t columns, DType dtype)
{
    Model m;
    const NodeId a = m.input({depth, rows}, dtype);
    return m.giving(
        m.dot(a, m.input({depth, columns}, dtype), {.lhsContracting = {0}, .rhsContracting = {0}}, DType::BFloat16));
}

Graph layerNormOf(std::int64_t rows, std::int64_t length)
{
    Model m;
    return m.giving(m.layerNorm(m.input({rows, length}), 1 / static_cast<double>(length)));
}

/// The fewest partitions that any matmul sums over, other than a transpose.
std::int64_t shallowestMatmulOf(const Module& module)
{
    std::int64_t fewest = partitionCount;
    for (const Instruction& instruction : module.instructions) {
        const Operation& operation = module.operationOf(instruction);
        if (operation.opClass == OpClass::Matmul && !operation.isTranspose)
            fewest = std::min(fewest, module.patternOf(module.inputsOf(instruction)[0])[0].count);
    }
    return fewest;
}

} // namespace

Q_DECLARE_METATYPE(pga::Graph)

/// Every candidate has to compute what the graph does, and the prices have to pick a good one.
class TestCandidates : public QObject {
    Q_OBJECT

private slots:
    void allComputeWhatTheGraphDoes_data()
    {
        QTest::addColumn<Graph>("graph");
        const auto row = [](const char* name, const auto& build) {
            Model m;
            QTest::newRow(name) << m.giving(build(m));
        };
        row("stem", [](Model& m) { return m.convFeaturesFirst(m.input({1, 3, 36, 36}), 8, {7, 2, 3, 3}); });
        row("few features", [](Model& m) {
            return m.convFeaturesFirst(m.apply(Function::Relu, m.convFeaturesFirst(m.input({2, 6, 42, 20}), 12, same3)),
                                       5, {3, 2, 1, 1});
        });
        row("few features last",
            [](Model& m) { return m.perFeature(Function::Add, m.conv(m.input({1, 32, 24, 4}), 16, same3)); });
        row("one feature",
            [](Model& m) { return m.convFeaturesFirst(m.input({1, 1, 150, 30}), 3, {3, 1, 4, 0, 1, 2}); });
        row("small groups", [](Model& m) { return m.convFeaturesFirst(m.input({1, 48, 10, 10}), 60, same3, 12); });
        row("depthwise", [](Model& m) { return m.convFeaturesFirst(m.input({1, 16, 32, 20}), 16, same3, 16); });
        row("depthwise with a last band",
            [](Model& m) { return m.convFeaturesFirst(m.input({1, 136, 32, 24}), 136, same3, 136); });
        row("pooling of few features", [](Model& m) {
            return m.reduceWindow(m.input({3, 64, 40}), Function::Maximum, {{}, {3, 2, 1, 1}, {3, 2, 1, 1}});
        });
        row("many small products", [](Model& m) {
            const NodeId a = m.input({150, 6, 8});
            return m.dot(a, m.input({150, 8, 5}), {{0}, {0}, {2}, {1}}, DType::Float32);
        });
        row("small weights for many rows", [](Model& m) { return m.dense(m.dense(m.input({2304, 5}), 8), 7); });
        row("picked matrices", [](Model& m) {
            const NodeId experts = m.weights("experts", {DType::Float32, {3, 130, 128}});
            const NodeId picked = m.gather(experts, m.input({4}, DType::Int32), {{{1, 2}, {0}, {0}, 1}, {1, 130, 128}});
            return m.dot(picked, m.input({4, 128, 2}), {{0}, {0}, {2}, {1}}, DType::Float32);
        });
        row("layer norm", [](Model& m) { return m.layerNorm(m.input({130, 700}), 1.0 / 700); });
        row("layer norm about another centre", [](Model& m) { return m.layerNorm(m.input({2, 40, 30}), 0.25); });
        row("layer norm of rows in parts", [](Model& m) { return m.layerNorm(m.input({4, 7000}), 1.0 / 7000); });
        row("softmax of rows in parts", [](Model& m) { return m.softmax(m.input({4, 7000})); });
        row("a prime length", [](Model& m) { return m.apply(Function::Tanh, m.input({10'007})); });
        row("every second column",
            [](Model& m) { return m.reverse(m.slice(m.input({3, 80, 90}), {{0, 3}, {1, 80, 2}, {1, 90, 2}}), {2}); });
    }

    void allComputeWhatTheGraphDoes()
    {
        QFETCH(Graph, graph);
        for (std::uint32_t seed = 0; seed < 12; ++seed)
            VERIFY_FAITHFUL(graph, seed % 3 == 2 ? tinyTarget() : trn1(), seed);
    }

    /// PGA_RANDOM_GRAPHS asks for a longer run.
    void allComputeWhatRandomGraphsDo()
    {
        const auto count = static_cast<std::uint32_t>(std::max(qEnvironmentVariableIntValue("PGA_RANDOM_GRAPHS"), 400));
        for (std::uint32_t seed = 0; seed < count; ++seed) {
            const std::string fault =
                faultOf(randomGraph(seed), seed % 5 == 0 ? tinyTarget() : trn1(), seed % 2 * seed);
            QVERIFY2(fault.empty(), ("seed " + std::to_string(seed) + ": " + fault).c_str());
        }
    }

    void aLongSumIsCutIntoSlabs()
    {
        // One strip alone takes three times SBUF. But all the partial sums fit, so nothing need be loaded twice.
        const Graph large = matmulOf(1024, 65'536, 1024, DType::BFloat16);
        QCOMPARE(baselineOf(large).memeff(), 1.0);
    }

    void partialSumsWaitInSbuf()
    {
        Target target = tinyTarget();
        target.sbufBytes = Bytes(std::int64_t{30} * 1024);
        target.dmaEngineRate = Bytes(1);
        const Graph graph = matmulOf(130, 3200, 130, DType::Float32);
        QCOMPARE_GT(countOpcode(lower(graph, target), "TensorTensor"), 0);
        VERIFY_FAITHFUL(graph, target);
    }

    void timeGrowsSmoothlyWithSize()
    {
        // Each step adds at most an eighth to the work.
        for (std::int64_t depth = 6144; depth < 16'384; depth += 768) {
            const auto timeAt = [](std::int64_t k) {
                return baselineOf(matmulOf(1024, k, 1024, DType::BFloat16)).cycles;
            };
            QCOMPARE_LT(ratio(timeAt(depth + 768), timeAt(depth)), 1.2);
        }
        // Past 16,384 a row no longer fits SBUF beside the next one, and is read twice.
        for (std::int64_t length = 3072; length + length / 8 <= 16'384; length += length / 8) {
            const auto timeAt = [](std::int64_t n) { return baselineOf(layerNormOf(2048, n)).cycles; };
            QCOMPARE_LT(ratio(timeAt(length + length / 8), timeAt(length)), 1.3);
        }
    }

    void aLayerNormTakesOnePassForItsStatistics()
    {
        const Module module = lowered(layerNormOf(256, 2048));
        QCOMPARE(countOpcode(module, "BNStats"), 2 * 2048 / 512);
        QCOMPARE(countOpcode(module, "TensorReduce"), 0);
    }

    void aSoftmaxSumsAsItExponentiates()
    {
        Model m;
        const Module module = lowered(m.giving(m.softmax(m.input({256, 4096}))));
        QCOMPARE(countOpcode(module, "ActivationReadAccumulator"), 2);
    }

    void fewFeaturesShareThePartitionsWithSpace()
    {
        Model m;
        QCOMPARE_GE(
            shallowestMatmulOf(lowered(m.giving(m.convFeaturesFirst(m.input({1, 3, 224, 224}), 64, {7, 2, 3, 3})))),
            2 * 3);
        const auto depthwiseTime = [](std::int64_t features, std::int64_t rows) {
            Model own;
            return baselineOf(own.giving(own.convFeaturesFirst(own.input({1, features, rows, 128}), features, same3,
                                                               features)))
                .cycles;
        };
        QCOMPARE_LT(ratio(depthwiseTime(8, 1024), depthwiseTime(128, 64)), 1.5);
    }

    void eightBitFloatsTakeTwoRowsAtOnceWhereTheTargetCan()
    {
        const Target trn2 = loadTarget("trn2");
        const auto isDoubled = [](const Operation& operation) { return operation.word("perf_mode") == "DoubleRow"; };
        // Five whole bands and a part of one: two pairs, a single band and the part.
        const Graph graph = matmulOf(40, 5 * 128 + 7, 50, DType::Float8E4M3Fn);
        const Module module = lower(graph, trn2);
        QCOMPARE(countInstructions(module, isDoubled), 2);
        QCOMPARE(matmulMacsOf(module), 40 * (5 * 128 + 7) * 50);
        VERIFY_FAITHFUL(graph, trn2);
        QCOMPARE(countInstructions(lowered(graph), isDoubled), 0);
    }

    void aDonatedInputIsUpdatedInPlace_data()
    {
        QTest::addColumn<bool>("isDonated");
        QTest::addColumn<bool>("isReadLater");
        QTest::addColumn<bool>("isInPlace");
        QTest::newRow("donated") << true << false << true;
        QTest::newRow("still the caller's") << false << false << false;
        QTest::newRow("the old contents are needed afterwards") << true << true << false;
    }

    void aDonatedInputIsUpdatedInPlace()
    {
        QFETCH(bool, isDonated);
        QFETCH(bool, isReadLater);
        QFETCH(bool, isInPlace);
        Model m;
        const NodeId old = m.input({64, 200});
        if (isDonated)
            m.donate(old);
        const std::vector starts{m.input({}, DType::Int32), m.splat(0, {DType::Int32})};
        const NodeId row = m.apply(Function::Negate, m.dynamicSlice(old, starts, {1, 200}));
        const NodeId updated = m.dynamicUpdateSlice(old, row, starts);
        if (isReadLater)
            m.addOutput("change", m.apply(Function::Subtract, updated, old));
        const Graph graph = m.giving(updated);
        VERIFY_FAITHFUL(graph);
        QCOMPARE(baselineOf(graph).hbmBytes < Bytes(std::int64_t{64} * 200 * 4), isInPlace);
    }
};

QTEST_APPLESS_MAIN(TestCandidates)
#include "tst_candidates.moc"
