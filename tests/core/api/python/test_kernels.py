"""NKI functions as inputs: from a module, from a notebook's cells and from a script."""
import importlib
import os
import pickle
import subprocess
import sys
import textwrap
import unittest
from pathlib import Path
from unittest import mock

import numpy
import pga
from IPython.core.interactiveshell import InteractiveShell
from support import SHAPE_FLAGS, SHAPES, InExamples, printed_json
from traitlets.config import Config

pga.provide_nki()

IMPORTS = "import nki\nimport nki.language as nl"
# It moves 128 rows of WIDE float32s in, and as many out.
COPY = """
@nki.jit
def copy(x):
    out = nl.ndarray((128, WIDE), dtype=x.dtype, buffer=nl.shared_hbm)
    nl.store(out, nl.load(x[:, :WIDE]))
    return out"""
X = "f32[128,4096]"


def widths_in(result):
    return [cell["hbm_bytes"] // (2 * 128 * 4) for cell in result.get("cells", [result])]


class FromAModule(InExamples):
    def setUp(self):
        super().setUp()
        self.enterContext(mock.patch.object(sys, "path", [os.getcwd(), *sys.path]))
        self.addCleanup(sys.modules.pop, "matmul")
        self.matmul = importlib.import_module("matmul").matmul

    def test_it_gives_what_its_file_does_and_arrays_give_their_shapes(self):
        arrays = {"lhsT": numpy.empty((1024, 256), numpy.float16), "rhs": numpy.empty((1024, 512), numpy.float16)}
        result = pga.inspect(self.matmul, remedies=False, TILES_K=numpy.int64(4), **arrays)
        self.assertEqual(result, printed_json("inspect matmul.py --no-remedies --arg TILES_K=4 "
                                              "--arg lhsT=float16[1024,256] --arg rhs=float16[1024,512]"))

    def test_its_record_is_one_that_the_command_checks(self):
        pga.sweep(self.matmul, rows="TILES_M=1,2", record=True, **SHAPES).save("run.json")
        self.assertEqual(printed_json("check run.json matmul.py")["differences"], [])
        self.assertEqual(pga.report("run.json")["headline"],
                         printed_json(f"sweep matmul.py {SHAPE_FLAGS} --rows TILES_M=1,2")["headline"])

    def test_a_suite_finds_one_tile_size_for_several_shapes(self):
        settings = pga.Settings(lhsT="bf16[1024,M]", rhs="bf16[1024,512]", rows={"TILES_M": [1, 2, 4]})
        suite = pga.suite(self.matmul, settings, vary={"M": [256, 1024]})
        self.assertEqual([module["name"] for module in suite["modules"]], ["matmul (M=256)", "matmul (M=1024)"])
        # Four tiles of 128 do not divide 256.
        self.assertEqual([row["worst"] is None for row in suite.rows()], [False, False, True])
        alone = pga.sweep(self.matmul, settings, M=1024)
        self.assertEqual(suite["modules"][1]["best"]["cycles"], alone["best"]["cycles"])


class FromANotebook(InExamples):
    def cells(self, *cells):
        shell = InteractiveShell(config=Config({"HistoryManager": {"enabled": False}}), ipython_dir=os.getcwd())
        self.addCleanup(sys.modules.__setitem__, "__main__", sys.modules["__main__"])
        for cell in cells:
            shell.run_cell(textwrap.dedent(cell).strip(), store_history=True).raise_error()
        return shell.user_ns

    def test_a_constant_follows_those_that_it_is_made_from(self):
        names = self.cells(IMPORTS, "TILE = 16", "TILE, OTHER = 32, 1\nWIDE = max(4 * TILE, 8)", COPY)
        self.assertEqual(widths_in(pga.sweep(names["copy"], x=X, rows={"TILE": [32, 64]})), [128, 256])

    def test_a_constant_has_the_value_that_it_has_now(self):
        for cells, wanted in [(["TILE = 32; WIDE = 4 * TILE", "TILE = 64"], 128),
                              (["WIDE = 8", "for WIDE in (16, 24): pass"], 24), (["WIDE = 8", "WIDE = WIDE * 5"], 40)]:
            self.assertEqual(widths_in(pga.profile(self.cells(IMPORTS, COPY, *cells)["copy"], x=X)), [wanted])

    def test_nothing_else_of_the_notebook_runs_again(self):
        names = self.cells(IMPORTS, """
            def counted():
                with open("runs", "a") as runs:
                    return 47 + runs.write(".")
            out = open("runs", "a")
            WIDE = counted()
            out.close()""", COPY)
        self.assertEqual(widths_in(pga.profile(names["copy"], x=X)), [48])
        self.assertEqual(Path("runs").read_text(), ".")

    def test_helpers_classes_and_files_beside_it_come_along(self):
        Path("sizes_beside.py").write_text("def doubled(n):\n    return 2 * n\n")
        self.enterContext(mock.patch.object(sys, "path", ["", *sys.path]))
        names = self.cells("from nki.language import *\nimport dataclasses, enum, sizes_beside", """
            @dataclasses.dataclass
            class Shape:
                width: int
            class Mode(enum.Enum):
                HALF = 1
            def moved(x, width):
                out = ndarray((128, width), dtype=x.dtype, buffer=shared_hbm)
                store(out, load(x[:, :width]))
                return out
            move = moved""", """
            def factory(extra):
                def kernel(x, shape, mode):
                    return move(x, sizes_beside.doubled(shape.width) + extra + mode.value)
                return kernel
            made = factory(3)""")
        sent = pickle.loads(pickle.dumps(pga.Input(names["made"])))
        self.assertEqual(widths_in(pga.profile(sent, x=X, shape=names["Shape"](10), mode=names["Mode"].HALF)), [24])

    def test_findings_and_errors_have_the_lines_of_its_cell(self):
        names = self.cells(IMPORTS, "WIDE = 64", COPY)
        self.assertIn("line 4", [row["name"] for row in pga.inspect(names["copy"], x=X, remedies=False).rows()])
        error = self.refusal(pga.profile, self.cells(IMPORTS, COPY)["copy"], x=X)
        self.assertEqual((error.file, error.place), ("copy", "line 3"))
        self.assertIn("WIDE", error.cause)

    def test_a_kernel_of_aws_is_opened_for_its_function_and_its_grid(self):
        names = self.cells("import neuronxcc.nki.language as nl", """
            class GenericKernel:
                def __init__(self, func, grid):
                    self.func, self.grid = func, grid
                def __call__(self): ...
            def rows(x):
                out = nl.ndarray(x.shape, dtype=x.dtype, buffer=nl.shared_hbm)
                own = nl.ds(nl.program_id(0) * 16, 16)
                nl.store(out[:, own], nl.load(x[:, own]))
                return out""")
        self.assertEqual(widths_in(pga.profile(names["GenericKernel"](names["rows"], (3,)), x=X)), [48])

    def test_what_cannot_be_taken_along_is_named(self):
        for cells, named in [(["WIDE = object()", COPY], "uses WIDE"), (["copy = lambda x: nl.load(x)"], "lambda"),
                             (["def copy(x): return x"], "no kernel")]:
            with self.assertRaisesRegex(TypeError, named):
                pga.profile(self.cells(IMPORTS, *cells)["copy"], x=X)


class FromAScript(InExamples):
    def test_the_script_does_not_run_again(self):
        Path("tune.py").write_text(f"import pga\npga.provide_nki()\n{IMPORTS}\nopen('runs', 'a').write('.')\n{COPY}\n"
                                   f"for WIDE in (8, 16):\n    print(pga.profile(copy, x='{X}')['hbm_bytes'])\n")
        self.assertEqual(subprocess.check_output([sys.executable, "tune.py"], text=True).split(), ["8192", "16384"])
        self.assertEqual(Path("runs").read_text(), ".")


if __name__ == "__main__":
    unittest.main()
