"""Simulates tensor programs for AWS Trainium.

    result = pga.sweep("model.onnx", target="trn2", rows={"batch": [1, 8, 32]})
    pandas.DataFrame(result.rows())

Each function does what the `pga` command of its name does, and its result has the keys that `--json` prints.
"""
from ._engine import version as __version__
from .errors import Error, InputWarning
from .inputs import Input
from .nki_stand_in import provide_nki
from .results import Inspection, Profile, Report, Result, Suite, Sweep
from .settings import Settings, setting_table
from .uses import inspect, profile, report, suite, sweep

__all__ = ["Error", "Input", "InputWarning", "Inspection", "Profile", "Report", "Result", "Settings", "Suite", "Sweep",
           "__version__", "inspect", "profile", "provide_nki", "report", "setting_table", "suite", "sweep"]
