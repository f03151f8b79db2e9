#include "core/machine/program/execute.h"
#include "tests/support/errors.h"
#include "tests/support/sketch.h"

using namespace pga;

namespace {

/// Writes a program by hand, for a machine with round numbers: a fill or a transfer of N columns takes N ns, a trigger
/// takes 10 and starts its transfer after 100, and nothing else has a latency.
class Script {
public:
    Script()
    {
        target.vectorClock = target.gpSimdClock = {1000};
        target.shortestInstruction = target.vectorStartup = target.gpSimdStartup = target.vectorLatency = {};
        target.handover = target.dmaCompletion = target.dmaSpacing = target.dmaPacketGap = {};
        target.dmaEngineRate = Bytes(32'000); // Its eight partitions have 32 bytes in a column.
        target.hbmReadEfficiency = 100;
        target.dmaTrigger = target.dmaTriggerOnGpSimd = Cycles(10);
        target.dmaLatency = target.dmaLatencyOnGpSimd = Cycles(100);
        for (const char* name : {"a", "b"}) {
            m_program.semaphores.add(name);
            m_program.queues.add(name);
        }
    }

    StepId fill(Engine engine, std::int64_t columns, std::vector<Wait> waits = {}, Signal signal = {})
    {
        const InstructionId instruction = m_sketch.fill(m_sketch.whole(m_sketch.sbuf({}, columns)));
        m_sketch.module().instructions[instruction].engine = engine;
        return m_program.add({.engine = engine, .instruction = instruction, .signal = signal}, waits);
    }

    /// Gives the transfer. Sync has one queue, and GpSimd another.
    StepId load(Engine engine, std::int64_t columns, std::vector<Wait> waits = {}, Signal signal = {})
    {
        const InstructionId instruction =
            m_sketch.move(m_sketch.whole(m_sketch.input({}, columns)), m_sketch.whole(m_sketch.sbuf({}, columns)));
        m_program.add({Action::Trigger, engine, instruction}, waits);
        return m_program.add(
            {Action::Transfer, engine, instruction, {}, QueueId(engine == Engine::Sync ? 0 : 1), signal});
    }

    Execution run() { return execute(m_sketch.module(), m_program, target); }
    std::int64_t startOf(StepId step) { return run().runs[step].start.value; }

    Target target = loadTarget("trn2");

private:
    test::Sketch m_sketch;
    Program m_program;
};

constexpr SemaphoreId a{0};
constexpr SemaphoreId b{1};

} // namespace

class ExecuteTest : public QObject {
    Q_OBJECT

private slots:
    void anEngineDoesNotGoAroundAWait()
    {
        Script script;
        script.load(Engine::Sync, 200, {}, {a});
        const StepId waiting = script.fill(Engine::Vector, 50, {{a, 1}});
        const StepId behind = script.fill(Engine::Vector, 50);
        const StepId elsewhere = script.fill(Engine::GpSimd, 50);
        QCOMPARE(script.startOf(waiting), 100 + 200);
        QCOMPARE(script.startOf(behind), 100 + 200 + 50);
        QCOMPARE(script.startOf(elsewhere), 0);
        QCOMPARE(script.run().end, Cycles(400));
    }

    void aWaitCountsSignalsInTheirOrderOfTime()
    {
        Script script;
        script.fill(Engine::Vector, 500, {}, {a, 16});
        script.fill(Engine::GpSimd, 70, {}, {a, 16});
        const StepId first = script.load(Engine::Sync, 64, {{a, 16}});
        const StepId second = script.load(Engine::Sync, 64, {{a, 17}});
        QCOMPARE(script.startOf(first), 70 + 100);
        QCOMPARE(script.startOf(second), 500 + 100);
    }

    void aResultTakesItsHandoverAndATransferItsCompletion()
    {
        Script script;
        script.target.handover = Cycles(38);
        script.target.dmaCompletion = Cycles(300);
        script.fill(Engine::Vector, 50, {}, {a});
        const StepId load = script.load(Engine::Sync, 64, {{a, 1}}, {b});
        const StepId last = script.fill(Engine::Vector, 50, {{b, 1}});
        QCOMPARE(script.startOf(load), 50 + 38 + 100);
        QCOMPARE(script.startOf(last), 188 + 64 + 300);
    }

    void queuesTakeTurnsAtTheDmaEngines()
    {
        Script script;
        script.load(Engine::Sync, 1000);
        const StepId second = script.load(Engine::Sync, 1000);
        script.fill(Engine::GpSimd, 500);
        const StepId other = script.load(Engine::GpSimd, 64);
        QCOMPARE(script.startOf(other), 100 + 1000);
        QCOMPARE(script.startOf(second), 100 + 1000 + 64);
        QCOMPARE(script.run().hbmBytes, Bytes((1000 + 1000 + 64) * 128 * 4));
    }

    void aTriggerHoldsItsEngineAndTransfersKeepTheirSpacing()
    {
        Script script;
        script.target.dmaSpacing = Cycles(200);
        script.load(Engine::GpSimd, 64, {}, {a});
        const StepId second = script.load(Engine::GpSimd, 64, {}, {a});
        const StepId third = script.load(Engine::GpSimd, 64, {}, {a});
        const StepId fill = script.fill(Engine::GpSimd, 50);
        QCOMPARE(script.startOf(second), 100 + 64);
        QCOMPARE(script.startOf(third), 100 + 2 * 200);
        QCOMPARE(script.startOf(fill), 3 * 10);
    }

    void enginesThatSharePortsTakeTurns()
    {
        Script script;
        script.target.enginesSharePorts = true;
        script.fill(Engine::Vector, 50);
        script.fill(Engine::GpSimd, 70);
        QCOMPARE(script.run().end, Cycles(50 + 70));
    }

    void theCriticalPathFollowsTheLastWait()
    {
        Script script;
        const StepId slow = script.fill(Engine::GpSimd, 900, {}, {a});
        script.load(Engine::Sync, 64, {}, {b});
        const StepId last = script.fill(Engine::Vector, 50, {{a, 1}, {b, 1}});
        std::vector<std::pair<StepId, Cycles>> path;
        script.run().walkCriticalPath([&](StepId step, Cycles part) { path.emplace_back(step, part); });
        QVERIFY(path == (std::vector{std::pair(last, Cycles(50)), std::pair(slow, Cycles(900))}));
    }

    void aWaitThatNeverEndsIsNamed()
    {
        Script circle;
        circle.fill(Engine::Vector, 50, {{a, 1}}, {b});
        circle.fill(Engine::GpSimd, 50, {{b, 1}}, {a});
        VERIFY_CONTAINS(test::messageOf([&] { circle.run(); }), "while the engines wait for each other");

        // Vector is stuck too, but only through GpSimd.
        Script hopeless;
        hopeless.fill(Engine::Vector, 50, {{a, 1}}, {b});
        hopeless.fill(Engine::GpSimd, 50, {{b, 2}}, {a});
        VERIFY_CONTAINS(test::messageOf([&] { hopeless.run(); }), "the GpSimd engine, at I-1: its wait never ends");
    }
};

QTEST_APPLESS_MAIN(ExecuteTest)
#include "tst_execute.moc"
