#include "core/graph/ir/roles.h"
#include "core/graph/ir/text.h"
#include "core/graph/simplify/decompose.h"
#include "core/graph/simplify/simplify.h"
#include "core/readers/import/layers.h"
#include "core/readers/import/transcendentals.h"
#include "tests/core/oracles/lowered.h"
#include "tests/core/oracles/random_graph.h"
#include "tests/core/oracles/spellings.h"

#include <QTest>

#include <fmt/format.h>

using namespace pga;
using namespace pga::test;
using enum Function;

namespace {

constexpr double infinity = std::numeric_limits<double>::infinity();
/// What an activation that is written out may differ by from the engine's own.
constexpr double activationTolerance = 2e-3;

/// A Composer with short ways to say what these tests often need.
class Sketch : public Composer {
public:
    Sketch()
        : Composer({}, {})
    {
    }

    NodeId input(Dims dims, DType dtype = DType::Float32) { return parameter(nextName(), {dtype, std::move(dims)}); }
    NodeId stored(Dims dims) { return weights(nextName(), {DType::Float32, std::move(dims)}); }
    NodeId indices(Dims dims, Elements values)
    {
        return constant(nextName(), {DType::Int32, std::move(dims)}, std::move(values));
    }
    NodeId times(NodeId a, NodeId b) { return matmul(a, b, DType::Float32); }

    /// Batch, features and then space, in the input, the kernel and the result alike.
    NodeId conv(NodeId x, NodeId kernel, std::vector<WindowDim> window, std::int64_t groups = 1)
    {
        const Axes plain = axesBetween(0, rankOf(x));
        return convolution(x, kernel, {plain, plain, plain, std::move(window), groups}, DType::Float32);
    }

private:
    std::string nextName() const { return "in" + std::to_string(graph().nodes.size()); }
};

using Recipe = NodeId (*)(Sketch&);

Graph graphOf(Recipe recipe)
{
    Sketch sketch;
    sketch.addOutput("out", recipe(sketch));
    return sketch.graph();
}

/// The kinds of the nodes that do work, in order.
QString workIn(const Graph& graph)
{
    const QStringList lines = QString::fromStdString(graphText(graph)).split('\n');
    QStringList kinds;
    for (const NodeId id : graph.nodes.ids()) {
        if (!graph[id].operands.empty() && !isView(graph[id]))
            kinds << lines[id.value].split(' ')[2];
    }
    return kinds.join(' ');
}

QString departureOf(const Graph& rewritten, const Graph& graph, const NamedValues& inputs,
                    double tolerance = roundingOfConstants)
{
    return QString::fromStdString(differenceOf(interpret(rewritten, inputs), interpret(graph, inputs), tolerance));
}

/// Prices at which the `wanted` one of the ways to decompose an operator is the cheapest. The plain way is number 0.
Graph decomposedInWay(const Graph& graph, std::size_t wanted, std::size_t& ways)
{
    ways = 0;
    return decomposeOperators(graph, [&](const Graph& /*trial*/) { return Cycles(ways++ == wanted ? 1 : 100); });
}

NodeId resizedByHand(Sketch& s, NodeId x)
{
    const auto along = [&](NodeId of, std::size_t axis, const Elements& places) {
        return s.takeAlong(of, axis, s.indices({std::ssize(places)}, places));
    };
    const auto blend = [&](NodeId a, NodeId b, NodeId shares, std::size_t axis) {
        return s.apply(Add, {a, layers::perFeature(s, Multiply, s.apply(Subtract, {b, a}), shares, axis)});
    };
    // They go to and fro, so that they are no slices.
    const auto scattered = [](std::size_t count, std::size_t size, std::size_t factor) {
        Elements places;
        for (std::size_t place = 0; place < count; ++place)
            places.push_back(static_cast<double>((place * place * factor + place) % size));
        return places;
    };
    const NodeId left = s.indices({30}, scattered(30, 11, 3));
    const NodeId right = s.indices({30}, scattered(30, 11, 5));
    const NodeId across = s.stored({30});
    const auto row = [&](std::size_t factor) {
        const NodeId rows = along(x, 1, scattered(24, 7, factor));
        return blend(s.takeAlong(rows, 2, left), s.takeAlong(rows, 2, right), across, 2);
    };
    const NodeId upper = row(2);
    const NodeId lower = row(3);
    return blend(upper, lower, s.stored({24}), 1);
}

} // namespace

Q_DECLARE_METATYPE(Recipe)

/// Each rewrite has to apply where it is meant to, and to change no value.
class RewritesTest : public QObject {
    Q_OBJECT

private slots:
    void simplifyingLeaves_data()
    {
        QTest::addColumn<QString>("work");
        QTest::addColumn<Recipe>("recipe");
        const auto add = [](const char* name, const char* work, Recipe recipe) {
            QTest::newRow(name) << work << recipe;
        };
        add("idle arithmetic", "tanh", [](Sketch& s) {
            const NodeId x = s.apply(Divide, {s.apply(Add, {0.0, s.input({4, 5})}), 1.0});
            const NodeId yes = s.apply(Less, {s.scalar(2, DType::Float32), 3.0});
            return s.apply(Tanh, {s.apply(Select, {yes, s.apply(Maximum, {x, -infinity}), 7.0})});
        });
        add("a cast that is undone", "", [](Sketch& s) {
            return s.convert(s.convert(s.input({6}, DType::BFloat16), DType::Float32), DType::BFloat16);
        });
        add("a cast that rounds", "convert convert",
            [](Sketch& s) { return s.convert(s.convert(s.input({6}), DType::BFloat16), DType::Float32); });
        add("a fifth power", "multiply multiply multiply",
            [](Sketch& s) { return s.apply(Power, {s.input({6}), 5.0}); });
        add("a negative power", "exp multiply reciprocal",
            [](Sketch& s) { return s.apply(Power, {s.apply(Exp, {s.input({6})}), -2.0}); });
        add("any other power", "exp power",
            [](Sketch& s) { return s.apply(Power, {s.apply(Exp, {s.input({6})}), 1.7}); });
        add("a division of integers", "divide",
            [](Sketch& s) { return s.apply(Divide, {s.input({9}, DType::Int32), 2.0}); });
        add("numbers in a row", "multiply", [](Sketch& s) {
            return s.apply(Divide,
                           {s.transpose(s.apply(Negate, {s.apply(Multiply, {3.0, s.input({4, 5})})}), {1, 0}), 4.0});
        });
        add("two bounds", "clamp",
            [](Sketch& s) { return s.apply(Minimum, {s.apply(Maximum, {s.input({40}), 0.0}), 3.0}); });
        add("work on a broadcast", "exp add", [](Sketch& s) {
            const NodeId powers = s.apply(Exp, {s.broadcast(s.input({5, 1}), {3, 5, 4}, {1, 2})});
            return s.apply(Add, {s.reshape(s.transpose(powers, {1, 0, 2}), {5, 12}), s.input({5, 12})});
        });
        add("two sums in a row", "reduce", [](Sketch& s) {
            return s.reduce(s.transpose(s.reduce(s.input({3, 4, 5, 6}), Add, {1}), {2, 0, 1}), Add, {2});
        });
        add("a sum of a broadcast", "reduce multiply",
            [](Sketch& s) { return s.reduce(s.broadcast(s.input({3, 4}), {3, 5, 4, 6}, {0, 2}), Add, {1, 2}); });
        add("the same matmul twice", "dot multiply", [](Sketch& s) {
            const NodeId a = s.input({4, 4});
            return s.apply(Add, {s.times(a, a), s.times(a, a)});
        });
        add("the same behind a barrier", "dot dot add", [](Sketch& s) {
            const NodeId a = s.input({4, 4});
            const NodeId again = s.barrier(a);
            return s.apply(Add, {s.times(a, a), s.times(again, again)});
        });
        add("a batch norm of constants", "convolution add", [](Sketch& s) {
            const NodeId sums = s.conv(s.input({1, 3, 9}), s.stored({4, 3, 3}), {{3}});
            const NodeId biased = layers::perFeature(s, Add, sums, s.stored({4}), 1);
            return layers::batchNorm(
                s, biased, 1, {s.stored({4}), s.stored({4}), s.stored({4}), s.apply(Exp, {s.stored({4})})}, 0.001);
        });
        add("a matmul of constants", "dot",
            [](Sketch& s) { return s.times(s.apply(Tanh, {s.stored({3, 4})}), s.stored({4, 5})); });
        add("a mask", "less select", [](Sketch& s) {
            const Shape square{DType::Int32, {6, 6}};
            return s.apply(Select, {s.apply(Less, {s.iota(square, 0), s.iota(square, 1)}), s.input({6, 6}), 0.0});
        });
        add("three factors and a sum", "multiply dot", [](Sketch& s) {
            const Dims all{2, 3, 4, 5};
            const NodeId two = s.apply(
                Multiply,
                {s.broadcast(s.input({2, 4, 5}), all, {0, 2, 3}), s.broadcast(s.input({2, 3, 4}), all, {0, 1, 2})});
            return s.reduce(s.apply(Multiply, {two, s.broadcast(s.input({3, 4}), all, {1, 2})}), Add, {2});
        });
        add("a product that is used again", "multiply reduce reduce add", [](Sketch& s) {
            const NodeId all = s.apply(Multiply, {s.input({3, 1, 5}), s.input({4, 5})});
            return s.apply(Add, {s.reduce(all, Add, {2}), s.reduce(all, Maximum, {2})});
        });
        add("scales on both operands", "dot multiply", [](Sketch& s) {
            return s.times(s.apply(Multiply, {s.input({3, 4}), 0.5}),
                           s.transpose(s.apply(Multiply, {s.input({5, 4}), 3.0}), {1, 0}));
        });
        add("a gather of every third", "",
            [](Sketch& s) { return s.takeAlong(s.input({3, 9}), 1, s.indices({3}, {8, 5, 2})); });
        add("a gather that repeats", "",
            [](Sketch& s) { return s.takeAlong(s.input({3, 2}), 0, s.indices({2, 3}, {0, 0, 1, 1, 2, 2})); });
        add("a gather that reflects", "concatenate",
            [](Sketch& s) { return s.takeAlong(s.input({2, 4}), 1, s.indices({8}, {2, 1, 0, 1, 2, 3, 2, 1})); });
        add("an index that counts", "gather", [](Sketch& s) {
            const NodeId counter = s.broadcast(s.iota({DType::Int32, {3}}, 0), {3, 4, 1}, {0});
            const NodeId both = s.concatenate({counter, s.input({3, 4, 1}, DType::Int32)}, 2);
            return s.gather(s.input({3, 9, 5}), both, {{{2}, {0, 1}, {0, 1}, 2}, {1, 1, 5}});
        });
        add("zeros in the input and the kernel", "convolution", [](Sketch& s) {
            const NodeId x =
                s.transpose(s.padAlong(s.padAlong(s.input({2, 6, 3}), 1, {1, 0, 1}, 0), 1, {1, 2, 0}, 0), {0, 2, 1});
            return s.conv(x, s.padAlong(s.input({4, 3, 2}), 2, {1, 1, 2}, 0),
                          {{.size = 6, .padLow = 2, .padHigh = 3, .inputDilation = 2}});
        });
        add("ones in the input", "pad convolution", [](Sketch& s) {
            return s.conv(s.padAlong(s.input({2, 3, 6}), 2, {1, 1, 0}, 1), s.input({4, 3, 3}), {{3}});
        });
    }

    void simplifyingLeaves()
    {
        QFETCH(Recipe, recipe);
        const Graph graph = graphOf(recipe);
        const NamedValues inputs = randomInputs(graph);
        const Graph plain = simplify(withValuesOfWeights(graph, inputs));
        QTEST(workIn(plain), "work");
        QCOMPARE(departureOf(plain, graph, inputs), "");
        VERIFY_FAITHFUL(graph);
    }

    void anActivationThatIsWrittenOutBecomes_data()
    {
        QTest::addColumn<QString>("work");
        QTest::addColumn<Recipe>("recipe");
        const auto add = [](const char* name, const char* work, Recipe recipe) {
            QTest::newRow(name) << work << recipe;
        };
        add("erfc by polynomials", "erf subtract",
            [](Sketch& s) { return transcendentals::erfcByPolynomials(s, s.input({2001})); });
        add("GELU by erfc", "gelu", [](Sketch& s) {
            const NodeId x = s.input({2001});
            return s.apply(Multiply,
                           {s.apply(Multiply, {x, 0.5}),
                            transcendentals::erfcByPolynomials(s, s.apply(Multiply, {x, -0.70703125}))});
        });
        add("sigmoid", "multiply sigmoid",
            [](Sketch& s) { return s.apply(Divide, {1.0, s.apply(Add, {1.0, s.apply(Exp, {s.input({2001})})})}); });
        add("softplus with a threshold", "softplus", [](Sketch& s) {
            const NodeId x = s.input({2001});
            return s.apply(Select, {s.apply(Greater, {x, 20.0}), x, s.apply(Log1p, {s.apply(Exp, {x})})});
        });
        add("mish", "mish", [](Sketch& s) {
            const NodeId x = s.input({2001});
            return s.apply(Multiply, {x, s.apply(Tanh, {s.apply(Softplus, {x})})});
        });
        add("a choice of zero", "relu", [](Sketch& s) {
            const NodeId x = s.input({2001});
            return s.apply(Select, {s.apply(Less, {x, 0.0}), 0.0, x});
        });
        // These are near to one, and are not it.
        add("quick GELU", "multiply sigmoid multiply", [](Sketch& s) {
            const NodeId x = s.input({2001});
            return s.apply(Multiply, {x, s.apply(Sigmoid, {s.apply(Multiply, {x, 1.702})})});
        });
        add("a leak", "less multiply select", [](Sketch& s) {
            const NodeId x = s.input({2001});
            return s.apply(Select, {s.apply(Less, {x, 0.0}), s.apply(Multiply, {x, 0.001}), x});
        });
        add("a distant bound", "gelu minimum",
            [](Sketch& s) { return s.apply(Minimum, {s.apply(Gelu, {s.input({2001})}), 500.0}); });
    }

    void anActivationThatIsWrittenOutBecomes()
    {
        QFETCH(Recipe, recipe);
        const Graph graph = graphOf(recipe);
        const Graph plain = simplify(graph);
        QTEST(workIn(plain), "work");
        // Each point is judged alone, as the values far out would hide an error near zero.
        for (int step = -1000; step <= 1000; step += 37) {
            const NamedValues inputs{{"in0", Values(2001, step / 61.0)}};
            QCOMPARE(departureOf(plain, graph, inputs, activationTolerance), "");
        }
    }

    void aMaskedRowStaysZero_data()
    {
        QTest::addColumn<Recipe>("recipe");
        const auto add = [](const char* name, Recipe recipe) { QTest::newRow(name) << recipe; };
        add("by its NaNs", [](Sketch& s) {
            const NodeId shares = layers::softmax(s, s.input({3, 4}), {1});
            return s.apply(Select, {s.apply(NotEqual, {shares, shares}), 0.0, shares});
        });
        add("by its scores", [](Sketch& s) {
            const NodeId x = s.input({3, 4});
            const NodeId any = s.reduce(s.apply(Not, {s.apply(Equal, {x, -infinity})}), Or, {1});
            return s.apply(Select, {s.spread(s.apply(Not, {any}), {3, 4}, {1}), 0.0, layers::softmax(s, x, {1})});
        });
    }

    void aMaskedRowStaysZero()
    {
        QFETCH(Recipe, recipe);
        const Graph plain = simplify(graphOf(recipe));
        QVERIFY(!workIn(plain).contains("select"));
        const double gone = -infinity;
        const NamedValues inputs{{"in0", {5, 5, 5, 5, gone, gone, gone, gone, -9, gone, -9, gone}}};
        QVERIFY(interpret(plain, inputs).at("out") == (Values{0.25, 0.25, 0.25, 0.25, 0, 0, 0, 0, 0.5, 0, 0.5, 0}));
    }

    void everyWayToDecompose_data()
    {
        QTest::addColumn<QString>("sought"); // What one of the ways has to come to.
        QTest::addColumn<Recipe>("recipe");
        const auto add = [](const char* name, const char* sought, Recipe recipe) {
            QTest::newRow(name) << sought << recipe;
        };
        add("a resize", "dot dot", [](Sketch& s) { return resizedByHand(s, s.input({2, 7, 11})); });
        add("a gather of windows", "", [](Sketch& s) {
            Elements places;
            for (double start = 18; places.size() < 30; start -= 2)
                places.insert(places.end(), {start, start + 1, start + 2});
            return s.takeAlong(s.input({2, 21, 3}), 1, s.indices({10, 3}, places));
        });
        add("a gather of columns", "gather",
            [](Sketch& s) { return s.takeAlong(s.input({40, 9}), 1, s.input({2, 3}, DType::Int32)); });
        add("a gather of elements for many heads", "gather", [](Sketch& s) {
            const NodeId places = s.broadcast(s.input({4, 5}, DType::Int32), {32, 4, 5}, {1, 2});
            return s.gather(s.input({32, 4, 9}), places, {{{}, {0, 1, 2}, {2}, 3}, {1, 1, 1}});
        });
        add("a transposed convolution", "pad pad convolution", [](Sketch& s) {
            return s.conv(s.input({2, 4, 5, 6}), s.input({6, 2, 3, 7}), {{3, 1, 1, 2, 2}, {7, 1, 4, 3, 3}}, 2);
        });
        add("a long filter", "pad pad convolution convolution concatenate",
            [](Sketch& s) { return s.conv(s.input({1, 1, 301}), s.input({1, 1, 19}), {{19, 2, 5, 3}}); });
        add("a first layer", "pad convolution", [](Sketch& s) {
            return s.conv(s.input({2, 3, 32, 18}), s.stored({8, 3, 3, 3}), {{3, 2, 1, 1}, {3, 1, 2, 2, 1, 2}});
        });
        add("a first layer with a row left over, and what follows it",
            "pad convolution convolution add add tanh tanh concatenate", [](Sketch& s) {
                const NodeId y = s.conv(s.input({1, 3, 19, 8}), s.stored({8, 3, 3, 1}), {{3}, {1}});
                return s.apply(Tanh, {layers::perFeature(s, Add, y, s.stored({8}), 1)});
            });
        add("a few depthwise channels", "pad pad convolution",
            [](Sketch& s) { return s.conv(s.input({1, 4, 32}), s.input({4, 1, 5}), {{5, 1, 2, 2}}, 4); });
        add("a pooling", "reduce_window reduce_window",
            [](Sketch& s) { return s.reduceWindow(s.input({2, 9, 9}), Maximum, {{}, {5, 1, 2, 2}, {3, 2, 1, 0}}); });
        add("pairs", "equal select",
            [](Sketch& s) { return s.concatenate({s.input({40, 1, 2}), s.input({40, 1, 2})}, 1); });
        add("a matrix times a vector", "tanh dot", [](Sketch& s) {
            return s.reduce(s.apply(Multiply, {s.apply(Tanh, {s.input({6, 7})}), s.input({7})}), Add, {1});
        });
        add("a given matrix times a vector", "dot",
            [](Sketch& s) { return s.reduce(s.apply(Multiply, {s.input({6, 1}), s.input({6, 7})}), Add, {0}); });
        add("a cast of a concatenation", "convert convert concatenate", [](Sketch& s) {
            return s.convert(s.concatenate({s.input({2, 40}), s.input({3, 40})}, 0), DType::BFloat16);
        });
        add("attention", "reduce subtract exp pad dot reciprocal multiply",
            [](Sketch& s) { return s.times(layers::softmax(s, s.input({2, 40, 48}), {2}), s.input({2, 48, 4})); });
        add("a long softmax",
            "reduce reduce maximum subtract subtract exp exp reduce reduce add reciprocal multiply multiply "
            "concatenate",
            [](Sketch& s) { return layers::softmax(s, s.input({2, 4201}), {1}); });
    }

    void everyWayToDecompose()
    {
        QFETCH(Recipe, recipe);
        QFETCH(QString, sought);
        const Graph graph = graphOf(recipe);
        const NamedValues inputs = randomInputs(graph);
        const Graph plain = simplify(withValuesOfWeights(graph, inputs));
        QStringList found;
        for (std::size_t way = 0, ways = 1; way < ways; ++way) {
            const Graph decomposed = decomposedInWay(plain, way, ways);
            QCOMPARE(departureOf(decomposed, graph, inputs), "");
            found << workIn(decomposed);
            for (const std::uint32_t seed : {0U, 1U, 2U})
                QCOMPARE(QString::fromStdString(faultOfLowering(decomposed, inputs, trn1(), seed)), "");
        }
        QVERIFY2(found.contains(sought), qPrintable(found.join("; ")));
    }

    void everySpellingMeansTheSameAndStaysSo()
    {
        for (std::uint32_t seed = 1; seed <= 60; ++seed) {
            const Graph first = spelledGraph(seed, 0, 1);
            const NamedValues inputs = randomInputs(first);
            for (std::uint32_t style = 0; style < 4; ++style) {
                // A norm after a GELU magnifies what its two usual formulas differ by.
                const QString departure =
                    departureOf(simplify(spelledGraph(seed, style, 1)), first, inputs, 25 * activationTolerance);
                QVERIFY2(departure.isEmpty(), fmt::format("seed {}, style {}", seed, style).c_str());
            }
        }
    }

    void randomGraphsKeepTheirValues()
    {
        const int count =
            qEnvironmentVariableIsSet("PGA_RANDOM_GRAPHS") ? qEnvironmentVariableIntValue("PGA_RANDOM_GRAPHS") : 300;
        int compared = 0;
        for (std::uint32_t seed = 1; std::cmp_less_equal(seed, count); ++seed) {
            const Graph graph = randomGraph(seed, {.elements = 4000, .macs = 100'000, .extraSteps = 6});
            const NamedValues inputs = randomInputs(graph);
            std::size_t ways = 0;
            const Graph rewritten = decomposedInWay(simplify(withValuesOfWeights(graph, inputs)), seed % 4, ways);
            if (!canInterpret(rewritten, inputs))
                continue;
            QVERIFY2(departureOf(rewritten, graph, inputs).isEmpty(), fmt::format("seed {}", seed).c_str());
            ++compared;
        }
        // The others have a constant that is folded without being worked out, such as a pooling of an iota.
        QCOMPARE_GT(compared, count * 9 / 10);
    }

    void aMergedNodeKeepsAllItsOperatorsNames()
    {
        const Graph plain = simplify(parseGraphText("x = parameter -> float32[8]\n"
                                                    "gate = sigmoid x -> float32[8]\n"
                                                    "first = multiply x gate -> float32[8]\n"
                                                    "second = silu x -> float32[8]\n"
                                                    "output first\n"
                                                    "output second\n"));
        QCOMPARE(workIn(plain), "silu");
        const SourceOperator& source = plain.sources[plain[plain.outputs.back().node].source];
        QCOMPARE(source.name, "first");
        QVERIFY(source.mergedNames == (std::vector<std::string>{"gate", "second"}));
    }

    void aFoldedBlockLendsNoValueToWhatFollows()
    {
        const auto workOf = [](const char* first, const char* second) {
            return workIn(simplify(parseGraphText(fmt::format("x = parameter -> float32[8]\n"
                                                              "a = tanh x {} -> float32[8]\n"
                                                              "b = tanh x {} -> float32[8]\n"
                                                              "output a\noutput b\n",
                                                              first, second))));
        };
        QCOMPARE(workOf("", "repeats=9"), "tanh");
        QCOMPARE(workOf("repeats=9", ""), "tanh tanh");
    }
};

QTEST_APPLESS_MAIN(RewritesTest)
#include "tst_rewrites.moc"
