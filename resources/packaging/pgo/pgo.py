#!/usr/bin/env python3
"""A profile-guided build that gives the same bytes every time. Without a step, it runs the first three."""
import argparse
import os
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

from line_counts import differing_lines
from pipeline import DEFAULT_SEED, Pipeline
from speed_up import measure
from tools import Refusal, file_digest, output_of

SCHEDULES = range(8)  # The machine's.
UNDATED = 1735689600  # 2025-01-01, for sources that came without their history.


def source_date(source: Path) -> int:
    """Seconds since 1970, by the convention of reproducible builds: the variable, or else the last commit's."""
    given = os.environ.get("SOURCE_DATE_EPOCH")
    if given:
        if not given.isdecimal():
            raise Refusal(f"SOURCE_DATE_EPOCH is '{given}', which is not a number of seconds")
        return int(given)
    if not (source / ".git").exists():
        return UNDATED
    return int(output_of("git", "log", "-1", "--no-show-signature", "--format=%ct", cwd=source))


def check(original: Pipeline, date: int) -> bool:
    """Runs all steps on two copies of the sources, and then the control. The original's results are kept."""
    def leave_out(folder: str, _: list[str]) -> list[str]:
        return ["build", ".git"] if Path(folder) == original.source else []

    with tempfile.TemporaryDirectory(prefix="pga-pgo-") as scratch:
        copy = Pipeline(Path(scratch) / "another folder" / "of another depth", original.seed, original.schedules, date)
        shutil.copytree(original.source, copy.source, ignore=leave_out, copy_function=shutil.copy)  # With new times.
        digests = []
        for pipeline in (original, copy):
            pipeline.instrument()
            pipeline.train()
            package = pipeline.package()
            digests.append((pipeline.counters_digest(), file_digest(pipeline.binary), file_digest(package)))
    for name, first, second in zip(("profiles", "binaries", "packages"), *digests):
        print(f"{name} {'are identical, as they should be' if first == second else 'differ, WHICH IS WRONG'}\n"
              f"  {first}\n  {second}")
    differing = differing_lines(original.train_on_host(), original.train_on_host())
    print("control: two trainings on the host's threads",
          f"differ in the counts of {differing} lines, as they should" if differing else "agree, WHICH IS WRONG")
    return digests[0] == digests[1] and differing > 0


def measure_step(pipeline: Pipeline, files: list[Path], plain: Path | None) -> bool:
    if not pipeline.binary.exists():
        raise Refusal(f"{pipeline.binary} is missing; run `./run pgo` first")
    if not plain:
        pipeline.compile(pipeline.work / "plain", "")
        plain = pipeline.work / "plain" / "bin" / "pga"
    return measure(files or sorted((pipeline.source / "resources" / "examples").glob("*.hlo")), plain.resolve(),
                   pipeline.binary)


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="./run pgo", description=__doc__)
    add = parser.add_argument
    add("step", nargs="?", choices=["instrument", "train", "build", "package", "measure"])
    add("files", nargs="*", type=Path, metavar="FILE", help="what measure sweeps (default: the examples)")
    add("--check", action="store_true", help="make the package twice, in different folders, and compare")
    add("--seed", type=int, help=f"of all randomness in training (default: {DEFAULT_SEED})")
    add("--schedule", type=int, choices=SCHEDULES, action="append", metavar="N",
        help=f"train under this schedule of threads, 0 to {SCHEDULES[-1]}; several are compared, and then added up "
             "(default: 0)")
    add("--plain", type=Path, metavar="PGA", help="a binary for measure to compare with")
    add("--source", type=Path, default=Path(__file__).resolve().parents[3], help=argparse.SUPPRESS)
    arguments = parser.parse_intermixed_args()
    if arguments.check and arguments.step or (arguments.files or arguments.plain) and arguments.step != "measure":
        parser.error("--check takes no step, and only measure takes files and --plain")
    return arguments


def main() -> int:
    arguments = parse_arguments()
    sys.stdout = open(sys.stdout.fileno(), "w", buffering=1, closefd=False)  # In step with the progress, in a log too.
    try:
        date = source_date(arguments.source)
        pipeline = Pipeline(arguments.source, arguments.seed, sorted(set(arguments.schedule or [])), date)
        if arguments.check:
            return 0 if check(pipeline, date) else 1
        if arguments.step == "measure":
            return 0 if measure_step(pipeline, arguments.files, arguments.plain) else 1
        getattr(pipeline, arguments.step or "all_steps")()
    except KeyboardInterrupt:
        return 130
    except subprocess.CalledProcessError as error:
        print(f"pgo: this failed with status {error.returncode}:", *error.cmd, file=sys.stderr)
        return 2
    except (Refusal, OSError) as error:
        print(f"pgo: {error}", file=sys.stderr)
        return 2
    return 0


if __name__ == "__main__":
    sys.exit(main())
