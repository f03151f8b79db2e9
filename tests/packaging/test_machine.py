"""`./run machine`, on small programs that tell what they saw."""
import os
import signal
import subprocess
import sys
import tempfile
import unittest
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from installed_machine import PACKAGING, needs_machine

# Four threads share 40 jobs. Each job lasts about as long as a thread's turn.
WITNESS = r"""
#include <atomic>
#include <cstdio>
#include <ctime>
#include <sys/random.h>
#include <thread>
int main() {
    std::atomic<int> next = 0;
    char takers[41] = {};
    {
        std::jthread threads[4];
        for (int id = 0; id < 4; ++id)
            threads[id] = std::jthread([&, id] {
                for (int job; (job = next++) < 40; takers[job] = 'a' + id)
                    for (volatile int step = 0; step < 300000;) step = step + 1;
            });
    }
    unsigned long random = 0;
    timespec now;
    clock_gettime(CLOCK_REALTIME, &now);
    getrandom(&random, sizeof random, 0);
    std::printf("takers %s\nrandom %lx\nseconds %ld\nnanoseconds %ld\naddress %p\n", takers, random, now.tv_sec,
                now.tv_nsec, &now);
}
"""

# Uses each way in and out, and then fails.
ERRAND = r"""#!/bin/sh
cat "$1" "${2#--also=}" unnamed/deep/file - >out/joined
cat /bin/sh >'out/a copy'
printf '%s\r\n\377' "$3 $GREETING"
echo "nets: $(ls /sys/class/net); disks: $(ls /sys/block); $HOST_ONLY" >&2
exit 3
"""


class Machine(unittest.TestCase):
    def setUp(self):
        scratch = tempfile.TemporaryDirectory()
        self.addCleanup(scratch.cleanup)
        self.folder = Path(scratch.name)

    def write(self, name, text, mode=0o644):
        file = self.folder / name
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_text(text)
        file.chmod(mode)

    def machine(self, *arguments, folder=".", given=b""):
        return subprocess.run([sys.executable, "-B", PACKAGING / "machine" / "machine.py", *arguments], input=given,
                              cwd=self.folder / folder, capture_output=True, env=os.environ | {"HOST_ONLY": "leaked"})

    def witness(self, folder, *options):
        (self.folder / folder).mkdir(parents=True)
        subprocess.run(["g++", "-std=c++20", "-xc++", "-", "-o", "witness"], input=WITNESS, text=True, check=True,
                       cwd=self.folder / folder)
        result = self.machine(*options, "./witness", folder=folder)
        self.assertEqual(result.returncode, 0, result.stderr)
        return dict(line.split() for line in result.stdout.decode().splitlines())

    def assert_refused(self, cause, *arguments):
        result = self.machine(*arguments)
        self.assertEqual(result.returncode, 125, result.stderr)
        self.assertIn(cause, result.stderr.decode())

    @needs_machine
    def test_a_run_follows_from_its_settings_alone(self):
        runs = [("one",), ("another/folder",), ("seed", "--seed=2", "--epoch=2001-09-09T01:46:40"),
                ("schedule", "--schedule=3")]
        with ThreadPoolExecutor(2) as pool:
            first, again, reseeded, rescheduled = pool.map(lambda run: self.witness(*run), runs)
        self.assertEqual(first, again)
        self.assertEqual(set(first["takers"]), set("abcd"))
        self.assertNotEqual(first["random"], reseeded["random"])
        self.assertNotEqual(first["address"], reseeded["address"])
        self.assertAlmostEqual(int(reseeded["seconds"]), 10 ** 9, delta=5)
        self.assertNotEqual(first["takers"], rescheduled["takers"])

    @needs_machine
    def test_files_output_and_status_go_in_and_come_out(self):
        for name, text in {"above": "1", "here/it's é": "2", "here/unnamed/deep/file": "3"}.items():
            self.write(name, text)
        self.write("here/errand", ERRAND, 0o755)
        result = self.machine("--with=unnamed", "--fetch=out/", "--fetch=absent", "--stdin=-", "--env=GREETING=hello",
                              "./errand", "../above", "--also=it's é", "$(x) *", folder="here", given=b"4")
        self.assertEqual(result.returncode, 3)
        self.assertEqual(result.stdout, b"$(x) * hello\r\n\xff")
        self.assertEqual(result.stderr, b"nets: lo; disks: ; \nmachine: the program did not write absent\n")
        self.assertEqual((self.folder / "here/out/joined").read_text(), "1234")
        self.assertEqual((self.folder / "here/out/a copy").read_bytes(), Path("/bin/sh").read_bytes())

    @needs_machine
    def test_an_earlier_result_stays_out_and_is_kept_if_no_new_one_comes(self):
        self.write("result", "earlier")
        self.assert_refused("did not write result", "--fetch=result", "sh", "-c", 'test ! -e "$0"', "result")
        self.assertEqual((self.folder / "result").read_text(), "earlier")

    @needs_machine
    def test_says_when_memory_ran_out(self):
        result = self.machine("--memory=256", "dd", "if=/dev/zero", "of=/dev/null", "bs=200M", "count=1")
        self.assertEqual(result.returncode, 128 + signal.SIGKILL)
        self.assertIn(b"256 MiB were too little", result.stderr)

    @needs_machine
    def test_stops_a_hang(self):
        result = self.machine("--timeout=2", "sh", "-c", "while :; do :; done")
        self.assertEqual(result.returncode, 124)
        self.assertIn(b"had not ended after 2 s", result.stderr)

    @needs_machine
    def test_refuses_what_it_cannot_bring(self):
        self.write("plain", "")
        with (self.folder / "large").open("wb") as file:
            file.truncate(65 << 20)
        self.assert_refused("no-such-thing: no such file or program", "no-such-thing")
        self.assert_refused("./plain: not an executable file", "./plain")
        self.assert_refused("absent: no such file", "--with=absent", "true")
        self.assert_refused("/proc/uptime: the machine and the host", "--fetch=/proc/uptime", "true")
        self.assert_refused("large: with this file", "--memory=256", "cat", "large")

    @needs_machine
    def test_says_why_it_did_not_start(self):
        for part in ("vmlinuz", "busybox"):
            self.write(f"parts/{part}", "damaged")
        self.assert_refused("stopped without a result\nqemu", "--parts=parts", "true")

    def test_refuses_bad_settings(self):
        self.assert_refused("name a program")
        self.assert_refused("from 0 to 7", "--schedule=8", "true")
        self.assert_refused("not a time", "--epoch=1969-12-31", "true")
        self.assert_refused("not a time", "--epoch=2070-01-01", "true")
        self.assert_refused("not NAME=VALUE", "--env=NAME", "true")


if __name__ == "__main__":
    unittest.main()
