"""How often a training ran each line of the project, and what to say about that."""
import json
import os
import tempfile
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import NamedTuple

from tools import GCOV, copy_counters, output_of


class Line(NamedTuple):
    file: Path
    number: int


LineCounts = Counter[Line]


def read_counts(instrumented: Path, counters: Path) -> LineCounts:
    """Every line that was linked into the program is there, with 0 if it never ran."""
    counts = LineCounts()
    with tempfile.TemporaryDirectory(prefix="pga-pgo-") as scratch:
        copy_counters(counters, Path(scratch))
        for data in sorted(Path(scratch).rglob("*.gcda")):
            notes = data.with_suffix(".gcno")  # gcov wants the two side by side.
            notes.symlink_to(instrumented / notes.relative_to(scratch))
            for source in json.loads(output_of(GCOV, "--json-format", "--stdout", notes))["files"]:
                file = Path(os.path.normpath(source["file"]).replace("../", ""))
                for line in source["lines"] if file.parts[0] in ("app", "core") else []:
                    counts[Line(file, line["line_number"])] += line["count"]
    return counts


def describe_stages(counts: LineCounts) -> Iterator[str]:
    stages: dict[Path, list[bool]] = defaultdict(list)
    for line, count in counts.items():
        if line.file.parts[0] == "core" and line.file.suffix == ".cpp":
            stages[line.file.parent.relative_to("core")].append(count > 0)
    for stage, reached in sorted(stages.items()):
        percent = 100 * sum(reached) / len(reached)
        if percent >= 1:  # Static initialisers reach a few lines in any program.
            yield f"stage {stage}: {percent:.0f}% of its lines reached"
        else:
            yield f"stage {stage}: NEVER REACHED by training, so it is built without a profile"


def differing_lines(first: LineCounts, second: LineCounts) -> int:
    return sum(first[line] != second[line] for line in first.keys() | second.keys())


def overlap(first: LineCounts, second: LineCounts) -> float:
    """The share of the work that both put on the same lines. Counts of (3, 1) and of (2, 2) give 2/4 + 1/4."""
    totals = max(first.total(), 1), max(second.total(), 1)
    return sum(min(count / totals[0], second[line] / totals[1]) for line, count in first.items())


def describe_lines(lines: Iterable[Line]) -> Iterator[str]:
    numbers: dict[Path, list[str]] = defaultdict(list)
    for line in sorted(lines):
        numbers[line.file].append(str(line.number))
    return (f"    {file}: {', '.join(listed)}" for file, listed in numbers.items())


def describe_schedules(counts: dict[int, LineCounts]) -> Iterator[str]:
    """Sets each schedule against the first, and names the lines that it starves."""
    reached = {schedule: set(+lines) for schedule, lines in counts.items()}
    by_any = set[Line]().union(*reached.values())
    first = next(iter(counts))
    for schedule, lines in counts.items():
        starved = by_any - reached[schedule]
        yield f"schedule {schedule} reaches {len(reached[schedule])} lines, and misses {len(starved)} that others reach"
        yield from describe_lines(starved)
        if schedule != first:
            yield (f"  against schedule {first}: {differing_lines(counts[first], lines)} lines have other counts, "
                   f"and {100 * overlap(counts[first], lines):.3f}% of the work is on the same lines")
