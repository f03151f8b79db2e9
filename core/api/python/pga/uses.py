"""The five functions. Each takes its settings as keywords, after any `Settings` or dictionary of others.

`jobs` is the number of threads, by default one for each core, and no result depends on it. `progress(done, total)` is
called on the caller's own thread.
"""
from __future__ import annotations

import itertools
import os
from collections.abc import Iterable, Mapping
from typing import Any

from .errors import bad_setting
from .inputs import Input, with_distinct_names
from .results import Inspection, Path, Profile, Report, Result, Suite, Sweep
from .running import Progress, run
from .settings import Settings, list_text_of


def sweep(input: object, /, *settings: Mapping[str, Any], record: bool = False, schedules: int = 0,
          compiled: Path = "", jobs: int | None = None, progress: Progress | None = None, **named: Any) -> Sweep:
    """Scores every cell of a map of two settings, and picks the winner.

    With `record`, the result can be saved, and be an input of `suite` and `report`. `schedules` tests sensitivity, and
    `compiled` is a NEFF to set beside the winner.
    """
    if not isinstance(record, bool):
        raise bad_setting("record", "it is True or False; the result's save() takes the path")
    one = Input(input)
    return Sweep(run(lambda call: call.sweep(one._given(), record, schedules, os.fsencode(compiled)),
                     Settings(*settings, named), one.kernel, jobs, progress), one.label)


def profile(input: object, /, *settings: Mapping[str, Any], jobs: int | None = None, **named: Any) -> Profile:
    """Scores the module as it is, with nothing split. It replays a NEFF, and sums up an NTFF."""
    one = Input(input)
    return Profile(run(lambda call: call.profile(one._given()), Settings(*settings, named), one.kernel, jobs, None),
                   one.label)


def inspect(input: object, /, *settings: Mapping[str, Any], baseline: bool = False, all: bool = False,
            remedies: bool = True, jobs: int | None = None, progress: Progress | None = None,
            **named: Any) -> Inspection:
    """Says what to do, and where the time of one cell goes: the winner, or the one that the settings name.

    `baseline` takes the module as it is, `all` lists every tensor, and without `remedies` none is tried.
    """
    one = Input(input)
    return Inspection(run(lambda call: call.inspect(one._given(), baseline, all, remedies),
                          Settings(*settings, named), one.kernel, jobs, progress), one.label)


def _inputs_of(given: object) -> list[Input]:
    if isinstance(given, Mapping) and not isinstance(given, Result):
        inputs = [Input(each, name) for name, each in given.items()]
    elif isinstance(given, Iterable) and not isinstance(given, (str, bytes, bytearray, memoryview, Result)):
        inputs = [Input(each) for each in given]
    else:
        inputs = [Input(given)]
    if not inputs:
        raise bad_setting("inputs", "there are none")
    return with_distinct_names(inputs)


def _varied(vary: Mapping[str, Any] | None) -> list[bytes]:
    return [os.fsencode(f"{name}={list_text_of(name, values)}") for name, values in (vary or {}).items()]


def _records_of_kernels(kernels: list[Input], settings: Settings, vary: Mapping[str, Any], records: Path,
                        jobs: int | None, progress: Progress | None) -> list[Input]:
    """The engine's suites run no code, so each kernel is swept by itself."""
    if not all(each.kernel for each in kernels):
        raise bad_setting("inputs", "kernels and models take different settings; sweep each with record=True, and "
                                    "make a suite of the results")
    if records:
        raise bad_setting("records", "a suite of kernels keeps none; sweep each with record=True, and save it")
    lists = [[(name, value) for value in ([values] if isinstance(values, str) else values)]
             for name, values in vary.items()]
    sweeps = list(itertools.product(kernels, itertools.product(*lists)))
    done: list[Input] = []
    for kernel, variant in sweeps:
        label = ", ".join(f"{name}={list_text_of(name, [value])}" for name, value in variant)
        swept = sweep(kernel, settings, dict(variant), record=True, jobs=jobs)
        done.append(Input(swept, f"{kernel.label} ({label})" if label else kernel.label))
        if progress:
            progress(len(done), len(sweeps))
    return done


def suite(inputs: object, /, *settings: Mapping[str, Any], vary: Mapping[str, Any] | None = None, records: Path = "",
          jobs: int | None = None, progress: Progress | None = None, **named: Any) -> Suite:
    """Sweeps many modules on one grid, and picks the best shared cell.

    `inputs` is a folder, a list, or a dictionary by name. Records count, and so do sweeps that have one. Each module is
    swept with every combination of `vary`. The folder `records` keeps a record of each, and lets a suite resume.
    """
    many, chosen = _inputs_of(inputs), Settings(*settings, named)
    if any(each.kernel for each in many):
        return suite(_records_of_kernels(many, chosen, vary or {}, records, jobs, progress))
    given = [each._given() for each in many]
    return Suite(run(lambda call: call.suite(given, _varied(vary), os.fsencode(records)), chosen, None, jobs, progress),
                 many[0].label + (f" and {len(many) - 1} more" if many[1:] else ""))


def report(inputs: object, /, *settings: Mapping[str, Any], against: object = None,
           vary: Mapping[str, Any] | None = None, records: Path = "", jobs: int | None = None,
           progress: Progress | None = None, **named: Any) -> Report:
    """Makes one HTML page of a sweep, of a suite, or of what changed `against` an earlier record."""
    many, chosen = _inputs_of(inputs), Settings(*settings, named)
    if any(each.kernel for each in many) and (many[1:] or vary or records):
        return report(_records_of_kernels(many, chosen, vary or {}, records, jobs, progress), against=against)
    given = [each._given() for each in many]
    earlier = None if against is None else Input(against)._given()
    return Report(run(lambda call: call.report(given, _varied(vary), os.fsencode(records), earlier), chosen,
                      many[0].kernel, jobs, progress), many[0].label)
