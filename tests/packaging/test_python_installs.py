"""test_python_installs.py BUILD: the module works outside the checkout, as CMake installs it and as pip does."""
import os
import shutil
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
BUILD = sys.argv[1]
USE = """import pga
pga.provide_nki()
from matmul import matmul
kernel = pga.sweep(matmul, lhsT="bf16[1024,512]", rhs="bf16[1024,512]", rows={"TILES_M": [1, 4]})
print(pga.__file__, len(pga.sweep("mlp.hlo")["cells"]), kernel["module"]["macs"])"""


class Installs(unittest.TestCase):
    def setUp(self):
        self.folder = Path(self.enterContext(tempfile.TemporaryDirectory()))
        for name in ("matmul.py", "mlp.hlo"):
            shutil.copy(ROOT / "resources/examples" / name, self.folder)

    def output_of(self, *command, **variables):
        run = subprocess.run(command, cwd=self.folder, env=os.environ | variables, capture_output=True, text=True)
        self.assertEqual(run.returncode, 0, run.stdout + run.stderr)
        return run.stdout

    def assert_sweeps(self, python, **variables):
        file, cells, macs = self.output_of(python, "-c", USE, **variables).rsplit(maxsplit=2)
        self.assertTrue(Path(file).is_relative_to(self.folder), file)
        self.assertEqual((int(cells), int(macs)), (64, 1024 * 512 * 512))

    def test_the_files_of_the_debian_package(self):
        self.output_of("cmake", "--install", BUILD, "--prefix", "usr")
        self.assert_sweeps(sys.executable, PYTHONPATH=str(self.folder / "usr/lib/python3/dist-packages"))

    def test_pip_needs_no_index_and_no_qt(self):
        self.output_of(sys.executable, "-m", "venv", "--system-site-packages", "venv")
        (self.folder / "bare.cmake").write_text("set(CMAKE_DISABLE_FIND_PACKAGE_Qt6 ON)\n"
                                                "set(CMAKE_DISABLE_FIND_PACKAGE_CLI11 ON)\n")
        self.output_of("venv/bin/pip", "install", "--no-index", "--ignore-installed", ROOT,
                       CMAKE_TOOLCHAIN_FILE=str(self.folder / "bare.cmake"), PYTHONDONTWRITEBYTECODE="1")
        self.assert_sweeps("venv/bin/python")
        self.output_of("venv/bin/pip", "uninstall", "--yes", "pga-explorer")
        self.assertEqual(list(self.folder.glob("venv/lib/*/site-packages/pga*")), [])


if __name__ == "__main__":
    unittest.main(argv=sys.argv[:1])
