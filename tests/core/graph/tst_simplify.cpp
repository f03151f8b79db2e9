#include "core/explore/evaluate/study.h"
#include "core/graph/simplify/auto_cast.h"
#include "core/graph/simplify/decompose.h"
#include "core/graph/simplify/simplify.h"
#include "tests/core/oracles/lowered.h"
#include "tests/core/oracles/model.h"

#include <QTest>

using namespace pga;
using namespace pga::test;

namespace {

template <typename Kind>
std::vector<Node> liveNodesOf(const Graph& graph)
{
    const IdVector<NodeId, bool> live = findLive(graph);
    std::vector<Node> nodes;
    for (const NodeId id : graph.nodes.ids()) {
        if (live[id] && graph[id].is<Kind>())
            nodes.push_back(graph[id]);
    }
    return nodes;
}

DType operandTypeOfDotIn(const Graph& graph)
{
    return graph.operandShape(liveNodesOf<op::Dot>(graph).at(0), 1).dtype;
}

Study studyOf(const Graph& graph, const Target& target = trn1())
{
    return {std::make_shared<Module>(lower(graph, target)), target};
}

NodeId dequantized(Model& m, const Dims& dims, const Axes& scaledAxes)
{
    const auto spread = [&](NodeId each) { return m.broadcast(each, dims, scaledAxes); };
    const NodeId values = m.convert(m.input(dims, DType::UInt8), DType::Float32);
    const NodeId zeroPoint = m.convert(m.input(pick(dims, scaledAxes), DType::UInt8), DType::Float32);
    return m.apply(Function::Multiply, m.apply(Function::Subtract, values, spread(zeroPoint)),
                   spread(m.input(pick(dims, scaledAxes))));
}

/// tanh(x · w), with x an input of 256 x 512 and w a constant of 512 x 128.
Graph denseLayer()
{
    Model m;
    const NodeId x = m.input({256, 512});
    return m.giving(m.apply(Function::Tanh, m.matmul(x, m.weights("w", {DType::Float32, {512, 128}}))));
}

} // namespace

Q_DECLARE_METATYPE(pga::Graph)
Q_DECLARE_METATYPE(pga::WindowDim)

class TestSimplify : public QObject {
    Q_OBJECT

private slots:
    void aConvolutionThatNeedsNoWindowIsADot_data()
    {
        QTest::addColumn<WindowDim>("window");
        QTest::addColumn<qint64>("side");
        QTest::newRow("pointwise") << WindowDim{} << qint64{5};
        QTest::newRow("as large as the image") << WindowDim{.size = 5} << qint64{5};
        QTest::newRow("a batch, as TPU dumps write it")
            << WindowDim{.size = 5, .stride = 4, .inputDilation = 5} << qint64{5};
        QTest::newRow("a free axis of the kernel") << WindowDim{4, 1, 3, 3} << qint64{1};
        QTest::newRow("upsampling") << WindowDim{3, 1, 2, 2, 3} << qint64{5};
    }

    void aConvolutionThatNeedsNoWindowIsADot()
    {
        QFETCH(WindowDim, window);
        QFETCH(qint64, side);
        Model m;
        const Graph graph = m.giving(m.conv(m.input({2, side, side, 6}), 7, window));
        QVERIFY(liveNodesOf<op::Convolution>(simplify(graph)).empty());
        VERIFY_FAITHFUL(graph);
    }

    void theHolesOfADilationAreNotMultiplied_data()
    {
        QTest::addColumn<WindowDim>("window");
        QTest::addColumn<int>("pairs");
        // The pairs of a position and a tap along one axis of 6 elements.
        QTest::newRow("four taps") << WindowDim{4, 1, 2, 2, 2} << 12 * 2;
        QTest::newRow("three taps") << WindowDim{3, 1, 1, 2, 2} << 6 * 1 + 6 * 2;
        QTest::newRow("one tap") << WindowDim{1, 1, 0, 1, 2} << 6;
        QTest::newRow("a stride as well") << WindowDim{3, 2, 1, 2, 3} << 9 * 1;
    }

    void theHolesOfADilationAreNotMultiplied()
    {
        QFETCH(WindowDim, window);
        QFETCH(int, pairs);
        Model m;
        const Graph graph = m.giving(m.conv(m.input({1, 6, 6, 3}), 5, window));
        QCOMPARE(macsOf(graph), 3 * 5 * pairs * pairs);
        const Graph phases = decomposeOperators(graph, [](const Graph& /*trial*/) { return Cycles(); });
        QCOMPARE(macsOf(phases), macsOf(graph));
        for (const Node& node : liveNodesOf<op::Convolution>(phases))
            QCOMPARE(node.as<op::Convolution>()->window[0].inputDilation, 1);
        VERIFY_FAITHFUL(graph);
    }

    void aWindowOverAWholeRowIsAReduction()
    {
        Model m;
        const Graph graph = m.giving(m.reduceWindow(m.input({6, 40}), Function::Maximum, {{2, 2}, {79, 1, 39, 39}}));
        QCOMPARE(liveNodesOf<op::Reduce>(simplify(graph)).size(), 1U);
        VERIFY_FAITHFUL(graph);
        Model other;
        const Graph nearly =
            other.giving(other.reduceWindow(other.input({6, 40}), Function::Add, {{}, {78, 1, 38, 39}}));
        QVERIFY(liveNodesOf<op::Reduce>(simplify(nearly)).empty());
    }

    void otherRewritesKeepTheValues_data()
    {
        QTest::addColumn<Graph>("graph");
        const auto row = [](const char* name, const auto& build) {
            Model m;
            QTest::newRow(name) << m.giving(build(m));
        };
        row("the gradient of a kernel", [](Model& m) { return m.conv(m.input({5, 12, 12, 2}), 6, {12, 1, 1, 1}); });
        row("patches", [](Model& m) { return m.convFeaturesFirst(m.input({2, 3, 24, 24}), 9, {4, 4}); });
        row("the sum of a prime length",
            [](Model& m) { return m.reduce(m.apply(Function::Abs, m.input({20'011})), Function::Add, {0}); });
        row("silu", [](Model& m) {
            const NodeId x = m.input({9, 20});
            return m.apply(Function::Multiply, m.apply(Function::Sigmoid, x), x);
        });
        row("a table that is also a matrix", [](Model& m) {
            const NodeId table = m.weights("table", {DType::Float32, {140, 20}});
            const NodeId rows = m.gather(table, m.input({6}, DType::Int32), {{{1}, {0}, {0}, 1}, {1, 20}});
            return m.matmul(rows, m.transpose(table, {1, 0}));
        });
    }

    void otherRewritesKeepTheValues()
    {
        QFETCH(Graph, graph);
        for (std::uint32_t seed = 0; seed < 4; ++seed)
            VERIFY_FAITHFUL(graph, trn1(), seed);
    }

    void quantizedOperandsAreMultipliedInBfloat16()
    {
        Model m;
        const NodeId left = dequantized(m, {9, 20}, {});
        const Graph graph = m.giving(m.matmul(left, m.transpose(dequantized(m, {7, 20}, {0}), {1, 0})));
        QCOMPARE(operandTypeOfDotIn(simplify(graph)), DType::BFloat16);
        VERIFY_FAITHFUL(graph);
    }

    void aScaleAlongTheSumStaysWhereItIs()
    {
        Model m;
        const NodeId left = dequantized(m, {9, 20}, {});
        const Graph graph = m.giving(m.matmul(left, dequantized(m, {20, 7}, {0})));
        QCOMPARE(operandTypeOfDotIn(simplify(graph)), DType::Float32);
        VERIFY_FAITHFUL(graph);
    }

    void autoCastKeepsTheTypesOfInputsAndOutputs()
    {
        constexpr std::int64_t inputAndOutput = std::int64_t{256} * (512 + 128) * 4;
        constexpr std::int64_t weights = std::int64_t{512} * 128;
        QCOMPARE(studyOf(autoCast(denseLayer(), AutoCast::None)).stats().ioBytes.value, inputAndOutput + weights * 4);
        for (const AutoCast mode : {AutoCast::Matmult, AutoCast::All}) {
            const Graph cast = autoCast(denseLayer(), mode);
            QCOMPARE(studyOf(cast).stats().ioBytes.value, inputAndOutput + weights * 2);
            QCOMPARE(operandTypeOfDotIn(cast), DType::BFloat16);
            QCOMPARE(liveNodesOf<op::Elementwise>(cast).at(0).shape.dtype,
                     mode == AutoCast::All ? DType::BFloat16 : DType::Float32);
            VERIFY_FAITHFUL(cast);
        }
    }

    void autoCastLeavesACacheInPlace()
    {
        Model m;
        const NodeId cache = m.input({64, 200});
        m.donate(cache);
        const NodeId row = m.apply(Function::Tanh, m.input({1, 200}));
        const Graph graph = m.giving(m.dynamicUpdateSlice(cache, row, {m.input({2}, DType::Int32)}));
        // The row in and out, and the index that matters.
        QCOMPARE(studyOf(autoCast(graph, AutoCast::All)).baseline().hbmBytes.value, 2 * 200 * 4 + 4);
    }

    void theRooflineFollowsTheTypesAndTheTarget()
    {
        const auto rooflineFor = [](DType dtype, const char* target, std::int64_t rows) {
            Model m;
            const NodeId a = m.input({rows, 2048}, dtype);
            m.matmul(a, m.input({2048, 4096}, dtype)); // Nothing needs it.
            const NodeId product = m.matmul(a, m.input({2048, 2048}, dtype), DType::BFloat16);
            return studyOf(simplify(m.giving(product)), loadTarget(target)).roofline().value();
        };
        // 2048³ multiplications are 524,288 ticks of the 128 x 128 array, which runs at 2.8 GHz on trn1 and 2.4 on
        // trn2.
        constexpr std::int64_t ticks = 524'288;
        QCOMPARE(rooflineFor(DType::BFloat16, "trn1", 2048).cycles().value, ticks * 10 / 28);
        QCOMPARE(rooflineFor(DType::Float32, "trn1", 2048).cycles().value, 4 * ticks * 10 / 28);
        QCOMPARE(rooflineFor(DType::Int8, "trn1", 2048).cycles().value, ticks * 10 / 28);
        QCOMPARE(rooflineFor(DType::Float8E5, "trn2", 2048).cycles().value, ticks / 2 * 10 / 24);
        const Roofline narrow = rooflineFor(DType::BFloat16, "trn1", 1);
        QCOMPARE(narrow.cycles().value, (2048 + 2) * 2048 * 2 / 272);
        QCOMPARE(narrow.limit(), "HBM traffic");
    }
};

QTEST_APPLESS_MAIN(TestSimplify)
#include "tst_simplify.moc"
