"""A compiler's warning stops `./run test`, and no other build."""
import os
import shutil
import subprocess
import tempfile
import unittest
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
CLEAN = "int f() { return 0; }\n"
WARNED = "int f() { int idle; return 0; }\n"


class Warnings(unittest.TestCase):
    """Uses the project's own script, presets and top CMake file, around an engine of one function."""

    def setUp(self):
        self.root = Path(self.enterContext(tempfile.TemporaryDirectory()))
        for folder in (".ci", "app", "core", "resources/packaging", "tests", "ui", "tools"):
            (self.root / folder).mkdir(parents=True)
            (self.root / folder / "CMakeLists.txt").touch()
        for name in ("run", "CMakeLists.txt", "CMakePresets.json", ".ci/keep_warnings.sh"):
            shutil.copy(ROOT / name, self.root / name)
        (self.root / "tests/CMakeLists.txt").write_text("add_test(NAME passes COMMAND true)")
        # With this answer, the script finds nothing to install.
        (self.root / "tools/dpkg-query").write_text("#!/bin/sh\necho installed\n")
        (self.root / "tools/dpkg-query").chmod(0o755)

    def write(self, code, name="f.cpp"):
        (self.root / "core" / name).write_text(code)
        (self.root / "core/CMakeLists.txt").write_text(f"add_library(product STATIC {name})")

    def run_script(self, command):
        path = f"{self.root / 'tools'}:{os.environ['PATH']}"
        return subprocess.run([self.root / "run", command], env=os.environ | {"PATH": path}, text=True,
                              stdout=subprocess.PIPE, stderr=subprocess.STDOUT)

    def test_a_warning_fails_only_the_tests_which_compile_nothing_again(self):
        self.write(WARNED)
        built = self.run_script("build")
        self.assertEqual(built.returncode, 0, built.stdout)
        tested = self.run_script("test")
        self.assertNotEqual(tested.returncode, 0)
        self.assertIn("idle", tested.stdout)
        self.assertNotIn("Building", tested.stdout)

    def test_a_warning_goes_with_its_cause(self):
        for name in ("f.cpp", "other.cpp"):
            self.write(WARNED)
            self.assertNotEqual(self.run_script("test").returncode, 0)
            self.write(CLEAN, name)
            tested = self.run_script("test")
            self.assertEqual(tested.returncode, 0, tested.stdout)

    def test_an_error_stops_every_build(self):
        self.write("int f() { int idle; return undeclared; }\n")
        built = self.run_script("build")
        self.assertNotEqual(built.returncode, 0)
        self.assertIn("undeclared", built.stdout)


if __name__ == "__main__":
    unittest.main()
