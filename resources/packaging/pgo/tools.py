"""The compiler and its companions, and the hashes by which the steps know their inputs."""
import hashlib
import os
import shutil
import subprocess
from collections.abc import Iterable
from pathlib import Path

COMPILER = os.environ.get("CXX", "g++")
GCOV = os.environ.get("GCOV", "gcov".join(COMPILER.rsplit("g++", 1)) if "g++" in COMPILER else "gcov")
GCOV_TOOL = "gcov-tool".join(GCOV.rsplit("gcov", 1))
CORES = len(os.sched_getaffinity(0))


class Refusal(Exception):
    """A step cannot go on with what it was given."""


def output_of(*command: str | Path, cwd: Path | None = None) -> str:
    return subprocess.run(command, cwd=cwd, check=True, stdout=subprocess.PIPE, text=True,
                          env=os.environ | {"LC_ALL": "C"}).stdout


def compiler_version() -> str:
    version = output_of(COMPILER, "--version")
    if "Free Software Foundation" not in version:
        raise Refusal(f"{COMPILER} is not GCC; set CXX")
    return version.splitlines()[0].partition(" ")[2]


def file_digest(file: Path) -> str:
    return hashlib.sha256(file.read_bytes()).hexdigest()


def digest_of(folder: Path, files: Iterable[Path]) -> str:
    """The SHA-256 of the files' contents, and of their names within `folder`."""
    digest = hashlib.sha256()
    for file in sorted(filter(Path.is_file, files)):
        digest.update(bytes(file.relative_to(folder)) + b"\0" + file_digest(file).encode())
    return digest.hexdigest()


def copy_counters(origin: Path, destination: Path) -> None:
    for file in origin.rglob("*.gcda"):
        copy = destination / file.relative_to(origin)
        copy.parent.mkdir(parents=True, exist_ok=True)
        shutil.copyfile(file, copy)
