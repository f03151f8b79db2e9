#include "core/explore/load/load.h"
#include "tests/core/oracles/graph_interpreter.h"
#include "tests/core/readers/hlo_programs.h"
#include "tests/support/errors.h"
#include "tests/support/load_file.h"

#include <cmath>

using namespace pga;
using test::binaryProgram;
using test::programWith;
using test::Values;

namespace {

Values resultOf(const std::string& program)
{
    return test::interpret(readGraph(program).graph, {{"x", {1, 2, 3, 4, 5, 6}}}).begin()->second;
}

} // namespace

class HloTest : public QObject {
    Q_OBJECT

private slots:
    void operatorsComputeWhatXlaDefines_data()
    {
        QTest::addColumn<QString>("body");
        QTest::addColumn<Values>("expected");
        const auto row = [](const char* name, const char* body, const Values& expected) {
            QTest::newRow(name) << body << expected;
        };
        row("dot", "y = f32[2,2] dot(x, x), lhs_contracting_dims={1}, rhs_contracting_dims={1}", {14, 32, 32, 77});
        row("transpose", "y = f32[3,2] transpose(x), dimensions={1,0}", {1, 4, 2, 5, 3, 6});
        row("slice", "y = f32[1,2] slice(x), slice={[1:2], [0:3:2]}", {4, 6});
        row("pad", "y = f32[1,6] pad(x, zero), padding=-1_0x1_0_1", {0, 4, 0, 5, 0, 6});
        row("reduce with a start", "ten = f32[] constant(10) y = f32[2] reduce(x, ten), dimensions={1}, to_apply=sum",
            {16, 25});
        row("window", "y = f32[1,2] reduce-window(x, zero), window={size=2x2}, to_apply=most", {5, 6});
        row("fusion", "y = f32[2,3] fusion(x), kind=kLoop, calls=square", {1, 4, 9, 16, 25, 36});
        row("call", "y = f32[2,3] call(x), to_apply=square", {1, 4, 9, 16, 25, 36});
        row("while",
            "s = (s32[], f32[2,3]) tuple(first, x) w = (s32[], f32[2,3]) while(s), condition=below3, body=double "
            "y = f32[2,3] get-tuple-element(w), index=1",
            {8, 16, 24, 32, 40, 48});
        row("dynamic slice", "y = f32[1,2] dynamic-slice(x, second, second), dynamic_slice_sizes={1,2}", {5, 6});
        row("dynamic update",
            "u = f32[1,2] broadcast(zero), dimensions={} "
            "y = f32[2,3] dynamic-update-slice(x, u, first, second)",
            {1, 0, 0, 4, 5, 6});
        row("gather",
            "i = s32[2] iota(), iota_dimension=0 j = s32[2] reverse(i), dimensions={0} y = f32[2,3] gather(x, j), "
            "offset_dims={1}, collapsed_slice_dims={0}, start_index_map={0}, index_vector_dim=1, slice_sizes={1,3}",
            {4, 5, 6, 1, 2, 3});
        row("scatter",
            "i = s32[2] broadcast(second), dimensions={} y = f32[2,3] scatter(x, i, x), update_window_dims={1}, "
            "inserted_window_dims={0}, scatter_dims_to_operand_dims={0}, index_vector_dim=1, to_apply=sum",
            {1, 2, 3, 9, 12, 15});
        row("convolution",
            "a = f32[1,6,1] reshape(x) k = f32[2,1,1] iota(), iota_dimension=0 "
            "y = f32[1,3,1] convolution(a, k), window={size=2 stride=2}, dim_labels=b0f_0io->b0f",
            {2, 4, 6});
        row("batch norm",
            "four = f32[] constant(4) p = f32[3] broadcast(four), dimensions={} "
            "y = f32[2,3] batch-norm-inference(x, p, p, p, p), epsilon=0, feature_index=1",
            {-2, 0, 2, 4, 6, 8}); // (x - 4) / 2 * 4 + 4
        row("a shape left out", "s = add(x, x) t = transpose(s), dimensions={1,0} y = f32[3,2] negate(t)",
            {-2, -8, -4, -10, -6, -12});
        row("a buffer",
            R"(p = b(f32[2,3]) custom-call(x), custom_call_target="Pin" y = f32[2,3] custom-call(b(f32[2,3]) p), custom_call_target="Unpin")",
            {1, 2, 3, 4, 5, 6});
        // Each row is a group of its own, with the other row for its matrix.
        row("ragged dot",
            "r = f32[2,3] reverse(x), dimensions={0} w = f32[2,3,1] reshape(r) g = s32[2] broadcast(second), "
            "dimensions={} "
            "y = f32[2,1] ragged-dot(x, w, g), lhs_contracting_dims={1}, rhs_contracting_dims={1}, "
            "lhs_ragged_dims={0}, rhs_group_dims={0}",
            {32, 32});
        // The left rows are scaled by 1 and 4.
        row("scaled dot",
            "s = f32[2,1] slice(x), slice={[0:2], [0:1]} one = f32[] constant(1) "
            "y = f32[2,2] scaled-dot(x, x, s, one), lhs_contracting_dims={1}, rhs_contracting_dims={1}",
            {14, 32, 128, 308});
        row("one device's shard",
            R"(l = f32[1,3] custom-call(x), custom_call_target="xla.sdy.GlobalToLocalShape" n = f32[1,3] negate(l)
               y = f32[2,3] custom-call(n), custom_call_target="xla.sdy.LocalToGlobalShape")",
            {-1, -2, -3});
        row("as a dump prints it",
            "ROOT %y.1 = f32[2,3]{1,0:T(8,128)} negate(f32[2,3]{1,0} /*index=0*/ %x), sharding={replicated}, "
            "metadata={op_name=\"a \\\"b\\\" }\" source_line=3}, backend_config={\"c\":[\"}\"]}",
            {-1, -2, -3, -4, -5, -6});
    }

    void operatorsComputeWhatXlaDefines()
    {
        QFETCH(QString, body);
        QFETCH(Values, expected);
        QCOMPARE(resultOf(programWith(body.toStdString())), expected);
    }

    void composesTheFunctionsThatNoEngineHas()
    {
        const std::map<std::string, double (*)(double)> functions{{"sinh", std::sinh},   {"cosh", std::cosh},
                                                                  {"asinh", std::asinh}, {"atanh", std::atanh},
                                                                  {"asin", std::asin},   {"acos", std::acos}};
        for (const auto& [name, function] : functions) {
            const Values values = resultOf(programWith(
                "c = f32[] constant(8) b = f32[2,3] broadcast(c), dimensions={} e = f32[2,3] divide(x, b) y = f32[2,3] "
                + name + "(e)"));
            QVERIFY2(std::abs(values.at(2) - function(3.0 / 8)) < 1e-6, name.c_str());
        }
        QVERIFY(std::abs(resultOf(programWith("y = f32[2,3] acosh(x)")).at(2) - std::acosh(3)) < 1e-6);
    }

    void fourBitIntegersLieTwoToAByte()
    {
        const auto valuesOf = [](const std::string& type, const Values& bytes) {
            const Graph graph =
                readGraph("HloModule m ENTRY e { x = " + type + "[4] parameter(0) y = f32[4] convert(x) }").graph;
            return test::interpret(graph, {{"x", bytes}}).begin()->second;
        };
        QCOMPARE(valuesOf("u4", {0x21, 0xF8}), Values({1, 2, 8, 15}));
        QCOMPARE(valuesOf("s4", {0x21, 0xF8 - 256}), Values({1, 2, -8, -1}));
    }

    void readsWhichInputsAreDonated_data()
    {
        QTest::addColumn<QString>("header");
        QTest::addColumn<QString>("donated");
        QTest::newRow("none") << "is_scheduled=true" << "000";
        QTest::newRow("an alias") << "input_output_alias={ {}: (0, {}, may-alias) }" << "100";
        QTest::newRow("in a tuple") << "input_output_alias={ {0}: (1, {1}, must-alias), {1}: (0, {}) }" << "101";
        QTest::newRow("a donor") << "buffer_donor={ (1, {0}) }" << "010";
    }

    void readsWhichInputsAreDonated()
    {
        QFETCH(QString, header);
        QFETCH(QString, donated);
        const Graph graph = readGraph("HloModule m, " + header.toStdString()
                                      + " ENTRY e { a = f32[2] parameter(0) b = (f32[2], f32[2]) parameter(1) }")
                                .graph;
        QString found;
        for (const Node& node : graph.nodes)
            found += node.as<op::Parameter>()->isDonated ? '1' : '0';
        QCOMPARE(found, donated);
    }

    void saysWhereTheFileIsNotWhatRuns_data()
    {
        QTest::addColumn<QString>("body");
        QTest::addColumn<QString>("warning");
        QTest::newRow("plain") << "y = f32[2,3] negate(x), sharding={replicated}" << "";
        QTest::newRow("a bound") << "y = f32[<=2,3] negate(x)" << "at its bound";
        QTest::newRow("six bits") << "y = f6e2m3fn[2,3] convert(x)" << "f6e2m3fn values are modelled as";
        QTest::newRow("sharded") << "y = f32[2,3] negate(x), sharding={devices=[2,1]<=[2]}" << "all devices' work";
        QTest::newRow("widened") << "h = bf16[2,3] convert(x) w = f32[2,3] convert(h) "
                                    "y = f32[2,2] dot(w, w), lhs_contracting_dims={1}, rhs_contracting_dims={1}"
                                 << "CPU back end";
    }

    void saysWhereTheFileIsNotWhatRuns()
    {
        QFETCH(QString, body);
        QFETCH(QString, warning);
        const std::vector<std::string> warnings = readGraph(programWith(body.toStdString())).warnings;
        QCOMPARE(warnings.size(), warning.isEmpty() ? 0U : 1U);
        VERIFY_CONTAINS(test::joinedLines(warnings), warning.toStdString());
    }

    void aSideEffectIsKeptWithItsProducer()
    {
        const auto liveTanhs = [](const std::string& effect) {
            const Graph graph =
                readGraph(programWith(R"(t = f32[2,3] tanh(x) k = f32[2,3] custom-call(t), custom_call_target="Log")"
                                      + effect + " y = f32[2,3] negate(x)"))
                    .graph;
            const IdVector<NodeId, bool> live = findLive(graph);
            const auto tanh =
                std::ranges::find_if(graph.nodes, [](const Node& node) { return computes(node, Function::Tanh); });
            return live[NodeId(static_cast<std::size_t>(tanh - graph.nodes.begin()))] ? 1 : 0;
        };
        QCOMPARE(liveTanhs(""), 0);
        QCOMPARE(liveTanhs(", custom_call_has_side_effect=true"), 1);
    }

    void aPermuteInPlaceIsACollective()
    {
        const Graph graph =
            readGraph(
                programWith("at = (s32[], s32[]) tuple(first, first) y = f32[2,3] collective-permute(x, x, at, at), "
                            "source_target_pairs={{0,1}}, slice_sizes={{1,3}}"))
                .graph;
        QCOMPARE(graph[graph.outputs.at(0).node].as<op::Opaque>()->collective, "Permute");
    }

    void withoutEntryTheHeaderTellsAWholeModuleFromACutOne()
    {
        const std::string header = "HloModule m, entry_computation_layout={(f32[8]{0})->f32[8]{0}} ";
        QCOMPARE(test::messageOf([&] { readGraph(header + "main { x = f32[8] parameter(0) y = f32[8] tanh(x) }"); }),
                 "no error");
        VERIFY_CONTAINS(
            test::messageOf([&] { readGraph(header + "inner { x = f32[] parameter(0) y = f32[] tanh(x) }"); }),
            "truncated");
    }

    void readsTheBinaryForm()
    {
        QCOMPARE(resultOf(binaryProgram()), Values({14, 32, 32, 77}));
        // Field 8 of HloModuleProto, with one entry whose parameter number, field 2, is 0.
        const Graph donating = readGraph(binaryProgram() + std::string{0x42, 4, 0x0A, 2, 0x10, 0}).graph;
        QVERIFY(donating[NodeId(0)].as<op::Parameter>()->isDonated);
        QCOMPARE(test::loadText(binaryProgram(), "model.txt").reader->name, "binary HLO");
    }

    void readsATextProtobuf()
    {
        // As XLA writes it, with fields that nothing here needs.
        const std::string module =
            R"(name: "m" entry_computation_name: "main" host_program_shape { parameter_names: "x" }
            computations { name: "main" id: 9 root_id: 5
              instructions { name: "x" opcode: "parameter" id: 1 frontend_attributes { } sharding { type: REPLICATED }
                shape { element_type: F32 dimensions: [2, 3] layout { minor_to_major: [1, 0] tail_padding_alignment_in_elements: 1 } } }
              instructions { name: "d" opcode: "dot" id: 2 operand_ids: [1, 1] shape { element_type: F32 dimensions: [2, 2] }
                dot_dimension_numbers { lhs_contracting_dimensions: 1 rhs_contracting_dimensions: 1 }
                precision_config { operand_precision: DEFAULT operand_precision: DEFAULT } }
              instructions { name: "c" opcode: "constant" id: 3 shape { element_type: F32 } literal { shape { element_type: F32 } f32s: 0.5 } }
              instructions { name: "s" opcode: "slice" id: 4 operand_ids: 2 shape { element_type: F32 dimensions: [1, 2] }
                slice_dimensions { start: 1 limit: 2 stride: 1 } slice_dimensions { limit: 2 stride: 1 } }
              instructions { name: "y" opcode: "pad" id: 5 operand_ids: [4, 3] shape { element_type: F32 dimensions: [1, 4] }
                padding_config { dimensions { } dimensions { edge_padding_low: 1 interior_padding: 1 } } } })";
        for (const std::string& text :
             {module, "# A dump\nhlo_module {" + module + "}", "hlo { hlo_module {" + module + "} }"})
            QCOMPARE(resultOf(text), Values({0.5, 32, 0.5, 77}));
        VERIFY_CONTAINS(test::messageOf([&] { readGraph(module + "\ncomputations { id: x }"); }), "line 13, column");
        QVERIFY(test::errorOf([&] { readGraph(module + QString(" unknown {").repeated(100'000).toStdString()); }));
    }

    void theBinaryFormHasStackFrames()
    {
        // Encoded from the field numbers in XLA's own files, so that a wrong one in ours shows.
        const auto varint = [](std::size_t value) {
            std::string digits;
            for (; value >= 128; value /= 128)
                digits += static_cast<char>(128 + value % 128);
            return digits + static_cast<char>(value);
        };
        const auto number = [&](std::size_t field, std::size_t value) { return varint(field * 8) + varint(value); };
        const auto bytes = [&](std::size_t field, const std::string& text) {
            return varint(field * 8 + 2) + varint(text.size()) + text;
        };

        const std::string shape = bytes(3, number(2, 11) + number(3, 4)); // f32[4]
        const std::string x = bytes(1, "x") + bytes(2, "parameter") + shape + number(35, 1);
        const std::string y =
            bytes(1, "y") + bytes(2, "tanh") + shape + number(35, 2) + number(36, 1) + bytes(7, number(15, 1));
        const std::string entry = bytes(1, "e") + bytes(2, x) + bytes(2, y) + number(5, 9) + number(6, 2);
        const std::string frames = bytes(1, "a.py") + bytes(1, "b.py") + bytes(3, number(1, 1) + number(3, 7))
            + bytes(3, number(1, 2) + number(3, 41)) + bytes(4, number(1, 2));
        const Graph graph =
            readGraph(bytes(1, "m") + bytes(2, "e") + bytes(3, entry) + number(6, 9) + bytes(17, frames)).graph;
        QCOMPARE(graph.sources[graph[graph.outputs[0].node].source].sourceLine, "b.py:41");
    }

    void everyTruncationIsRefused()
    {
        const std::string binary = binaryProgram();
        // Without its last field, the entry's id, the module still names its entry.
        for (std::size_t size = 0; size + 2 < binary.size(); ++size)
            QVERIFY2(test::errorOf([&] { readGraph(binary.substr(0, size)); }), qPrintable(QString::number(size)));
        const std::string text = programWith("y = f32[2,3] negate(x)");
        for (std::size_t size = text.find("ENTRY") + 1; size < text.rfind('}'); ++size)
            QVERIFY2(test::errorOf([&] { readGraph(text.substr(0, size)); }), qPrintable(QString::number(size)));
    }

    void operatorsGoByTheModelsNames()
    {
        const Graph graph = readGraph(programWith("y = f32[2,3] negate(x), "
                                                  "metadata={op_name=\"jit(step)/jit(main)/block/jit(relu)/neg\"}"))
                                .graph;
        QCOMPARE(graph.sources[graph[graph.outputs[0].node].source].name, "block/jit(relu)/neg");
    }

    void anUnknownOperatorIsApproximated()
    {
        const auto module = test::moduleOf(
            test::loadText(programWith(R"(y = f32[2,3] custom-call(x), custom_call_target="Mystery")"), "m"));
        const auto& operators = module->tables->modelOperators;
        const auto found = std::ranges::find_if(operators, &ModelOperator::approximated);
        QVERIFY(found != operators.end());
        QCOMPARE(found->type, "Mystery");
    }

    void namesThePlaceAndCause_data()
    {
        QTest::addColumn<QString>("body");
        QTest::addColumn<QString>("cause");
        QTest::newRow("dangling operand") << "y = f32[2,3] negate(z)" << "z";
        QTest::newRow("dangling computation") << "y = f32[2,3] call(x), to_apply=cube" << "cube";
        QTest::newRow("name used twice") << "x = f32[2,3] negate(x)" << "defined twice";
        QTest::newRow("wrong shape") << "y = f32[7] reshape(x)" << "7";
        QTest::newRow("slice out of range") << "y = f32[1,4] slice(x), slice={[0:1], [0:4]}" << "4";
        QTest::newRow("negative size") << "y = f32[-2] broadcast(zero), dimensions={}" << "negative size -2";
        QTest::newRow("overflow") << "y = f32[4294967296,4294967296] broadcast(zero), dimensions={}" << "4294967296";
        QTest::newRow("unknown type") << "y = f33[2,3] convert(x)" << "'f33' is not an element type";
        QTest::newRow("deep tuples") << "y = " + QString(100, '(') << "nest more than 64";
    }

    void namesThePlaceAndCause()
    {
        QFETCH(QString, body);
        QFETCH(QString, cause);
        const std::optional<Error> error =
            test::errorOf([&] { test::loadText(programWith(body.toStdString()), "model.hlo"); });
        QVERIFY(error);
        VERIFY_CONTAINS(error->place(), "line 25");
        VERIFY_CONTAINS(error->cause(), cause.toStdString());
    }
};

QTEST_APPLESS_MAIN(HloTest)
#include "tst_hlo.moc"
