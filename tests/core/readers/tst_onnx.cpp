#include "core/base/support/files.h"
#include "core/explore/load/load.h"
#include "tests/core/oracles/graph_interpreter.h"
#include "tests/support/errors.h"
#include "tests/support/load_file.h"
#include "tests/support/program.h"

#include <QDir>
#include <QRegularExpression>
#include <fmt/format.h>
#include <google/protobuf/text_format.h>
#include <onnx/onnx_pb.h>

#include <cmath>

using namespace pga;
using test::Values;
namespace fs = std::filesystem;

namespace {

/// ONNX's own conformance cases, from Debian's libonnx-testdata: a model, its inputs and its outputs.
/// $PGA_ONNX_CASES names another version's.
fs::path conformanceFolder()
{
    return qEnvironmentVariable("PGA_ONNX_CASES", "/usr/share/libonnx-testdata/data/node").toStdString();
}

template <typename Element>
Values valuesIn(const std::string& bytes)
{
    std::vector<Element> elements(bytes.size() / sizeof(Element));
    std::ranges::copy(bytes, reinterpret_cast<char*>(elements.data()));
    return {elements.begin(), elements.end()};
}

std::optional<Values> valuesOf(const ::onnx::TensorProto& tensor)
{
    switch (tensor.data_type()) {
    case ::onnx::TensorProto::FLOAT:
        return valuesIn<float>(tensor.raw_data());
    case ::onnx::TensorProto::DOUBLE:
        return valuesIn<double>(tensor.raw_data());
    case ::onnx::TensorProto::INT32:
        return valuesIn<std::int32_t>(tensor.raw_data());
    case ::onnx::TensorProto::INT64:
        return valuesIn<std::int64_t>(tensor.raw_data());
    case ::onnx::TensorProto::INT8:
        return valuesIn<std::int8_t>(tensor.raw_data());
    case ::onnx::TensorProto::BOOL:
    case ::onnx::TensorProto::UINT8:
        return valuesIn<std::uint8_t>(tensor.raw_data());
    default:
        return std::nullopt;
    }
}

/// Leaves out the tensors of other types.
test::NamedValues namedValuesOf(const std::vector<::onnx::TensorProto>& tensors)
{
    test::NamedValues named;
    for (const ::onnx::TensorProto& tensor : tensors) {
        if (const std::optional<Values> values = valuesOf(tensor))
            named[tensor.name()] = *values;
    }
    return named;
}

struct ConformanceCase {
    ::onnx::ModelProto model;
    std::vector<::onnx::TensorProto> inputs;
    std::vector<::onnx::TensorProto> outputs;

    /// False if an input or an output is no plain tensor of numbers.
    bool read(const fs::path& folder)
    {
        model.ParseFromString(readFile(folder / "model.onnx"));
        const auto readAll = [&](const auto& infos, std::string_view stem, auto& tensors) {
            return std::ranges::all_of(infos, [&](const ::onnx::ValueInfoProto& info) {
                const fs::path file = folder / "test_data_set_0" / fmt::format("{}_{}.pb", stem, tensors.size());
                auto& tensor = tensors.emplace_back();
                const bool parsed = info.type().has_tensor_type() && tensor.ParseFromString(readFile(file));
                tensor.set_name(info.name());
                return parsed && tensor.data_type() != ::onnx::TensorProto::STRING;
            });
        };
        return readAll(model.graph().input(), "input", inputs) && readAll(model.graph().output(), "output", outputs);
    }

    /// Hides the outputs' shapes, so that they must be inferred. From `firstConstant` on, short inputs such as axes and
    /// sizes are constants, as in an exported model.
    std::string file(std::size_t firstConstant) const
    {
        ::onnx::ModelProto copy = model;
        for (::onnx::ValueInfoProto& output : *copy.mutable_graph()->mutable_output())
            output.mutable_type()->mutable_tensor_type()->clear_shape();
        for (std::size_t index = firstConstant; index < inputs.size(); ++index) {
            if (inputs[index].dims_size() <= 1)
                *copy.mutable_graph()->add_initializer() = inputs[index];
        }
        return copy.SerializeAsString();
    }

    /// With the fewest constants that leave no shape to guess.
    std::string staticFile() const
    {
        for (const std::size_t firstConstant : {inputs.size(), std::size_t{1}}) {
            bool isExact = false;
            test::errorOf([&] { isExact = readGraph(file(firstConstant)).warnings.empty(); });
            if (isExact)
                return file(firstConstant);
        }
        return file(0);
    }
};

bool isClose(double expected, double found)
{
    return expected == found || (std::isnan(expected) && std::isnan(found))
        || std::abs(expected - found) <= 1e-4 + 1e-3 * std::abs(expected);
}

std::string modelWith(const std::string& graph, const std::string& rest = {})
{
    ::onnx::ModelProto model;
    google::protobuf::TextFormat::ParseFromString(
        R"(ir_version: 8 opset_import { version: 17 } graph { output { name: "y" }
           input { name: "x" type { tensor_type { elem_type: 1
                   shape { dim { dim_param: "batch" } dim { dim_param: "width" } } } } })"
            + graph + "}" + rest,
        &model);
    return model.SerializeAsString();
}

LoadOptions twoByThree()
{
    return {.dimensions = {{"batch", 2}, {"width", 3}}};
}

} // namespace

class OnnxTest : public QObject {
    Q_OBJECT

    int m_shapesCompared = 0;
    int m_valuesCompared = 0;

private slots:
    void aLongLoopIsCountedAndNotUnrolled_data()
    {
        QTest::addColumn<QString>("graph");
        const QString step =
            R"(node { op_type: "Gemm" input: "s" input: "s" output: "p" attribute { name: "transA" type: INT i: 1 } }
                                node { op_type: "Tanh" input: "s" output: "t" } output { name: "t" } output { name: "p" })";
        QTest::newRow("Loop") << R"(initializer { name: "n" data_type: 7 int64_data: 1000000 }
            initializer { name: "go" data_type: 9 int32_data: 1 }
            node { op_type: "Loop" input: "n" input: "go" input: "x" output: "last" output: "y"
                   attribute { name: "body" type: GRAPH g { input { name: "i" } input { name: "c" } input { name: "s" }
                       node { op_type: "Identity" input: "c" output: "d" } output { name: "d" })"
                + step + "} } }";
        // The counter goes 3, 6 and so on, and the last trip takes it to the bound.
        QTest::newRow("while") << R"(initializer { name: "bound" data_type: 7 int64_data: 3000000 }
            initializer { name: "zero" data_type: 7 int64_data: 0 } initializer { name: "three" data_type: 7 int64_data: 3 }
            initializer { name: "go" data_type: 9 int32_data: 1 }
            node { op_type: "Loop" input: "" input: "go" input: "zero" input: "x" output: "k" output: "last" output: "y"
                   attribute { name: "body" type: GRAPH g {
                       input { name: "i" } input { name: "c" } input { name: "j" } input { name: "s" }
                       node { op_type: "Add" input: "j" input: "three" output: "next" }
                       node { op_type: "Less" input: "next" input: "bound" output: "d" }
                       output { name: "d" } output { name: "next" })"
                + step + "} } }";
        QTest::newRow("Scan") << R"(initializer { name: "rows" data_type: 1 dims: 1000000 dims: 4 }
            node { op_type: "Scan" input: "x" input: "rows" output: "last" output: "y"
                   attribute { name: "num_scan_inputs" type: INT i: 1 }
                   attribute { name: "body" type: GRAPH g { input { name: "s" } input { name: "row" })"
                + step + "} } }";
    }

    void aLongLoopIsCountedAndNotUnrolled()
    {
        QFETCH(QString, graph);
        LoadOptions options = twoByThree();
        options.parting = Parting::IfLarge;
        const Graph folded = readGraph(modelWith(graph.toStdString()), options).graph;
        QCOMPARE_LT(folded.nodes.size(), QTest::currentDataTag() == std::string_view("while") ? 200'000U : 10'000U);
        QCOMPARE(macsOf(folded), 1'000'000 * 3 * 2 * 3);
        QCOMPARE(folded[folded.outputs.at(0).node].shape.dims, Dims({1'000'000, 3, 3}));
    }

    void aLoopWhoseStateGrowsIsNotFolded()
    {
        const std::string graph = R"(initializer { name: "n" data_type: 7 int64_data: 40000 }
            node { op_type: "Loop" input: "n" input: "" input: "x" output: "y"
                   attribute { name: "body" type: GRAPH g { input { name: "i" } input { name: "c" } input { name: "s" }
                       node { op_type: "Tanh" input: "s" output: "t" }
                       node { op_type: "Concat" input: "t" input: "x" output: "u" attribute { name: "axis" type: INT i: 0 } }
                       output { name: "c" } output { name: "u" } } } })";
        LoadOptions options = twoByThree();
        options.parting = Parting::IfLarge;
        const Graph read = readGraph(modelWith(graph), options).graph;
        QCOMPARE(read[read.outputs.at(0).node].shape.dims, Dims({2 + 2 * 40'000, 3}));
    }

    void agreesWithTheConformanceCases_data()
    {
        if (!fs::exists(conformanceFolder()))
            QSKIP("needs libonnx-testdata");
        // Training, text, image and classical ML operators, Scan of opset 8, and shapes that depend on data.
        const QRegularExpression outOfScope("adagrad|adam|momentum|tfidf|ai_onnx_ml|image_decoder|"
                                            "scan_sum|compress|nonmax|nonzero|unique");
        // Their imports cost the same but compute something else: they leave out rounding, ties, negative indices and
        // the like. The product never computes values.
        const QRegularExpression onlyCosts(
            "select_last|output_shape|quantize|qlinear|gather_elements_negative|negative_indices|"
            "hardmax_one_hot|isinf_|nllloss|resize|round|without_axis|bitshift|bitcast|gelu_tanh|circular|"
            "qk_matmul_softcap|l2normalization_axis_0|pad_is_1_ceil_mode_is_True");
        QTest::addColumn<bool>("computes");
        for (const QString& name : QDir(conformanceFolder()).entryList({"test_*"})) {
            if (!name.contains(outOfScope) && ConformanceCase().read(conformanceFolder() / name.toStdString()))
                QTest::newRow(qPrintable(name)) << !name.contains(onlyCosts);
        }
    }

    void agreesWithTheConformanceCases()
    {
        QFETCH(bool, computes);
        ConformanceCase sample;
        sample.read(conformanceFolder() / QTest::currentDataTag());
        const std::string file = sample.staticFile();
        QCOMPARE(test::messageOf([&] { test::loadText(file, "model"); }), "no error");

        const Graph graph = readGraph(file).graph;
        QCOMPARE(graph.outputs.size(), sample.outputs.size());
        for (std::size_t index = 0; index < graph.outputs.size(); ++index) {
            const auto& dims = sample.outputs[index].dims();
            QCOMPARE(graph[graph.outputs[index].node].shape.dims, Dims(dims.begin(), dims.end()));
        }

        const test::NamedValues inputs = namedValuesOf(sample.inputs);
        const test::NamedValues outputs = namedValuesOf(sample.outputs);
        ++m_shapesCompared;
        if (!computes || inputs.size() < sample.inputs.size() || outputs.empty() || !test::canInterpret(graph, inputs))
            return;
        const test::NamedValues results = test::interpret(graph, inputs);
        for (const auto& [name, expected] : outputs)
            QVERIFY(std::ranges::equal(expected, results.at(name), isClose));
        ++m_valuesCompared;
    }

    /// A case whose values cannot be compared passes on its shapes alone, so an import that came to be approximated
    /// would go unnoticed but for this count.
    void mostConformanceCasesAreComparedByValue()
    {
        if (m_shapesCompared == 0)
            QSKIP("counts the cases of the test before it");
        qInfo("%d cases agree in their shapes, and %d of those in their values", m_shapesCompared, m_valuesCompared);
        // Debian's ONNX 1.12 has 862 cases in scope. The rest of those are approximated or random, need constants
        // whose values the graph does not keep, have 16-bit floats, or only cost the same.
        QCOMPARE_GE(m_valuesCompared, 589);
    }

    void unboundDimensionsAreAllListed()
    {
        const std::optional<Error> error =
            test::errorOf([] { test::loadText(modelWith(R"(node { op_type: "Relu" input: "x" output: "y" })"), "m"); });
        QCOMPARE(error->kind(), ErrorKind::UnboundDimension);
        VERIFY_CONTAINS(error->cause(), "batch");
        VERIFY_CONTAINS(error->cause(), "width");
    }

    void shapesAreFoldedIntoConstants()
    {
        const Graph graph = readGraph(modelWith(R"(
            node { op_type: "Shape" input: "x" output: "shape" }
            node { op_type: "Mul" input: ["shape", "shape"] output: "squares" }
            node { op_type: "ConstantOfShape" input: "squares" output: "y" })"),
                                      twoByThree())
                                .graph;
        QCOMPARE(graph[graph.outputs.at(0).node].shape.dims, Dims({4, 9}));
    }

    void localFunctionsAreInlined()
    {
        const std::string model = modelWith(R"(node { op_type: "Twice" domain: "mine" input: "x" output: "y" })",
                                            R"(opset_import { domain: "mine" version: 1 }
            functions { name: "Twice" domain: "mine" input: "a" output: "b" opset_import { version: 17 }
                        node { op_type: "Add" input: ["a", "a"] output: "b" } })");
        QCOMPARE(test::interpret(readGraph(model, twoByThree()).graph, {{"x", {1, 2, 3, 4, 5, 6}}}).at("y"),
                 Values({2, 4, 6, 8, 10, 12}));
    }

    void weightsInAnAbsentFileAreNotNeeded()
    {
        const std::string model = modelWith(R"(
            initializer { name: "w" data_type: 1 dims: [3, 500] data_location: EXTERNAL
                          external_data { key: "location" value: "absent.bin" } }
            node { op_type: "MatMul" input: ["x", "w"] output: "y" })");
        QCOMPARE(macsOf(readGraph(model, twoByThree()).graph), 2 * 3 * 500);
    }

    void smallConstantsAreReadFromTheModelsFolderAlone()
    {
        const test::Workspace folder;
        QVERIFY(QDir(folder.path()).mkdir("model"));
        const std::string sizes("skip\3\0\0\0\0\0\0\0\2\0\0\0\0\0\0\0", 20);
        const QString outside = folder.write("outside.bin", sizes);
        folder.write("model/inside.bin", sizes);
        QVERIFY(QFile::link(outside, folder.filePath("model/link.bin")));
        const auto load = [&](const std::string& location) {
            const QString path = folder.write("model/m.onnx",
                                              modelWith(fmt::format(R"(
                initializer {{ name: "s" data_type: 7 dims: 2 data_location: EXTERNAL
                              external_data {{ key: "location" value: "{}" }} external_data {{ key: "offset" value: "4" }} }}
                node {{ op_type: "Reshape" input: ["x", "s"] output: "y" }})",
                                                                    location)));
            return test::loadFile(path.toStdString(), twoByThree()).graph;
        };
        const auto graph = load("inside.bin");
        QCOMPARE((*graph)[graph->outputs.at(0).node].shape.dims, Dims({3, 2}));
        for (const std::string& location :
             {std::string("../outside.bin"), outside.toStdString(), std::string("link.bin")})
            VERIFY_CONTAINS(test::messageOf([&] { load(location); }), "not constant");
    }

    void aSliceThatDependsOnDataSaysWhatWasAssumed()
    {
        const auto slicedTo = [](const std::string& end) {
            return readGraph(modelWith(R"(initializer { name: "one" data_type: 7 dims: 1 int64_data: 1 }
                node { op_type: "ReduceMax" input: "x" output: "m" attribute { name: "axes" type: INTS ints: 0 } attribute { name: "keepdims" type: INT i: 0 } }
                node { op_type: "ArgMin" input: "m" output: "start" }
                node { op_type: "Add" input: ["start", "one"] output: "next" }
                node { op_type: "Slice" output: "y" input: ["x", "start", ")"
                                       + end + R"(", "one"] })"),
                             twoByThree());
        };
        const ImportedGraph moving = slicedTo("next");
        QCOMPARE(test::interpret(moving.graph, {{"x", {3, 1, 2, 6, 4, 5}}}).at("y"), Values({1, 4}));
        VERIFY_CONTAINS(test::joinedLines(moving.warnings), "where the slice starts depends on data");
        const ImportedGraph open = slicedTo("start");
        QCOMPARE(open.graph[open.graph.outputs.at(0).node].shape.dims, Dims({2, 3}));
        VERIFY_CONTAINS(test::joinedLines(open.warnings), "as long as it can be");
    }

    void opensFromTheFirstFormatToTheNewestOpset()
    {
        const auto warningsAt = [](int format, int opset) {
            ::onnx::ModelProto model;
            model.ParseFromString(modelWith(R"(node { op_type: "Relu" input: "x" output: "y" })"));
            model.set_ir_version(format);
            model.mutable_opset_import(0)->set_version(opset);
            return test::joinedLines(readGraph(model.SerializeAsString(), twoByThree()).warnings);
        };
        QCOMPARE(warningsAt(1, 13), "");
        QCOMPARE(warningsAt(13, 26), "");
        VERIFY_CONTAINS(warningsAt(13, 27), "outside the supported range");
        VERIFY_CONTAINS(test::messageOf([] { readGraph("\x08\x01\x12\x02\x0A\x01"); }), "SavedModel");
    }

    void aModelRewrittenForOneCpuGetsAdvice()
    {
        const std::string model =
            modelWith(R"(node { op_type: "ReorderInput" domain: "com.microsoft.nchwc" input: "x" output: "y" })");
        VERIFY_CONTAINS(test::messageOf([&] { readGraph(model, twoByThree()); }), "ORT_ENABLE_EXTENDED");
    }

    void readsATextProtobuf()
    {
        const std::string text = R"(ir_version: 10 opset_import { version: 17 } graph { output { name: "y" }
            input { name: "x" type { tensor_type { elem_type: 1 shape { dim { dim_param: "n" } } } } }
            node { op_type: "Neg" input: "x" output: "y" metadata_props { key: "a" value: "b" } } })";
        const Graph graph = readGraph(text, {.dimensions = {{"n", 2}}}).graph;
        QCOMPARE(test::interpret(graph, {{"x", {1, -2}}}).at("y"), test::Values({-1, 2}));
        VERIFY_CONTAINS(test::messageOf([&] { readGraph(text.substr(0, text.size() - 1)); }), "line 3");
    }

    void aDanglingNameIsNamed()
    {
        const std::string model = modelWith(R"(node { name: "sum" op_type: "Add" input: ["x", "lost"] output: "y" })");
        const std::optional<Error> error = test::errorOf([&] { test::loadText(model, "m", twoByThree()); });
        VERIFY_CONTAINS(error->place(), "sum");
        VERIFY_CONTAINS(error->cause(), "lost");
    }
};

QTEST_APPLESS_MAIN(OnnxTest)
#include "tst_onnx.moc"
