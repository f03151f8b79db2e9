"""The steps from sources to a package. Each refuses what an earlier one made from other inputs."""
import json
import os
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from functools import partial
from pathlib import Path

from line_counts import LineCounts, describe_schedules, describe_stages, read_counts
from tools import (COMPILER, CORES, GCOV_TOOL, Refusal, compiler_version, copy_counters, digest_of, file_digest,
                   output_of)

HERE = Path(__file__).resolve().parent
MACHINE = HERE.parent / "machine" / "machine.py"
FLAGS = f"-O2 -DNDEBUG {os.environ.get('CXXFLAGS', '')}".strip()
# Only branches are counted. Value profiles make pga no faster, and GCC 12's gcov-tool damages them when it merges.
COUNTS_ONLY = "-fno-profile-values -fno-vpt"
# Atomic counters lose nothing when a thread is interrupted, so the control shows the schedule and not a race.
INSTRUMENT = f"-fprofile-generate -fprofile-update=atomic -ftest-coverage {COUNTS_ONLY}"
# What training did not reach, such as the window, is optimised as usual rather than for size.
USE = f"-fprofile-use -fprofile-partial-training -Wno-missing-profile -Werror=odr {COUNTS_ONLY}"
# The program knows its counters as /proc/self/cwd/NAME.gcda, from compile.sh. This moves them to counters/NAME.gcda.
TRAINING_ENVIRONMENT = {"GCOV_PREFIX": "counters", "GCOV_PREFIX_STRIP": "3"}
TRAINING_SECONDS = 3600
DEFAULT_SEED = 1
DEFAULT_SCHEDULES = [0]


def require_match(manifest: Path, wanted: dict[str, str], remedy: str) -> None:
    try:
        stored = dict(json.loads(manifest.read_text()))
    except (OSError, ValueError, TypeError) as error:
        raise Refusal(f"{manifest} is missing or damaged; run `./run pgo {remedy}` first") from error
    differences = [f"\n  {key}: made with '{stored.get(key)}', but now '{value}'"
                   for key, value in wanted.items() if stored.get(key) != value]
    if differences:
        raise Refusal(f"{manifest} does not match; run `./run pgo {remedy}` again{''.join(differences)}")


def inputs_digest(folder: Path) -> str:
    return digest_of(folder, folder.rglob("*"))


def choices(seed: int | None, schedules: list[int] | None) -> dict[str, str]:
    """Those that were made, as a manifest has them."""
    return ({} if seed is None else {"seed": str(seed)}) | (
        {"schedules": ",".join(map(str, schedules))} if schedules else {})


class Pipeline:
    """The steps for one source tree. Their results are under its build/pgo."""

    def __init__(self, source: Path, seed: int | None, schedules: list[int] | None, date: int) -> None:
        """Without a seed or schedules, training takes the defaults, and a build takes any. `date` dates the files."""
        self.source = source.resolve()
        self.seed = seed
        self.schedules = schedules
        self.environment = os.environ | {"SOURCE_DATE_EPOCH": str(date)}
        self.work = self.source / "build" / "pgo"
        self.instrumented = self.work / "instrumented"
        self.profile = self.work / "profile"
        self.optimised = self.work / "optimised"
        self.binary = self.optimised / "bin" / "pga"

    def setup(self) -> dict[str, str]:
        """What decides the instrumented program."""
        sources = [file for name in ("app", "core", "resources/targets") for file in (self.source / name).rglob("*")
                   if "__pycache__" not in file.parts]
        return {"compiler": compiler_version(), "flags": f"{FLAGS} {INSTRUMENT}",
                "launcher": file_digest(HERE / "compile.sh"),
                "sources": digest_of(self.source, [*sources, self.source / "CMakeLists.txt"])}

    def counters_digest(self) -> str:
        return digest_of(self.profile, self.profile.rglob("*.gcda"))

    def show(self, *command: str | Path, cwd: Path | None = None) -> None:
        """Runs a command whose output is progress. The mask keeps the user's own out of the package's modes."""
        subprocess.run(command, cwd=cwd, check=True, stdout=sys.stderr, env=self.environment, umask=0o022)

    def compile(self, folder: Path, flags: str, *options: str, target: str = "pga") -> None:
        """Builds with no compiler cache, which would make equal results prove nothing."""
        self.show("cmake", "-S", self.source, "-B", folder, "-G", "Ninja", "--no-warn-unused-cli", "--log-level=NOTICE",
                  f"-DCMAKE_CXX_COMPILER={COMPILER}", "-DCMAKE_BUILD_TYPE=Release", "-DCMAKE_CXX_FLAGS=",
                  f"-DCMAKE_CXX_FLAGS_RELEASE={FLAGS} {flags}", f"-DPGA_BUILD_WINDOW={target != 'pga'}",
                  f"-DPGA_BUILD_PYTHON={target != 'pga'}", "-DPGA_BUILD_TESTS=OFF", "-DCMAKE_UNITY_BUILD=ON",
                  "-DCMAKE_DISABLE_PRECOMPILE_HEADERS=ON",
                  f"-DCMAKE_CXX_COMPILER_LAUNCHER={HERE / 'compile.sh'};{self.source}", *options)
        self.show("cmake", "--build", folder, "--parallel", os.environ.get("CMAKE_BUILD_PARALLEL_LEVEL") or str(CORES),
                  "--target", target)

    def instrument(self) -> None:
        setup = self.setup()
        shutil.rmtree(self.instrumented, ignore_errors=True)
        self.compile(self.instrumented, INSTRUMENT)
        (self.instrumented / "manifest.json").write_text(json.dumps(setup, indent=1) + "\n")

    @contextmanager
    def training_inputs(self) -> Iterator[Path]:
        with tempfile.TemporaryDirectory(prefix="pga-pgo-") as folder:
            self.show(sys.executable, "-B", self.source / "resources/packaging/pgo/training/gather.py", folder)
            yield Path(folder)

    def train_in_machine(self, folder: Path, seed: int, schedule: int) -> dict[str, object]:
        """Leaves the counters in `folder`, and gives the machine's account of what went in."""
        with self.training_inputs() as inputs:
            shutil.copy(self.instrumented / "bin" / "pga", inputs)
            self.show(sys.executable, "-B", MACHINE, f"--seed={seed}", f"--schedule={schedule}", "--with=.",
                      f"--timeout={TRAINING_SECONDS}", "--fetch=counters", "--manifest=machine.json",
                      *(f"--env={name}={value}" for name, value in TRAINING_ENVIRONMENT.items()), "./train.sh",
                      cwd=inputs)
            copy_counters(inputs / "counters", folder)
            return dict(json.loads((inputs / "machine.json").read_text()))

    def train_on_host(self) -> LineCounts:
        """The control. It keeps no profile."""
        with self.training_inputs() as inputs:
            shutil.copy(self.instrumented / "bin" / "pga", inputs)
            subprocess.run(["./train.sh"], cwd=inputs, env=TRAINING_ENVIRONMENT | {"LANG": "C.UTF-8"}, check=True,
                           stdout=sys.stderr)
            return read_counts(self.instrumented, inputs / "counters")

    def train(self) -> None:
        setup = self.setup()
        require_match(self.instrumented / "manifest.json", setup, "instrument")
        seed = DEFAULT_SEED if self.seed is None else self.seed
        schedules = self.schedules or DEFAULT_SCHEDULES
        with self.training_inputs() as inputs:
            facts = setup | choices(seed, schedules) | {"inputs": inputs_digest(inputs)}
        with tempfile.TemporaryDirectory(prefix="pga-pgo-") as scratch, ThreadPoolExecutor(CORES) as pool:
            folders = [Path(scratch, str(schedule)) for schedule in schedules]
            machines = list(pool.map(self.train_in_machine, folders, [seed] * len(schedules), schedules))
            counts = dict(zip(schedules, pool.map(partial(read_counts, self.instrumented), folders)))
            total = folders[0]
            for folder in folders[1:]:
                output_of(GCOV_TOOL, "merge", "--output", f"{folder}+", total, folder)
                total = Path(f"{folder}+")
            shutil.rmtree(self.profile, ignore_errors=True)
            copy_counters(total, self.profile)
        manifest = facts | {"counters": self.counters_digest(), "machines": machines}
        (self.profile / "manifest.json").write_text(json.dumps(manifest, indent=1) + "\n")
        together = LineCounts()
        for lines in counts.values():
            together.update(lines)
        print(*describe_stages(together), *(describe_schedules(counts) if len(counts) > 1 else []), sep="\n")
        print(f"profile {self.counters_digest()}  {self.profile}")

    def require_profile(self) -> None:
        """The machine need not be the one that trained, or be there at all."""
        with self.training_inputs() as inputs:
            wanted = {"inputs": inputs_digest(inputs), "counters": self.counters_digest()}
        require_match(self.profile / "manifest.json", self.setup() | choices(self.seed, self.schedules) | wanted,
                      "train")

    def build(self, target: str = "pga") -> None:
        self.require_profile()
        shutil.rmtree(self.optimised, ignore_errors=True)
        copy_counters(self.profile, self.optimised)
        self.compile(self.optimised, USE, "-DPGA_ENGINE_LTO=ON", target=target)
        print(f"binary  {file_digest(self.binary)}  {self.binary}")

    def all_steps(self) -> None:
        self.instrument()
        self.train()
        self.build()

    def package(self) -> Path:
        """Takes the stored profile if it fits, and makes one if not."""
        try:
            self.require_profile()
        except Refusal:
            print(f"pgo: {self.profile} holds no profile that fits, so training comes first", file=sys.stderr)
            self.instrument()
            self.train()
        self.build("product")
        self.show("cpack", cwd=self.optimised)
        built = next(self.optimised.glob("*.deb"))
        package = built.replace(self.work / built.name)
        print(f"package {file_digest(package)}  {package}")
        return package
