#include "core/graph/ir/graph_builder.h"
#include "core/graph/ir/transforms.h"
#include "tests/support/errors.h"

#include <functional>

using namespace pga;
using namespace pga::test;

namespace {

constexpr DType f32 = DType::Float32;

/// Operators 0 to 5: x, w, a = x . w, b = exp a, c = b + a, d = c . w
Graph smallModel()
{
    GraphBuilder builder;
    const auto next = [&](const char* name) -> GraphBuilder& {
        builder.beginOperator(name, {});
        return builder;
    };
    const op::Dot product{.lhsContracting = {1}, .rhsContracting = {0}};
    const NodeId x = next("x").parameter("x", {f32, {2, 3}});
    const NodeId w = next("w").weights("w", {f32, {3, 3}});
    const NodeId a = next("a").dot(x, w, product, f32);
    const NodeId b = next("b").elementwise(Function::Exp, {a});
    const NodeId c = next("c").elementwise(Function::Add, {b, a});
    builder.addOutput("result", next("d").dot(c, w, product, f32));
    return std::move(builder).finish();
}

/// "inputs -> outputs"
QString boundaryOf(const Graph& graph)
{
    std::string text;
    for (const Node& node : graph.nodes)
        text += node.is<op::Parameter>() ? node.as<op::Parameter>()->name + " " : "";
    text += "->";
    for (const GraphOutput& output : graph.outputs)
        text += " " + output.name;
    return QString::fromStdString(text);
}

} // namespace

class TestGraph : public QObject {
    Q_OBJECT

private slots:
    void infersShapes()
    {
        GraphBuilder b;
        const NodeId x = b.parameter("x", {f32, {2, 10, 12, 6}});
        const auto dimsOf = [&](NodeId id) { return b.shapeOf(id).dims; };
        QCOMPARE(dimsOf(b.transpose(x, {3, 0, 2, 1})), Dims({6, 2, 12, 10}));
        QCOMPARE(dimsOf(b.slice(x, {{0, 2}, {1, 10, 4}, {5, 5}, {0, 6, 2}})), Dims({2, 3, 0, 3}));
        QCOMPARE(dimsOf(b.pad(x, b.splat(0, {}), {{}, {1, 2}, {-3, 0}, {0, 0, 2}})), Dims({2, 13, 9, 16}));
        QCOMPARE(dimsOf(b.concatenate({x, x}, 2)), Dims({2, 10, 24, 6}));
        QCOMPARE(dimsOf(b.reduce(x, Function::Add, {2, 0})), Dims({10, 6}));
        QCOMPARE(dimsOf(b.dot(x, x, {{3}, {3}, {1}, {1}}, f32)), Dims({6, 2, 12, 2, 12}));
        const NodeId indices = b.parameter("i", {DType::Int32, {7, 2}});
        QCOMPARE(dimsOf(b.gather(x, indices, {{{0, 2}, {1, 2}, {1, 2}, 1}, {2, 1, 1, 5}})), Dims({2, 7, 5}));
        QCOMPARE(toString(b.shapeOf(b.elementwise(Function::Less, {b.splat(1, {}), x}))), "bool[2,10,12,6]");
    }

    void countsTheMacsOfAGroupedConvolution()
    {
        GraphBuilder b;
        const NodeId x = b.parameter("x", {f32, {2, 10, 12, 6}});
        const NodeId kernel = b.weights("k", {f32, {8, 3, 3, 2}});
        const std::vector<WindowDim> window{{3, 2, 1, 1}, {2, 1, 0, 0, 2, 3}};
        const NodeId y = b.convolution(x, kernel, {{0, 3, 1, 2}, {0, 1, 2, 3}, {0, 1, 2, 3}, window, 2}, f32);
        // (10 + 2 - 3) / 2 + 1 rows; 12 columns dilate to 23, over which a window 4 wide has 20 places.
        QCOMPARE(b.shapeOf(y).dims, Dims({2, 8, 5, 20}));
        // Its two taps are 3 apart, so one of them always falls into a hole.
        QCOMPARE(macsOf(b.graph()), (2 * 8 * 5 * 20) * (3 * 3 * 1));
    }

    void refusesNonsenseByName()
    {
        constexpr std::int64_t huge = std::numeric_limits<std::int64_t>::max();
        GraphBuilder b;
        b.beginOperator("layer/7", "any");
        const NodeId x = b.parameter("x", {f32, {4, 6}});
        const NodeId one = b.splat(1, {});
        const std::vector<std::pair<std::function<void()>, std::string>> cases{
            {[&] { b.parameter("p", {f32, {3, -1}}); }, "float32[3,-1] has a negative size"},
            {[&] { b.parameter("p", {f32, {1LL << 40, 0, 1LL << 40}}); }, "overflows"},
            {[&] { b.parameter("p", {f32, Dims(17, 1)}); }, "rank 17"},
            {[&] { b.reshape(x, {5, 5}); }, "cannot reshape float32[4,6] to float32[5,5]"},
            {[&] { b.transpose(x, {1, 1}); }, "dimension 1 is named twice"},
            {[&] { b.broadcast(x, {4, 7}, {0, 1}); }, "cannot broadcast"},
            {[&] { b.slice(x, {{0, 4}, {2, 7}}); }, "slice 2:7:1 does not fit a size of 6"},
            {[&] { b.pad(x, one, {{huge, huge}, {}}); }, "overflows"},
            {[&] { b.pad(x, one, {{-3, -3}, {}}); }, "negative size"},
            {[&] { b.concatenate({x, b.transpose(x, {1, 0})}, 0); }, "does not match"},
            {[&] { b.elementwise(Function::Add, {x}); }, "takes 2 operands, not 1"},
            {[&] { b.dot(x, x, {{}, {}, {0}, {1}}, f32); }, "differ in a batch or contracting dimension"},
            {[&] { b.dot(x, x, {{}, {}, {2}, {1}}, f32); }, "dimension 2 is out of range"},
            {[&] { b.convolution(x, x, {{0, 1}, {0, 1}, {0, 1}, {}, 0}, f32); }, "group count"},
            {[&] { b.convolution(x, x, {{0, 1}, {0, 1}, {0, 1}, {}, 2}, f32); },
             "6 input features are not 2 groups of 6"},
            {[&] { b.reduce(x, Function::Subtract, {0}); }, "cannot combine"},
            {[&] { b.reduceWindow(x, Function::Add, {{}, {2, 0}}); }, "at least 1"},
            {[&] { b.reduceWindow(x, Function::Add, {{}, {2, 1, huge}}); }, "overflows"},
            {[&] { b.gather(x, one, {{{0}, {0}, {0}, 0}, {1, 7}}); }, "do not fit"},
            {[&] { b.gather(x, one, {{{3}, {0}, {0}, 0}, {1, 6}}); }, "window dimension 3"},
            {[&] { b.scatter(x, one, x, {{{0}, {0}, {0}, 0}}); }, "do not match"},
            {[&] { b.dynamicSlice(x, {one}, {2, 2}); }, "one start index for each dimension"},
        };
        for (const auto& [action, cause] : cases) {
            VERIFY_CONTAINS(messageOf(action), "operator layer/7");
            VERIFY_CONTAINS(messageOf(action), cause);
        }
    }

    void valuesThatCrossACutBecomeInputsAndOutputs()
    {
        const Graph graph = smallModel();
        QCOMPARE(boundaryOf(takeOperators(graph, {0, 99})), "x -> result");
        QCOMPARE(boundaryOf(takeOperators(graph, {0, 3})), "x -> a b");
        QCOMPARE(boundaryOf(takeOperators(graph, {3, 4})), "a -> c");
        QCOMPARE(boundaryOf(takeOperators(graph, {4, 5})), "a b -> result");
        QCOMPARE(macsOf(takeOperators(graph, {4, 5})), 2 * 3 * 3);
    }

    void aRangeMustComputeSomething()
    {
        for (const OperatorRange range : {OperatorRange{0, 1}, OperatorRange{6, 9}, OperatorRange{4, 3}})
            VERIFY_CONTAINS(messageOf([&] { takeOperators(smallModel(), range); }), "the model has 6 operators");
    }

    void castsOnlyFloat32()
    {
        GraphBuilder b;
        const std::array nodes{b.parameter("a", {f32}), b.parameter("b", {DType::Float16}),
                               b.parameter("c", {DType::Int32})};
        const Graph cast = castFloats(b.graph(), DType::BFloat16);
        QCOMPARE(cast[nodes[0]].shape.dtype, DType::BFloat16);
        QCOMPARE(cast[nodes[1]].shape.dtype, DType::Float16);
        QCOMPARE(cast[nodes[2]].shape.dtype, DType::Int32);
    }
};

QTEST_APPLESS_MAIN(TestGraph)
#include "tst_graph.moc"
