#include "core/base/support/files.h"
#include "core/explore/load/load.h"
#include "tests/support/paths.h"
#include "tests/support/shared_models.h"

#include <QTest>

using namespace pga;

/// Real models by other people, against multiply-accumulate counts that were worked out apart from this project.
class ModelsTest : public QObject {
    Q_OBJECT

private slots:
    void importsWithItsMacs_data()
    {
        SKIP_WITHOUT_SHARED("models/MODELS.tsv");
        QTest::addColumn<QString>("name");
        for (const auto& [name, model] : test::sharedModels())
            QTest::newRow(name.c_str()) << QString::fromStdString(name);
    }

    void importsWithItsMacs()
    {
        QFETCH(QString, name);
        const test::SharedModel model = test::sharedModels().at(name.toStdString());
        const Graph graph = readGraph(readFile(model.path), model.options).graph;
        QVERIFY(macsOf(graph) > 0 || model.macs == 0);
        if (model.macs)
            QCOMPARE(macsOf(graph), *model.macs);
        for (const Node& node : graph.nodes) {
            const auto* opaque = node.as<op::Opaque>();
            const std::string& type = graph.sources[node.source].type;
            QVERIFY2(!opaque || !opaque->collective.empty() || type == "AwsNeuronTopK" || type == "Silu", type.c_str());
        }
    }
};

QTEST_GUILESS_MAIN(ModelsTest)
#include "tst_models.moc"
