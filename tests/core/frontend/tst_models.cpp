#include "core/base/support/files.h"
#include "core/frontend/load/load.h"
#include "tests/support/paths.h"

#include <QTest>

using namespace pga;

/// Real models by other people, against multiply-accumulate counts that were worked out apart from this project.
class ModelsTest : public QObject {
    Q_OBJECT

private slots:
    void importsWithItsMacs_data()
    {
        SKIP_WITHOUT_SHARED("models/MODELS.tsv");
        QTest::addColumn<QString>("macs");
        QTest::addColumn<QString>("dimensions");
        const QString table = QString::fromStdString(readFile(test::sharedPath("models/MODELS.tsv")));
        for (const QString& line : table.split('\n', Qt::SkipEmptyParts).mid(1)) {
            const QStringList cells = line.split('\t');
            QTest::newRow(qPrintable(cells[0])) << cells[1] << cells[2];
        }
    }

    void importsWithItsMacs()
    {
        QFETCH(QString, macs);
        QFETCH(QString, dimensions);
        LoadOptions options;
        for (const QString& binding : dimensions.split(',', Qt::SkipEmptyParts))
            options.dimensions[binding.section('=', 0, 0).toStdString()] = binding.section('=', 1).toLongLong();

        const Graph graph = readGraph(readFile(test::sharedPath("models") / QTest::currentDataTag()), options).graph;

        if (macs.isEmpty()) // Loops or fused operators hide some from a plain count.
            QVERIFY(macsOf(graph) > 0);
        else
            QCOMPARE(macsOf(graph), macs.toLongLong());
        for (const Node& node : graph.nodes) {
            const auto* opaque = node.as<op::Opaque>();
            const std::string& type = graph.sources[node.source].type;
            QVERIFY2(!opaque || !opaque->collective.empty() || type == "AwsNeuronTopK" || type == "Silu", type.c_str());
        }
    }
};

QTEST_GUILESS_MAIN(ModelsTest)
#include "tst_models.moc"
