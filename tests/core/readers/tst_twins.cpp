#include "core/explore/evaluate/study.h"
#include "tests/support/errors.h"
#include "tests/support/load_file.h"
#include "tests/support/paths.h"
#include "tests/support/shared_models.h"

using namespace pga;

Q_DECLARE_METATYPE(test::TableRow)

namespace {

test::LoadedModule loaded(const test::SharedModel& model)
{
    return test::loadFile(model.path, model.options);
}

double baselineOf(const test::LoadedModule& model)
{
    return static_cast<double>(Study(test::moduleOf(model), loadTarget("trn1")).baseline().cycles.value);
}

} // namespace

/// Real exports from JAX and PyTorch, against the frameworks' own counts and against the same model in another format.
class TwinsTest : public QObject {
    Q_OBJECT

private slots:
    void opensWithItsMacsAndNearItsTwin_data()
    {
        SKIP_WITHOUT_SHARED("exports/EXPORTS.tsv");
        QTest::addColumn<test::TableRow>("row");
        for (const test::TableRow& row : test::sharedTable("exports/EXPORTS.tsv"))
            QTest::newRow(row.at("file").c_str()) << row;
    }

    void opensWithItsMacsAndNearItsTwin()
    {
        QFETCH(test::TableRow, row);
        const test::SharedModel model = test::modelOf(row, "exports");
        const test::LoadedModule own = loaded(model);
        // The frameworks count what no output needs too.
        const Graph graph = readGraph(readInput(model.path).content, model.options).graph;
        if (model.macs && test::joinedLines(own.warnings).find("all devices' work") == std::string::npos)
            QCOMPARE_LE(std::abs(macsOf(graph) - *model.macs), *model.macs / 1000);
        for (const ModelOperator& modelOperator : test::moduleOf(own)->tables->modelOperators) {
            const std::string& type = modelOperator.type;
            QVERIFY2(!modelOperator.approximated || type == "sort" || type == "topk" || type == "TopK"
                         || type == "all-reduce",
                     type.c_str());
        }

        const std::filesystem::path format = model.path.extension();
        if (row.at("twin").empty() || format == ".onnx")
            return;
        const double ratio = baselineOf(own) / baselineOf(loaded(test::modelOf({{"file", row.at("twin")}}, "exports")));
        QVERIFY2(format == ".mlir" ? std::abs(ratio - 1) <= 0.05 : ratio <= 1.2, qPrintable(QString::number(ratio)));
    }
};

QTEST_GUILESS_MAIN(TwinsTest)
#include "tst_twins.moc"
