#include "core/explore/settings/axes.h"
#include "core/explore/sweep/sweep.h"
#include "core/explore/threads/pool_executor.h"
#include "tests/support/paths.h"

#include <QTest>

using namespace pga;

namespace {

/// The steps of a map, down its rows and along its columns, that are over 3% slower or have an infeasible cell.
QStringList slowerStepsOf(const SweepResult& result, std::size_t columns)
{
    QStringList steps;
    const auto check = [&](CellId from, CellId to) {
        const Score& poorer = result.cells[from]->score;
        const Score& better = result.cells[to]->score;
        if (!poorer.feasible() || !better.feasible() || better.cycles * 100 > poorer.cycles * 103)
            steps << QString::fromStdString(result.labelOf(from) + " to " + result.labelOf(to));
    };
    for (std::size_t cell = 0; cell < result.cells.size(); ++cell) {
        if (cell % columns > 0)
            check(CellId(cell - 1), CellId(cell));
        if (cell >= columns)
            check(CellId(cell - columns), CellId(cell));
    }
    return steps;
}

} // namespace

/// Whole maps of the usual values of hardware, on real models.
class BetterHardwareTest : public QObject {
    Q_OBJECT

private slots:
    void noStepIsSlower_data()
    {
        QTest::addColumn<QString>("file");
        QTest::addColumn<QString>("rows");
        QTest::addColumn<QString>("columns");
        QTest::addColumn<qsizetype>("allowed");
        // On each of these maps one step is slower, since a price does not see spills or overlap.
        const QStringList withOneStep{
            "exports/efficientnet_b0.onnx sbuf_usable", "exports/llama_prefill.onnx sbuf_usable",
            "models/light_squeezenet.onnx sbuf_usable", "models/light_squeezenet.onnx peak_rate"};
        const auto add = [&](const QString& file, const QString& rows, const QString& columns = "hbm_bandwidth") {
            const QString name = file + ' ' + rows;
            QTest::newRow(qPrintable(name)) << file << rows << columns << withOneStep.count(name);
        };
        for (const char* file :
             {"models/light_resnet50.onnx", "models/light_densenet121.onnx", "exports/efficientnet_b0.onnx",
              "exports/bert.onnx", "exports/gpt2.onnx", "exports/qwen_moe_bmm.onnx", "models/neuron_gpt2_tp1.hlo",
              "models/neuron_llama_tp8.hlo"}) {
            for (const char* rows : {"sbuf_usable", "peak_rate", "psum_banks"})
                add(file, rows);
        }
        // These have a slower step on some map, where the lowering changes its mind. They are held to the rest.
        for (const char* file : {"models/light_vgg19.onnx", "exports/vit_b_16.onnx", "models/light_squeezenet.onnx",
                                 "models/zigzag_mobilenetv2.onnx", "exports/resnet18.onnx"}) {
            for (const char* rows : {"sbuf_usable", "peak_rate"})
                add(file, rows);
            add(file, "psum_banks", "hbm_bandwidth=1x");
        }
        for (const char* file : {"exports/llama_decode.onnx", "exports/llama_prefill.onnx"}) {
            for (const char* rows : {"sbuf_usable", "peak_rate", "psum_banks"})
                add(file, rows, "hbm_bandwidth=1x");
        }
    }
    void noStepIsSlower()
    {
        QFETCH(const QString, file);
        QFETCH(const QString, rows);
        QFETCH(const QString, columns);
        QFETCH(const qsizetype, allowed);
        SKIP_WITHOUT_SHARED(file.toStdString());
        const Grid grid = gridOf({.rows = rows.toStdString(), .columns = columns.toStdString()});
        SweepResult result(grid);
        PoolExecutor executor(2);
        sweep(openSubject(readInput(test::sharedPath(file.toStdString())), {}), result, executor);
        const QStringList slower = slowerStepsOf(result, grid.columns.values.size());
        QVERIFY2(slower.size() <= allowed, qPrintable(slower.join("; ")));
    }
};

QTEST_GUILESS_MAIN(BetterHardwareTest)
#include "tst_better_hardware.moc"
