#include "core/explore/load/load.h"
#include "core/lower/parts/cuts.h"
#include "core/lower/parts/digits.h"
#include "core/lower/parts/division.h"
#include "core/lower/parts/graph_io.h"
#include "core/lower/parts/partition.h"
#include "tests/core/oracles/lowered.h"
#include "tests/core/oracles/model.h"
#include "tests/core/oracles/random_graph.h"
#include "tests/support/errors.h"
#include "tests/support/layered_model.h"

using namespace pga;
using namespace pga::test;
using namespace pga::parting;

namespace {

constexpr PartSizes roomy{.aim = 1'000'000, .limit = 1'000'000};

/// No price is too high to get there.
PartSizes atMost(std::int64_t instructions)
{
    return {instructions, instructions};
}

/// "name ×repeats", with commas between them.
QString outlineOf(const std::vector<GraphPart>& parts)
{
    std::string text;
    for (const GraphPart& part : parts)
        text += fmt::format("{}{} x{}", text.empty() ? "" : ", ", part.role.name, part.role.repeats);
    return QString::fromStdString(text);
}

std::int64_t macsOf(const std::vector<GraphPart>& parts)
{
    std::int64_t macs = 0;
    for (const GraphPart& part : parts)
        macs += pga::macsOf(part.graph) * part.role.repeats;
    return macs;
}

/// The elements whose index along the digit is `step`.
Values valuesAt(const Values& whole, const Dims& dims, const Sliced& digit, std::int64_t size, std::int64_t step)
{
    if (!digit)
        return whole;
    const std::int64_t run =
        productOf({dims.begin() + static_cast<std::ptrdiff_t>(digit->axis), dims.end()}) / digit->outer / size;
    Values slice;
    for (std::size_t index = 0; index < whole.size(); ++index) {
        if (static_cast<std::int64_t>(index) / run % size == step)
            slice.push_back(whole[index]);
    }
    return slice;
}

Values resultOf(Node node, const std::vector<Shape>& shapes, const std::vector<Values>& operands)
{
    test::Model m;
    NamedValues inputs;
    m.beginOperator("node", "node");
    for (std::size_t index = 0; index < shapes.size(); ++index) {
        node.operands[index] = m.parameter(std::to_string(index), shapes[index]);
        inputs[std::to_string(index)] = operands[index];
    }
    return interpret(m.giving(m.copy(std::move(node))), inputs).at("out");
}

/// Whether running a node slice by slice gives what running it whole does.
bool slicesAgree(const Graph& graph, const Node& node, const Slicing& slicing, std::int64_t size)
{
    std::vector<Shape> shapes;
    std::vector<Values> operands;
    for (const NodeId operand : node.operands) {
        shapes.push_back(graph[operand].shape);
        Values& values = operands.emplace_back();
        for (std::int64_t index = 0; index < shapes.back().elements(); ++index)
            values.push_back(static_cast<double>((index * index / 3 + operand.value) % 2));
    }
    const Values whole = resultOf(node, shapes, operands);
    Values total;
    for (std::int64_t step = 0; step < size; ++step) {
        std::vector<Shape> smallShapes;
        std::vector<Values> small;
        for (std::size_t index = 0; index < shapes.size(); ++index) {
            smallShapes.push_back(SliceSize{size}.of(shapes[index], slicing.operands[index]));
            small.push_back(valuesAt(operands[index], shapes[index].dims, slicing.operands[index], size, step));
        }
        const std::optional<Function> combiner = combinerOf(node);
        if (!slicing.result && !combiner && step > 0)
            small[0] = total;
        const Values share = resultOf(sliceOf(node, slicing, {size}), smallShapes, small);
        if (slicing.result && share != valuesAt(whole, node.shape.dims, slicing.result, size, step))
            return false;
        if (step == 0 || !combiner)
            total = share;
        else
            std::ranges::transform(total, share, total.begin(),
                                   [&](double a, double b) { return applyFunction(*combiner, a, b); });
    }
    return slicing.result || total == whole;
}

/// Every way to halve a node, from its result or from an operand.
std::vector<Slicing> halvingsOf(const Graph& graph, const Node& node)
{
    std::vector<Slicing> slicings;
    for (std::size_t port = 0; port <= node.operands.size(); ++port) {
        const std::optional<std::size_t> operand = port == 0 ? std::nullopt : std::optional(port - 1);
        const Dims& dims = operand ? graph.operandShape(node, *operand).dims : node.shape.dims;
        for (std::size_t axis = 0; axis < dims.size(); ++axis) {
            for (const std::int64_t outer : {1, 2}) {
                if (const auto slicing = dims[axis] % (2 * outer) == 0
                        ? slicingOf(graph, node, operand, {axis, outer}, 2)
                        : std::nullopt)
                    slicings.push_back(*slicing);
            }
        }
    }
    return slicings;
}

} // namespace

class PartsTest : public QObject {
    Q_OBJECT

private slots:
    void likeLayersAreOnePart()
    {
        const Graph graph = readGraph(heavyLayers(6)).graph;
        QCOMPARE(outlineOf(partition(graph, trn1(), roomy)), "net/embed x1, net/layer_0 x6, net/head x1");
    }

    void namesPlayNoPartInFindingThem()
    {
        Graph graph = readGraph(heavyLayers(6)).graph;
        for (SourceOperator& source : graph.sources)
            source = {"op", "op"};
        QCOMPARE(outlineOf(partition(graph, trn1(), roomy)), "op x1, op#2 x6, op#3 x1");
    }

    void anOddLayerDisturbsNoOther()
    {
        test::Model m;
        NodeId x = m.input({64, 4096});
        for (int layer = 0; layer < 9; ++layer)
            x = m.dense(m.apply(Function::Relu, m.dense(x, layer == 4 ? 10240 : 16384)), 4096);
        QCOMPARE(outlineOf(partition(m.giving(x), trn1(), roomy)), "dense x8, dense#2 x1");
    }

    void thinLayersAreTakenAFewAtATime()
    {
        // A layer's cuts move half as much as its weights. So they are joined, but two parts are left, to be alike.
        const std::vector<GraphPart> parts = partition(readGraph(layeredModel(48, 1024, 512)).graph, trn1(), roomy);
        const PartRole& layers = parts.at(1).role;
        QVERIFY(layers.name.starts_with("net/layer_0..layer_"));
        QVERIFY(layers.repeats >= 2 && layers.repeats <= 48 / 4);
        QCOMPARE(indexOfPart({"net/embed", layers.name}, "net/layer_0"), 1U);
    }

    void aCutThatCostsMoreThanItSavesIsNotMade()
    {
        QCOMPARE(partition(readGraph(layeredModel(4, 64, 64)).graph, trn1(), roomy).size(), 1U);
    }

    void aChainThatMergesIsNoRepeat()
    {
        test::Model m;
        NodeId x = m.input({256, 256});
        for (int step = 0; step < 20; ++step)
            x = m.apply(Function::Tanh, x);
        QCOMPARE(partition(m.giving(x), trn1(), roomy).front().role.repeats, 1);
    }

    void theCutGoesWhereLittleCrosses()
    {
        test::Model m;
        NodeId x = m.input({1, 1021});
        for (const std::int64_t features : {1031, 1033, 61, 1039, 1049, 1051})
            x = m.softmax(m.dense(x, features));
        const Graph graph = m.giving(x);
        const Totals none;
        const Survey survey(graph, none);
        const Graph first = piecesAt(survey, {cheapestCut(survey).value()}).at(0).graph;
        QCOMPARE(first.outputs.size(), 1U);
        QCOMPARE(first[first.outputs[0].node].shape.dims, Dims({1, 61}));
    }

    void aBatchIsSlicedThroughAllItsOperators()
    {
        test::Model m;
        const NodeId x = m.input({16384, 512, 256});
        const NodeId tokens = m.reshape(m.transpose(x, {1, 0, 2}), {512L * 16384, 256});
        const NodeId y = m.reshape(m.softmax(m.dense(tokens, 256)), {512, 16384, 256});
        const Graph graph = m.giving(m.dot(y, y, {{1}, {1}, {2}, {2}}, DType::Float32));
        const std::vector<GraphPart> parts =
            partition(graph, trn1(), atMost(estimateLowering(graph, trn1()).instructions / 6));
        QVERIFY2(parts.size() == 1, qPrintable(outlineOf(parts)));
        QVERIFY(parts[0].role.isSlice);
        QCOMPARE(parts[0].graph[parts[0].graph.outputs.at(0).node].shape.dims,
                 Dims({16384 / parts[0].role.repeats, 512, 512}));
    }

    void aSumOverTheSlicesIsCarriedAlong()
    {
        test::Model m;
        const Graph graph = m.giving(m.reduce(m.input({1 << 22, 1024}), Function::Maximum, {0, 1}));
        const std::vector<GraphPart> parts = partition(graph, trn1(), {1000, 1'000'000});
        QCOMPARE(parts.size(), 1U);
        const Graph& slice = parts[0].graph;
        QVERIFY(computes(slice[slice.outputs.at(0).node], Function::Maximum));
        QCOMPARE(slice[NodeId(0)].shape.elements() * parts[0].role.repeats, std::int64_t{1} << 32);
    }

    void anOperatorTooLargeAloneIsSliced_data()
    {
        QTest::addColumn<QString>("body");
        const QString dot = ", lhs_contracting_dims={1}, rhs_contracting_dims={0}";
        QTest::newRow("dot") << "a = f32[16384,16384] parameter(0) ROOT y = f32[16384,16384] dot(a, a)" + dot;
        QTest::newRow("primes")
            << "a = f32[16381,8191] parameter(0) b = f32[8191,16411] parameter(1) ROOT y = f32[16381,16411] dot(a, b)"
                + dot;
        QTest::newRow("one image")
            << "a = f32[1,8194,8194,1] parameter(0) b = f32[3,3,1,1] parameter(1) ROOT y = f32[1,8192,8192,1] "
               "convolution(a, b), window={size=3x3}, dim_labels=b01f_01io->b01f";
        QTest::newRow("groups")
            << "a = f32[1,512,512,2048] parameter(0) b = f32[3,3,1,2048] parameter(1) ROOT y = f32[1,512,512,2048] "
               "convolution(a, b), window={size=3x3 pad=1_1x1_1}, dim_labels=b01f_01io->b01f, feature_group_count=2048";
        QTest::newRow("gradient of a depthwise filter")
            << "a = f32[256,144,56,56] parameter(0) ROOT y = f32[144,1,3,3] convolution(a, a), "
               "window={size=56x56 pad=1_1x1_1}, dim_labels=fb01_io01->fb01, batch_group_count=144";
        QTest::newRow("concatenation")
            << "a = f32[3000000001] parameter(0) ROOT y = f32[6000000002] concatenate(a, a), dimensions={0}";
    }

    void anOperatorTooLargeAloneIsSliced()
    {
        QFETCH(QString, body);
        const Graph graph = readGraph("HloModule m ENTRY e { " + body.toStdString() + " }").graph;
        const std::vector<GraphPart> parts = partition(graph, trn1(), atMost(4000));
        QCOMPARE(macsOf(parts), pga::macsOf(graph));
        for (const GraphPart& part : parts) {
            QCOMPARE_LE(lowered(part.graph).instructions.size(), 4000U);
        }
    }

    void slicesComputeWhatTheWholeDoes()
    {
        std::size_t checked = 0;
        for (std::uint32_t seed = 1; seed <= 150; ++seed) {
            const Graph graph = randomGraph(seed);
            for (const Node& node : graph.nodes) {
                if (node.operands.empty() || node.shape.elements() > 5000 || pga::macsOf(graph, node) > 100'000)
                    continue;
                for (const Slicing& slicing : halvingsOf(graph, node)) {
                    QVERIFY2(slicesAgree(graph, node, slicing, 2),
                             fmt::format("seed {}, primitive {}", seed, node.primitive.index()).c_str());
                    ++checked;
                }
            }
        }
        QCOMPARE_GT(checked, 300U);
    }

    void everyPartOfARandomGraphLowersFaithfully()
    {
        std::size_t divided = 0;
        for (std::uint32_t seed = 1; seed <= 40; ++seed) {
            const std::vector<GraphPart> parts = partition(randomGraph(seed), trn1(), atMost(12));
            divided += parts.size() > 1 || parts.front().role.repeats > 1 ? 1 : 0;
            for (GraphPart part : parts) {
                // The oracle feeds inputs by name, and reads them and the outputs in row-major order.
                for (const NodeId id : part.graph.nodes.ids()) {
                    if (auto* parameter = std::get_if<op::Parameter>(&part.graph.nodes[id].primitive))
                        *parameter = {"fed" + std::to_string(id.value)};
                }
                for (GraphOutput& output : part.graph.outputs)
                    output = {"out" + std::to_string(&output - part.graph.outputs.data()), output.node};
                QVERIFY2(faultOf(part.graph).empty(), fmt::format("seed {}: {}", seed, faultOf(part.graph)).c_str());
            }
        }
        QCOMPARE_GT(divided, 10U);
    }

    void aGraphsTrafficIsCountedWithoutLoweringIt()
    {
        test::Model m;
        const NodeId table = m.input({1000, 64});
        const NodeId rows = m.gather(table, m.input({10}, DType::Int32), {{{1}, {0}, {0}, 1}, {1, 64}});
        const NodeId some = m.slice(m.input({50, 64}), {{5, 15, 1}, {0, 64, 1}});
        m.addOutput("passed on", m.input({999}));
        const NodeId cache = m.input({500, 64});
        m.donate(cache);
        const NodeId start = m.splat(0, {DType::Int32, {}});
        m.addOutput("cache", m.dynamicUpdateSlice(cache, some, {start, start}));
        // Ten rows each of the table, the slice, the cache and the result, and the indices.
        QCOMPARE(touchedBytesOf(m.giving(m.apply(Function::Tanh, rows))), Bytes(4 * 10 * 64 * 4 + 10 * 4));
    }

    void whatCannotBeCountedIsRefused()
    {
        test::Model m;
        const NodeId x = m.input({1 << 22, 1 << 22});
        VERIFY_CONTAINS(messageOf([&] { partition(m.giving(m.matmul(x, x)), trn1(), roomy); }),
                        "the limit even by parts");
    }
};

QTEST_APPLESS_MAIN(PartsTest)
#include "tst_parts.moc"
