#include "tests/core/oracles/model.h"
#include "tests/core/oracles/spellings.h"
#include "tests/support/paths.h"
#include "tests/support/subjects.h"

#include <QTest>

#include <fmt/format.h>

#include <random>

using namespace pga;

namespace {

Score stockCellOf(const Subject& subject)
{
    return subject.study().evaluate(stockKnobs).score;
}

Subject subjectOfCase(const QString& name)
{
    return openSubject(readInput(test::sourcePath("tests/cases/lowering") / name.toStdString()), {});
}

/// The sizes of a layer, of which one is stepped.
using Sizes3 = std::array<std::int64_t, 3>;

struct Family {
    const char* name;
    Sizes3 largest;
    Graph (*make)(test::Model&, const Sizes3&);
};

// clang-format off
constexpr auto families = std::to_array<Family>({
    {"matmul", {1500, 1500, 1500}, [](test::Model& m, const Sizes3& s) { return m.giving(m.dense(m.input({s[0], s[1]}), s[2])); }},
    {"tanh", {8, 700, 700}, [](test::Model& m, const Sizes3& s) { return m.giving(m.apply(Function::Tanh, m.input({s[0], s[1], s[2]}))); }},
    {"softmax", {4, 600, 3000}, [](test::Model& m, const Sizes3& s) { return m.giving(m.softmax(m.input({s[0], s[1], s[2]}))); }},
    {"softmax of long rows", {1, 4, 150'000}, [](test::Model& m, const Sizes3& s) { return m.giving(m.softmax(m.input({s[1], s[2]}))); }},
    {"softmax of a few rows", {1, 140, 60'000}, [](test::Model& m, const Sizes3& s) { return m.giving(m.softmax(m.input({s[1], s[2]}))); }},
    {"layer norm", {4, 600, 3000}, [](test::Model& m, const Sizes3& s) { return m.giving(m.layerNorm(m.input({s[0], s[1], s[2]}), 1 / static_cast<double>(s[2]))); }},
    {"sum of columns", {64, 600, 300}, [](test::Model& m, const Sizes3& s) { return m.giving(m.reduce(m.input({s[0], s[1], s[2]}), Function::Add, {0, 1})); }},
    {"sum of channels", {64, 200, 1200}, [](test::Model& m, const Sizes3& s) { return m.giving(m.reduce(m.input({s[0], s[1], s[2]}), Function::Add, {0, 2})); }},
    {"transpose", {4, 900, 900}, [](test::Model& m, const Sizes3& s) { return m.giving(m.transpose(m.input({s[0], s[1], s[2]}), {0, 2, 1})); }},
    {"convolution", {100, 200, 200}, [](test::Model& m, const Sizes3& s) { return m.giving(m.convFeaturesFirst(m.input({1, s[1], s[0], s[0]}), s[2], test::same3)); }},
    {"first layer", {300, 300, 96}, [](test::Model& m, const Sizes3& s) { return m.giving(m.convFeaturesFirst(m.input({1, 3, s[0], s[1]}), s[2], {3, 2, 1, 1})); }},
    {"depthwise", {100, 100, 400}, [](test::Model& m, const Sizes3& s) { return m.giving(m.convFeaturesFirst(m.input({1, s[2], s[0], s[1]}), s[2], test::same3, s[2])); }},
});
// clang-format on

/// What one more step along an axis of `size` may cost: its share of the work, or if that is more, a tile's.
double growthExplainedAt(std::int64_t size)
{
    // The partitions hold whole copies of a short axis, and a long one takes bands of 128.
    const auto share = [](std::int64_t steps) {
        const std::int64_t copies = std::max<std::int64_t>(partitionCount / steps, 1);
        return static_cast<double>(ceilDiv(steps, partitionCount)) / static_cast<double>(copies);
    };
    return std::max(static_cast<double>(size + 1) / static_cast<double>(size), share(size + 1) / share(size));
}

/// A line that describes the jump from `sizes` to one more in `stepped`; empty if there is none, or it is explained.
std::string jumpOf(const Family& family, const Sizes3& sizes, std::size_t stepped)
{
    const auto scoreOf = [&](std::int64_t more) {
        test::Model m;
        Sizes3 own = sizes;
        own.at(stepped) += more;
        return stockCellOf(test::subjectOf(family.make(m, own)));
    };
    const Score before = scoreOf(0);
    const Score after = scoreOf(1);
    const double growth = ratio(after.cycles, before.cycles);
    const bool spillsExplain = (growth > 1 ? after : before).spillBytes > (growth > 1 ? before : after).spillBytes;
    const bool isSmooth = growth <= 1.25 * growthExplainedAt(sizes.at(stepped)) && 1 / growth <= 1.25;
    if (spillsExplain || isSmooth)
        return {};
    return fmt::format("{} of {}, {}, {} takes {} cycles, and {} with size {} one larger\n", family.name, sizes[0],
                       sizes[1], sizes[2], before.cycles.value, after.cycles.value, stepped);
}

int casesToTry(int usual)
{
    return qEnvironmentVariableIsSet("PGA_RANDOM_GRAPHS") ? qEnvironmentVariableIntValue("PGA_RANDOM_GRAPHS") : usual;
}

} // namespace

/// A score should follow what a graph computes, and not how it is written or whether its sizes are round.
class CliffsTest : public QObject {
    Q_OBJECT

private slots:
    void aGraphScoresAsItsTwin_data()
    {
        QTest::addColumn<QString>("file");
        for (const char* file :
             {"multiply_then_sum.hlo", "resize_odd_ratio.json", "one_channel_filter.hlo", "every_other.onnx",
              "few_channel_sums.hlo", "zero_stuffed_depthwise.hlo", "transposed_conv_1d.hlo", "softmax_1x50257.hlo",
              "reflect_pad_decomposed.json", "written_out_gelu.hlo", "index_whole_blocks.json", "same_dot_twice.hlo"})
            QTest::newRow(file) << file;
    }

    void aGraphScoresAsItsTwin()
    {
        QFETCH(QString, file);
        const Cycles twin = stockCellOf(subjectOfCase(QString(file).replace('.', ".twin."))).cycles;
        QVERIFY(twin > Cycles());
        QCOMPARE_LE(ratio(stockCellOf(subjectOfCase(file)).cycles, twin), 1.25);
    }

    void aPoolingsGradientTakesFewPassesOfTheVectorEngine()
    {
        // For each result, 9 comparisons find it. Its gradient takes 9 more, 9 products and 5 sums. The engine does one
        // in each of 128 partitions in a tick, at 1.12 GHz.
        constexpr double ticks = 4 * 56 * 56 * 64 * (9 + 9 + 9 + 5) / 128.0;
        QCOMPARE_LE(static_cast<double>(stockCellOf(subjectOfCase("max_pool_gradient.hlo")).cycles.value),
                    2 * ticks / 1.12);
    }

    void equalGraphsScoreAlike()
    {
        std::string faults;
        for (std::uint32_t seed = 1; std::cmp_less_equal(seed, casesToTry(40)); ++seed) {
            std::array<Cycles, 4> scores{};
            for (std::uint32_t style = 0; style < scores.size(); ++style)
                scores.at(style) = stockCellOf(test::subjectOf(test::spelledGraph(seed, style, 32))).cycles;
            if (const auto [least, most] = std::ranges::minmax(scores); !(ratio(most, least) <= 1.1))
                faults += fmt::format("seed {}: {} to {} cycles\n", seed, least.value, most.value);
        }
        QVERIFY2(faults.empty(), faults.c_str());
    }

    void oneStepInASizeIsNoJump()
    {
        std::string faults;
        for (std::uint32_t seed = 1; std::cmp_less_equal(seed, casesToTry(220)); ++seed) {
            std::mt19937 random(seed);
            const Family& family = families.at(seed % families.size());
            Sizes3 sizes = family.largest;
            for (std::int64_t& size : sizes)
                size -= static_cast<std::int64_t>(random()) % (size - size / 8);
            const std::size_t stepped = random() % sizes.size();
            // Round sizes are the common ones, and the likeliest to be favoured.
            sizes.at(stepped) = random() % 2 == 0
                ? roundUp(sizes.at(stepped), 16) - static_cast<std::int64_t>(random() % 2)
                : sizes.at(stepped);
            faults += jumpOf(family, sizes, stepped);
        }
        QVERIFY2(faults.empty(), faults.c_str());
    }

    void aRemainderOrAnOddBlockIsNoJump()
    {
        const auto jump = [](std::string_view name, const Sizes3& sizes, std::size_t stepped) {
            return QString::fromStdString(jumpOf(*std::ranges::find(families, name, &Family::name), sizes, stepped));
        };
        // Eight rows of 16 features fill the partitions, and seven of 17.
        QCOMPARE(jump("first layer", {195, 164, 16}, 2), "");
        // The result has 20 rows, and then 21, which leave one over in blocks of two.
        QCOMPARE(jump("first layer", {40, 278, 63}, 0), "");
        // After a band of 128 channels, 32 are left and then 33.
        QCOMPARE(jump("depthwise", {29, 25, 160}, 2), "");
        QCOMPARE(jump("tanh", {4, 127, 440}, 1), "");
    }
};

QTEST_APPLESS_MAIN(CliffsTest)
#include "tst_cliffs.moc"
