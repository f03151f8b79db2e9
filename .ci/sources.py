"""The project's files, and what they include."""
import json
import re
import subprocess
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
BUILD = ROOT / "build" / "release"


def tracked(root: Path, *patterns: str) -> list[Path]:
    """The files that git has, or would add."""
    names = subprocess.run(["git", "ls-files", "-z", "--cached", "--others", "--exclude-standard", *patterns],
                           cwd=root, check=True, capture_output=True, text=True).stdout
    return [root / name for name in names.split("\0") if name and (root / name).exists()]


def includes_of(file: Path) -> list[tuple[int, str]]:
    """Each included name, with the number of its line."""
    matches = (re.match(r'\s*#\s*include\s*["<](.+?)[">]', line) for line in file.read_text().splitlines())
    return [(number, found[1]) for number, found in enumerate(matches, 1) if found]


def commands_by_unit() -> dict[Path, str]:
    entries = json.loads((BUILD / "compile_commands.json").read_text())
    return {Path(entry["file"]): entry["command"] for entry in entries}


def sources_in(unit: Path) -> list[Path]:
    """The sources of a file that the compiler is given: those that CMake joined in it, or else itself."""
    return [Path(name) for _, name in includes_of(unit)] if unit.parent.name == "Unity" else [unit]
