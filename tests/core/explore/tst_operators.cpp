#include "core/explore/diagnose/diagnosis.h"
#include "core/explore/inspect/event_queries.h"
#include "core/explore/inspect/flame.h"
#include "core/explore/inspect/listing.h"
#include "core/explore/inspect/neighbourhood.h"
#include "core/explore/sweep/rates.h"
#include "core/readers/bir/bir_writer.h"
#include "tests/support/errors.h"
#include "tests/support/operator_named.h"
#include "tests/support/paths.h"
#include "tests/support/samples.h"
#include "tests/support/sketch.h"
#include "tests/support/subjects.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <numeric>

using namespace pga;
using test::operatorNamed;

namespace {

Subject subjectOf(const std::string& text)
{
    return openSubject({"model", text}, {});
}

Finding findingFor(Cause cause, const Subject& subject, const Splitting& splitting)
{
    SerialExecutor executor;
    for (const Finding& finding : diagnose(subject, splitting, executor).causes) {
        if (finding.cause == cause)
            return finding;
    }
    throw std::runtime_error("there is no such finding");
}

Finding findingFor(Cause cause, test::Sketch& sketch)
{
    return findingFor(cause, test::subjectOf(Study(sketch.share(), loadTarget("trn1"))), Baseline());
}

std::shared_ptr<const Inspection> baselineOf(test::Sketch& sketch)
{
    return inspect(Study(sketch.share(), loadTarget("trn1")), Baseline());
}

/// What a cause takes of the busy time of all operators.
Cycles busyFor(const Inspection& run, Cause cause)
{
    return run.totalCosts().busyBy[cause];
}

Passage passageInto(const Inspection& run, std::string_view user, std::string_view producer)
{
    const Neighbourhood graph = neighbourhoodOf(run, operatorNamed(run, user), 1, 20);
    for (const Neighbourhood::Edge& edge : graph.edges) {
        if (edge.to.value == 0 && graph.nodes[edge.from].modelOperator == operatorNamed(run, producer))
            return edge.passage;
    }
    throw std::runtime_error("there is no such edge");
}

} // namespace

/// Where a run's time goes, by the model's operators.
class OperatorsTest : public QObject {
    Q_OBJECT

private slots:
    void theOperatorsAddUpToTheModule_data()
    {
        QTest::addColumn<QString>("file");
        for (const char* file :
             {"resources/examples/attention.hlo", "resources/examples/conv_stack.hlo", "tests/cases/nki_kernel.hlo",
              "tests/cases/mlp4.bir.json.gz", "tests/cases/softmax.bir.json.gz"})
            QTest::newRow(file) << QString(file);
    }

    void theOperatorsAddUpToTheModule()
    {
        QFETCH(QString, file);
        const Study study = openSubject(readInput(test::sourcePath(file.toStdString())), {}).study();
        // These knobs make the convolutions spill, and repeat some of their work.
        const auto run = inspect(study, Knobs{Bytes(20480), {280}});
        for (const OperatorTree& tree : run->trees) {
            const OperatorCosts& all = tree.groups()[OperatorTree::root].costs;
            QCOMPARE(all.macs, study.stats().macs);
            QCOMPARE(all.hbmBytes, run->score.hbmBytes);
            QCOMPARE(all.critical, run->score.cycles);
            QCOMPARE(std::reduce(all.criticalBy.cycles.begin(), all.criticalBy.cycles.end()), run->score.cycles);
            QCOMPARE(all.exposed, run->score.cycles);
            QCOMPARE(std::reduce(all.exposedBy.cycles.begin(), all.exposedBy.cycles.end()), run->score.cycles);
            QCOMPARE(std::reduce(all.exposedOn.begin(), all.exposedOn.end()), run->score.cycles);
            QCOMPARE(all.criticalBy[Cause::Spills], run->timeline.criticalSpills.total());
        }
        for (const OperatorRow& row : run->operators.rows) {
            QCOMPARE_LE(row.costs.roofline, row.costs.busy());
            QVERIFY(row.costs.hbmBytes > Bytes() || row.costs.limit() != Cause::Traffic);
        }
    }

    void anOperatorHasItsShapesSourceAndRoofline()
    {
        const ModelOperatorId up = operatorNamed(*m_run, "block/up/dot");
        QCOMPARE(m_run->operators.costliest.front(), up);
        QCOMPARE(m_run->shapesOf(up), "f32[512,1024], f32[1024,2048] → f32[512,2048]");
        QCOMPARE(m_run->sourceOf(up).sourceLine, "src/net.py:7");
        const OperatorCosts& costs = m_run->operators[up].costs;
        QCOMPARE(costs.macs, 512 * 1024 * 2048);
        // Four passes for float32, on 128 × 128 cells at 2.8 GHz.
        QCOMPARE(costs.roofline.value, costs.macs * 4 * 10 / 128 / 128 / 28);
        QCOMPARE(costs.limit(), Cause::Float32Matmuls);
        // Its values stay on chip, so the bandwidth of HBM is no floor for it.
        QCOMPARE(m_run->operators[operatorNamed(*m_run, "block/up/tanh")].costs.roofline, Cycles());
        // 512 × 2048 × (1024 + 256) products, against a quarter of the 91.8 TFLOP/s that bfloat16 has.
        QCOMPARE(
            Rates(m_subject.overview, m_subject.target(), {.cycles = Cycles(1'000'000), .hbmBytes = Bytes(5'000'000)})
                .text(),
            "2.68 TFLOP/s of 22.9 in float32 (11.7%), and 5.00 GB/s of 272 (1.8%)");
    }

    void writtenBirKeepsItsOperatorsProducts()
    {
        const auto run = inspect(subjectOf(birText(m_subject.study().module())).study(), Baseline());
        QCOMPARE(run->operators[operatorNamed(*run, "block/up/dot")].costs.macs, 512 * 1024 * 2048);
    }

    void aFlameGraphNestsItsScopes()
    {
        const Flame flame(*m_run);
        QCOMPARE(flame.frames.at(0).cycles, m_run->score.cycles);
        QCOMPARE(flame.frames.at(1).label, "block");
        std::vector<Frame> above;
        for (const Frame& frame : flame.frames) {
            above.resize(frame.depth);
            QVERIFY(above.empty()
                    || (frame.from >= above.back().from
                        && frame.from + frame.cycles <= above.back().from + above.back().cycles));
            above.push_back(frame);
        }
        const auto addIfOperator = [](Cycles sum, const Frame& frame) {
            return frame.line.modelOperator.valid() ? sum + frame.cycles : sum;
        };
        QCOMPARE(std::accumulate(flame.frames.begin(), flame.frames.end(), Cycles(), addIfOperator),
                 m_run->score.cycles);
    }

    void aGatherNeedsOnlyTheRowsThatItTakes()
    {
        const auto run = inspect(subjectOf(R"(HloModule m ENTRY e {
            table = f32[100000,256] parameter(0)
            ids = s32[128] parameter(1)
            ROOT rows = f32[128,256] gather(table, ids), offset_dims={1}, collapsed_slice_dims={0},
                start_index_map={0}, index_vector_dim=1, slice_sizes={1,256} })")
                                     .study(),
                                 Baseline());
        QCOMPARE(run->operators[operatorNamed(*run, "rows")].costs.roofline.value, (2 * 128 * 256 * 4 + 128 * 4) / 272);
    }

    void stackFramesGiveSourceLines()
    {
        const auto run = inspect(subjectOf(R"(HloModule m
            FileNames 1 "a.py" 2 "b.py"
            FunctionNames 1 "f"
            FileLocations 1 {file_name_id=1 function_name_id=1 line=3} 2 {file_name_id=2 function_name_id=1 line=41 end_line=42}
            StackFrames 1 {file_location_id=1 parent_frame_id=1} 2 {file_location_id=2 parent_frame_id=2}
            ENTRY e { x = f32[128,8] parameter(0)
                y = f32[128,8] tanh(x), metadata={stack_frame_id=2}
                ROOT z = f32[128,8] sine(y), metadata={stack_frame_id=9} })")
                                     .study(),
                                 Baseline());
        QCOMPARE(run->sourceOf(operatorNamed(*run, "y")).sourceLine, "b.py:41");
        QCOMPARE(run->sourceOf(operatorNamed(*run, "z")).sourceLine, "");
    }

    void pytorchsMetadataGivesScopesAndLines()
    {
        SKIP_WITHOUT_SHARED("exports/vit_b_16.onnx");
        const auto module =
            openSubject(readInput(test::sharedPath("exports/vit_b_16.onnx")), {.load = {.operators = {{0, 60}}}})
                .loaded->parts.at(0)
                .module;
        // As `strings` shows them in the file. The frame after this one is PyTorch's own.
        const auto linear = std::ranges::find(module->tables->modelOperators, "node_linear", &ModelOperator::name);
        QCOMPARE(linear->scope, "encoder/layers/encoder_layer_0/self_attention");
        QCOMPARE(linear->briefSourceLine(), "vision_transformer.py:113");
        // The product before that bias has no metadata of its own.
        QCOMPARE(std::prev(linear)->type, "MatMul");
        QCOMPARE(std::prev(linear)->scope, linear->scope);
    }

    void aScopeWithOneMemberIsPartOfItsName()
    {
        const OperatorTree& tree = m_run->treeBy(OperatorGrouping::Scope);
        const auto labelsIn = [&](const Lists<GroupId, TreeLine>& lines, GroupId group) {
            std::vector<std::string> labels;
            for (const TreeLine line : lines[group])
                labels.push_back(tree.labelOf(*m_run, line));
            return fmt::to_string(fmt::join(labels, " "));
        };
        const auto byMacs = tree.arrange(*m_run, {.column = OperatorColumn::Macs});
        QCOMPARE(labelsIn(byMacs, OperatorTree::root), "block head/exp");
        QCOMPARE(labelsIn(byMacs, byMacs[OperatorTree::root].front().group), "up down/dot");
        const auto found = tree.arrange(*m_run, {.search = "NET.py"});
        QCOMPARE(labelsIn(found, OperatorTree::root), "block");
        QCOMPARE(found.valueCount(), 3U);
        QCOMPARE(m_run->treeBy(OperatorGrouping::Type).groups()[GroupId(1)].operators, 2U);
    }

    void aNarrowTransferLosesItsIdlePartitions()
    {
        test::Sketch sketch;
        const Operand tile = sketch.load(sketch.whole(sketch.input("x", 8704, {.rows = 32})));
        sketch.move(tile, sketch.whole(sketch.output("y", 8704, {.rows = 32})));
        const Subject subject = test::subjectOf(Study(sketch.share(), loadTarget("trn1")));
        const auto run = inspect(subject.study(), Baseline());
        // Each way 32 × 8704 × 4 bytes take 4096 cycles at the rate of all DMA engines, of which HBM sustains 88%. A
        // quarter of them take four times 4096.
        QCOMPARE(busyFor(*run, Cause::Traffic).value, 2 * ceilDiv(409'600, 88));
        QCOMPARE(busyFor(*run, Cause::IdlePartitions).value, 2 * (4 * 4096 - ceilDiv(409'600, 88)));
        const Finding finding = findingFor(Cause::IdlePartitions, subject, Baseline());
        VERIFY_CONTAINS(finding.evidence.detail, "uses 32 of 128");
        QVERIFY(!finding.evidence.isDueToTiling); // It is the user's own BIR.
    }

    void stridedTransfersHaveShortRuns()
    {
        test::Sketch sketch;
        const Operand tile = sketch.load(sketch.access(sketch.input("x", 8192), 0, {{8192, 128}, {2, 4096}}));
        sketch.move(tile, sketch.whole(sketch.output("y", 4096)));
        VERIFY_CONTAINS(findingFor(Cause::ShortRuns, sketch).evidence.detail, "4 contiguous bytes");
    }

    void theCopyOutOfPsumIsPartOfATranspose()
    {
        test::Sketch sketch;
        const Operand tile = sketch.load(sketch.whole(sketch.input("x", 128)));
        const Operand turned = sketch.whole(sketch.psum("turned", 128));
        const Operand kept = sketch.whole(sketch.sbuf("kept", 128));
        sketch.compute("Matmult", {tile, tile}, turned, {Attribute::flag("is_transpose", true)});
        sketch.move(turned, kept);
        sketch.move(kept, sketch.whole(sketch.output("y", 128)));
        const auto run = baselineOf(sketch);
        const auto busy = [&](Lane lane) { return run->timeline[lane].busy.total(); };
        QCOMPARE(busyFor(*run, Cause::Transposes), busy(Lane::Tensor) + busy(Lane::Scalar) + busy(Lane::Vector));
    }

    void aRoundTripIsExtraTraffic()
    {
        const auto run = inspect(Study(test::twoLayers(8, 4352), loadTarget("trn1")), Baseline());
        // x and y move once, and t twice. A tile of 128 × 4352 × 4 bytes takes 8192 cycles, over the 88% that HBM
        // sustains.
        QCOMPARE(busyFor(*run, Cause::Traffic).value, 16 * ceilDiv(819'200, 88));
        QCOMPARE(busyFor(*run, Cause::ExtraTraffic).value, 16 * ceilDiv(819'200, 88));
    }

    void findingsNameWhatIsGuessedSpilledOrBadlyTiled()
    {
        const Subject opaque = openSubject(readInput(test::sourcePath("tests/cases/nki_kernel.hlo")), {});
        QCOMPARE(findingFor(Cause::Guessed, opaque, {}).operatorName, "y");
        // Eight rows to contract leave fifteen sixteenths of the Tensor engine idle, unless the tiling finds them work.
        const Subject thin =
            subjectOf(R"(HloModule m ENTRY e { a = f32[64,16,8] parameter(0) b = f32[64,8,512] parameter(1)
            ROOT c = f32[64,16,512] dot(a, b), lhs_batch_dims={0}, rhs_batch_dims={0}, lhs_contracting_dims={2}, rhs_contracting_dims={1} })");
        QVERIFY(findingFor(Cause::IdlePartitions, thin, {}).evidence.isDueToTiling);
        VERIFY_CONTAINS(findingFor(Cause::Spills, wideSoftmax(), stockKnobs).evidence.detail, "t does not fit in SBUF");
    }

    void edgesSayWhatStaysOnChip()
    {
        const auto baseline = inspect(m_subject.study(), Baseline());
        QCOMPARE(passageInto(*baseline, "block/up/tanh", "block/up/dot"), Passage::Merged);
        QCOMPARE(passageInto(*baseline, "block/down/dot", "block/up/tanh"), Passage::ThroughHbm);
        QCOMPARE(passageInto(*m_run, "block/down/dot", "block/up/tanh"), Passage::OnChip);

        const Neighbourhood few = neighbourhoodOf(*m_run, operatorNamed(*m_run, "block/up/dot"), 5, 2);
        QCOMPARE(few.nodes.size(), 2U);
        QCOMPARE(few.edges.at(0).passage, Passage::External);
        QCOMPARE(few.nodes[Neighbourhood::NodeId(0)].hiddenNeighbours, 2U); // The weights, and the tanh.
    }

    void codeReadsAsSlices()
    {
        test::Sketch sketch;
        const TensorId x = sketch.input("x", 64);
        const Operand tile = sketch.whole(sketch.sbuf("a", 16));
        const Operand sums = sketch.whole(sketch.psum("p", 16, {.rows = 16}));
        sketch.move(sketch.at(x, {16, 32}), tile);
        sketch.move(sketch.access(x, 1, {{64, 128}, {4, 16}}), tile);
        sketch.matmul(tile, tile, sums, true);
        sketch.compute("TensorScalarPtr", {tile, sketch.immediate(0.5)}, tile, {Attribute::text("op0", "mult")});
        sketch.move(sketch.access(x, 8, {{64, 128}, {4, 4}, {1, 4}}), tile);
        sketch.move(sketch.access(x, 8, {{64, 128}, {1, 4}, {4, 4}}), tile);
        const Module& module = sketch.module();
        QCOMPARE(codeOf(module, InstructionId(0)), "a = Load x[:, 16:32]");
        QCOMPARE(codeOf(module, InstructionId(1)), "a = Load x[1; 128*64 16*4]");
        QCOMPARE(codeOf(module, InstructionId(2)), "p += Matmult a, a");
        QCOMPARE(codeOf(module, InstructionId(3)), "a = TensorScalarPtr.mult a, 0.5");
        QCOMPARE(codeOf(module, InstructionId(4)), "a = Load x[:, 8:24]");
        QCOMPARE(codeOf(module, InstructionId(5)), "a = Load x[8; 128*64 4*1 4*4]"); // The same, in another order.
    }

    void aSplitTensorLosesItsTransfers()
    {
        const auto run = inspect(Study(test::twoLayers(4, 512), loadTarget("trn1")), stockKnobs);
        const Listing listing = listingOf(*run, test::tensorNamed(run->study.module(), "t"));
        QCOMPARE(tallyOf(run->study.module(), listing.before), "4 Load, 4 Save");
        QCOMPARE(tallyOf(*run, listing.after), "4 Activation, 4 TensorReduce");
    }

    void eventsAreFoundAndSummed()
    {
        const auto run = inspect(Study(test::twoLayers(4, 512), loadTarget("trn1")), Baseline());
        QCOMPARE(findEvents(*run, "save").size(), 8U);
        QCOMPARE(findEvents(*run, "I-1").size(), 1U); // Not I-10 and on.
        QVERIFY(findEvents(*run, "nothing").empty());

        const Cycles middle = run->score.cycles / 2;
        const RangeSum first = sumOf(*run, Cycles(-5), middle);
        const RangeSum second = sumOf(*run, middle, run->score.cycles * 2);
        QCOMPARE(first.operators.at(0).second, middle);
        QCOMPARE(first.busy[indexOf(Lane::Dma)] + second.busy[indexOf(Lane::Dma)],
                 run->timeline[Lane::Dma].busy.total());
        QCOMPARE(sumOf(*run, {}, run->score.cycles).hbmBytes.value, 4 * 4 * 512 * 128 * 4);
    }

private:
    /// All of t, which is twice the SBUF, is made before its last tile lets any of it be used.
    static Subject wideSoftmax()
    {
        constexpr std::int64_t tiles = 40;
        constexpr std::int64_t width = 2560;
        test::Sketch sketch;
        const TensorId x = sketch.input("x", tiles * width);
        const TensorId t = sketch.hbm("t", tiles * width);
        const TensorId y = sketch.output("y", tiles * width);
        Operand sum = sketch.whole(sketch.sbuf("sum", width));
        sketch.fill(sum);
        for (std::int64_t first = 0; first < tiles * width; first += width) {
            const Operand tile = sketch.exp(sketch.load(sketch.at(x, {first, first + width})));
            sketch.move(tile, sketch.at(t, {first, first + width}));
            sketch.compute("TensorTensor", {sum, tile}, sum);
        }
        for (std::int64_t first = 0; first < tiles * width; first += width) {
            const Operand result = sketch.whole(sketch.sbuf("", width));
            sketch.compute("TensorTensor", {sketch.load(sketch.at(t, {first, first + width})), sum}, result);
            sketch.move(result, sketch.at(y, {first, first + width}));
        }
        return subjectOf(birText(*sketch.share()));
    }

    Subject m_subject = subjectOf(test::denseModel);
    std::shared_ptr<const Inspection> m_run = inspect(m_subject.study(), stockKnobs);
};

QTEST_GUILESS_MAIN(OperatorsTest)
#include "tst_operators.moc"
