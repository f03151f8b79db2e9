#include "core/base/support/fingerprint.h"
#include "core/passes/profile/packing.h"
#include "core/passes/profile/profile.h"
#include "core/passes/profile/rank_set.h"
#include "core/passes/profile/space_ledger.h"
#include "tests/support/sketch.h"

#include <QTest>

#include <random>
#include <set>

using namespace pga;
using test::Sketch;

namespace {

Score scoreOn(Sketch& sketch, const Target& target = loadTarget("trn1"))
{
    return profile(Analysis(*sketch.share()), target);
}

/// Each band goes from Tensor to Vector to Scalar and back to Tensor, and fills four banks on either visit.
Sketch bandsOfAttention(std::int64_t bands)
{
    Sketch sketch;
    const Sketch::Form half{.dtype = DType::BFloat16};
    const Operand keys = sketch.load(sketch.whole(sketch.input("k", 512, half)));
    const Operand queries = sketch.at(keys.tensor, {0, 128});
    for (std::int64_t band = 0; band < bands; ++band) {
        const Operand largest = sketch.whole(sketch.sbuf({}, 4));
        std::vector<Operand> scores;
        for (std::int64_t chunk = 0; chunk < 4; ++chunk) {
            scores.push_back(sketch.whole(sketch.psum({}, 512)));
            sketch.matmul(keys, queries, scores.back());
            sketch.compute("TensorReduce", {scores.back()}, sketch.at(largest.tensor, {chunk, chunk + 1}));
        }
        const Operand bias = sketch.whole(sketch.sbuf({}, 1));
        sketch.compute("TensorReduce", {largest}, bias);
        const Operand sum = sketch.whole(sketch.psum({}, 512));
        for (const Operand& score : scores) {
            const Operand weights = sketch.whole(sketch.sbuf({}, 512, half));
            sketch.compute("Activation", {score, bias}, weights);
            sketch.matmul(weights, queries, sum, &score != scores.data());
        }
        sketch.compute("TensorReduce", {sum}, sketch.whole(sketch.sbuf({}, 1)));
    }
    return sketch;
}

struct Rectangle {
    std::int64_t size;
    std::int64_t from;
    std::int64_t until;
};

/// Empty if it packs, and no two overlap.
std::string faultOfPacking(std::vector<Rectangle> rectangles, std::int64_t capacity)
{
    std::ranges::stable_sort(rectangles, {}, &Rectangle::from);
    Residencies residencies;
    Timetable timetable;
    for (const auto& [size, from, until] : rectangles) {
        timetable.openingOrder.push_back(residencies.add({.size = Bytes(size)}));
        timetable.lives.add({Cycles(from), Cycles(until)});
    }
    if (!pack(residencies, timetable, Memory::Sbuf, Bytes(capacity), {}))
        return "no room";
    const auto addressesOf = [&](ResidencyId id) {
        return Interval{residencies[id].address.value, (residencies[id].address + residencies[id].size).value};
    };
    for (const ResidencyId a : residencies.ids()) {
        if (!Interval{0, capacity}.contains(addressesOf(a)))
            return "outside";
        for (const ResidencyId b : idRange<ResidencyId>(0, a.value)) {
            if (rectangles[b.value].until > rectangles[a.value].from && addressesOf(a).overlaps(addressesOf(b)))
                return "overlap";
        }
    }
    return {};
}

/// A random stream that keeps a memory as full as `most` allows.
std::vector<Rectangle> crowdOf(std::uint32_t seed, std::int64_t most)
{
    std::mt19937 random(seed);
    std::vector<Rectangle> all;
    for (std::int64_t time = 0; time < 600; ++time) {
        std::int64_t inUse = 0;
        for (const Rectangle& other : all)
            inUse += other.until > time ? other.size : 0;
        const std::int64_t size = 1 + static_cast<std::int64_t>(random() % 100);
        if (inUse + size <= most)
            all.push_back({size, time, time + 1 + static_cast<std::int64_t>(random() % 60)});
    }
    return all;
}

} // namespace

class SchedulerTest : public QObject {
    Q_OBJECT

private slots:
    void enginesOverlapFromOneBandToTheNext()
    {
        // A band has five reductions on Vector of (512 + 60) / 0.96 ns. Scalar's four activations take 570 ns each, so
        // in series a band would take 5260.
        Target target = loadTarget("trn2");
        target.handover = Cycles(38);
        Sketch fewer = bandsOfAttention(16);
        Sketch more = bandsOfAttention(32);
        const std::int64_t perBand = (scoreOn(more, target).cycles - scoreOn(fewer, target).cycles).value / 16;
        QCOMPARE_GE(perBand, 5 * 595);
        QCOMPARE_LE(perBand, 4000);
    }

    void loadsDoNotRunSoFarAheadThatTheyHoldUpCopies()
    {
        // A chain of short copies comes first. Then each of twelve loads of 7.7 µs feeds 12 µs of work, and could
        // overlap the work before it. With room for all twelve, each would take its turn between two of the copies.
        Sketch sketch;
        Operand chain = sketch.load(sketch.whole(sketch.input("x", 8)));
        for (int link = 0; link < 12; ++link) {
            const Operand copied = sketch.whole(sketch.sbuf({}, 8));
            sketch.compute("DMACopy", {sketch.exp(chain)}, copied);
            chain = copied;
        }
        for (int layer = 0; layer < 12; ++layer) {
            const Operand weights = sketch.load(sketch.whole(sketch.input({}, 4096)));
            for (int use = 0; use < 3; ++use) {
                const Operand next = sketch.whole(sketch.sbuf({}, 8));
                sketch.compute("TensorReduce", {weights, chain}, next);
                chain = next;
            }
        }
        Target target = loadTarget("trn1");
        target.sbufBytes = Bytes(50'000);
        const Cycles withLittle = scoreOn(sketch, target).cycles;
        target.sbufBytes = Bytes(400'000);
        QCOMPARE_LE(scoreOn(sketch, target).cycles.value, withLittle.value * 103 / 100);
    }

    void aRankSetKnowsItsLeast()
    {
        // Few ranks in a wide range, so that words of every level fill and empty.
        constexpr std::size_t bound = 600'000;
        RankSet ranks(bound);
        std::set<Rank> expected;
        for (std::uint64_t step = 0; step < 20'000; ++step) {
            const std::uint64_t random = mixInto(step, 0);
            const Rank any((random >> 8U) % (random % 16 < 8 ? bound : 200));
            if (random % 5 < 2) {
                ranks.insert(any);
                expected.insert(any);
            } else {
                const Rank gone = random % 5 == 2 || expected.empty() ? any : *expected.begin();
                ranks.erase(gone);
                expected.erase(gone);
            }
            QCOMPARE(ranks.first(), expected.empty() ? Rank() : *expected.begin());
        }
    }

    void whereALoadStandsInTheProgramMakesNoDifference()
    {
        // Together the loads are twice the size of SBUF.
        const auto scoreWith = [](bool loadsFirst) {
            Sketch sketch;
            std::vector<Operand> tiles;
            const auto use = [&] {
                for (const Operand& tile : std::exchange(tiles, {}))
                    sketch.compute("TensorReduce", {tile}, sketch.whole(sketch.sbuf({}, 1)));
            };
            for (int tile = 0; tile < 44; ++tile) {
                tiles.push_back(sketch.load(sketch.whole(sketch.input({}, 2048))));
                if (!loadsFirst)
                    use();
            }
            use();
            return scoreOn(sketch);
        };
        QCOMPARE(scoreWith(true).spillBytes.value, 0);
        QCOMPARE(scoreWith(true).cycles.value, scoreWith(false).cycles.value);
    }

    void whatFitsIsNotSpilledForAGap()
    {
        // The most at once is 40000 + 40000 + 30000 + 40000 or 40000 + 30000 + 80000. Placed as they come, the last
        // finds 100000 free in two parts.
        Sketch sketch;
        const Operand sum = sketch.whole(sketch.psum("sum", 1));
        const auto use = [&](const Operand& tile) { sketch.compute("TensorReduce", {tile}, sum); };
        const auto make = [&](std::int64_t bytes) {
            const Operand tile = sketch.whole(sketch.sbuf({}, bytes / 4));
            sketch.fill(tile);
            use(tile);
            return tile;
        };
        const Operand a = make(40000);
        const Operand b = make(40000);
        const Operand c = make(40000);
        const Operand d = make(30000);
        use(a);
        use(c);
        make(80000);
        use(b);
        use(d);
        const Score score = scoreOn(sketch);
        QCOMPARE(score.peakSbuf.value, 150000);
        QCOMPARE(score.spillBytes.value, 0);
    }

    void asALastResortNothingStaysBetweenInstructions()
    {
        Sketch sketch;
        sketch.exp(sketch.exp(sketch.load(sketch.whole(sketch.input("x", 8)))));
        const Analysis analysis(sketch.module());
        const Target target = loadTarget("trn1");
        const SpillPlan plan = planSpills(analysis, orderByNeed(analysis, Variation(target)), target, {}, {});
        QCOMPARE(plan.residencies.size(), 1U + 2U + 2U);
        QVERIFY(std::ranges::all_of(plan.residencies, [](const Residency& stay) { return stay.first == stay.last; }));
    }

    void spaceIsGivenOutOfTurnOnlyIfThePeakBeforeItHasRoom()
    {
        const auto ledgerWith = [](std::int64_t lastSize) {
            // In use by turn: 4, then 8, then 3.
            IdVector<Turn, Claim> claims;
            claims.add({.size = Bytes(4), .end = Turn(2)});
            claims.add({.size = Bytes(4), .end = Turn(2)});
            claims.add({.size = Bytes(3), .end = Turn(4)});
            claims.add({.size = Bytes(lastSize), .end = Turn(4)});
            return SpaceLedger(claims, {.inTurn = Bytes(10), .outOfTurn = {.near = Bytes(10)}});
        };
        QVERIFY(ledgerWith(2).request(Turn(3)));
        SpaceLedger ledger = ledgerWith(3);
        QVERIFY(ledger.has(Turn(0)) && !ledger.has(Turn(1)));
        QVERIFY(!ledger.request(Turn(3)));
        ledger.open(Turn(0));
        ledger.release(Turn(0));
        QVERIFY(ledger.request(Turn(3)));
    }

    void aRectangleWithNoGapDisplacesAnother()
    {
        // The example at the top of packing.cpp.
        const std::vector<Rectangle> rectangles{{4, 0, 2}, {4, 1, 5}, {3, 2, 5}, {3, 3, 5}};
        QCOMPARE(faultOfPacking(rectangles, 10), "");
        QCOMPARE(faultOfPacking(rectangles, 9), "no room");
    }

    void aCrowdedMemoryPacks()
    {
        for (std::uint32_t seed = 0; seed < 20; ++seed)
            QCOMPARE(faultOfPacking(crowdOf(seed, 800), 1000), "");
    }
};

QTEST_APPLESS_MAIN(SchedulerTest)
#include "tst_scheduler.moc"
