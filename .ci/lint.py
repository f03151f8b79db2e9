#!/usr/bin/env python3
"""Checks the given files, or all code: includes, joined files, clang-format, clang-tidy, flake8 and mypy."""
import subprocess
import sys
from collections.abc import Iterable
from pathlib import Path

from layers import Layers
from sources import ROOT, commands_by_unit, sources_in, tracked
from tidy import tidy_is_clean
from unity import overloads_among


def is_clean(command: list[str], files: list[Path]) -> bool:
    return not files or subprocess.run([*command, *files], cwd=ROOT, check=False).returncode == 0


def has_none(faults: Iterable[str]) -> bool:
    text = "".join(f"{fault}\n" for fault in faults)
    print(text, end="", flush=True)
    return not text


def main() -> int:
    files = [Path(name).resolve() for name in sys.argv[1:]] or tracked(ROOT, "*.cpp", "*.h", "*.py", "*.pyi")
    scripts = [file for file in files if file.suffix in (".py", ".pyi")]
    code = [file for file in files if file not in scripts]
    results = {
        "includes": has_none(Layers(ROOT).faults_in(code)),
        "joined files": has_none(fault for unit in commands_by_unit() if unit.exists()
                                 for fault in overloads_among(sources_in(unit))),
        "clang-format": is_clean(["clang-format-19", "--dry-run", "--Werror"], code),
        "flake8": is_clean(["flake8", "--max-line-length=120"], scripts),
        "mypy": is_clean(["mypy", "--config-file=.ci/mypy.ini", "--no-error-summary", "--cache-dir=build/mypy"],
                         [script for script in scripts if not script.is_relative_to(ROOT / "tests")]),
        "clang-tidy": tidy_is_clean([file for file in code if file.suffix == ".cpp"]),
    }
    print("; ".join(f"{check}: {'clean' if passed else 'FAILED'}" for check, passed in results.items()))
    return 0 if all(results.values()) else 1


if __name__ == "__main__":
    sys.exit(main())
