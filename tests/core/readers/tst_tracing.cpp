#include "core/base/support/stop.h"
#include "core/readers/nki/kernel.h"
#include "tests/support/errors.h"
#include "tests/support/program.h"

#include <thread>

using namespace pga;

/// How the child process ends. tst_kernels has what it records.
class TracingTest : public QObject {
    Q_OBJECT

private slots:
    void aKernelPastALimitIsRefusedAtItsLine()
    {
        const auto refusalOf = [&](const std::string& body, const nki::Call& call) {
            const std::optional<Error> error = test::errorOf([&] { run(body, call); });
            return error && error->kind() == ErrorKind::TooLarge ? std::string(error->what()) : "another ending";
        };
        VERIFY_CONTAINS(refusalOf("while True: pass", {.limits = {.seconds = 1}}),
                        "line 3: the kernel is past the limit of 1 s");
        VERIFY_CONTAINS(refusalOf("sum(range(10 ** 15))", {.limits = {.seconds = 1}}), "limit on time");
        VERIFY_CONTAINS(refusalOf("bytearray(2 << 30)", {.limits = {.memory = Bytes(1 << 30)}}),
                        "line 3: the kernel is past the limit on memory");
        VERIFY_CONTAINS(refusalOf("while True: nl.rand((1, 1))", {.maxInstructions = 100}),
                        "line 3: the kernel has more than the limit of 100");
    }

    void aStopEndsTheTracerAndWhatItStarted()
    {
        std::stop_source stop;
        const std::jthread stopper([&](const std::stop_token& ended) {
            while (!ended.stop_requested() && !QFile::exists(m_folder.filePath("started")))
                std::this_thread::yield();
            stop.request_stop();
        });
        const std::string body =
            "child = subprocess.Popen(['sleep', '999']); open(__file__ + '.id', 'w').write(str(child.pid)); "
            "open(os.path.dirname(__file__) + '/started', 'w'); child.wait()";
        QVERIFY_THROWS_EXCEPTION(Stopped, run(body, {}, stop.get_token()));
        const std::string id = m_folder.read("kernel.py.id");
        QVERIFY(!id.empty());
        // What has ended has no program, even if nobody has reaped it yet.
        QTRY_VERIFY(!QFile::exists(QString::fromStdString("/proc/" + id + "/exe")));
    }

    void aTraceRunsTheTextsThatWereOutlined()
    {
        m_folder.write("helper.py", "COUNT = [2]\n");
        const nki::Kernel kernel = outlineOf("import helper; [nl.rand((1, 1)) for _ in range(helper.COUNT[0])]");
        m_folder.write("helper.py", "COUNT = [3]\n");
        QCOMPARE(nki::trace(kernel, {"kernel"}, loadTarget("trn1")).module.instructions.size(), 2);
    }

    void anAnswerThatTheKernelHasWrittenToIsRefused()
    {
        for (const char* bytes : {"b'{}\\n'", "b'x'", R"(b'{"tensor_words": 0}\n')"})
            QVERIFY(test::errorOf([&] { run(std::string("os.write(3, ") + bytes + ")", {}); }).has_value());
    }

private:
    nki::Kernel outlineOf(const std::string& body) const
    {
        return nki::outline({"import os, subprocess, nki.language as nl\ndef kernel():\n    " + body + "\n"},
                            m_folder.filePath("kernel.py").toStdString(), {});
    }

    void run(const std::string& body, nki::Call call, const std::stop_token& stop = {}) const
    {
        call.function = "kernel";
        nki::trace(outlineOf(body), call, loadTarget("trn1"), stop);
    }

    test::Workspace m_folder;
};

QTEST_GUILESS_MAIN(TracingTest)
#include "tst_tracing.moc"
