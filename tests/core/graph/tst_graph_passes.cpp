#include "core/graph/ir/text.h"
#include "core/graph/ir/transforms.h"
#include "core/graph/simplify/hoist_slices.h"
#include "core/graph/simplify/simplify.h"
#include "tests/core/oracles/random_graph.h"
#include "tests/support/errors.h"

#include <fmt/format.h>

using namespace pga;
using namespace pga::test;

namespace {

std::int64_t elementsMadeBy(const Graph& graph)
{
    std::int64_t elements = 0;
    for (const Node& node : graph.nodes)
        elements += node.shape.elements();
    return elements;
}

} // namespace

class GraphPassesTest : public QObject {
    Q_OBJECT

private slots:
    void aGraphBecomes_data()
    {
        QTest::addColumn<QString>("before");
        QTest::addColumn<QString>("after");
        QTest::newRow("a dead operator goes, and its inputs")
            << "x = parameter -> float32[8,4]\n"
               "w = weights -> float32[4,2]\n"
               "dead = dot x w lhs_contracting=1 rhs_contracting=0 -> float32[8,2]\n"
               "y = tanh x -> float32[8,4]\n"
               "output y\n"
            << "x = parameter -> float32[8,4]\n"
               "y = tanh x -> float32[8,4]\n"
               "output y\n";
        QTest::newRow("a slice passes a matmul")
            << "x = parameter -> float32[8,4]\n"
               "w = weights -> float32[4,2]\n"
               "y = dot x w lhs_contracting=1 rhs_contracting=0 -> float32[8,2]\n"
               "z = slice y dims=7:8:1,0:2:1 -> float32[1,2]\n"
               "output z\n"
            << "x = parameter -> float32[8,4]\n"
               "w = weights -> float32[4,2]\n"
               "y = slice x dims=7:8:1,0:4:1 -> float32[1,4]\n"
               "y'1 = dot y w lhs_contracting=1 rhs_contracting=0 -> float32[1,2]\n"
               "output y'1\n";
        const QString shared = "x = parameter -> float32[8]\n"
                               "y = tanh x -> float32[8]\n"
                               "z = slice y dims=7:8:1 -> float32[1]\n"
                               "output y\n"
                               "output z\n";
        QTest::newRow("a slice stops at what another needs whole") << shared << shared;
        QTest::newRow("padding that crops drops a part of a concatenation")
            << "x = parameter -> float32[2]\n"
               "w = parameter -> float32[3]\n"
               "t = tanh x -> float32[2]\n"
               "c = concatenate t w -> float32[5]\n"
               "zero = splat -> float32[]\n"
               "y = pad c zero dims=-2:1:0 -> float32[4]\n"
               "output y\n"
            << "w = parameter -> float32[3]\n"
               "zero = splat -> float32[]\n"
               "y = pad w zero dims=0:1:0 -> float32[4]\n"
               "output y\n";
        QTest::newRow("a slice of the padding needs nothing else") << "x = parameter -> float32[8]\n"
                                                                      "t = tanh x -> float32[8]\n"
                                                                      "fill = parameter -> float32[]\n"
                                                                      "y = pad t fill dims=0:0:1 -> float32[15]\n"
                                                                      "z = slice y dims=1:15:2 -> float32[7]\n"
                                                                      "output z\n"
                                                                   << "fill = parameter -> float32[]\n"
                                                                      "y = broadcast fill -> float32[7]\n"
                                                                      "output y\n";
        const QString folded = "x = parameter -> float32[8]\n"
                               "y = tanh x -> float32[8]\n"
                               "z = slice y dims=0:1:1 repeats=8 -> float32[1]\n"
                               "output z\n";
        QTest::newRow("a slice in a folded loop stands for other rows too") << folded << folded;
    }

    void aGraphBecomes()
    {
        QFETCH(QString, before);
        QTEST(QString::fromStdString(graphText(simplify(parseGraphText(before.toStdString())))), "after");
    }

    void theTextOfAGraphMeansTheSame()
    {
        for (std::uint32_t seed = 1; seed <= 100; ++seed) {
            const Graph graph = randomGraph(seed);
            const Graph read = parseGraphText(graphText(graph));
            QCOMPARE(graphText(read), graphText(graph));
            const NamedValues inputs = randomInputs(graph);
            if (canInterpret(read, inputs))
                QVERIFY(interpret(read, inputs).at("output0") == interpret(graph, inputs).at(graph.outputs[0].name));
        }
        VERIFY_CONTAINS(messageOf([] { parseGraphText("x = parameter -> float32[8]\ny = tanh z -> float32[8]"); }),
                        "line 2");
    }

    void slicesThatMoveUpChangeNoValue()
    {
        std::size_t narrowed = 0;
        for (std::uint32_t seed = 1; seed <= 400; ++seed) {
            const Graph graph = withoutDeadNodes(withSlicedOutputs(randomGraph(seed), seed));
            const Graph hoisted = hoistSlices(graph);
            const NamedValues inputs = randomInputs(graph);
            QVERIFY2(interpret(hoisted, inputs) == interpret(graph, inputs), fmt::format("seed {}", seed).c_str());
            QCOMPARE_LE(macsOf(hoisted), macsOf(graph));
            narrowed += 2 * elementsMadeBy(hoisted) < elementsMadeBy(graph) ? 1 : 0;
        }
        QCOMPARE_GT(narrowed, 20U);
    }
};

QTEST_APPLESS_MAIN(GraphPassesTest)
#include "tst_graph_passes.moc"
