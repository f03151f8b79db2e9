#include "core/base/support/files.h"
#include "core/base/support/json_reader.h"
#include "core/readers/input/decode.h"
#include "tests/core/oracles/graph_interpreter.h"
#include "tests/support/errors.h"
#include "tests/support/load_file.h"
#include "tests/support/paths.h"

#include <fmt/format.h>

#include <cmath>
#include <deque>

using namespace pga;
using test::Values;

Q_DECLARE_METATYPE(JsonValue)

namespace {

Values valuesIn(JsonValue list)
{
    Values values;
    for (const JsonValue element : list.elements())
        values.push_back(std::stod(element.text()));
    return values;
}

std::string modelOf(JsonValue sample)
{
    const std::string text(sample["model"].string().value());
    return sample["base64"].exists() ? QByteArray::fromBase64(text.c_str()).toStdString() : text;
}

LoadOptions optionsOf(JsonValue sample)
{
    LoadOptions options;
    for (const auto [name, size] : sample["dims"].members())
        options.dimensions[std::string(name)] = size.integer().value();
    return options;
}

/// Empty if they agree.
std::string differenceBetween(const Values& expected, const Values& found, double slack)
{
    for (std::size_t index = 0; index < expected.size(); ++index) {
        const double wanted = expected[index];
        if (wanted != found.at(index) && !(std::abs(wanted - found[index]) <= slack + 1e-3 * (1 + std::abs(wanted))))
            return fmt::format("element {} is {}, not {}", index, found[index], wanted);
    }
    return {};
}

} // namespace

/// Small programs in each framework's format, against what the framework itself computes. See tests/cases/frameworks.
class FrameworksTest : public QObject {
    Q_OBJECT

    std::deque<JsonDocument> m_documents;

private slots:
    void importsComputeWhatTheFrameworkDoes_data()
    {
        QTest::addColumn<JsonValue>("sample");
        for (const std::string framework : {"jax", "torch", "onnx"}) {
            const std::string packed = readFile(test::sourcePath("tests/cases/frameworks/" + framework + ".json.gz"));
            for (const JsonValue sample : m_documents.emplace_back(decodeContent(packed)).root()["cases"].elements())
                QTest::newRow(fmt::format("{}: {}", framework, sample["name"].string().value()).c_str()) << sample;
        }
    }

    void importsComputeWhatTheFrameworkDoes()
    {
        QFETCH(JsonValue, sample);
        const std::string model = modelOf(sample);
        QCOMPARE(test::messageOf([&] { test::loadText(model, "model", optionsOf(sample)); }), "no error");
        const Graph graph = readGraph(model, optionsOf(sample)).graph;
        const std::string_view check = sample["check"].string().value();
        const IdVector<NodeId, bool> live = findLive(graph);
        std::string approximated;
        for (const NodeId id : graph.nodes.ids())
            approximated += live[id] && graph[id].is<op::Opaque>() ? graph.sources[graph[id].source].name + " " : "";
        QVERIFY2(approximated.empty() == (check != "approximated"), approximated.c_str());

        test::NamedValues inputs;
        for (const auto [name, list] : sample["inputs"].members())
            inputs[std::string(name)] = valuesIn(list);
        QVERIFY(check != "values" || test::canInterpret(graph, inputs));
        const test::NamedValues results = check == "values" ? test::interpret(graph, inputs) : test::NamedValues();
        std::size_t count = 0;
        std::string faults;
        for (const JsonValue expected : sample["outputs"].elements()) {
            const GraphOutput& output = graph.outputs.at(count++);
            const Values dims = valuesIn(expected["dims"]);
            QCOMPARE(graph[output.node].shape.dims, Dims(dims.begin(), dims.end()));
            if (check != "values")
                continue;
            const double slack = sample["slack"].number().value_or(0);
            if (const std::string fault =
                    differenceBetween(valuesIn(expected["values"]), results.at(output.name), slack);
                !fault.empty())
                faults += fmt::format("{}: {}; ", output.name, fault);
        }
        QCOMPARE(graph.outputs.size(), count);
        QVERIFY2(faults.empty(), faults.c_str());
    }
};

QTEST_APPLESS_MAIN(FrameworksTest)
#include "tst_frameworks.moc"
