"""Answers one request: for the outline of a file, or for the trace of one of its functions.

The answer is a line of JSON. A trace's words follow it: those of the tensors, and then those of the instructions.
"""
from __future__ import annotations

import gc
import inspect
import json
import os
import random
import signal
import sys
import traceback
from typing import Any

import numpy as np

from . import launch, limits, loops, packages
from .arguments import Arguments
from .faults import BadArgument, BrokenRule, Lacking, PastLimit
from .outline import functions_in, keywords_of, outline_of
from .recorder import HBM, Kind, recorder
from .sources import Sources
from .tensor import Tensor

Answer = dict[str, Any]
REPLY = 3  # The descriptor to answer on. Standard output is the kernel's to print to.


def _mark_outputs(returned: Any) -> None:
    if isinstance(returned, Tensor):
        if returned.memory is not HBM:
            raise BrokenRule(f"the kernel returns {returned.name}, which is not in HBM")
        returned.storage.initialise()
        if returned.storage.kind == Kind.INTERNAL:
            returned.storage.become_output()
    elif isinstance(returned, (tuple, list, dict)):
        for each in returned.values() if isinstance(returned, dict) else returned:
            _mark_outputs(each)
    elif hasattr(returned, "__dataclass_fields__"):
        _mark_outputs(vars(returned))


def _trace(request: Answer, sources: Sources, arguments: Arguments) -> Answer:
    module = sources.load_main()
    arguments.learn_classes(sources.modules.values())
    function = functions_in(module)[request["function"]]
    inner = inspect.unwrap(function)
    call = inspect.signature(inner).bind_partial()
    call.arguments.update(arguments.values_of(call.signature.parameters, vars(module)))
    call.apply_defaults()
    keywords = [name for name in keywords_of(inner, sources) if name not in call.arguments]
    named = call.kwargs | arguments.values_of(keywords, vars(module))
    if loops.TRIPS in arguments.texts:
        loops.assumed[loops.TRIPS] = arguments.value_of(loops.TRIPS, vars(module))
    if request["launch_grid"]:
        arguments.texts["launch-grid"] = request["launch_grid"]
        function = launch.jit(function)[arguments.value_of("launch-grid", vars(module))]
    launch.current.is_allowed = True
    gc.freeze()
    _mark_outputs(function(*call.args, **named))
    recorder.settle()
    return {"operations": [[opcode, dict(attributes)] for opcode, *attributes in recorder.operations.numbers],
            "patterns": list(recorder.patterns.numbers), "immediates": list(recorder.immediates.numbers),
            "names": list(recorder.names.numbers), "sites": [site[:4] for site in recorder.sites],
            "warnings": list(recorder.warnings.items()), "tensor_words": len(recorder.tensors),
            "has_rolled_loops": loops.RolledLoop.is_used and not launch.current.skips_rewrites}


def _fault_of(failure: BaseException) -> Answer:
    """With the user's own frames alone. A helper that only asserts is blamed on its caller."""
    frames = [frame for frame in traceback.extract_tb(failure.__traceback__)
              if not frame.filename.startswith("<")]
    blamed = [(frame.filename, frame.lineno) for frame in frames if "assert" not in frame.name]
    if isinstance(failure, SyntaxError):
        blamed.append((str(failure.filename), failure.lineno))
    if recorder.fixed_site is not None:
        blamed.append(recorder.sites[recorder.fixed_site][:2])
    file, line = blamed[-1] if blamed else ("", 0)
    kind, cause = "error", f"{type(failure).__name__}: {getattr(failure, 'msg', failure)}"
    if isinstance(failure, AssertionError):
        kind, cause = "infeasible", f"an assertion fails: {str(failure) or frames[-1].line}"
    elif isinstance(failure, MemoryError):
        kind, cause = "limit", "the kernel is past the limit on memory"
    elif isinstance(failure, (BrokenRule, Lacking, BadArgument, PastLimit)):
        kinds = {BrokenRule: "infeasible", Lacking: "lacking", BadArgument: "argument", PastLimit: "limit"}
        kind, cause = kinds[type(failure)], str(failure)
    # Without their columns the frames get no carets, which would not line up in the window's font.
    plain = [traceback.FrameSummary(frame.filename, frame.lineno, frame.name, line=frame.line) for frame in frames]
    lines = ["Traceback (most recent call last):\n", *traceback.format_list(plain),
             *traceback.format_exception_only(type(failure), failure)]
    return {"kind": kind, "file": file, "line": line or 0, "cause": cause,
            "traceback": "".join(lines).splitlines() if kind == "error" else [],
            "dimensions": getattr(failure, "dimensions", [])}


def main(request: Answer) -> None:
    os.set_inheritable(REPLY, False)
    limits.impose(request["seconds"], request["memory_bytes"], REPLY)
    recorder.most_instructions = request["most_instructions"]
    recorder.generation, recorder.sbuf_bytes = request["generation"], request["sbuf_bytes"]
    packages.install()
    random.seed(0)
    np.random.seed(0)
    sys.argv = [request["main"]]
    sys.path[:0] = request["import_folders"]
    arguments = Arguments(request["arguments"], request["dimensions"])
    sources = Sources(request["main"], request["texts"], request["function"], dict(arguments.texts),
                      arguments.value_of)
    words: list[memoryview] = []
    try:
        if request["function"]:
            answer = _trace(request, sources, arguments)
            words = [memoryview(recorder.tensors), *recorder.finish()]
            answer["files"] = list(sources.texts)
        else:
            module = sources.load_main()
            sources.import_the_rest()
            answer = {"functions": outline_of(module, sources), "texts": sources.texts, "names": sources.names()}
        signal.setitimer(signal.ITIMER_REAL, 0)
    except BaseException as failure:
        signal.setitimer(signal.ITIMER_REAL, 0)
        del recorder.words[:], words[:]  # It may have been memory that ran out.
        answer = {"fault": _fault_of(failure)}
    with open(REPLY, "wb", closefd=False) as reply:
        reply.writelines([json.dumps(answer).encode() + b"\n", *words])
    os._exit(0)  # Without waiting for any thread that the kernel's file has started.
