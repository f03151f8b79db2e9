"""The manual's examples and the type stubs, against the module."""
import ast
import os
import re
import subprocess
import sys
import tomllib
import unittest
from pathlib import Path

import pga
from pga import _engine
from support import ROOT, InExamples

MANUAL = (ROOT / "docs/python.md").read_text()


class Manual(InExamples):
    def test_its_examples_run_as_the_cells_of_a_notebook(self):
        cells = re.findall(r"^```python\n(.*?)^```", MANUAL, re.DOTALL | re.MULTILINE)
        self.assertGreaterEqual(len(cells), 4)
        code = ("import sys, IPython\nshell = IPython.InteractiveShell.instance()\n"
                "for cell in sys.argv[1:]: shell.run_cell(cell, store_history=True).raise_error()")
        run = subprocess.run([sys.executable, "-c", code, *cells], env=os.environ | {"IPYTHONDIR": os.getcwd()},
                             capture_output=True, text=True)
        self.assertEqual(run.returncode, 0, run.stdout + run.stderr)
        self.assertTrue(Path("mlp.html").exists())

    def test_it_names_the_packages_that_the_build_does(self):
        wanted = tomllib.loads((ROOT / "pyproject.toml").read_text())["tool"]["pga"]["debian-packages"].split()
        self.assertEqual(re.search(r"apt install (.*?)\npip", MANUAL, re.DOTALL)[1].replace("\\", "").split(), wanted)


class Stubs(InExamples):
    def test_they_have_the_names_and_the_parameters_of_the_compiled_module(self):
        # mypy's stubtest cannot see parameters in pybind11's functions, which state them in their first line of help.
        def compiled(owner):
            return {name: compiled(value) if isinstance(value, type) else callable(value) and [
                        each for each in re.findall(r"[(,] ?(\w+): ", value.__doc__.splitlines()[0]) if each != "self"]
                    for name, value in vars(owner).items() if not name.startswith("_") or name == "__init__"}

        def stubbed(node):
            found = {}
            for each in node.body:
                if isinstance(each, ast.FunctionDef):
                    found[each.name] = [argument.arg for argument in each.args.args if argument.arg != "self"]
                elif isinstance(each, ast.ClassDef) and not each.decorator_list:
                    found[each.name] = stubbed(each)
                elif isinstance(each, ast.AnnAssign):
                    found[each.target.id] = False
            return found

        stubs = ast.parse(Path(pga.__file__).with_name("_engine.pyi").read_text())
        self.assertEqual(stubbed(stubs), compiled(_engine))
        call = _engine.Call([], 1, b"", [])
        call.stop()
        ending, = (each for each in stubs.body if getattr(each, "name", "") == "Ending")
        self.assertEqual({each.target.id: ast.unparse(each.annotation).partition("[")[0] for each in ending.body},
                         {key: type(value).__name__ for key, value in call.ending().items()})

    def test_a_type_checker_sees_the_package(self):
        Path("user.py").write_text("import pga\ntext: str = pga.report('m', jobs=2).html\npga.sweep('m', jobs='2')\n")
        run = subprocess.run(["mypy", "--strict", f"--python-executable={sys.executable}", "user.py"],
                             capture_output=True, text=True)
        self.assertEqual(re.findall(r"^(\S+): error", run.stdout, re.MULTILINE), ["user.py:3"], run.stdout)


if __name__ == "__main__":
    unittest.main()
