#include "core/base/analysis/module_stats.h"
#include "core/base/ir/verify_module.h"
#include "core/base/support/stop.h"
#include "core/graph/simplify/simplify.h"
#include "core/lower/tile/lower.h"
#include "tests/core/oracles/lowered.h"
#include "tests/core/oracles/machine.h"
#include "tests/core/oracles/model.h"
#include "tests/core/oracles/random_graph.h"
#include "tests/support/errors.h"

#include <set>

using namespace pga;
using namespace pga::test;

namespace {

/// The elements of all inputs that are read, counting repeats, over the elements that they have.
double inputReadsOf(const Module& module)
{
    std::int64_t reads = 0;
    std::int64_t elements = 0;
    for (const Operand& operand : module.operands) {
        if (operand.isAccess() && module.tensors[operand.tensor].kind == TensorKind::Input)
            reads += module.patternOf(operand).elements();
    }
    for (const Tensor& tensor : module.tensors)
        elements += tensor.kind == TensorKind::Input ? tensor.bytes().value / sizeOf(tensor.dtype) : 0;
    return static_cast<double>(reads) / static_cast<double>(elements);
}

/// Whether every access to a tensor between layers has that tensor's rows on its partitions.
bool layoutsAgree(const Module& module)
{
    return std::ranges::all_of(module.operands, [&](const Operand& operand) {
        if (!operand.isAccess())
            return true;
        const Tensor& tensor = module.tensors[operand.tensor];
        return tensor.kind != TensorKind::Internal
            || module.patternOf(operand)[0].step * sizeOf(tensor.dtype) == tensor.rowBytes.value;
    });
}

Graph residualBlock(std::int64_t side, std::int64_t features)
{
    Model m;
    const auto layer = [&](NodeId x, WindowDim window) {
        return m.perFeature(Function::Add, m.perFeature(Function::Multiply, m.conv(x, features, window)));
    };
    const NodeId first = m.apply(Function::Relu, layer(m.input({1, side, side, 8}), {}));
    const NodeId second = m.apply(Function::Relu, layer(first, same3));
    return m.giving(m.apply(Function::Relu, m.apply(Function::Add, layer(second, {}), first)));
}

Graph attentionBlock(std::int64_t tokens, std::int64_t heads, std::int64_t depth)
{
    Model m;
    const NodeId x = m.apply(Function::Tanh, m.input({tokens, heads * depth}));
    const auto project = [&] {
        return m.transpose(m.reshape(m.dense(x, heads * depth), {tokens, heads, depth}), {1, 0, 2});
    };
    const std::array qkv{project(), project(), project()};
    const NodeId scores = m.softmax(m.dot(qkv[0], qkv[1], {{0}, {0}, {2}, {2}}, DType::Float32));
    const NodeId mixed = m.transpose(m.dot(scores, qkv[2], {{0}, {0}, {2}, {1}}, DType::Float32), {1, 0, 2});
    return m.giving(m.apply(Function::Add, m.dense(m.reshape(mixed, {tokens, heads * depth}), heads * depth), x));
}

Graph denseStack(int layers, std::int64_t tokens, std::int64_t features)
{
    Model m;
    NodeId x = m.input({tokens, features});
    for (int layer = 0; layer < layers; ++layer)
        x = m.apply(Function::Relu, m.dense(x, features));
    return m.giving(x);
}

} // namespace

Q_DECLARE_METATYPE(pga::Graph)

class TestLower : public QObject {
    Q_OBJECT

private slots:
    void computesWhatTheGraphDoes_data()
    {
        QTest::addColumn<Graph>("graph");
        const auto row = [](const char* name, const auto& build) {
            Model m;
            QTest::newRow(name) << m.giving(build(m));
        };
        QTest::newRow("residual block") << residualBlock(24, 8);
        QTest::newRow("attention") << attentionBlock(130, 2, 16);
        row("several bands of features", [](Model& m) { return m.dense(m.dense(m.input({3, 300}), 700), 130); });
        row("a sum too long to stay on chip", [](Model& m) { return m.dense(m.input({9, 20'000}), 9); });
        row("wide convolution", [](Model& m) { return m.conv(m.conv(m.input({1, 3, 3, 4}), 260, same3), 130, same3); });
        row("stem", [](Model& m) { return m.conv(m.input({1, 60, 60, 3}), 8, {7, 2, 3, 3}); });
        row("stacked taps of one feature", [](Model& m) { return m.conv(m.input({2, 30, 30, 1}), 1, {5, 1, 2, 2}); });
        row("transposed convolution", [](Model& m) { return m.conv(m.input({2, 14, 14, 4}), 6, {4, 1, 2, 2, 2}); });
        row("dilated convolution", [](Model& m) { return m.conv(m.input({1, 50, 50, 2}), 3, {3, 1, 20, 20, 1, 20}); });
        row("kernel as large as the image", [](Model& m) { return m.conv(m.input({3, 40, 40, 2}), 20, {38}); });
        row("depthwise", [](Model& m) { return m.conv(m.input({1, 25, 25, 130}), 130, same3, 130); });
        row("grouped", [](Model& m) { return m.conv(m.input({1, 9, 9, 12}), 18, same3, 3); });
        row("pooling over zero padding", [](Model& m) {
            const NodeId x = m.input({1, 50, 50, 5});
            const NodeId padded = m.pad(x, m.splat(0, {}), {{}, {1, 1}, {1, 1}, {}});
            return m.reduceWindow(padded, Function::Maximum, {{}, {3, 2}, {3, 2}, {}});
        });
        row("running sum over several tiles",
            [](Model& m) { return m.reduceWindow(m.dense(m.input({1, 2}), 700), Function::Add, {{}, {700, 1, 699}}); });
        row("softmax of long rows", [](Model& m) { return m.softmax(m.input({3, 5000})); });
        row("sum of everything", [](Model& m) { return m.reduce(m.input({300, 301}), Function::Add, {0, 1}); });
        row("sum over a reduction that is broadcast back", [](Model& m) {
            const NodeId x = m.input({3, 40});
            return m.reduce(m.withRowTotal(Function::Subtract, x, Function::Maximum, x), Function::Add, {0, 1});
        });
        row("reshape across a transpose", [](Model& m) {
            return m.transpose(m.reshape(m.transpose(m.dense(m.input({6, 5}), 35), {1, 0}), {10, 21}), {1, 0});
        });
        row("gather by pairs of indices", [](Model& m) {
            const NodeId table = m.input({7, 9, 40});
            return m.gather(table, m.input({3, 150, 2}, DType::Int32), {{{2, 3}, {0}, {0, 1}, 2}, {1, 2, 40}});
        });
        row("updates in place", [](Model& m) {
            NodeId cache = m.input({12, 200});
            for (int update = 0; update < 3; ++update) {
                const std::vector starts{m.input({}, DType::Int32), m.splat(update, {DType::Int32})};
                cache = m.dynamicUpdateSlice(cache, m.input({2, 150}), starts);
            }
            return cache;
        });
        row("an empty sum", [](Model& m) { return m.perFeature(Function::Add, m.dense(m.input({4, 0}), 5)); });
        row("an empty result", [](Model& m) { return m.dense(m.input({0, 3}), 5); });
        row("a chain longer than a layer", [](Model& m) {
            NodeId x = m.input({5, 7});
            for (int step = 0; step < 400; ++step)
                x = m.perFeature(Function::Subtract, x);
            return x;
        });
    }

    void computesWhatTheGraphDoes()
    {
        QFETCH(Graph, graph);
        VERIFY_FAITHFUL(graph);
    }

    void buildsFunctionsThatNoEngineHas()
    {
        for (const Function function :
             {Function::Floor, Function::Ceil, Function::Round, Function::IsFinite, Function::Cbrt, Function::Expm1,
              Function::Log1p, Function::Cos, Function::Tan, Function::Reciprocal}) {
            Model m;
            const NodeId x = m.input({4, 9});
            const NodeId fraction =
                m.apply(Function::Multiply, x, m.splat(function == Function::Log1p ? 0.2 : 0.7, {}));
            VERIFY_FAITHFUL(m.giving(m.apply(function, fraction)));
        }
    }

    void integersAndPowersGoOnlyWhereTheHardwareTakesThem()
    {
        for (const DType type : {DType::Int8, DType::Int16, DType::Int32, DType::Int64}) {
            Model turned;
            const Graph transposing = turned.giving(turned.transpose(turned.input({300, 260}, type), {1, 0}));
            VERIFY_FAITHFUL(transposing);
            QVERIFY(countTransposes(lowered(transposing)) > 0);
            Model m;
            const NodeId row = m.broadcast(m.input({260}, type), {300, 260}, {1});
            VERIFY_FAITHFUL(m.giving(m.apply(Function::Maximum, m.input({300, 260}, type), row)));
        }
        Model m;
        VERIFY_FAITHFUL(m.giving(m.apply(Function::Power, m.dense(m.input({130, 8}), 140), m.splat(3, {}))));
    }

    void trn3AppliesMicroscalesInItsMatmuls()
    {
        // These are two whole matmuls of 512 rows, and one of 32.
        constexpr std::int64_t blocks = 33;
        Model m;
        const auto microscaled = [&](std::int64_t columns) {
            const Dims dims{blocks, 32, columns};
            const NodeId values = m.convert(m.input(dims, DType::Float8E4M3Fn), DType::BFloat16);
            const NodeId scales = m.convert(m.input({blocks, columns}, DType::Float8E8M0Fnu), DType::BFloat16);
            return m.reshape(m.apply(Function::Multiply, values, m.broadcast(scales, dims, {0, 2})),
                             {blocks * 32, columns});
        };
        const NodeId left = microscaled(256);
        const Graph graph =
            m.giving(m.dot(left, microscaled(512), {.lhsContracting = {0}, .rhsContracting = {0}}, DType::Float32));
        for (const std::string name : {"trn2", "trn3"}) {
            const Target target = loadTarget(name);
            VERIFY_FAITHFUL(graph, target);
            const Module module = lower(simplify(graph), target);
            QCOMPARE(countOpcode(module, "MatmultMx") > 0, name == "trn3");
            QCOMPARE(matmulMacsOf(module), blocks * 32 * 256 * 512);
        }
    }

    void theOraclesCatchBrokenModules()
    {
        const Graph graph = residualBlock(6, 8);
        const NamedValues inputs = randomInputs(graph);
        Module shifted = lowered(graph);
        QVERIFY(execute(shifted, inputs) == interpret(graph, inputs));
        for (Operand& operand : shifted.operands) {
            if (operand.isAccess() && shifted.nameOf(operand.tensor) == "in0")
                operand.pattern = shifted.patterns.intern({{0, shifted.patternOf(operand).elements()}});
        }
        QVERIFY(execute(shifted, inputs) != interpret(graph, inputs));

        Module reversed = lowered(graph);
        std::ranges::reverse(reversed.instructions);
        QVERIFY_THROWS_EXCEPTION(std::runtime_error, execute(reversed, inputs));
    }

    void matmulsAddUpToTheModel()
    {
        // With this many features, no matmul is filled up with zeros.
        const Module block = lowered(residualBlock(56, 200));
        QCOMPARE(block.tables->modelMacs, std::int64_t{56} * 56 * 200 * (8 + 9 * 200 + 200));
        QCOMPARE(matmulMacsOf(block), block.tables->modelMacs);
        const Module attention = lowered(attentionBlock(300, 12, 64));
        QCOMPARE(matmulMacsOf(attention), std::int64_t{300} * 768 * (4 * 768 + 2 * 300));
    }

    void mergesEpiloguesIntoTheirConvolution()
    {
        const Module module = lowered(residualBlock(56, 256));
        QCOMPARE(countTensors(module, Memory::Hbm, TensorKind::Internal), 2);
        QCOMPARE(inputReadsOf(module), 1.0);
        QVERIFY(layoutsAgree(module));
    }

    void keepsOneLayoutThroughAttention()
    {
        const Module module = lowered(attentionBlock(512, 12, 64));
        QCOMPARE(QString::fromStdString(flawOf(module, trn1())), QString());
        QCOMPARE(inputReadsOf(module), 1.0);
        QVERIFY(layoutsAgree(module));
    }

    void readsEachRowOfASoftmaxOnce()
    {
        Model m;
        const Module module = lowered(m.giving(m.softmax(m.input({4, 300, 1000}))));
        QCOMPARE(countTensors(module, Memory::Hbm, TensorKind::Internal), 0);
        QCOMPARE(inputReadsOf(module), 1.0);
    }

    void readsEachElementOfARunningSumOnce()
    {
        Model m;
        const Module module =
            lowered(m.giving(m.reduceWindow(m.input({4, 50'000}), Function::Add, {{}, {50'000, 1, 49'999}})));
        QCOMPARE(inputReadsOf(module), 1.0);
    }

    /// With the features first, a copy or an activation could walk its tensors as one long run.
    void keepsTheRowsOfFeatureMapsThatAreJoined()
    {
        Model m;
        const Axes plain{0, 1, 2, 3};
        const auto conv = [&](NodeId x) {
            const NodeId kernel = m.input({96, m.shapeOf(x).dims[1], 3, 3});
            return m.convolution(x, kernel, {plain, plain, plain, {same3, same3}}, DType::Float32);
        };
        const NodeId first = conv(m.input({1, 32, 20, 20}));
        const NodeId joined = m.concatenate({conv(first), m.apply(Function::Relu, first), first}, 1);
        QVERIFY(layoutsAgree(lowered(m.giving(conv(joined)))));
    }

    void laysOutConstantsForTheTensorEngine()
    {
        Model m;
        const NodeId image = m.input({1, 64, 20, 20});
        const NodeId kernel = m.weights("kernel", {DType::Float32, {96, 64, 3, 3}});
        const Axes plain{0, 1, 2, 3};
        const Module module =
            lowered(m.giving(m.convolution(image, kernel, {plain, plain, plain, {same3, same3}}, DType::Float32)));
        QCOMPARE(countTransposes(module), 0);
    }

    void anUnchangedInputIsAnAlias()
    {
        Model m;
        const NodeId x = m.input({4, 6});
        m.dense(x, 100); // Nothing needs it.
        const Module module = lowered(m.giving(m.reshape(x, {24})));
        QVERIFY(module.instructions.empty());
        QCOMPARE(module.tensors.size(), 2U);
        QCOMPARE(module.storageOf(TensorId(1)), TensorId(0));
    }

    void onlyUnknownOperatorsAreApproximated()
    {
        Model m;
        const NodeId x = m.dense(m.input({4, 6}), 8);
        m.beginOperator("sum", "all-reduce");
        const NodeId sum = m.collective("AllReduce", {x}, {m.shapeOf(x)}).front();
        m.beginOperator("top", "TopK");
        const std::vector top = m.opaque({sum}, {{DType::Float32, {4, 2}}, {DType::Int32, {4, 2}}});
        const Module module = lowered(m.giving(top[1]));
        verifyModule(module);
        QCOMPARE(countOpcode(module, "CollectiveCompute"), 1);
        QCOMPARE(countOpcode(module, "CustomOp"), 1);
        QCOMPARE((module.instructions.end() - 1)->outputCount, 2);
        for (const ModelOperator& modelOperator : module.tables->modelOperators)
            QCOMPARE(modelOperator.approximated, modelOperator.name == "top");
    }

    void tensorNamesAreUnique()
    {
        Model m;
        for (const char* name : {"x", "x", "x_2", "sb_i9", ""})
            m.addOutput(name, m.apply(Function::Abs, m.parameter(name, {DType::Float32, {3}})));
        const Module module = lowered(m.graph());
        std::set<std::string> names;
        for (const TensorId id : module.tensors.ids())
            QVERIFY(names.insert(module.nameOf(id)).second);
    }

    void refusesTooManyInstructions()
    {
        const Graph graph = denseStack(100, 512, 512);
        const std::size_t count = lowered(graph).instructions.size();
        QCOMPARE(lowered(graph, {count}).instructions.size(), count);
        QVERIFY_THROWS_EXCEPTION(TooManyInstructions, lowered(graph, {count - 1}));
    }

    void stops()
    {
        std::stop_source source;
        source.request_stop();
        QVERIFY_THROWS_EXCEPTION(Stopped, lowered(denseStack(1, 4, 4), {}, source.get_token()));
    }
};

QTEST_APPLESS_MAIN(TestLower)
#include "tst_lower.moc"
