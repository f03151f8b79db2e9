"""Finds includes that point the wrong way.

The folders stand in one order, and each may include itself and those before it: the stages of core as its CMake files
list them, then ui, app and the rest. A library of core must also link what it includes, and core has no Qt.
"""
import os
import re
from collections.abc import Iterable, Iterator
from pathlib import Path

from sources import includes_of


def calls_in(folder: Path, command: str) -> list[str]:
    """The arguments of each call of a command in the folder's CMake file."""
    return re.findall(rf"^{command}\(([^)]*)\)", (folder / "CMakeLists.txt").read_text(), re.MULTILINE)


class Layers:
    def __init__(self, root: Path) -> None:
        self.root = root
        self.order: list[Path] = []
        self.linked: dict[str, set[str]] = {}
        for library in calls_in(root / "core", "add_subdirectory"):
            folder = Path("core") / library
            self.order += [folder / call.split()[0] for call in calls_in(root / folder, "pga_stage")] or [folder]
            self.linked[library] = {library}
            for name in re.findall(r"\bpga_(\w+)", " ".join(calls_in(root / folder, "target_link_libraries"))):
                self.linked[library] |= set(self.linked) if name == "core" else self.linked.get(name, set())
        self.order += [Path("ui"), Path("app"), Path("resources"), Path("tests")]

    def layer_of(self, file: Path) -> Path | None:
        return next((layer for layer in self.order if file.is_relative_to(layer)), None)

    def fault_of(self, file: Path, layer: Path, name: str) -> str | None:
        if layer.parts[0] == "core" and re.match(r"Q[A-Zt]|q\w+\.h$", name):
            return "core has no Qt"
        beside = Path(os.path.normpath(file.parent / name))
        used = self.layer_of(beside if (self.root / beside).is_file() else Path(name))
        if used and self.order.index(used) > self.order.index(layer):
            return f"{used} comes after {layer}"
        if used and layer.parts[0] == "core" and used.parts[1] not in self.linked[layer.parts[1]]:
            return f"core/{layer.parts[1]} does not link core/{used.parts[1]}"
        return None

    def faults_in(self, files: Iterable[Path]) -> Iterator[str]:
        for file in (path.relative_to(self.root) for path in files):
            layer = self.layer_of(file)
            if not layer:
                yield f"{file}: its folder is no stage of a library"
                continue
            for line, name in includes_of(self.root / file):
                if fault := self.fault_of(file, layer, name):
                    yield f"{file}:{line}: {name} may not be included here: {fault}"
