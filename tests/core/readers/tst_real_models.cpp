#include "core/explore/load/load.h"
#include "core/explore/sweep/sweep.h"
#include "tests/core/oracles/machine.h"
#include "tests/support/load_file.h"
#include "tests/support/paths.h"
#include "tests/support/shared_models.h"
#include "tests/support/subjects.h"

#include <QTest>

#include <set>

using namespace pga;
using namespace pga::test;

namespace {

SweepResult sweepOf(const std::filesystem::path& path)
{
    const Study study(test::moduleOf(loadFile(path)), loadTarget("trn1"));
    SweepResult result;
    SerialExecutor executor;
    sweep(test::subjectOf(study), result, executor);
    return result;
}

const Score& bestOf(const SweepResult& result)
{
    return result.cells[winnerOf(result)].value().score;
}

/// How many different cycle counts the cells that pass `isTaken` have.
template <typename Test>
std::size_t distinctCycles(const SweepResult& result, const Test& isTaken)
{
    std::set<Cycles> cycles;
    for (const std::optional<Cell>& cell : result.cells) {
        if (isTaken(cell.value().knobs))
            cycles.insert(cell.value().score.cycles);
    }
    return cycles.size();
}

/// The first tensor that is read before it is written, or output that is not written in full; empty if there is none.
std::string incompleteTensorOf(const Analysis& analysis)
{
    const Module& module = analysis.module;
    for (const TensorId id : module.tensors.ids()) {
        const Tensor& tensor = module.tensors[id];
        if (tensor.kind == TensorKind::Input || tensor.kind == TensorKind::Constant || tensor.aliasOf.valid())
            continue;
        std::int64_t written = 0;
        for (const OperandId access : analysis.accesses.of(id)) {
            if (analysis.accesses.isWrite(access))
                written += module.patternOf(module.operands[access]).elements();
            else if (analysis.dataflow.readsUnwritten(access))
                return module.nameOf(id);
        }
        if (tensor.kind == TensorKind::Output && Bytes(written * sizeOf(tensor.dtype)) < tensor.bytes())
            return module.nameOf(id);
    }
    return {};
}

} // namespace

class TestRealModels : public QObject {
    Q_OBJECT

private slots:
    void splittingSpeedsUpTheExamples_data()
    {
        QTest::addColumn<QString>("name");
        for (const char* name : {"attention", "conv_stack", "denoiser", "mlp"})
            QTest::newRow(name) << name;
    }

    void splittingSpeedsUpTheExamples()
    {
        QFETCH(QString, name);
        const SweepResult result = sweepOf(sourcePath("resources/examples/" + name.toStdString() + ".hlo"));
        QVERIFY(bestOf(result).cycles < result.baseline.value().cycles);
    }

    void bothKnobsMatterInTheConvolutionStack()
    {
        const SweepResult result = sweepOf(sourcePath("resources/examples/conv_stack.hlo"));
        QVERIFY(distinctCycles(result, [](Knobs knobs) { return knobs.level == stockKnobs.level; }) > 1);
        QVERIFY(distinctCycles(result, [](Knobs knobs) { return knobs.threshold == stockKnobs.threshold; }) > 1);
        QVERIFY(ratio(result.baseline.value().cycles, bestOf(result).cycles) > 1.5);
    }

    void lowersToALegalAndCompleteModule_data()
    {
        SKIP_WITHOUT_SHARED("models/MODELS.tsv");
        QTest::addColumn<QString>("name");
        for (const auto& [name, model] : sharedModels())
            QTest::newRow(name.c_str()) << QString::fromStdString(name);
    }

    void lowersToALegalAndCompleteModule()
    {
        QFETCH(QString, name);
        SharedModel model = sharedModels().at(name.toStdString());
        model.options.maxInstructions = 500'000; // To keep the test quick.
        model.options.parting = Parting::IfLarge;
        const test::LoadedModule loaded = loadFile(model.path, model.options);
        for (const auto& [module, role] : loaded.parts) {
            QCOMPARE(QString::fromStdString(flawOf(*module, loadTarget("trn1"))), QString());
            QCOMPARE(QString::fromStdString(incompleteTensorOf(Analysis(*module))), QString());
        }
        if (model.macs && loaded.totals)
            QCOMPARE(loaded.totals->macs, *model.macs);
    }

    void partsAreWithinATenthOfTheWhole_data()
    {
        SKIP_WITHOUT_SHARED("measured/models/gpt2_large.onnx.gz");
        QTest::addColumn<QString>("file");
        QTest::newRow("Gemma") << "models/xla_gemma3_1b_flax_call.hlo";
        QTest::newRow("GPT-2 large") << "measured/models/gpt2_large.onnx.gz";
    }

    void partsAreWithinATenthOfTheWhole()
    {
        QFETCH(QString, file);
        const auto sweptAs = [&](Parting parting) {
            const SweepSettings settings{
                .load = {.dimensions = {{"batch", 8}}, .parting = parting, .dropsUnknownNames = true},
                .grid = Grid::ofKnobs({Bytes(5120)}, {{105}})};
            SweepResult result(settings.grid);
            SerialExecutor executor;
            sweep(openSubject(readInput(sharedPath(file.toStdString())), settings), result, executor);
            return std::array{*result.baseline, result.stock->score, result.cells[CellId(0)]->score};
        };
        const auto whole = sweptAs(Parting::Whole);
        const auto parts = sweptAs(Parting::Always);
        for (std::size_t index = 0; index < whole.size(); ++index) {
            QCOMPARE(parts[index].ioBytes, whole[index].ioBytes);
            QCOMPARE_LT(std::abs(ratio(parts[index].cycles, whole[index].cycles) - 1), 0.1);
            QCOMPARE_LT(std::abs(parts[index].memeff() / whole[index].memeff() - 1), 0.1);
        }
    }

    void resNetStaysOnChipInEitherLayout()
    {
        SKIP_WITHOUT_SHARED("models/light_resnet50.onnx");
        const SweepResult featuresLast = sweepOf(sharedPath("models/xla_resnet50_keras_jax_f32.hlo"));
        const SweepResult featuresFirst = sweepOf(sharedPath("models/light_resnet50.onnx"));
        QVERIFY(bestOf(featuresLast).memeff() >= 0.8);
        QVERIFY(bestOf(featuresFirst).memeff() >= 0.8);
        QVERIFY(distinctCycles(featuresLast, [](Knobs /*knobs*/) { return true; }) > 1);
        const auto [faster, slower] = std::minmax({bestOf(featuresLast).cycles, bestOf(featuresFirst).cycles});
        QVERIFY(ratio(slower, faster) < 1.2);
    }
};

QTEST_APPLESS_MAIN(TestRealModels)
#include "tst_real_models.moc"
