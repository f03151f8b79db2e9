"""Lets a kernel be defined on a machine that has none of AWS's packages."""
import importlib
import importlib.util
import sys

from . import _engine


def provide_nki() -> None:
    """Makes `import nki` and `import neuronxcc.nki` work, where they would not. It needs numpy.

    The stand-in computes nothing, so a kernel can be given to `pga`, but not called.
    """
    missing = [name for name in ("nki", "neuronxcc") if name not in sys.modules and not importlib.util.find_spec(name)]
    importlib.import_module("pga._tracer.recorder").recorder.sbuf_bytes = _engine.default_sbuf_bytes()
    importlib.import_module("pga._tracer.packages").install(missing)
