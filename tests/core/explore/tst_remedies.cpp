#include "core/explore/diagnose/flags.h"
#include "core/explore/diagnose/remedies.h"
#include "core/explore/settings/axes.h"
#include "core/explore/settings/setting_table.h"
#include "core/explore/sweep/sweep.h"
#include "tests/support/errors.h"
#include "tests/support/paths.h"
#include "tests/support/samples.h"

using namespace pga;

namespace {

Remedies remediesOf(const Subject& subject)
{
    SerialExecutor executor;
    const SweepResult result = sweepOf(subject, executor);
    return findRemedies(subject, result, diagnose(subject, splittingOf(result.stock->knobs), executor), executor);
}

/// With an evaluator of its own, so that nothing is remembered.
Score scoreOf(const Remedy& remedy, Input input, SweepSettings settings)
{
    remedy.applyTo(settings);
    return openSubject(std::move(input), settings).study().score(remedy.splitting);
}

CompilerFlags flagsFor(const SweepSettings& settings, const Splitting& splitting)
{
    return compilerFlagsOf(openSubject({"model", test::denseModel}, settings).overview, {settings, splitting});
}

/// One token through 32 MiB of weights.
constexpr const char* decodeModel =
    R"(module { func.func @main(%x: tensor<?x4096xbf16>, %w: tensor<4096x4096xbf16>) -> tensor<?x4096xbf16> {
    %0 = stablehlo.dot_general %x, %w, contracting_dims = [1] x [0] : (tensor<?x4096xbf16>, tensor<4096x4096xbf16>) -> tensor<?x4096xbf16>
    return %0 : tensor<?x4096xbf16> } })";

} // namespace

/// What to do about a model, and the flags for it.
class RemediesTest : public QObject {
    Q_OBJECT

private slots:
    void aCastIsSimulatedBeforeItIsOffered()
    {
        const Remedies remedies = remediesOf(openSubject({"model", test::denseModel}, {}));
        QCOMPARE(remedies.found.back().flags, "--auto-cast matmult");
        QVERIFY(std::ranges::is_sorted(remedies.found, std::greater(), &Remedy::speedUp));
        for (const Remedy& remedy : remedies.found) {
            QCOMPARE(scoreOf(remedy, {"model", test::denseModel}, {}).cycles, remedy.after.cycles);
            QCOMPARE_GT(remedy.speedUp(), 1.04);
            QVERIFY(!remedy.price.empty());
        }
        QVERIFY(remedies.headline().starts_with(remedies.found.front().action));
    }

    void withNoneTheHeadlineSaysWhy()
    {
        const Subject subject = openSubject(readInput(test::sourcePath("resources/examples/mlp.hlo")), {});
        const Remedies remedies = remediesOf(subject);
        QVERIFY(remedies.headline().starts_with("Change nothing"));
        SerialExecutor executor;
        VERIFY_CONTAINS(remedies.whyNone(diagnose(subject, stockKnobs, executor)), "of the Tensor engine's peak");
    }

    void aLargerBatchTradesLatencyForThroughput()
    {
        SweepSettings settings;
        bindDimensions(settings, "arg0.0=1");
        const Remedies remedies = remediesOf(openSubject({"model", decodeModel}, settings));
        // Four tokens wait for the same weights as one, and int8 has half of their bytes.
        const Remedy& batch = remedies.found.at(0);
        QCOMPARE(batch.action, "Raise the batch to 4");
        QCOMPARE_GT(batch.speedUp(), 3.5);
        VERIFY_CONTAINS(batch.price, batch.after.latency() > batch.before.latency() ? "a run takes" : "more items");
        QCOMPARE(remedies.found.at(1).flags, "--weights int8");
        QCOMPARE_LE(remedies.found.at(1).speedUp(), 2);
    }

    void theMapsWinnerIsARemedyAndItsAxisIsLeftToIt()
    {
        const Remedies remedies =
            remediesOf(openSubject({"model", test::denseModel}, {.grid = gridOf({.rows = "auto-cast=none,matmult"})}));
        QCOMPARE(remedies.found.back().action, "Set auto-cast=matmult");
        QVERIFY(!remedies.found.back().price.empty());
        QVERIFY(std::ranges::none_of(remedies.found,
                                     [](const Remedy& each) { return each.action.starts_with("Cast the"); }));
    }

    void aSkipIsSimulatedBeforeItIsOffered()
    {
        SKIP_WITHOUT_SHARED("exports/llama_prefill.onnx");
        SweepSettings settings;
        assign(settings, {"sbuf_usable", "0.25x"});
        const Input input = readInput(test::sharedPath("exports/llama_prefill.onnx"));
        const Subject subject = openSubject(input, settings);
        SerialExecutor executor;
        const Diagnosis diagnosis = diagnose(subject, stockKnobs, executor);
        const Remedies remedies = findRemedies(subject, stockKnobs, diagnosis, executor);
        const auto skip =
            std::ranges::find_if(remedies.found, [](const Remedy& each) { return each.flags.starts_with("--skip"); });
        QVERIFY(skip != remedies.found.end());
        QCOMPARE(scoreOf(*skip, input, settings).cycles, skip->after.cycles);
    }

    void flagsHaveTheCastAndTheTarget()
    {
        const CompilerFlags cast = flagsFor({.load = {.autoCast = AutoCast::Matmult}}, stockKnobs);
        VERIFY_CONTAINS(cast.text, "--min_split_size=10240");
        QVERIFY(cast.text.ends_with(" --auto-cast matmult --auto-cast-type bf16 --target trn1") && cast.rest.empty());

        const CompilerFlags narrow = flagsFor({.load = {.floatType = DType::BFloat16}, .target = "trn2"}, Baseline());
        QCOMPARE(narrow.text, "--auto-cast none --target trn2 --logical-nc-config=1");
        VERIFY_CONTAINS(narrow.rest, "export the model with its float32 values as bfloat16");
        QVERIFY(flagsFor({.target = "trn3"}, stockKnobs).text.ends_with(" --logical-nc-config=1"));
    }

    void aFractionalThresholdIsFlaggedAsPerhapsRefused()
    {
        const auto warns = [](Threshold threshold) {
            return std::ranges::any_of(flagsFor({}, Knobs{Bytes(2560), threshold}).notes, [](const std::string& note) {
                return note.find("--max_dup_factor as a whole number") != std::string::npos;
            });
        };
        QVERIFY(warns({130}));
        QVERIFY(!warns({200}));
    }
};

QTEST_GUILESS_MAIN(RemediesTest)
#include "tst_remedies.moc"
