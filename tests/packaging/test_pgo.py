"""The logic of `./run pgo`, on a stand-in for the project that compiles in a second."""
import hashlib
import json
import os
import shutil
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path

from installed_machine import PACKAGING, PARTS, QEMU, needs_machine

SCRIPT = PACKAGING / "pgo" / "pgo.py"
GATHER = "resources/packaging/pgo/training/gather.py"

STAND_IN = {
    "CMakeLists.txt": """
        cmake_minimum_required(VERSION 3.25)
        set(CMAKE_CXX_COMPILER_FORCED ON) # Skips slow probes.
        project(stand_in CXX)
        set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
        add_subdirectory(core)
        add_executable(pga app/main.cpp)
        target_link_libraries(pga core)
        add_custom_target(product DEPENDS pga)
        install(TARGETS pga)
        set(CPACK_GENERATOR DEB)
        set(CPACK_PACKAGE_CONTACT nobody)
        include(CPack)""",
    "core/CMakeLists.txt": "add_library(core STATIC split/split.cpp fuse/fuse.cpp)",
    "core/split/split.cpp": """
        static int step(int n) { return n % 2 ? 3 * n + 1 : n / 2; }
        const char* where() { return __FILE__; }
        int split(int n) { int steps = 0; for (; n > 1; n = step(n)) ++steps; return steps; }""",
    "core/fuse/fuse.cpp": "int fuse(int n) { return n > 3 ? n : -n; }",
    # In place of threads, whose turns might agree by chance, its work depends on its process number. Its loop is some
    # million instructions, so line 10 is reached at 128 ns for each, and not at 1.
    "app/main.cpp": """
        #include <time.h>
        #include <unistd.h>
        int split(int), fuse(int);
        int main(int argc, char**) {
            const clock_t start = clock();
            for (int n = 0; n < 2000; ++n) split(27);
            for (int n = getpid(); n > 0; --n) split(2);
            if (clock() - start > CLOCKS_PER_SEC / 20)
                split(3);
            return argc > 99 ? fuse(argc) : 0;
        }""",
    GATHER: """
import pathlib, sys
script = pathlib.Path(sys.argv[1], "train.sh")
script.write_text("#!/bin/sh\\n./pga\\n")
script.chmod(0o755)""",
}


@needs_machine
class Pgo(unittest.TestCase):
    source: Path
    checked: subprocess.CompletedProcess[str]

    @classmethod
    def setUpClass(cls) -> None:
        scratch = tempfile.TemporaryDirectory()
        cls.addClassCleanup(scratch.cleanup)
        cls.source = Path(scratch.name)
        for name, text in STAND_IN.items():
            (cls.source / name).parent.mkdir(parents=True, exist_ok=True)
            (cls.source / name).write_text(text + "\n")
        cls.checked = cls.pgo("--check")

    @classmethod
    def pgo(cls, *arguments: str, flags: str = "") -> subprocess.CompletedProcess[str]:
        return subprocess.run([sys.executable, SCRIPT, "--source", cls.source, *arguments], capture_output=True,
                              text=True, check=False, env=os.environ | {"CXX": "g++", "CXXFLAGS": flags})

    def assert_refused(self, result: subprocess.CompletedProcess[str], cause: str) -> None:
        self.assertEqual(result.returncode, 2, result.stderr)
        self.assertIn(cause, result.stderr)

    def change(self, name: str, content: bytes) -> None:
        """Until the end of the test."""
        file = self.source / name
        self.addCleanup(file.write_bytes, file.read_bytes())
        file.write_bytes(content)

    def test_two_folders_agree_and_the_control_does_not(self) -> None:
        self.assertEqual(self.checked.returncode, 0, self.checked.stdout + self.checked.stderr)
        for line in ("profiles are identical", "binaries are identical", "packages are identical", "threads differ"):
            self.assertIn(line, self.checked.stdout)

    def test_reports_the_stage_that_training_missed(self) -> None:
        self.assertIn("stage fuse: NEVER REACHED", self.checked.stdout)
        self.assertRegex(self.checked.stdout, r"stage split: \d+%")

    def test_the_profile_reaches_the_compiler(self) -> None:
        # GCC sorts functions into hot and cold sections only when it has their counts.
        built = self.source / "build/pgo/optimised/core/libcore.a"
        self.assertRegex(built.read_bytes(), rb"\.text\.(hot|unlikely)")

    def test_the_manifest_names_what_went_in(self) -> None:
        machine, = json.loads((self.source / "build/pgo/profile/manifest.json").read_text())["machines"]
        hashes = [machine["qemu"], machine["kernel"], *machine["files"].values()]
        for file in (QEMU, PARTS / "vmlinuz", self.source / "build/pgo/instrumented/bin/pga"):
            self.assertIn(hashlib.sha256(Path(file).read_bytes()).hexdigest(), hashes)

    def test_schedules_are_compared_and_the_package_takes_their_sum(self) -> None:
        profile = self.source / "build/pgo/profile"
        shutil.copytree(profile, f"{profile}.kept")
        self.addCleanup(shutil.move, f"{profile}.kept", profile)
        self.addCleanup(shutil.rmtree, profile)
        trained = self.pgo("train", "--schedule", "0", "--schedule", "7")
        self.assertRegex(trained.stdout, r"schedule 0 reaches \d+ lines, and misses 1 .*\n +app/main.cpp: 10\n")
        self.assertRegex(trained.stdout, r"schedule 7 reaches \d+ lines, and misses 0 ")
        dump = subprocess.check_output(["gcov-dump", next(profile.rglob("*.gcda"))], text=True)
        self.assertIn("runs=2", dump)
        manifest = (profile / "manifest.json").read_text()
        self.assertIn("package ", self.pgo("package").stdout)
        self.assertEqual((profile / "manifest.json").read_text(), manifest)

    def test_refuses_another_seed_schedule_or_flags(self) -> None:
        self.assert_refused(self.pgo("build", "--schedule", "3"), "schedules: made with '0', but now '3'")
        self.assert_refused(self.pgo("build", "--seed", "2"), "seed: made with '1', but now '2'")
        self.assert_refused(self.pgo("build", flags="-funroll-loops"), "flags: ")

    def test_refuses_another_compiler(self) -> None:
        name = "build/pgo/profile/manifest.json"
        manifest = json.loads((self.source / name).read_text())
        self.change(name, json.dumps(manifest | {"compiler": "4.9"}).encode())
        self.assert_refused(self.pgo("build"), "compiler: made with '4.9'")

    def test_refuses_changed_inputs(self) -> None:
        self.change(GATHER, b"")
        self.assert_refused(self.pgo("build"), "inputs: ")

    def test_refuses_changed_sources(self) -> None:
        self.change("core/fuse/fuse.cpp", b"int fuse(int) { return 0; }\n")
        self.assert_refused(self.pgo("train"), "sources: ")
        self.assert_refused(self.pgo("build"), "sources: ")

    def test_refuses_a_damaged_profile(self) -> None:
        self.change(str(next((self.source / "build/pgo/profile").rglob("*.gcda"))), b"")
        self.assert_refused(self.pgo("build"), "counters: ")
        self.change("build/pgo/profile/manifest.json", b"{")
        self.assert_refused(self.pgo("build"), "missing or damaged")


if __name__ == "__main__":
    unittest.main()
