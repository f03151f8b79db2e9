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
