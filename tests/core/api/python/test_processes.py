"""Threads, Ctrl-C, pickles and a cluster."""
import os
import pickle
import signal
import subprocess
import sys
import threading
import time
import unittest
from pathlib import Path

import pga
from distributed import Client, LocalCluster
from support import SHAPES, InExamples

# It says which process it runs in, and then waits to be let go.
WAITING = """import os, time
import nki
@nki.jit
def waits():
    with open("new", "w") as file:
        file.write(str(os.getpid()))
    os.rename("new", "started")
    while not os.path.exists("go"):
        time.sleep(0.01)
    raise ValueError("it was let go")
"""


def started_kernel():
    deadline = time.monotonic() + 60
    while not os.path.exists("started") and time.monotonic() < deadline:
        time.sleep(0.01)
    return Path("/proc", Path("started").read_text())


class Waiting(InExamples):
    def setUp(self):
        super().setUp()
        Path("waits.py").write_text(WAITING)

    def test_other_threads_run_during_a_call(self):
        threading.Thread(target=lambda: (started_kernel(), Path("go").touch())).start()
        self.assertIn("it was let go", self.refusal(pga.profile, "waits.py").cause)

    def test_ctrl_c_stops_each_function_and_its_kernel(self):
        for name in ("sweep", "profile", "inspect", "report"):
            code = (f"import pga, signal\nsignal.signal(signal.SIGINT, signal.default_int_handler)\n"
                    f"try: pga.{name}('waits.py')\nexcept KeyboardInterrupt: print(len(pga.sweep('mlp.hlo')['cells']))")
            with self.subTest(name), subprocess.Popen([sys.executable, "-c", code], stdout=subprocess.PIPE) as python:
                kernel = started_kernel()
                python.send_signal(signal.SIGINT)
                self.assertEqual(python.communicate(timeout=60)[0], b"64\n")
                self.assertFalse(kernel.exists())
            os.remove("started")

    def test_python_can_end_while_a_daemon_thread_sweeps(self):
        code = ("import pga, sys, threading\n"
                "threading.Thread(target=pga.sweep, args=['waits.py'], daemon=True).start()\nsys.stdin.read()")
        with subprocess.Popen([sys.executable, "-c", code], stdin=subprocess.PIPE, stderr=subprocess.PIPE) as python:
            kernel = started_kernel()
            self.assertEqual((python.communicate(timeout=60)[1], python.returncode), (b"", 0))
        self.assertFalse(kernel.exists())

    def test_progress_comes_on_the_callers_thread_and_may_stop_a_suite(self):
        seen = []
        pga.sweep("mlp.hlo", progress=lambda *counts: seen.append((*counts, threading.get_ident())))
        self.assertEqual(seen[-1], (64, 64, threading.get_ident()))
        with self.assertRaises(ZeroDivisionError):
            pga.suite(["mlp.hlo", "attention.hlo"], vary={"schedule": range(500)}, records="kept", jobs=1,
                      progress=lambda done, total: 1 / 0)
        self.assertIn(len(list(Path("kept").glob("*.json"))), range(1, 1000))


class Sending(InExamples):
    def test_settings_results_and_errors_come_through_a_pickle(self):
        def sent(value):
            return pickle.loads(pickle.dumps(value))

        settings = pga.Settings(levels=[2560], target="trn2")
        self.assertEqual(sent(settings), settings)
        for result in (pga.sweep("mlp.hlo", sent(settings), record=True), pga.profile("mlp.hlo"),
                       pga.inspect("mlp.hlo", settings), pga.suite("mlp.hlo", settings),
                       pga.report("mlp.hlo", settings)):
            again = sent(result)
            self.assertEqual((type(again), again, str(again), again._repr_html_()),
                             (type(result), result, str(result), result._repr_html_()))
        error = self.refusal(pga.sweep, b"HloModule m\nENTRY {")
        self.assertEqual((str(sent(error)), vars(sent(error))), (str(error), vars(error)))
        self.assertIn("line 2", sent(error).place)

    def test_a_suite_on_a_cluster_has_the_cells_of_one_machine(self):
        names = ["attention.hlo", "conv_stack.hlo", "denoiser.hlo", "mlp.hlo"]
        held = [pga.Input(Path(name).read_bytes(), name) for name in names]
        settings = pga.Settings(target="trn2")
        with LocalCluster(host="127.0.0.1", n_workers=2, threads_per_worker=1, dashboard_address="127.0.0.1:0",
                          worker_dashboard_address="127.0.0.1:0") as cluster, Client(cluster) as client:
            self.assertNotIn(os.getpid(), client.run(os.getpid).values())
            spread = pga.suite(client.gather(client.map(pga.sweep, held, [settings] * 4, record=True, jobs=1)))
            kernel = client.submit(pga.profile, os.path.abspath("matmul.py"), pga.Settings(SHAPES)).result()
            error = self.refusal(client.submit(pga.sweep, "absent.hlo").result)
        alone = pga.suite(names, settings)
        self.assertGreater(len({cell["geometric_mean"] for cell in alone["cells"]}), 1)
        for key in ("cells", "best", "advice", "modules"):
            self.assertEqual(spread[key], alone[key])
        self.assertEqual(kernel["module"]["macs"], 1024 * 1024 * 512)
        self.assertEqual((error.file, error.kind), ("absent.hlo", "unreadable"))


if __name__ == "__main__":
    unittest.main()
