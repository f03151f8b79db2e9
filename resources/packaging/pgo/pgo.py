#!/usr/bin/env python3
"""A profile-guided build of `pga` that gives the same bytes every time. Without a step, it runs the first three."""
import argparse
import hashlib
import json
import os
import platform
import re
import resource
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Iterable
from pathlib import Path

HERE = Path(__file__).resolve().parent
COMPILER = os.environ.get("CXX", "g++")
FLAGS = f"-O2 -DNDEBUG {os.environ.get('CXXFLAGS', '')}".strip()
# Only branches are counted. GCC's value profiles hold the addresses that memcpy saw, which no seed decides.
COUNTS_ONLY = "-fno-profile-values -fno-vpt"
# Atomic counters lose nothing on threads, so that the control shows the thread schedule and not a race.
INSTRUMENT = f"-fprofile-generate -fprofile-update=atomic -ftest-coverage {COUNTS_ONLY}"
# What training did not reach is optimised as usual, rather than for size.
USE = f"-fprofile-use -fprofile-partial-training -Wno-missing-profile {COUNTS_ONLY}"
# The folders of core in which a large module's time goes.
HOT_STAGES = ("analysis", "bir", "cost", "fuse", "hlo", "ir", "lower", "onnx", "profile", "split", "sweep")
SOURCES = ("CMakeLists.txt", "app", "core", "resources")
CONTROL_THREADS = 4


class Refusal(Exception):
    """A step cannot go on with what it was given."""


def output_of(*command: str | Path, cwd: Path | None = None) -> str:
    return subprocess.run(command, cwd=cwd, check=True, stdout=subprocess.PIPE, text=True,
                          env=os.environ | {"LC_ALL": "C"}).stdout


def digest_of(folder: Path, files: Iterable[Path]) -> str:
    """The SHA-256 of the files' contents, and of their names within `folder`."""
    digest = hashlib.sha256()
    for file in sorted(files):
        digest.update(bytes(file.relative_to(folder)) + b"\0" + hashlib.sha256(file.read_bytes()).digest())
    return digest.hexdigest()


def counters_digest(folder: Path) -> str:
    return digest_of(folder, folder.rglob("*.gcda"))


def copy_counters(origin: Path, destination: Path) -> None:
    for file in origin.rglob("*.gcda"):
        copy = destination / file.relative_to(origin)
        copy.parent.mkdir(parents=True, exist_ok=True)
        shutil.copyfile(file, copy)


def cpu_vendor() -> str:
    found = re.search(r"^(?:vendor_id|CPU implementer)\s*: (.*)$", Path("/proc/cpuinfo").read_text(), re.MULTILINE)
    return found[1] if found else platform.machine()


def require_match(manifest: Path, wanted: dict[str, str], remedy: str) -> None:
    try:
        stored = dict(json.loads(manifest.read_text()))
    except (OSError, ValueError, TypeError) as error:
        raise Refusal(f"{manifest} is missing or damaged; run `./run pgo {remedy}` first") from error
    differences = [f"\n  {key}: made with '{stored.get(key)}', but now '{value}'"
                   for key, value in wanted.items() if stored.get(key) != value]
    if differences:
        raise Refusal(f"{manifest} does not match; run `./run pgo {remedy}` again{''.join(differences)}")


class Pipeline:
    """The steps for one source tree. Their results are under its build/pgo."""

    def __init__(self, source: Path, seed: int) -> None:
        self.source = source.resolve()
        self.seed = seed
        self.work = self.source / "build" / "pgo"
        self.instrumented = self.work / "instrumented"
        self.profile = self.work / "profile"
        self.optimised = self.work / "optimised"
        self.binary = self.optimised / "bin" / "pga"

    def examples(self) -> list[Path]:
        folder = self.source / "resources" / "examples"
        return sorted(file for file in folder.iterdir() if file.suffix in (".hlo", ".json", ".onnx"))

    def setup(self) -> dict[str, str]:
        """What decides the instrumented program."""
        version = output_of(COMPILER, "--version")
        if "Free Software Foundation" not in version:
            raise Refusal(f"{COMPILER} is not GCC; set CXX")
        trained = [*(self.source / "core").rglob("*"), *(self.source / "resources" / "targets").glob("*"),
                   *(self.source / "resources" / "packaging" / "pgo").glob("*.cpp"), self.source / "CMakeLists.txt"]
        return {"compiler": version.splitlines()[0].partition(" ")[2],
                "flags": f"{FLAGS} {INSTRUMENT}",
                "sources": digest_of(self.source, filter(Path.is_file, trained))}

    def manifest(self) -> dict[str, str]:
        """What decides the profile, and the profile itself."""
        # The C library picks its routines by CPU, so the vendor is pinned rather than hidden.
        return self.setup() | {"cpu_vendor": cpu_vendor(), "seed": str(self.seed),
                               "examples": digest_of(self.source, self.examples()),
                               "counters": counters_digest(self.profile)}

    def compile(self, folder: Path, flags: str, target: str) -> None:
        """Builds with no compiler cache, which would make equal results prove nothing."""
        output_of("cmake", "-S", self.source, "-B", folder, "-G", "Ninja", "--no-warn-unused-cli",
                  f"-DCMAKE_CXX_COMPILER={COMPILER}", "-DCMAKE_BUILD_TYPE=Release", "-DCMAKE_CXX_FLAGS=",
                  f"-DCMAKE_CXX_FLAGS_RELEASE={FLAGS} {flags}", "-DPGA_BUILD_WINDOW=OFF", "-DPGA_BUILD_TESTS=OFF",
                  f"-DCMAKE_CXX_COMPILER_LAUNCHER={HERE / 'compile.sh'};{self.source}")
        jobs = os.environ.get("CMAKE_BUILD_PARALLEL_LEVEL") or str(len(os.sched_getaffinity(0)))
        subprocess.run(["cmake", "--build", folder, "--parallel", jobs, "--target", target], check=True,
                       stdout=sys.stderr)

    def instrument(self) -> None:
        setup = self.setup()
        shutil.rmtree(self.instrumented, ignore_errors=True)
        self.compile(self.instrumented, INSTRUMENT, "pga-train")
        (self.instrumented / "manifest.json").write_text(json.dumps(setup, indent=1) + "\n")

    def run_training(self, threads: int) -> str:
        """Leaves fresh counters beside the instrumented objects, and gives their digest."""
        require_match(self.instrumented / "manifest.json", self.setup(), "instrument")
        for file in self.instrumented.rglob("*.gcda"):
            file.unlink()
        examples = [file.relative_to(self.source) for file in self.examples()]
        subprocess.run([self.instrumented / "bin" / "pga-train", str(self.seed), str(threads), *examples],
                       cwd=self.source, env=dict[str, str](), check=True, stdout=sys.stderr)
        return counters_digest(self.instrumented)

    def train(self) -> None:
        digest = self.run_training(threads=1)
        shutil.rmtree(self.profile, ignore_errors=True)
        copy_counters(self.instrumented, self.profile)
        (self.profile / "manifest.json").write_text(json.dumps(self.manifest(), indent=1) + "\n")
        self.report_stages()
        print(f"profile {digest}  {self.profile}")

    def report_stages(self) -> None:
        gcov = os.environ.get("GCOV", COMPILER.replace("g++", "gcov") if "g++" in COMPILER else "gcov")
        for stage in HOT_STAGES:
            notes = sorted(self.instrumented.glob(f"core/**/{stage}/*.gcno"))
            if not notes:
                continue
            # gcov complains on standard error of each object that was never run.
            report = subprocess.run([gcov, "--no-output", *notes], cwd=self.instrumented, check=True, text=True,
                                    capture_output=True, env=os.environ | {"LC_ALL": "C"}).stdout
            files = re.findall(rf"^File '.*/{stage}/.*\.cpp'\nLines executed:([\d.]+)% of (\d+)", report, re.M)
            reached = sum(float(share) * int(lines) for share, lines in files)
            percent = reached / max(sum(int(lines) for _, lines in files), 1)
            if percent >= 1:  # Static initialisers reach a few lines in any program.
                print(f"stage {stage}: {percent:.0f}% of its lines reached")
            else:
                print(f"stage {stage}: NEVER REACHED by training, so it is built without a profile")

    def build(self) -> None:
        require_match(self.profile / "manifest.json", self.manifest(), "train")
        shutil.rmtree(self.optimised, ignore_errors=True)
        copy_counters(self.profile, self.optimised)
        self.compile(self.optimised, USE, "pga")
        print(f"binary  {self.binary_digest()}  {self.binary}")

    def binary_digest(self) -> str:
        return hashlib.sha256(self.binary.read_bytes()).hexdigest()

    def all_steps(self) -> None:
        self.instrument()
        self.train()
        self.build()


def check(original: Pipeline) -> bool:
    """Runs all steps on two copies of the sources, and then the control. It keeps the result, as `./run pgo` would."""
    with tempfile.TemporaryDirectory(prefix="pga-pgo-") as scratch:
        copy = Pipeline(Path(scratch) / "another folder" / "of another depth", original.seed)
        copy.source.mkdir(parents=True)
        for path in filter(Path.exists, (original.source / name for name in SOURCES)):
            if path.is_dir():
                shutil.copytree(path, copy.source / path.name)
            else:
                shutil.copy(path, copy.source)
        pair = (original, copy)
        for pipeline in pair:
            pipeline.all_steps()
        comparisons = [("profiles", True, [counters_digest(pipeline.profile) for pipeline in pair]),
                       ("binaries", True, [pipeline.binary_digest() for pipeline in pair]),
                       (f"control: profiles from {CONTROL_THREADS} threads", False,
                        [copy.run_training(CONTROL_THREADS) for _ in pair])]
    for name, should_agree, (first, second) in comparisons:
        print(f"{name} {'are identical' if first == second else 'differ'}, "
              f"{'as they should' if (first == second) == should_agree else 'WHICH IS WRONG'}\n  {first}\n  {second}")
    return all((first == second) == should_agree for _, should_agree, (first, second) in comparisons)


def timed_sweep(binary: Path, file: Path) -> tuple[float, bytes]:
    """User CPU seconds, which other work on the machine disturbs less than the clock, and the sweep's output."""
    before = resource.getrusage(resource.RUSAGE_CHILDREN).ru_utime
    result = subprocess.run([binary, "sweep", file, "--jobs", "1", "--json"], capture_output=True, check=False)
    if result.returncode not in (0, 1):
        raise Refusal(result.stderr.decode(errors="replace").strip())
    return resource.getrusage(resource.RUSAGE_CHILDREN).ru_utime - before, result.stdout


def measure(pipeline: Pipeline, files: list[Path], plain: Path | None) -> bool:
    if not pipeline.binary.exists():
        raise Refusal(f"{pipeline.binary} is missing; run `./run pgo` first")
    if not plain:
        pipeline.compile(pipeline.work / "plain", "", "pga")
        plain = pipeline.work / "plain" / "bin" / "pga"
    agree = True
    for file in files or pipeline.examples():
        # The two take turns, so that a change in the machine's load falls on both.
        runs = [[timed_sweep(binary, file) for binary in (plain, pipeline.binary)] for _ in range(7)]
        before, after = (sorted(run[side][0] for run in runs)[len(runs) // 2] for side in (0, 1))
        same = len({output for run in runs for _, output in run}) == 1
        agree &= same
        print(f"{file.name}: {before:.3f} s plain, {after:.3f} s with the profile, {before / max(after, 1e-6):.2f}x"
              f"{'' if same else '; THE RESULTS DIFFER'}")
    return agree


def main() -> int:
    parser = argparse.ArgumentParser(prog="./run pgo", description=__doc__)
    parser.add_argument("step", nargs="?", choices=["instrument", "train", "build", "measure"])
    parser.add_argument("files", nargs="*", type=Path, metavar="FILE",
                        help="what measure sweeps (default: the examples)")
    parser.add_argument("--check", action="store_true", help="do it all twice, in different folders, and compare")
    parser.add_argument("--seed", type=int, default=1, help="of the training's task order (default: 1)")
    parser.add_argument("--plain", type=Path, metavar="PGA", help="a binary for measure to compare with")
    parser.add_argument("--source", type=Path, default=HERE.parents[2], help=argparse.SUPPRESS)
    arguments = parser.parse_args()
    if arguments.check and arguments.step or (arguments.files or arguments.plain) and arguments.step != "measure":
        parser.error("--check takes no step, and only measure takes files and --plain")

    pipeline = Pipeline(arguments.source, arguments.seed)
    try:
        if arguments.check:
            return 0 if check(pipeline) else 1
        if arguments.step == "measure":
            return 0 if measure(pipeline, arguments.files, arguments.plain and arguments.plain.resolve()) else 1
        getattr(pipeline, arguments.step or "all_steps")()
    except (Refusal, OSError, subprocess.CalledProcessError) as error:
        print(f"pgo: {error}", file=sys.stderr)
        return 2
    return 0


if __name__ == "__main__":
    sys.exit(main())
