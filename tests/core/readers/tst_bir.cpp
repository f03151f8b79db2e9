#include "core/explore/load/load.h"
#include "core/readers/bir/bir_reader.h"
#include "core/readers/bir/bir_writer.h"
#include "tests/support/errors.h"
#include "tests/support/load_file.h"
#include "tests/support/random_module.h"
#include "tests/support/sketch.h"

#include <QJsonArray>
#include <QJsonDocument>
#include <QJsonObject>
#include <fmt/format.h>

using namespace pga;
using test::messageOf;

namespace {

/// x is 128 x 64 floats in HBM; tile is two locations of 128 x 16 floats in SBUF.
QString moduleWith(const QString& instructions)
{
    return R"({"arch": "gen3", "vendor": {"note": [1, 2.5, null]}, "functions": [{"name": "main", "allocations": [
      {"name": "x_set", "kind": "Input", "dtype": "float32",
       "memorylocations": [{"name": "x", "type": "DRAM", "dims": [128, 256], "colour": "red"}]},
      {"name": "tile_set", "kind": "Internal", "dtype": "float32", "partition_dim": 1, "memorylocations": [
        {"name": "tile0", "type": "SB", "dims": [128, 64]}, {"name": "tile1", "type": "SB", "dims": [128, 64]}]}],
      "blocks": [{"name": "b", "instructions": [)"
        + instructions + "]}]}]}";
}

constexpr auto load = R"({"name": "I-1", "opcode": "Load", "mystery": {"a": "é"},
  "ins": [{"kind": "physical_ap", "memref": "x", "offset": 8, "ap": [[64, 128], [1, 16]], "hint": 7}],
  "outs": [{"kind": "physical_ap", "memref": "tile0", "offset": 0, "ap": [[16, 128], [1, 16]]}]})";

/// for i in 0, 1, 2, 3: tile[i % 2] = x[:, 16 i : 16 i + 16]
constexpr auto loop = R"({"name": "L", "opcode": "Loop", "LoopAxis": {"name": "i", "lb": 0, "ub": 4, "stride": 1},
  "blocks": [{"instructions": [{"name": "I-2", "opcode": "Load",
    "ins": [{"kind": "symbolic_ap", "memsetref": "x_set", "access_shape": [128, 64], "ap": [[64, 128], [1, 16]],
             "addrs": [0, {"c": 0, "terms": [{"AxisLabel": "i", "coef": 16}]}]}],
    "outs": [{"kind": "symbolic_ap", "memsetref": "tile_set", "access_shape": [2, 128, 16], "ap": [[16, 128], [1, 16]],
              "addrs": [{"kind": "ModuloKind", "numer": {"kind": "AffIVKind", "axis": "i"}, "denom": 2}, 0, 0]}]}]}]})";

constexpr auto escapes = R"(]}\",[\\)";

QJsonObject rewritten(const QString& text)
{
    return QJsonDocument::fromJson(QByteArray::fromStdString(birText(readBir(text.toStdString())))).object();
}

} // namespace

class BirTest : public QObject {
    Q_OBJECT

private slots:
    void readsTensorsAndAccesses()
    {
        const Module module = readBir(moduleWith(load).toStdString());
        QCOMPARE(module.tables->arch, "gen3");
        QCOMPARE(module.instructions.size(), 1U);
        const Operand& source = module.inputsOf(module.instructions[InstructionId(0)])[0];
        QCOMPARE(module.nameOf(source.tensor), "x");
        QCOMPARE(source.offset, 8);
        QVERIFY((module.patternOf(source) == Pattern{{64, 128}, {1, 16}}));
        QCOMPARE(module.tensors[source.tensor].kind, TensorKind::Input);
        QCOMPARE(module.tensors[source.tensor].bytes().value, 128 * 256);
    }

    void writesBackWhatItDoesNotKnow()
    {
        const QJsonObject module = rewritten(moduleWith(QString(load).replace("Load", "Teleport")));
        QCOMPARE(module["vendor"]["note"].toArray(), QJsonArray({1, 2.5, QJsonValue::Null}));
        const QJsonValue function = module["functions"][0];
        QCOMPARE(function["allocations"][0]["memorylocations"][0]["colour"].toString(), "red");
        const QJsonValue instruction = function["blocks"][0]["instructions"][0];
        QCOMPARE(instruction["opcode"].toString(), "Teleport");
        QCOMPARE(instruction["mystery"]["a"].toString(), QString("é"));
        QCOMPARE(instruction["ins"][0]["hint"].toInt(), 7);
    }

    void writingIsStable()
    {
        VERIFY_NO_FAULT(test::counterexample(60, [](const test::RandomCase& sample) {
            const std::string text = birText(readBir(birText(*sample.module)));
            return birText(readBir(text)) == text ? "" : "reading and writing again changed the file";
        }));
    }

    void aLongFileIsReadWholeAndItsFaultsArePlaced()
    {
        // Brackets and quotes in a string must not be taken for the list's own.
        const QString tricky = QString(load).replace("é", escapes).remove('\n');
        const QString text = moduleWith(QStringList(2000, tricky).join(",\n"));
        QCOMPARE(readBir(text.toStdString()).instructions.size(), 2000U);

        QString broken = text;
        broken.remove(broken.lastIndexOf(": 7"), 1);
        VERIFY_CONTAINS(messageOf([&] { readBir(broken.toStdString()); }), "line 2005");
        VERIFY_CONTAINS(messageOf([&] { readBir(moduleWith(tricky + QString(70000, ' ') + ",").toStdString()); }),
                        "line 6");
    }

    void unrollsLoops()
    {
        const Module module = readBir(moduleWith(loop).toStdString());
        QCOMPARE(module.instructions.size(), 4U);
        for (const InstructionId id : module.instructions.ids()) {
            const Instruction& instruction = module.instructions[id];
            QCOMPARE(module.inputsOf(instruction)[0].offset, 16 * id.value);
            QCOMPARE(module.nameOf(module.outputsOf(instruction)[0].tensor), fmt::format("tile{}", id.value % 2));
        }
    }

    void unrolledInstructionsAreWrittenWithDistinctNames()
    {
        const QJsonObject module = rewritten(moduleWith(loop));
        QSet<QString> names;
        for (const QJsonValueRef instruction : module["functions"][0]["blocks"][0]["instructions"].toArray())
            names.insert(instruction.toObject()["name"].toString());
        QCOMPARE(names.size(), 4);
    }

    void choosesAFunctionAndKeepsTheOthers()
    {
        const QString caller = R"("functions": [{"name": "top", "blocks": [{"instructions": [{"opcode": "Call"}]}]}, )";
        const QString text = moduleWith(load).replace(R"("functions": [)", caller);
        QCOMPARE(readBir(text.toStdString()).tables->functionName, "main");
        QCOMPARE(readBir(text.toStdString(), {.function = "top"}).tables->functionName, "top");
        VERIFY_CONTAINS(messageOf([&] { readBir(text.toStdString(), {.function = "other"}); }), "has top, main");
        QCOMPARE(rewritten(text)["functions"].toArray().size(), 2);
    }

    void namesThePlaceAndCause_data()
    {
        QTest::addColumn<QString>("text");
        QTest::addColumn<QString>("place");
        QTest::addColumn<QString>("cause");
        const auto row = [](const char* name, const char* body, const char* from, const char* to, const char* place,
                            const char* cause) {
            QTest::newRow(name) << moduleWith(body).replace(from, to) << place << cause;
        };
        row("syntax", load, R"("b", )", R"("b" )", "line 6", "");
        row("dangling name", load, R"("memref": "x")", R"("memref": "z")", "I-1", "no memory location is named 'z'");
        row("past the end", load, R"("offset": 8)", R"("offset": 49)", "I-1", "'x'");
        row("before the start", load, R"("offset": 8)", R"("offset": -1)", "I-1", "'x'");
        row("overflowing step", load, "[64, 128]", "[9223372036854775807, 128]", "I-1", "");
        row("negative size", load, "[128, 256]", "[128, -256]", "x", "negative");
        row("overflowing size", load, "[128, 256]", "[4611686018427387904, 256]", "x", "");
        row("broken pair", load, "[64, 128]", "[64]", "I-1", "[step, count] pairs");
        row("name used twice", load, "tile1", "tile0", "tile0", "another memory location has this name");
        row("unknown type", load, "float32", "float33", "x_set", "float33");
        row("unknown kind", load, "Internal", "internal", "tile_set", "'internal' is not a known kind");
        row("allocated", load, R"("name": "tile0",)", R"("name": "tile0", "allocated": true,)", "tile0",
            "--internal-print-after");
        row("predicate", load, R"("mystery")", R"("predicates": [{}], "mystery")", "I-1", "predicates");
        row("branch", load, R"("Load")", R"("CompareAndBranch")", "I-1", "control flow");
        row("unknown axis", loop, R"("AxisLabel": "i")", R"("AxisLabel": "j")", "I-2", "axis 'j'");
        row("run-time bound", loop, R"("ub": 4)", R"("ub": {"kind": "RegisterKind"})", "L", "run time");
        row("no stride", loop, R"("stride": 1)", R"("stride": 0)", "L", "positive");
        row("too long", loop, R"("ub": 4)", R"("ub": 4000001)", "L", "limit of 4000000");
    }

    void namesThePlaceAndCause()
    {
        QFETCH(QString, text);
        QFETCH(QString, place);
        QFETCH(QString, cause);
        const std::optional<Error> error = test::errorOf([&] { test::loadText(text.toStdString(), "bir.json"); });
        QVERIFY(error);
        QCOMPARE(error->file(), "bir.json");
        VERIFY_CONTAINS(error->place(), place.toStdString());
        VERIFY_CONTAINS(error->cause(), cause.toStdString());
    }

    /// Each function here is long enough to be read in several batches.
    void otherFunctionsAreKeptWholeAndInOrder()
    {
        const auto functionsOf = [](const std::string& text) {
            return QJsonDocument::fromJson(QByteArray::fromStdString(text)).object()["functions"].toArray();
        };
        QJsonObject first = functionsOf(birText(*test::twoLayers(100, 8)))[0].toObject();
        QJsonObject second = functionsOf(birText(*test::twoLayers(90, 8)))[0].toObject();
        first["name"] = "first";
        second["name"] = "second";
        const QJsonObject caller{
            {"name", "main"},
            {"blocks", QJsonArray{QJsonObject{{"instructions", QJsonArray{QJsonObject{{"opcode", "Call"}}}}}}}};
        const std::string text =
            QJsonDocument(QJsonObject{{"functions", QJsonArray{caller, first, second}}}).toJson().toStdString();

        QCOMPARE(functionsOf(birText(readBir(text))), QJsonArray({first, caller, second}));
        QCOMPARE(functionsOf(birText(readBir(text, {.function = "second"}))), QJsonArray({second, caller, first}));
    }
};

QTEST_APPLESS_MAIN(BirTest)
#include "tst_bir.moc"
