"""Runs clang-tidy on each source by itself, with the flags of a finished release build.

That build joins sources and precompiles headers, which would hide a missing include. Both are undone here. A clean
result is remembered under a hash of all that decides it: the tool, its settings, the flags, and the text of the source
and of every header that it includes.
"""
import functools
import hashlib
import os
import shlex
import subprocess
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path

from sources import BUILD, ROOT, commands_by_unit, includes_of, sources_in

CACHE = Path(os.environ.get("XDG_CACHE_HOME", Path.home() / ".cache")) / "pga-lint"
# Earlier versions also search the system's headers and then discard what they find, which takes most of their time.
CLANG_TIDY = "clang-tidy-22"


@dataclass
class Compilation:
    flags: list[str]
    outside_headers: set[Path]  # The system's, and generated ones.


def output_of(*command: str) -> str:
    return subprocess.run(command, check=True, capture_output=True, text=True).stdout


def inputs_by_unit() -> dict[Path, set[Path]]:
    """What the compiler read for each file that it was given, from Ninja's dependency log."""
    inputs: dict[Path, set[Path]] = {}
    for record in output_of("ninja", "-C", str(BUILD), "-t", "deps").split("\n\n"):
        paths = [Path(os.path.normpath(BUILD / line.strip())) for line in record.splitlines() if line.startswith(" ")]
        if paths:
            inputs.setdefault(paths[0], set()).update(paths[1:])
    return inputs


def is_own(path: Path) -> bool:
    return path.is_relative_to(ROOT) and not path.is_relative_to(BUILD)


def compilations() -> dict[Path, Compilation]:
    inputs = inputs_by_unit()
    found = {}
    for unit, command in commands_by_unit().items():
        if unit not in inputs:
            continue
        words = shlex.split(command)
        flags = words[1:words.index("-o")]
        read = inputs[unit]
        if "-include" in flags:
            at = flags.index("-include")
            read = read | inputs.get(Path(flags[at + 1] + ".cxx"), set())
            del flags[at:at + 2]
        outside = {path for path in read if not is_own(path) and not path.name.startswith("cmake_pch")}
        for source in sources_in(unit):
            found[source] = Compilation(flags, outside)
    return found


@functools.cache
def own_files_read_for(file: Path) -> frozenset[Path]:
    headers = [folder / name for _, name in includes_of(file) for folder in (ROOT, ROOT / "core" / "api", file.parent)]
    return frozenset([file]).union(*(own_files_read_for(header) for header in headers if header.is_file()))


@functools.cache
def digest_of(path: Path) -> str:
    # moc writes the checkout's path into its output; leaving it out lets clones share results.
    return hashlib.sha256(path.read_bytes().replace(bytes(ROOT), b"")).hexdigest()


def is_clean(source: Path, compilation: Compilation, tool: str) -> bool:
    digests = sorted(map(digest_of, compilation.outside_headers | own_files_read_for(source)))
    key = " ".join([tool, *compilation.flags, *digests]).replace(str(ROOT), "")
    stamp = CACHE / hashlib.sha256(key.encode()).hexdigest()
    if stamp.exists():
        return True
    result = subprocess.run([CLANG_TIDY, "--quiet", source, "--", *compilation.flags, "-Wno-unknown-warning-option",
                             "-Wno-error"], cwd=BUILD, capture_output=True, text=True, check=False)
    if result.returncode == 0:
        stamp.touch()
    else:
        print(result.stdout or result.stderr, flush=True)
    return result.returncode == 0


def tidy_is_clean(sources: list[Path]) -> bool:
    built = compilations()
    if unbuilt := [source for source in sources if source not in built]:
        print("Not part of the release build, so not checked:", *unbuilt, sep="\n  ")
        return False
    CACHE.mkdir(parents=True, exist_ok=True)
    tool = output_of(CLANG_TIDY, "--version").splitlines()[0] + digest_of(ROOT / ".clang-tidy")
    with ThreadPoolExecutor(int(os.environ.get("PGA_LINT_JOBS", os.cpu_count() or 1))) as pool:
        return all(list(pool.map(lambda source: is_clean(source, built[source], tool), sources)))
