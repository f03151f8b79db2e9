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
        const auto add = [](const QString& file, const QString& rows, const QString& columns, qsizetype allowed = 0) {
            QTest::newRow(qPrintable(file + ' ' + rows)) << file << rows << columns << allowed;
        };
        const QString whole = "hbm_bandwidth";
        const QString oneColumn = "hbm_bandwidth=1x";
        for (const char* file : {"models/light_resnet50.onnx", "models/light_densenet121.onnx", "exports/bert.onnx",
                                 "exports/gpt2.onnx", "exports/qwen_moe_bmm.onnx", "exports/llama_decode.onnx",
                                 "models/neuron_gpt2_tp1.hlo", "models/neuron_llama_tp8.hlo"}) {
            for (const char* rows : {"sbuf_usable", "peak_rate", "psum_banks"})
                add(file, rows, whole);
        }
        // These have slower steps on some map, where the lowering or the scheduler changes its mind. They are held to
        // those that they have.
        struct Known {
            const char* file;
            qsizetype alongSbuf = 0;
        };
        for (const auto& [file, alongSbuf] :
             {Known{"models/light_vgg19.onnx"}, Known{"exports/vit_b_16.onnx"}, Known{"models/zigzag_mobilenetv2.onnx"},
              Known{"models/light_squeezenet.onnx", 3}, Known{"exports/resnet18.onnx", 1}}) {
            add(file, "sbuf_usable", whole, alongSbuf);
            add(file, "peak_rate", whole);
            add(file, "psum_banks", oneColumn);
        }
        add("exports/efficientnet_b0.onnx", "sbuf_usable", whole);
        add("exports/efficientnet_b0.onnx", "peak_rate", whole, 1);
        add("exports/efficientnet_b0.onnx", "psum_banks", whole);
        add("exports/llama_prefill.onnx", "sbuf_usable", oneColumn, 1);
        add("exports/llama_prefill.onnx", "peak_rate", oneColumn);
        add("exports/llama_prefill.onnx", "psum_banks", oneColumn);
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
