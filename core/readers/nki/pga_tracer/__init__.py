"""A stand-in for `nki` and `neuronxcc.nki`, which runs a kernel and records its calls as BIR instructions.

It computes no values. One process answers one request, so the recorder is a module's variable. Start at `main.py`.
"""
from . import tensor  # noqa: F401  # A tensor's operators need the modules that need it, so it must come first.
