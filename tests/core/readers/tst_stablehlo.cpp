#include "core/base/support/files.h"
#include "core/readers/import/size_formula.h"
#include "tests/core/oracles/graph_interpreter.h"
#include "tests/support/errors.h"
#include "tests/support/load_file.h"
#include "tests/support/paths.h"

#include <QRegularExpression>

using namespace pga;
using test::Values;

namespace {

/// Negates its first argument, of [?, 3], in an inner function.
std::string located()
{
    return readFile(test::sourcePath("tests/fuzz/seeds/located.mlir"));
}

LoadOptions twoRows()
{
    return {.dimensions = {{"arg0.0", 2}}};
}

/// `body` stands on line 2, has %x, and gives %y. T stands for their type.
std::string moduleWith(const QString& body, const QString& rest = {})
{
    QString text = "func.func @main(%x: T) -> T {\n" + body + "\nreturn %y : T }\n" + rest;
    return text.replace(QRegularExpression("\\bT\\b"), "tensor<2x3xf32>").toStdString();
}

Values resultFor(const std::string& text, const Values& x)
{
    return test::interpret(readGraph(text).graph, {{"arg0", x}}).at("output0");
}

} // namespace

/// What the operators compute is tested in tst_frameworks.
class StableHloTest : public QObject {
    Q_OBJECT

private slots:
    void locationsGiveNamesAndLines()
    {
        const test::LoadedModule loaded = test::loadText(located(), "m", twoRows());
        const Graph& graph = *loaded.graph;
        const SourceOperator& source = graph.sources[graph[graph.outputs.at(0).node].source];
        QCOMPARE(source.name, "block/jit(inner)/neg");
        QCOMPARE(source.sourceLine, "net.py:12");
        QCOMPARE(graph[NodeId(0)].as<op::Parameter>()->name, "tokens");
        QCOMPARE(loaded.modelName, "jit_step");
    }

    void readsWhichArgumentsAreDonated()
    {
        const std::string generic =
            R"("func.func"() <{arg_attrs = [{jax.buffer_donor = true}, {}], sym_name = "main"}> ({
            ^bb0(%a: tensor<f32>, %b: tensor<f32>): "func.return"(%a) : (tensor<f32>) -> () }) : () -> ())";
        for (const std::string& text : {located(), generic}) {
            const Graph graph = readGraph(text, text == generic ? LoadOptions() : twoRows()).graph;
            QVERIFY(graph[NodeId(0)].as<op::Parameter>()->isDonated);
            QVERIFY(!graph[NodeId(1)].as<op::Parameter>()->isDonated);
        }
    }

    void anOpenDimensionNeedsAValueOrABound()
    {
        const std::optional<Error> error = test::errorOf([] { readGraph(located()); });
        QCOMPARE(error->kind(), ErrorKind::UnboundDimension);
        VERIFY_CONTAINS(error->cause(), "'arg0.0'");
        const ImportedGraph bounded = readGraph(
            QByteArray::fromStdString(located()).replace("3xf32>", "3xf32, #stablehlo.bounds<7, ?>>").toStdString());
        QCOMPARE(bounded.graph[bounded.graph.outputs.at(0).node].shape.dims, Dims({7, 3}));
        VERIFY_CONTAINS(test::joinedLines(bounded.warnings), "at its bound");
    }

    void warnsOfShardingOverSeveralDevices()
    {
        QByteArray text = QByteArray::fromStdString(located());
        text.replace("tf.aliasing_output = 0 : i32", "sdy.sharding = #sdy.sharding<@mesh, [{}, {\"tp\"}]>");
        QVERIFY(readGraph(text.toStdString(), twoRows()).warnings.empty());
        text.replace("num_partitions = 1", "num_partitions = 3");
        VERIFY_CONTAINS(test::joinedLines(readGraph(text.toStdString(), twoRows()).warnings), "all devices' work");
    }

    void sizeFormulasHaveTheirUsualMeaning()
    {
        const auto valueOf = [](std::string_view formula) {
            return valueOfSizeFormula(formula, [](std::string_view symbol) {
                return symbol == "b" ? std::optional<std::int64_t>(7) : std::nullopt;
            });
        };
        QCOMPARE(valueOf(" 2*b^2 - b + 1"), 92);
        QCOMPARE(valueOf("- floordiv(b + 2, 2) * mod(-b, 4)"), -4);
        QCOMPARE(valueOf("Max(Integer(1), FloorDiv(Add(Symbol('b', positive=True), Integer(-1)), Integer(2)))"), 3);
        for (const std::string& broken : {std::string("max(1, c)"), std::string("b b"), std::string("(b"),
                                          std::string("b/0"), std::string(9999, '(')})
            QCOMPARE(valueOf(broken), std::nullopt);
    }

    void anyFunctionCanBeTheEntry()
    {
        const std::string text =
            moduleWith("%y = stablehlo.abs %x : T",
                       "func.func @twice(%x: T) -> T { %y = stablehlo.add %x, %x : T return %y : T }");
        const Graph graph = readGraph(text, {.function = "twice"}).graph;
        QCOMPARE(test::interpret(graph, {{"arg0", {1, 2, 3, 4, 5, 6}}}).at("output0"), Values({2, 4, 6, 8, 10, 12}));
        VERIFY_CONTAINS(test::messageOf([&] { readGraph(text, {.function = "thrice"}); }), "twice");
    }

    void aLongLoopThatCapturesIsCountedAndNotUnrolled()
    {
        const Graph graph = readGraph(moduleWith(R"(%w = stablehlo.constant dense_resource<blob> : tensor<3x3xf32>
            %zero = stablehlo.constant dense<0> : tensor<i32> %one = stablehlo.constant dense<1> : tensor<i32>
            %end = stablehlo.constant dense<1000000> : tensor<i32>
            %n, %y = stablehlo.while(%i = %zero, %s = %x) : tensor<i32>, T cond {
                %more = stablehlo.compare LT, %i, %end : (tensor<i32>, tensor<i32>) -> tensor<i1>
                stablehlo.return %more : tensor<i1>
            } do {
                %j = stablehlo.add %i, %one : tensor<i32>
                %t = stablehlo.dot %s, %w : (T, tensor<3x3xf32>) -> T
                stablehlo.return %j, %t : tensor<i32>, T })",
                                                 "{-# dialect_resources: { builtin: { blob: \"0x04\" } } #-}"),
                                      {.parting = Parting::IfLarge})
                                .graph;
        QCOMPARE_LT(graph.nodes.size(), 20'000U);
        QCOMPARE(macsOf(graph), 1'000'000 * 2 * 3 * 3);
    }

    void aliasesStandForTypesAndAttributes()
    {
        const std::string aliases =
            R"(#sparse = #sparse_tensor.encoding<{map = (d0, d1) -> (d0 : dense, d1 : compressed)}>
            !real = f32
            !matrix = tensor<2x3x!real, #sparse>
            !same = !matrix
            #axes = dense<1> : tensor<1xi64>
            )";
        const std::string module =
            moduleWith(R"(%y = "stablehlo.reverse"(%x) {dimensions = #axes,} : (!same) -> !matrix)");
        QCOMPARE(resultFor(aliases + module, {1, 2, 3, 4, 5, 6}), Values({3, 2, 1, 6, 5, 4}));
    }

    void aliasesCannotMakeAFileEndless()
    {
        const std::string user = moduleWith("%y = stablehlo.abs %x : !t30");
        QString doubling = "!t0 = tensor<f32>\n";
        for (int level = 1; level <= 30; ++level)
            doubling += QString("!t%1 = tuple<!t%2, !t%2>\n").arg(level).arg(level - 1);
        VERIFY_CONTAINS(test::messageOf([&] { readGraph(doubling.toStdString() + user); }), "aliases stand for more");
        for (const std::string circle : {"!t30 = !t30\n", "!t30 = !u\n!u = !t30\n", "!t30 = tuple<!t30>\n"})
            VERIFY_CONTAINS(test::messageOf([&] { readGraph(circle + user); }), "is not an element type");
        VERIFY_CONTAINS(test::messageOf([&] { readGraph("!a = f32\n!a = f16\n" + user); }), "!a is defined twice");
    }

    void aScanRunsEitherWay()
    {
        const auto sums = [](const QString& attributes) {
            return resultFor(moduleWith(QString(R"(%zero = stablehlo.constant dense<0.0> : tensor<2xf32>
                %y, %last = chlo.scan(%x) inits(%zero) dimension=1 )"
                                                + attributes + R"( {
                ^bb0(%row: tensor<2xf32>, %sum: tensor<2xf32>):
                    %next = stablehlo.add %row, %sum : tensor<2xf32>
                    stablehlo.return %next, %next : tensor<2xf32>, tensor<2xf32>
                } : (T, tensor<2xf32>) -> (T, tensor<2xf32>))")),
                             {1, 2, 3, 4, 5, 6});
        };
        QCOMPARE(sums(""), Values({1, 3, 6, 4, 9, 15}));
        QCOMPARE(sums("attributes {is_reverse = true}"), Values({6, 5, 3, 15, 11, 6}));
    }

    void einsumsFollowTheirEquations()
    {
        const std::string text =
            moduleWith(R"(%s = "stablehlo.unary_einsum"(%x) {einsum_config = "ab->b"} : (T) -> tensor<3xf32>
            %y = stablehlo.einsum %x, %s, config = "ab,b->ab" : (T, tensor<3xf32>) -> T)");
        QCOMPARE(resultFor(text, {1, 2, 3, 4, 5, 6}), Values({5, 14, 27, 20, 35, 54}));
    }

    void aReducerIsKnownByWhatItComputes_data()
    {
        QTest::addColumn<QString>("type");
        QTest::addColumn<QString>("body");
        QTest::addColumn<Values>("expected"); // Empty if it is approximated.
        const QString compare = "%c = stablehlo.compare GT, %p, %q : (S, S) -> tensor<i1> ";
        QTest::newRow("maximum") << "f32" << compare + "%r = stablehlo.select %c, %p, %q : tensor<i1>, S"
                                 << Values{1, 6};
        QTest::newRow("minimum") << "f32" << compare + "%r = stablehlo.select %c, %q, %p : tensor<i1>, S"
                                 << Values{0, 1};
        QTest::newRow("or, with a constant from outside")
            << "i1" << "%r = stablehlo.select %p, %start, %q : tensor<i1>, S" << Values{1, 1};
        QTest::newRow("and") << "i1" << "%r = stablehlo.select %p, %q, %p : tensor<i1>, S" << Values{0, 1};
        QTest::newRow("neither") << "f32" << compare + "%r = stablehlo.select %c, %p, %start : tensor<i1>, S"
                                 << Values();
    }

    void aReducerIsKnownByWhatItComputes()
    {
        QFETCH(QString, type);
        QFETCH(QString, body);
        QString text = R"(func.func @main(%x: tensor<2x3xE>) -> tensor<2xE> {
            %start = stablehlo.constant dense<1> : S
            %y = stablehlo.reduce(%x init: %start) across dimensions = [1] : (tensor<2x3xE>, S) -> tensor<2xE>
            reducer(%p: S, %q: S) { )"
            + body + R"( stablehlo.return %r : S }
            return %y : tensor<2xE> })";
        const std::string module = text.replace("S", "tensor<E>").replace("E>", type + '>').toStdString();
        const Graph graph = readGraph(module).graph;
        const bool isGuessed = graph[graph.outputs.at(0).node].is<op::Opaque>();
        QTEST(isGuessed ? Values()
                        : resultFor(module, type == "i1" ? Values{0, 1, 0, 1, 1, 1} : Values{0, 1, 0, 4, 6, 5}),
              "expected");
    }

    void bytecodeGetsTheLineThatGivesText()
    {
        VERIFY_CONTAINS(test::messageOf([] { readGraph("ML\xEFR\rStableHLO"); }), "deserialize_portable_artifact");
        VERIFY_CONTAINS(test::messageOf([] { readGraph(std::string("\x30\0\0\0", 4) + "...ML\xEFR"); }),
                        "mlir_module()");
    }

    void everyTruncationIsRefused()
    {
        const std::string text = located();
        for (std::size_t size = 0; size <= text.rfind('}'); ++size)
            QVERIFY2(test::errorOf([&] { readGraph(text.substr(0, size), twoRows()); }),
                     qPrintable(QString::number(size)));
    }

    void namesThePlaceAndCause_data()
    {
        QTest::addColumn<QString>("body");
        QTest::addColumn<QString>("cause");
        QTest::newRow("dangling operand") << "%y = stablehlo.abs %z : T" << "%z, which is not defined";
        QTest::newRow("dangling result") << "%y = stablehlo.abs %x#1 : T" << "%x#1";
        QTest::newRow("dangling function") << "%y = call @lost(%x) : (T) -> T" << "@lost";
        QTest::newRow("name used twice") << "%x = stablehlo.abs %x : T" << "defined twice";
        QTest::newRow("wrong shape") << "%y = stablehlo.reshape %x : (T) -> tensor<7xf32>" << "7";
        QTest::newRow("too few types") << "%y:2 = stablehlo.abs %x : T" << "more results than types: 2 against 1";
        QTest::newRow("a definition with a result") << "%y = func.func @inner()" << "1 against 0";
        QTest::newRow("an empty barrier with a result") << "%y = stablehlo.optimization_barrier()" << "1 against 0";
        QTest::newRow("a mesh with a result") << R"(%y = sdy.mesh @mesh = <["x"=2]>)" << "1 against 0";
        QTest::newRow("negative size") << "%y = stablehlo.iota dim = 0 : tensor<-2xf32>" << "negative size";
        QTest::newRow("unknown type") << "%y = stablehlo.convert %x : tensor<2x3xf33>"
                                      << "'f33' is not an element type";
        QTest::newRow("another dialect") << "%y = tosa.abs %x : T" << "tosa dialect";
        QTest::newRow("sizes from data") << "%y = stablehlo.dynamic_reshape %x, %x : (T, T) -> T" << "depend on data";
        QTest::newRow("deep regions") << QString("\"stablehlo.if\"() ({").repeated(100) << "nest more than 64";
        QTest::newRow("deep tuples") << "%y = stablehlo.tuple : " + QString("tuple<").repeated(100)
                                     << "more than 64 deep";
    }

    void namesThePlaceAndCause()
    {
        QFETCH(QString, body);
        QFETCH(QString, cause);
        const std::optional<Error> error = test::errorOf([&] { test::loadText(moduleWith(body), "model.mlir"); });
        QVERIFY(error);
        VERIFY_CONTAINS(error->place(), "line 2");
        VERIFY_CONTAINS(error->cause(), cause.toStdString());
    }

    void recursionIsRefused()
    {
        VERIFY_CONTAINS(test::messageOf([] { readGraph(moduleWith("%y = call @main(%x) : (T) -> T")); }), "recursive");
    }
};

QTEST_APPLESS_MAIN(StableHloTest)
#include "tst_stablehlo.moc"
