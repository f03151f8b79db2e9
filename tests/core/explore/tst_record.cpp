#include "core/base/support/files.h"
#include "core/base/support/sha256.h"
#include "core/explore/record/diff.h"
#include "core/explore/record/record_file.h"
#include "core/explore/record/replay.h"
#include "core/explore/sweep/sweep.h"
#include "core/readers/bir/bir_writer.h"
#include "tests/support/errors.h"
#include "tests/support/paths.h"
#include "tests/support/random_module.h"
#include "tests/support/sketch.h"
#include "tests/support/subjects.h"

using namespace pga;
using test::messageOf;

namespace {

Input inputOf(std::int64_t tiles)
{
    return {"layers.json", birText(*test::twoLayers(tiles, 512, 8))};
}

Record recordOf(const Subject& subject, const Grid& grid)
{
    SweepResult result(grid);
    SerialExecutor executor;
    sweep(subject, result, executor);
    return makeRecord(subject, result);
}

Record layersRecord(const SplitLimits& limits = {})
{
    return recordOf(openSubject(inputOf(12), {.limits = limits}),
                    Grid::ofKnobs({Bytes(2560), Bytes(10240)}, {{105}, {280}}));
}

Check checked(const Record& record, const Input& input = inputOf(12), const std::string& target = "trn1")
{
    SerialExecutor executor;
    return checkRecord(record, input, {target}, executor);
}

} // namespace

class RecordTest : public QObject {
    Q_OBJECT

private slots:
    void hashesAreSha256()
    {
        // FIPS 180-2, appendix B.1.
        QCOMPARE(sha256Of("abc"), "ba7816bf8f01cfea414140de5dae2223b00361a396177a9cb410ff61f20015ad");
    }

    void aRecordIsReadBackWhole()
    {
        VERIFY_NO_FAULT(test::counterexample(40, [](const test::RandomCase& sample) {
            const Subject subject =
                test::subjectOf(Study(sample.module, sample.target, sample.limits), Input("random", "").identity());
            const Record record = recordOf(subject, Grid::ofKnobs({Bytes(8), Bytes(96)}, {{100}, {300}}));
            const Record read = parseRecord(recordText(record));
            const bool isWhole = read.result == record.result && read.plans == record.plans
                && read.winner == record.winner && recordText(read) == recordText(record);
            return isWhole ? "" : "it differs";
        }));
    }

    /// tests/release/README.md has the command that wrote it.
    void aRecordOfFormat1MeansWhatItDid()
    {
        const Record record = readRecord(test::sourcePath("tests/release/0.1.0/mlp.record.json"));
        QVERIFY((record.result.grid == Grid::ofKnobs({Bytes(2560), Bytes(10240)}, {{105}, {280}})));
        QCOMPARE(record.overview.stats.macs, std::int64_t{8192} * 512 * (256 + 512 + 512 + 128));
        QCOMPARE(record.settings().target, "trn1");
        QCOMPARE(record.sensitivity->schedules, 2U);
        QVERIFY(record.winner->cell == winnerOf(record.result));
        QVERIFY(!record.plans.groups.empty());
    }

    void aDamagedOrNewerRecordIsRefused()
    {
        const std::string text = recordText(layersRecord());
        const auto messageWith = [&](const char* from, const char* to) {
            return messageOf([&] { parseRecord(QByteArray::fromStdString(text).replace(from, to).toStdString()); });
        };
        VERIFY_CONTAINS(messageOf([&] { parseRecord(text.substr(0, text.size() / 2)); }), "damaged");
        VERIFY_CONTAINS(messageWith(R"("cycles")", R"("sickles")"), "damaged");
        VERIFY_CONTAINS(messageWith(R"("format_version": )", R"("format_version": 9)"), "newer");
        VERIFY_CONTAINS(messageOf([] { parseRecord("{}"); }), "not a record");
    }

    void aCheckTellsWhatDiffers()
    {
        Record record = layersRecord();
        QCOMPARE(checked(record).agreement, Agreement::Agrees);
        QCOMPARE(checked(record, inputOf(11)).agreement, Agreement::InputDiffers);
        QCOMPARE(checked(record, inputOf(12), "trn2").agreement, Agreement::TargetDiffers);

        record.result.cells[CellId(0)]->score.cycles += Cycles(1);
        const Check check = checked(record);
        QCOMPARE(check.agreement, Agreement::NotReproducible);
        QCOMPARE(check.differences.size(), 1U);
        VERIFY_CONTAINS(check.differences[0], "(2560, 1.05)");

        --record.modelVersion;
        QCOMPARE(checked(record).agreement, Agreement::EngineChanged);
    }

    void applyingRefusesWhatWasNotRecorded()
    {
        Record record = layersRecord();
        const Target target = loadTarget("trn1");
        QCOMPARE(appliedSha256(*applyRecord(record, inputOf(12), {}).module, target), record.winner->moduleSha256());
        VERIFY_CONTAINS(messageOf([&] { applyRecord(record, inputOf(11), {}); }), "input");
        VERIFY_CONTAINS(messageOf([&] { applyRecord(record, inputOf(12), {"trn2"}); }), "target");
        record.winner->partSha256[PartId(0)] = sha256Of("");
        VERIFY_CONTAINS(messageOf([&] { applyRecord(record, inputOf(12), {}); }), sha256Of(""));
    }

    void aDiffNamesTheTensorsThatChanged()
    {
        const Record split = layersRecord();
        const Record whole = layersRecord({.skip = {"t"}});
        QVERIFY(!diffRecords(split, split).exceeds({}));

        const RecordDiff diff = diffRecords(split, whole);
        QCOMPARE(diff.winnerTensors.size(), 1U);
        QCOMPARE(diff.winnerTensors[0].name, "t");
        QVERIFY(diff.winnerTensors[0].before && !diff.winnerTensors[0].after);
        QVERIFY(diff.exceeds({.percent = 1, .regressionsOnly = true}));
    }

    void aToleranceIsAShareOfTheEarlierScore()
    {
        const auto change = [](std::int64_t before, std::int64_t after) {
            return ScoreChange{.before = {.cycles = Cycles(before)}, .after = {.cycles = Cycles(after)}};
        };
        QVERIFY(!change(1000, 1019).exceeds({.percent = 2}));
        QVERIFY(change(1000, 1021).exceeds({.percent = 2}));
        QVERIFY(change(1000, 979).exceeds({.percent = 2}));
        QVERIFY(!change(1000, 500).exceeds({.percent = 2, .regressionsOnly = true}));
    }

    /// A later engine is played by a record from an earlier one, in which trn1 had other values.
    void aChangeOfABuiltInTargetIsAChangeOfTheEngine()
    {
        Record record = layersRecord();
        --record.modelVersion;
        record.target.sha256 = sha256Of("other values");
        record.result.baseline->cycles += Cycles(1);
        QCOMPARE(checked(record).agreement, Agreement::EngineChanged);

        record.target.isBuiltin = false; // A user's own file, which they had named trn1.
        QCOMPARE(checked(record).agreement, Agreement::TargetDiffers);
    }

    void aRecordWithSettingsThatCannotBeSweptIsDamaged()
    {
        Record record = layersRecord();
        record.overview.premises.settings.limits.budget = {};
        VERIFY_CONTAINS(messageOf([&] { parseRecord(recordText(record)); }), "settings.budget: the record is damaged");
    }
};

QTEST_APPLESS_MAIN(RecordTest)
#include "tst_record.moc"
