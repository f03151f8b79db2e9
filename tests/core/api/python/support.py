"""What the tests of the Python module share."""
import contextlib
import json
import os
import shutil
import subprocess
import tempfile
import unittest
import warnings
from pathlib import Path

import pga

ROOT = Path(__file__).resolve().parents[4]
SHAPES = {"lhsT": "bf16[1024,1024]", "rhs": "bf16[1024,512]"}
SHAPE_FLAGS = "--arg lhsT=bf16[1024,1024] --arg rhs=bf16[1024,512]"


def printed(command):
    return subprocess.run([os.environ["PGA_PROGRAM"], *command.split()], capture_output=True, text=True).stdout


def printed_json(command):
    return json.loads(printed(f"{command} --json"))


class InExamples(unittest.TestCase):
    """Each test runs in a copy of the examples, with a model that has a dimension."""

    def setUp(self):
        folder = Path(self.enterContext(tempfile.TemporaryDirectory()), "examples")
        shutil.copytree(ROOT / "resources/examples", folder)
        shutil.copy(ROOT / "tests/release/1bbd328/rows.mlir", folder)
        self.enterContext(contextlib.chdir(folder))
        self.enterContext(warnings.catch_warnings())
        warnings.simplefilter("ignore", pga.InputWarning)

    def refusal(self, function, *given, **named):
        with self.assertRaises(pga.Error) as raised:
            function(*given, **named)
        return raised.exception
