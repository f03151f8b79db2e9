#include "core/explore/diagnose/glance.h"
#include "core/explore/settings/setting_table.h"
#include "tests/support/errors.h"
#include "tests/support/layered_model.h"
#include "tests/support/paths.h"
#include "tests/support/samples.h"
#include "tests/support/sketch.h"
#include "tests/support/subjects.h"

#include <fmt/format.h>

#include <numeric>

using namespace pga;

namespace {

/// How far a saving may be from that of the same change made by hand, as a share of the run.
constexpr double tolerance = 0.05;

Subject modelOf(const std::string& text, const SweepSettings& settings = {})
{
    return openSubject({"model", text}, settings);
}

Diagnosis diagnosisOf(const Subject& subject, const Splitting& splitting = stockKnobs)
{
    SerialExecutor executor;
    return diagnose(subject, splitting, executor);
}

/// A cause without a finding saves nothing.
double savedShareOf(Cause cause, const Diagnosis& diagnosis)
{
    const auto finding = std::ranges::find(diagnosis.causes, cause, &Finding::cause);
    return finding == diagnosis.causes.end() ? 0 : ratio(finding->saving.cycles, diagnosis.score.cycles);
}

double savedByHand(const Diagnosis& diagnosis, const Subject& changed, const Splitting& splitting = stockKnobs)
{
    return 1 - ratio(changed.study().score(splitting).cycles, diagnosis.score.cycles);
}

/// Convolutions that each take a little less time than the activation after them, if they have one.
std::string convolutions(int layers, bool withRelu)
{
    std::string text = "HloModule m ENTRY e { x0 = bf16[1,128,32768] parameter(0) zero = bf16[] constant(0)\n"
                       "zeros = bf16[1,128,32768] broadcast(zero), dimensions={}\n";
    for (int layer = 1; layer <= layers; ++layer) {
        text +=
            fmt::format("k{0} = bf16[2,128,128] parameter({0})\n{2}{0} = bf16[1,128,32768] convolution(x{1}, k{0}), "
                        "window={{size=2 pad=1_0}}, dim_labels=bf0_0io->bf0\n",
                        layer, layer - 1, withRelu ? 'c' : 'x');
        if (withRelu)
            text += fmt::format("x{0} = bf16[1,128,32768] maximum(c{0}, zeros)\n", layer);
    }
    return text + "}";
}

/// Copies tiles of `rows` partitions, each `times` times. A step of 2 reads every other element.
Subject copies(std::int64_t rows, std::int64_t step, int times)
{
    constexpr std::int64_t tiles = 16;
    const std::int64_t width = 2048 * partitionCount / rows;
    test::Sketch sketch;
    const TensorId x = sketch.input("x", tiles * width * step, {.rows = rows});
    const TensorId y = sketch.output("y", tiles * width, {.rows = rows});
    for (std::int64_t first = 0; first < tiles * width; first += width) {
        const Operand from = sketch.access(x, first * step, {{tiles * width * step, rows}, {step, width}});
        const Operand tile = sketch.whole(sketch.sbuf("", width, {.rows = rows}));
        for (int time = 0; time < times; ++time)
            sketch.move(from, tile);
        sketch.move(tile, sketch.access(y, first, {{tiles * width, rows}, {1, width}}));
    }
    return test::subjectOf(Study(sketch.share(), loadTarget("trn1")));
}

} // namespace

#define COMPARE_SAVINGS(found, byHand)                                                                                 \
    QVERIFY2(std::abs((found) - (byHand)) <= tolerance, fmt::format("{:.3f} against {:.3f}", found, byHand).c_str())

/// What a finding says could be saved, against the same change made by hand.
class SavingsTest : public QObject {
    Q_OBJECT

private slots:
    void activationsThatHideMatmulsSaveLittle()
    {
        const Diagnosis diagnosis = diagnosisOf(modelOf(convolutions(8, true)));
        const double byHand = savedByHand(diagnosis, modelOf(convolutions(8, false)));
        const Finding& first = diagnosis.causes.at(0);
        QCOMPARE(first.cause, Cause::EngineWork);
        COMPARE_SAVINGS(savedShareOf(Cause::EngineWork, diagnosis), byHand);
        // The critical path would promise several times that, and the bar of the time does not.
        QCOMPARE_GT(ratio(first.allCritical, diagnosis.score.cycles), 3 * byHand);
        QCOMPARE(sharesOf(diagnosis.time).at(0).cause, Cause::Matmuls);
        QCOMPARE(first.saving.nextLimit, Lane::Tensor);

        const auto group = std::ranges::find(diagnosis.groups, "8 × x* (maximum)", &Finding::group);
        QVERIFY(group != diagnosis.groups.end());
        COMPARE_SAVINGS(ratio(group->saving.cycles, diagnosis.score.cycles), byHand);
    }

    void soDoThoseOfTheSharedCase()
    {
        SKIP_WITHOUT_SHARED("faults/findings/conv_relu.hlo");
        const auto open = [](const char* file) {
            return openSubject(readInput(test::sharedPath("faults/findings") / file), {});
        };
        const Diagnosis diagnosis = diagnosisOf(open("conv_relu.hlo"));
        COMPARE_SAVINGS(savedShareOf(Cause::EngineWork, diagnosis), savedByHand(diagnosis, open("conv_no_relu.hlo")));
    }

    void aWantOfHardwareSavesWhatMoreOfItDoes_data()
    {
        QTest::addColumn<QString>("file");
        QTest::addColumn<Cause>("cause");
        QTest::addColumn<QString>("setting");
        const auto add = [](const std::filesystem::path& file, Cause cause, const char* setting) {
            if (std::filesystem::exists(file))
                QTest::addRow("%s %s", file.filename().c_str(), setting)
                    << QString(file.c_str()) << cause << QString(setting);
        };
        add(test::sourcePath("resources/examples/denoiser.hlo"), Cause::Float32Matmuls, "auto-cast=matmult");
        add(test::sourcePath("resources/examples/mlp.hlo"), Cause::Matmuls, "peak_rate=10x");
        add(test::sharedPath("measured/models/resnet50.onnx.gz"), Cause::Traffic, "hbm_bandwidth=10x");
        add(test::sharedPath("measured/models/resnet50.onnx.gz"), Cause::Float32Matmuls, "matmul_float32_factor=1");
        add(test::sharedPath("exports/llama_decode.onnx"), Cause::Traffic, "hbm_bandwidth=10x");
        add(test::sharedPath("exports/vit_b_16.onnx"), Cause::Float32Matmuls, "matmul_float32_factor=1");
        add(test::sharedPath("exports/vit_b_16.onnx"), Cause::EngineWork, "vector_clock=20x");
        add(test::sharedPath("exports/jax_cnn_train.mlir"), Cause::Spills, "sbuf_usable=8x");
    }

    void aWantOfHardwareSavesWhatMoreOfItDoes()
    {
        QFETCH(QString, file);
        QFETCH(Cause, cause);
        QFETCH(QString, setting);
        SweepSettings settings;
        if (file.contains("resnet50"))
            bindDimensions(settings, "batch=1");
        const Subject subject = openSubject(readInput(file.toStdString()), settings);
        const Diagnosis diagnosis = diagnosisOf(subject);
        COMPARE_SAVINGS(savedShareOf(cause, diagnosis),
                        savedByHand(diagnosis, subjectAt(subject, {parseAssignment(setting.toStdString())})));
    }

    void aLossSavesWhatABetterKernelDoes()
    {
        const Subject best = copies(partitionCount, 1, 1);
        for (const auto& [cause, kernel] : {std::pair(Cause::IdlePartitions, copies(32, 1, 1)),
                                            std::pair(Cause::ShortRuns, copies(partitionCount, 2, 1)),
                                            std::pair(Cause::ExtraTraffic, copies(partitionCount, 1, 3))}) {
            const Diagnosis diagnosis = diagnosisOf(kernel, Baseline());
            const double byHand = savedByHand(diagnosis, best, Baseline());
            QCOMPARE_GT(byHand, 0.3);
            COMPARE_SAVINGS(savedShareOf(cause, diagnosis), byHand);
        }
    }

    void aRoundTripSavesWhatASplitDoes()
    {
        const Subject subject = test::subjectOf(Study(test::twoLayers(8, 4352), loadTarget("trn1")));
        const Diagnosis diagnosis = diagnosisOf(subject, Baseline());
        COMPARE_SAVINGS(savedShareOf(Cause::ExtraTraffic, diagnosis), savedByHand(diagnosis, subject));
    }

    void evidenceIsTypical()
    {
        test::Sketch sketch;
        const Operand usual = sketch.load(sketch.whole(sketch.input("a", 512, {.rows = 21})));
        const Operand odd = sketch.load(sketch.whole(sketch.input("b", 512, {.rows = 1})));
        const auto multiply = [&](const Operand& moving, std::int64_t rows) {
            const Operand sums = sketch.whole(sketch.psum("", 512));
            sketch.matmul(moving, sketch.access(moving.tensor, 0, {{512, rows}, {1, 128}}), sums, false);
        };
        multiply(odd, 1);
        for (int time = 0; time < 200; ++time)
            multiply(usual, 21);
        const Diagnosis diagnosis = diagnosisOf(test::subjectOf(Study(sketch.share(), loadTarget("trn1"))), Baseline());
        QCOMPARE(diagnosis.causes.at(0).cause, Cause::IdlePartitions);
        VERIFY_CONTAINS(diagnosis.causes.at(0).evidence.detail, "fills 21 of");
    }

    void groupsGoByTheModelsOwnPaths()
    {
        SKIP_WITHOUT_SHARED("exports/vit_b_16.pt2");
        // The last of the twelve layers works on one token only, and so has other shapes.
        const Diagnosis diagnosis = diagnosisOf(openSubject(readInput(test::sharedPath("exports/vit_b_16.pt2")), {}));
        QVERIFY(std::ranges::count(diagnosis.groups, "11 × mlp.3 (linear)", &Finding::group) == 1);
    }

    void thePartsOfAModelAddUp()
    {
        const Subject subject = modelOf(test::heavyLayers(4), {.load = {.parting = Parting::Always}});
        const Diagnosis diagnosis = diagnosisOf(subject);
        QCOMPARE_GT(subject.studies.size(), 1U);
        QCOMPARE(std::reduce(diagnosis.time.cycles.begin(), diagnosis.time.cycles.end()), diagnosis.score.cycles);
        QVERIFY(std::ranges::is_sorted(diagnosis.causes, std::greater(),
                                       [](const Finding& each) { return each.saving.cycles; }));

        SerialExecutor executor;
        const Cell faster = cellsOf(*subject.evaluator, {queryAt(subject, {{"hbm_bandwidth", "20x"}})}, executor).at(0);
        COMPARE_SAVINGS(savedShareOf(Cause::Traffic, diagnosis),
                        1 - ratio(faster.score.cycles, diagnosis.score.cycles));
    }
};

QTEST_GUILESS_MAIN(SavingsTest)
#include "tst_savings.moc"
