#include "core/explore/diagnose/remedies.h"
#include "core/graph/ir/roles.h"
#include "core/graph/ir/text.h"
#include "core/graph/simplify/narrow_weights.h"
#include "core/graph/simplify/simplify.h"
#include "tests/core/oracles/graph_interpreter.h"
#include "tests/core/oracles/lowered.h"
#include "tests/support/errors.h"
#include "tests/support/subjects.h"

#include <fmt/format.h>

using namespace pga;

namespace {

Graph narrowed(const std::string& text, WeightType type)
{
    return simplify(narrowWeights(parseGraphText(text), type));
}

std::int64_t weightBytesOf(const Graph& graph)
{
    std::int64_t bytes = 0;
    for (const Node& node : graph.nodes)
        bytes += node.is<op::Weights>() ? bytesOf(node.shape).value : 0;
    return bytes;
}

std::string matmulText(int rows, int inputs, int outputs)
{
    return fmt::format("x = parameter -> bfloat16[{0},{1}]\n"
                       "w = weights -> bfloat16[{1},{2}]\n"
                       "y = dot x w lhs_contracting=1 rhs_contracting=0 -> bfloat16[{0},{2}]\n"
                       "output y\n",
                       rows, inputs, outputs);
}

} // namespace

/// Which operands are weights, and what narrowing does to them.
class WeightsTest : public QObject {
    Q_OBJECT

private slots:
    void weightsTakeTheirNewSizeAndAScaleForEachOutput()
    {
        const std::string text = matmulText(3, 200, 150);
        QCOMPARE(weightBytesOf(narrowed(text, WeightType::AsTheyAre)), 2 * 200 * 150);
        for (const WeightType type : {WeightType::Float8, WeightType::Int8, WeightType::Int4}) {
            const Graph graph = narrowed(text, type);
            // Unpacking takes two factors.
            QCOMPARE(weightBytesOf(graph), (type == WeightType::Int4 ? 200 * 75 + 4 : 200 * 150) + 2 * 150);
            QCOMPARE(macsOf(graph), 3 * 200 * 150);
            VERIFY_FAITHFUL(graph);
        }
    }

    void theProductIsThatOfTheScaledWeights()
    {
        const Graph graph = narrowed(matmulText(1, 2, 2), WeightType::Int8);
        const test::NamedValues values{{"x", {1, 10}}, {"w", {1, 2, 3, 4}}, {"w.scale", {0.5, 2}}};
        QCOMPARE(test::interpret(graph, values).begin()->second, (test::Values{15.5, 84}));
    }

    void aProductOfTwoActivationsStays()
    {
        const std::string text = "x = parameter -> float32[8,4]\n"
                                 "k = parameter -> float32[6,2]\n"
                                 "w = weights -> float32[4,6]\n"
                                 "q = dot x w lhs_contracting=1 rhs_contracting=0 -> float32[8,6]\n"
                                 "y = dot q k lhs_contracting=1 rhs_contracting=0 -> float32[8,2]\n"
                                 "output y\n";
        QCOMPARE(weightBytesOf(narrowed(text, WeightType::Int8)), 4 * 6 + 4 * 6);
    }

    void whereWeightsAreArgumentsACacheIsNone()
    {
        const std::string text =
            "w = parameter -> float32[4,6]\n"
            "keys = parameter -> float32[5,6,7]\n"
            "x = parameter -> float32[5,4]\n"
            "q = dot x w lhs_contracting=1 rhs_contracting=0 -> float32[5,6]\n"
            "y = dot q keys lhs_batch=0 rhs_batch=0 lhs_contracting=1 rhs_contracting=1 -> float32[5,7]\n"
            "output y\n";
        QCOMPARE(weightBytesOf(narrowed(text, WeightType::Int8)), 4 * 6 + 4 * 6);
        const Graph graph = parseGraphText(text);
        QCOMPARE(Roles(graph).batchOf(graph), 5);
    }

    void aSmallConstantDoesNotHideWeightsThatAreArguments()
    {
        const std::string text = "x = parameter -> float32[3,64]\n"
                                 "w = parameter -> float32[64,32]\n"
                                 "angles = weights -> float32[32,2]\n"
                                 "y = dot x w lhs_contracting=1 rhs_contracting=0 -> float32[3,32]\n"
                                 "z = dot y angles lhs_contracting=1 rhs_contracting=0 -> float32[3,2]\n"
                                 "output z\n";
        QCOMPARE(weightBytesOf(narrowed(text, WeightType::Int8)), 64 * 32 + 4 * 32 + 4 * 32 * 2);
    }

    void theBatchIsNotTheAxisOfTheFeatures()
    {
        const Graph graph = parseGraphText("x = parameter -> float32[64,3]\n"
                                           "w = parameter -> float32[64,32]\n"
                                           "y = dot x w lhs_contracting=0 rhs_contracting=0 -> float32[3,32]\n"
                                           "output y\n");
        QCOMPARE(Roles(graph).batchOf(graph), 3);
    }

    void aMatmulThatWaitsForItsWeightsGains()
    {
        const Subject subject = test::subjectOf(parseGraphText(matmulText(1, 4096, 4096)));
        SerialExecutor executor;
        const auto cyclesWith = [&](const char* type) {
            return baselineOf(subjectAt(subject, {{"weights", type}}), executor).cycles.value;
        };
        QCOMPARE_LT(cyclesWith("int8"), cyclesWith("none") * 2 / 3);
        QCOMPARE_LE(cyclesWith("int4"), cyclesWith("int8"));
        QCOMPARE(findRemedies(subject, stockKnobs, {}, executor).found.at(0).flags, "--weights int8");
    }
};

QTEST_GUILESS_MAIN(WeightsTest)
#include "tst_weights.moc"
