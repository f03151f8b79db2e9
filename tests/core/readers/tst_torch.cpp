#include "core/base/support/files.h"
#include "core/graph/simplify/simplify.h"
#include "core/readers/input/decode.h"
#include "core/readers/input/folder.h"
#include "tests/core/readers/zip_writer.h"
#include "tests/support/errors.h"
#include "tests/support/load_file.h"
#include "tests/support/paths.h"
#include "tests/support/program.h"

using namespace pga;
namespace fs = std::filesystem;

namespace {

/// linear(x, exp(weight)) for an x of [2, 6, 4] with two dynamic axes, and 5 features; and a counter that goes up.
std::string program(const QByteArray& from = "", const QByteArray& to = "")
{
    QByteArray text = QByteArray::fromStdString(readFile(test::sourcePath("tests/fuzz/seeds/program.pt2.json")));
    return (from.isEmpty() ? text : text.replace(from, to)).toStdString();
}

fs::path archiveIn(const test::Workspace& folder, const std::vector<test::ZipEntry>& entries,
                   const QString& name = "m.pt2")
{
    const fs::path path = folder.filePath(name).toStdString();
    test::writeZip(path, entries);
    return path;
}

const Node& outputOf(const Graph& graph, std::size_t index)
{
    return graph[graph.outputs.at(index).node];
}

} // namespace

/// What ATen's operators compute is tested in tst_frameworks.
class TorchTest : public QObject {
    Q_OBJECT

private slots:
    void anArchiveOfAnySizeOpensByItsGraph()
    {
        const test::Workspace folder;
        const fs::path large = archiveIn(
            folder,
            {{.name = "m/data/weights/weight_0", .hole = std::uint64_t{16} << 30}, {"m/models/model.json", program()}});
        QCOMPARE_GT(fs::file_size(large), maxFileBytes);
        QCOMPARE(macsOf(*test::loadFile(large).graph), 2 * 6 * 4 * 5);
        QCOMPARE(readInput(large).sha256, Input("", program()).sha256);
    }

    void opensWhereverAFileDoes()
    {
        const test::Workspace folder;
        archiveIn(folder, {{"checkpoint/data.pkl", "pickle"}}, "weights.pt");
        const fs::path path = archiveIn(folder, {{"m/"}, {"m/models/model.json", program(), 0, 1}});
        QCOMPARE(test::loadFile(folder.path().toStdString()).reader->name, "PyTorch .pt2");
        const QString record = folder.filePath("record.json");
        QCOMPARE(test::runPga({"sweep", test::toQString(path), "--dim", "batch=3", "--record", record}).status, 0);
        QCOMPARE(test::runPga({"check", record, "-"}, readFile(path)).status, 0);
        const test::Run zipped = test::runInShell(R"(gzip <"$0" | "$@")", test::toQString(path),
                                                  {test::pgaPath(), "profile", "-", "--json"});
        QCOMPARE(zipped.json()["module"].toObject()["macs"].toInt(), 2 * 6 * 4 * 5);
    }

    void aBombIsRefusedWhateverSizeItStates()
    {
        const test::Workspace folder;
        const fs::path path = archiveIn(
            folder, {{"m/models/model.json", std::string(std::size_t{1} << 20, ' '), 0, (maxStreamBytes >> 20) + 1}});
        const std::optional<Error> error = test::errorOf([&] { readInput(path); });
        QCOMPARE(error->kind(), ErrorKind::TooLarge);
        QCOMPARE(error->place(), "m/models/model.json");
    }

    void otherArchivesGetAdvice_data()
    {
        QTest::addColumn<QString>("entries");
        QTest::addColumn<QString>("advice");
        QTest::newRow("checkpoint") << "m/data.pkl m/data/0" << "checkpoint from torch.save";
        QTest::newRow("TorchScript") << "m/data.pkl m/constants.pkl" << "TorchScript";
        QTest::newRow("compiled") << "m/data/aotinductor/model/a.so" << "AOTInductor";
        QTest::newRow("several") << "m/models/a.json m/models/b.json" << "m/models/b.json";
        QTest::newRow("no program") << "m/models/model.json" << "not the JSON of an exported program";
        QTest::newRow("anything") << "notes.txt" << "not from torch.export.save";
    }

    void otherArchivesGetAdvice()
    {
        QFETCH(QString, entries);
        QFETCH(QString, advice);
        std::vector<test::ZipEntry> listed;
        for (const QString& name : entries.split(' '))
            listed.push_back({name.toStdString(), "{}"});
        const test::Workspace folder;
        const std::string message = test::messageOf([&] { test::loadFile(archiveIn(folder, listed)); });
        VERIFY_CONTAINS(message, "m.pt2");
        VERIFY_CONTAINS(message, advice.toStdString());
    }

    void aDamagedArchiveIsNamed()
    {
        const test::Workspace folder;
        std::string bytes = readFile(archiveIn(folder, {{"m/models/model.json", program()}}));
        VERIFY_CONTAINS(test::messageOf([&] { readGraph(bytes.substr(0, bytes.size() / 2)); }), "truncated");
        bytes[bytes.find("linear")] = 'L';
        VERIFY_CONTAINS(test::messageOf([&] { readGraph(bytes); }), "m/models/model.json: it is damaged");
    }

    void dynamicSizesGoByTheirPlaceOrTheExample_data()
    {
        QTest::addColumn<QString>("name");
        QTest::addColumn<Dims>("dims");
        QTest::addColumn<QString>("warning");
        QTest::newRow("batch") << "batch" << Dims{8, 6, 5} << "'x.1' is dynamic, and is taken to be 6";
        QTest::newRow("a place") << "x.1" << Dims{2, 8, 5} << "'batch' is dynamic, and is taken to be 2";
        QTest::newRow("a symbol") << "s3" << Dims{2, 16, 5} << "'batch' is dynamic";
        QTest::newRow("a lost name") << "length" << Dims{2, 8, 5} << "'length' is taken to mean 'x.1'";
    }

    void dynamicSizesGoByTheirPlaceOrTheExample()
    {
        QFETCH(QString, name);
        QFETCH(Dims, dims);
        QFETCH(QString, warning);
        const test::LoadedModule loaded = test::loadText(program(), "m", {.dimensions = {{name.toStdString(), 8}}});
        QCOMPARE(outputOf(*loaded.graph, 0).shape.dims, dims);
        VERIFY_CONTAINS(test::joinedLines(loaded.warnings), warning.toStdString());
        QCOMPARE(loaded.choices.dimensions, std::vector<std::string>({"batch", "x.1"}));
    }

    void operatorsHaveTheirModuleAndLine()
    {
        const Graph graph = readGraph(program()).graph;
        const SourceOperator& source = graph.sources[outputOf(graph, 0).source];
        QCOMPARE(source.type, "linear");
        QCOMPARE(source.scope, "block/0");
        QCOMPARE(source.sourceLine, "net.py:12");
    }

    void whatDependsOnWeightsAloneIsFoldedButAChangedBufferIsNot()
    {
        const Graph graph = simplify(readGraph(program()).graph);
        QVERIFY(graph[outputOf(graph, 0).operands.at(1)].is<op::Weights>());
        const auto* counter = graph[outputOf(graph, 1).operands.at(0)].as<op::Parameter>();
        QVERIFY(counter != nullptr && counter->isDonated && counter->name == "total");
    }

    void anUnknownOperatorIsApproximatedAndNamed()
    {
        const Graph graph = readGraph(program("aten.linear", "mine.fused")).graph;
        QVERIFY(outputOf(graph, 0).is<op::Opaque>());
        QCOMPARE(outputOf(graph, 0).shape.dims, Dims({2, 6, 5}));
        QCOMPARE(graph.sources[outputOf(graph, 0).source].type, "mine.fused");
    }

    void namesThePlaceAndCause_data()
    {
        QTest::addColumn<QByteArray>("from");
        QTest::addColumn<QByteArray>("to");
        QTest::addColumn<QString>("message");
        const auto row = [](const char* name, const QByteArray& from, const QByteArray& to, const QString& message) {
            QTest::newRow(name) << from << to << message;
        };
        row("broken JSON", "\"nodes\": [", "\"nodes\": [,", "line 5");
        row("no nodes", "\"nodes\"", "\"knots\"", "no list 'nodes'");
        row("dangling name", "\"exp\"}}}],", "\"lost\"}}}],", "operator linear: 'lost' is neither");
        row("no type", "\"exp\": {", "\"other\": {", "tensor exp: tensor_values does not state");
        row("unknown type", "\"dtype\": 5", "\"dtype\": 99", "operator add_: element type 99");
        row("negative size", "{\"as_int\": 5}]}}}", "{\"as_int\": -5}]}}}",
            "operator linear: float32[2,6,-5] has a negative size");
        row("text for a number", "{\"as_int\": 1}", R"({"as_int": "n/a"})", "node 2: its argument 'other' must hold");
        row("null in a list", "{\"as_int\": 1}", "{\"as_ints\": [1, null]}", "node 2: its argument 'other' must hold");
        row("unknown formula", "2*s3", "Odd(s3)", "'Odd(s3)' cannot be worked out");
        row("newer format", "\"major\": 8", "\"major\": 9", "version 9");
    }

    void namesThePlaceAndCause()
    {
        QFETCH(QByteArray, from);
        QFETCH(QByteArray, to);
        QFETCH(QString, message);
        VERIFY_CONTAINS(test::messageOf([&] { readGraph(program(from, to)); }), message.toStdString());
    }
};

QTEST_GUILESS_MAIN(TorchTest)
#include "tst_torch.moc"
