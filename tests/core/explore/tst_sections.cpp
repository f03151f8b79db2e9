#include "core/base/analysis/sections.h"
#include "core/base/ir/verify_module.h"
#include "core/passes/profile/profile.h"
#include "core/passes/verify/compare_dataflow.h"
#include "core/passes/verify/verify_rules.h"
#include "core/passes/verify/verify_timing.h"
#include "core/passes/verify/verify_trace.h"
#include "core/readers/bir/bir_reader.h"
#include "core/readers/bir/bir_writer.h"
#include "tests/core/oracles/lowered.h"
#include "tests/support/errors.h"
#include "tests/support/layered_model.h"
#include "tests/support/load_file.h"
#include "tests/support/random_module.h"
#include "tests/support/sketch.h"
#include "tests/support/subjects.h"

#include <QTest>

#include <fmt/format.h>

using namespace pga;
using test::counterexample;
using test::RandomCase;

namespace {

constexpr Knobs stock{Bytes(10240), {205}};

std::vector<Attribute> endingASection()
{
    return {Attribute::flag("ends_section", true)};
}

/// For each instruction, whether nothing stays on chip after it.
std::vector<bool> leavesChipEmpty(const Module& module)
{
    std::vector<bool> isEmpty(module.instructions.size(), true);
    IdVector<TensorId, InstructionId> lastUses(module.tensors.size());
    for (const InstructionId id : module.instructions.ids()) {
        for (const Operand& operand : module.operandsOf(module.instructions[id])) {
            if (!operand.isAccess() || !module.tensors[operand.tensor].onChip())
                continue;
            if (const InstructionId before = std::exchange(lastUses[operand.tensor], id); before.valid())
                std::fill(isEmpty.begin() + before.value, isEmpty.begin() + id.value, false);
        }
    }
    return isEmpty;
}

/// The module twice, each time with tensors of its own. A section ends after each, and at some places within.
std::shared_ptr<const Module> twiceInSections(const Module& once)
{
    const auto tables = std::make_shared<ModuleTables>(*once.tables);
    const OperationId barrier = tables->operations.add({"AllEngineBarrier", endingASection()});
    Module twice{tables, once.patterns};
    const std::vector<bool> mayEnd = leavesChipEmpty(once);
    for (const std::string prefix : {"first_", "second_"}) {
        const auto own = [before = twice.tensors.size()](TensorId id) {
            return id.valid() ? TensorId(id.value + before) : id;
        };
        for (const TensorId id : once.tensors.ids()) {
            Tensor& tensor = twice.tensors[twice.tensors.add(once.tensors[id])];
            tensor.name = tables->texts.add(prefix + once.nameOf(id));
            tensor.origin = own(id);
            tensor.aliasOf = own(tensor.aliasOf);
        }
        std::size_t places = 0;
        for (const InstructionId id : once.instructions.ids()) {
            twice.instructions[twice.instructions.add(once.instructions[id])].firstOperand = twice.operands.nextId();
            for (const Operand& operand : once.operandsOf(once.instructions[id]))
                twice.operands[twice.operands.add(operand)].tensor = own(operand.tensor);
            if (id.value + 1 == mayEnd.size() || (mayEnd[id.value] && ++places % 16 == 0))
                twice.instructions.add({.operation = barrier, .firstOperand = twice.operands.nextId()});
        }
    }
    verifyModule(twice);
    return std::make_shared<const Module>(std::move(twice));
}

Study inSections(const RandomCase& sample)
{
    return {twiceInSections(*sample.module), sample.target, sample.limits};
}

std::string differenceOf(const Score& sum, const Module& module, const Target& target)
{
    const Module reread = readBir(birText(module));
    const Score whole = profile(Analysis(reread), target);
    const auto textOf = [](const Score& score) {
        return fmt::format("{} cycles, {} bytes moved, {} in HBM ({})", score.cycles.value, score.hbmBytes.value,
                           score.peakHbm.value, score.reason);
    };
    return sum == whole ? "" : textOf(sum) + " against " + textOf(whole);
}

/// x -> t -> u -> y through HBM, with a barrier before the last step.
std::shared_ptr<const Module> threeSteps()
{
    test::Sketch sketch;
    const TensorId between = sketch.hbm("t", 512);
    const TensorId across = sketch.hbm("u", 512);
    sketch.move(sketch.exp(sketch.load(sketch.whole(sketch.input("x", 512)))), sketch.whole(between));
    sketch.move(sketch.exp(sketch.load(sketch.whole(between))), sketch.whole(across));
    sketch.add(sketch.operation("AllEngineBarrier", endingASection()), {}, {});
    sketch.move(sketch.exp(sketch.load(sketch.whole(across))), sketch.whole(sketch.output("y", 512)));
    return sketch.share();
}

std::shared_ptr<const Module> lowered(const std::string& hlo)
{
    return test::moduleOf(test::loadText(hlo, "layers.hlo"));
}

Module withoutSections(Module module)
{
    const auto tables = std::make_shared<ModuleTables>(*module.tables);
    for (Operation& operation : tables->operations)
        operation.endsSection = false;
    module.tables = tables;
    return module;
}

} // namespace

class SectionsTest : public QObject {
    Q_OBJECT

private slots:
    void aTensorThatCrossesABarrierStaysInHbm()
    {
        const Study study(threeSteps(), loadTarget("trn1"));
        const std::vector<Decision> decisions = study.splitter().decisions(stock);
        const auto verdictOn = [&](std::string_view name) {
            return std::ranges::find(decisions, test::tensorNamed(study.module(), name), &Decision::tensor)->verdict;
        };
        QCOMPARE(verdictOn("t"), Verdict::Split);
        QCOMPARE(verdictOn("u"), Verdict::CrossesSections);
        // x is loaded, u is saved and loaded, and y is saved.
        QCOMPARE(study.evaluate(stock).score.hbmBytes, Bytes(4 * partitionCount * 512 * 4));
    }

    void aTileThatCrossesABarrierIsRefused()
    {
        test::Sketch sketch;
        const TensorId tile = sketch.sbuf("kept", 512);
        sketch.move(sketch.whole(sketch.input("x", 512)), sketch.whole(tile));
        sketch.add(sketch.operation("AllEngineBarrier", endingASection()), {}, {});
        sketch.move(sketch.whole(tile), sketch.whole(sketch.output("y", 512)));
        const std::string message = test::messageOf([&] { Study(sketch.share(), loadTarget("trn1")); });
        VERIFY_CONTAINS(message, "tensor kept");
        VERIFY_CONTAINS(message, "ends a section");
    }

    void theSumOfSectionsIsWhatTheWholeScores()
    {
        std::size_t crossing = 0;
        VERIFY_NO_FAULT(counterexample(150, [&](const RandomCase& sample) {
            const Study study = inSections(sample).withSchedule(sample.module->instructions.size() % 2);
            crossing += std::ranges::count(study.splitter().decisions(sample.knobs), Verdict::CrossesSections,
                                           &Decision::verdict);
            return differenceOf(study.baseline(), study.module(), study.target())
                + differenceOf(study.evaluate(sample.knobs).score, study.apply(sample.knobs), study.target());
        }));
        QCOMPARE_GE(crossing, 20U);
    }

    void sectionsKeepTheDataflowAndObeyTheHardware()
    {
        VERIFY_NO_FAULT(counterexample(100, [](const RandomCase& sample) {
            const Study study = inSections(sample);
            const Module applied = study.apply(sample.knobs);
            verifyModule(applied);
            Trace trace;
            const Score score = profile(Analysis(applied), sample.target, {}, &trace);
            return dataflowDifference(study.module(), applied)
                + (score.feasible() ? faultOfTrace(applied, sample.target, trace, score) : "");
        }));
    }

    void heavyLayersBecomeSectionsThatAreAlikeAndCostLittle()
    {
        const Target target = loadTarget("trn1");
        const Study study(lowered(test::heavyLayers(8)), target);
        const Sections sections(study.module());
        QCOMPARE_GE(sections.count(), 4U);
        QVERIFY(areAlike(sections.cutOut(SectionId(1)).module, sections.cutOut(SectionId(2)).module));
        QVERIFY(!areAlike(sections.cutOut(SectionId(0)).module, sections.cutOut(SectionId(1)).module));
        QVERIFY(!brokenRuleOf(study.module(), target));

        const Score score = study.evaluate(stock).score;
        const Module applied = study.apply(stock);
        Trace trace;
        QVERIFY(profile(Analysis(applied), target, {}, &trace) == score);
        VERIFY_NO_FAULT(faultOfTiming(applied, target, trace.events));

        // The lowering allows the barriers 2% of the time and 3% of the traffic.
        const Study undivided(std::make_shared<const Module>(withoutSections(study.module())), target);
        const Score free = undivided.evaluate(stock).score;
        QCOMPARE_LE(ratio(score.cycles, free.cycles), 1.02);
        QCOMPARE_LE(ratio(score.hbmBytes, free.hbmBytes), 1.03);
    }

    void aSectionKeepsItsOwnCopyOfAMaskOnChip()
    {
        // The mask is made once, and each layer adds it to 16 heads.
        const auto model = [](int layers, std::string_view width) {
            std::string text = fmt::format("HloModule m ENTRY e {{ h0 = f32[16,128,{0}] parameter(0)\n"
                                           "a = f32[128,128] parameter(1) b = f32[128,{0}] parameter(2)\n"
                                           "mask = f32[128,{0}] dot(a, b), {1}\n"
                                           "masks = f32[16,128,{0}] broadcast(mask), dimensions={{1,2}}\n",
                                           width, "lhs_contracting_dims={1}, rhs_contracting_dims={0}");
            for (int layer = 0; layer < layers; ++layer) {
                text += fmt::format("s{0} = f32[16,128,{2}] add(h{0}, masks) w{0} = f32[{2},{2}] parameter({3})\n"
                                    "h{1} = f32[16,128,{2}] dot(s{0}, w{0}), {4}\n",
                                    layer, layer + 1, width, layer + 3,
                                    "lhs_contracting_dims={2}, rhs_contracting_dims={0}");
            }
            return text + "}";
        };
        const Graph small = readGraph(model(3, "16"), {}).graph;
        for (const std::uint32_t seed : {1, 3, 5, 7})
            VERIFY_FAITHFUL(small, test::trn1(), seed);

        const Study study(lowered(model(12, "8192")), test::trn1());
        std::size_t copiesOnChip = 0;
        for (const Decision& decision : study.splitter().decisions(stock))
            copiesOnChip += decision.split() && study.module().nameOf(decision.tensor).starts_with("mask_copy") ? 1 : 0;
        QCOMPARE_GE(copiesOnChip, 2U);
    }

    void aModelStaysOneSectionIfItIsSmallOrHandsOnMuch()
    {
        QCOMPARE(Sections(*lowered(test::layeredModel(8))).count(), 1U);
        // Each layer has 2 MiB of weights, and hands on 32 MiB.
        const std::shared_ptr<const Module> manyTokens = lowered(test::layeredModel(16, 32768));
        QCOMPARE_GE(manyTokens->instructions.size(), 40'000U);
        QCOMPARE(Sections(*manyTokens).count(), 1U);
    }
};

QTEST_APPLESS_MAIN(SectionsTest)
#include "tst_sections.moc"
