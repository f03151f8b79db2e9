"""The machine's file system. Its bytes follow from the files' names and contents, and nothing else of the host."""
import hashlib
import os
import posixpath
import re
import shutil
import stat
import subprocess
from collections.abc import Iterable
from pathlib import Path, PurePosixPath
from typing import BinaryIO

from refusal import Refusal

# Where the host's current folder appears. It is deep, so that `../..` stays apart from the system's folders.
CURRENT_FOLDER = "/host/4/3/2/1/current"
LIBRARY_FOLDER = "/machine/lib"
# The machine has its own of these.
SYSTEM_FOLDERS = ("/dev", "/proc", "/sys", "/machine")


def place_of(name: str) -> str:
    """Where a file that the host calls `name` lies in the machine, so that the same name finds it there."""
    return "/" + posixpath.normpath(posixpath.join(CURRENT_FOLDER, name)).lstrip("/")


def is_the_machines_own(name: str) -> bool:
    place = PurePosixPath(place_of(name))
    return not place.name or any(map(place.is_relative_to, SYSTEM_FOLDERS))


def locate(program: str) -> str:
    found = shutil.which(program)
    if not found:
        cause = "not an executable file" if os.path.exists(program) else "no such file or program"
        raise Refusal(f"{program}: {cause}")
    return found


class Image:
    def __init__(self, most_bytes: int, results: Iterable[str] = ()) -> None:
        """`results` are what the run writes. An earlier run's are left out, or they would change the next one."""
        self.bytes_left = most_bytes
        self.results = {Path(name).resolve() for name in results}
        self.folders: set[str] = set()
        self.files: dict[str, tuple[int, bytes]] = {}  # Mode and content, by place.

    def add_folder(self, name: str) -> None:
        for step in (PurePosixPath(name), *PurePosixPath(name).parents):  # `a/../b` needs `a` too.
            place = PurePosixPath(place_of(str(step)))
            self.folders.update(map(str, (place, *place.parents)))

    def add_file(self, name: str, content: bytes, executable: bool = False) -> None:
        place = place_of(name)
        if place not in self.files:
            self.bytes_left -= len(content)
        elif self.files[place][1] != content:
            raise Refusal(f"{name}: another file is already at {place} in the machine")
        self.add_folder(posixpath.dirname(name))
        self.files[place] = (stat.S_IFREG | (0o755 if executable else 0o644), content)

    def bring(self, name: str, within: tuple[Path, ...] = ()) -> None:
        """Copies a file or a folder, and what its programs need. Links are followed; sockets and devices are not."""
        path = Path(name)
        if path.is_dir() and path.resolve() not in within:
            self.add_folder(name)
            for child in sorted(path.iterdir()):
                if child.resolve() not in self.results:
                    self.bring(str(child), (*within, path.resolve()))
        elif path.is_file() and place_of(name) not in self.files:
            self.copy(path, name)
            self.bring_needs_of(path, self.files[place_of(name)][1])

    def bring_named_in(self, argument: str) -> None:
        """Copies what an argument names, as in `FILE` or `--flag=FILE`."""
        for name in (argument, argument.partition("=")[2]):
            if os.path.exists(name) and not is_the_machines_own(name) and Path(name).resolve() not in self.results:
                self.bring(name)

    def copy(self, path: Path, name: str) -> None:
        facts = path.stat()
        if facts.st_size > self.bytes_left:
            raise Refusal(f"{path}: with this file, the files are too large for the machine; see --memory")
        self.add_file(name, path.read_bytes(), bool(facts.st_mode & stat.S_IXUSR))

    def bring_needs_of(self, path: Path, content: bytes) -> None:
        if content.startswith(b"\x7fELF"):
            self.bring_libraries_of(path)
        elif content.startswith(b"#!") and os.access(path, os.X_OK):
            words = [word for word in os.fsdecode(content[2:256]).partition("\n")[0].split() if word[0] != "-"]
            through_env = bool(words) and posixpath.basename(words[0]) == "env"
            for word in words[:2 if through_env else 1]:
                if interpreter := shutil.which(word):
                    self.bring(interpreter)

    def bring_libraries_of(self, path: Path) -> None:
        # ldd fails on a static program, which needs nothing.
        listing = subprocess.run(["ldd", path.absolute()], capture_output=True, text=True, check=False,
                                 env=os.environ | {"LC_ALL": "C"}).stdout
        for name, found in re.findall(r"^\t(?:(.*) => )?(not found|.*/.*?)(?: \(0x\w+\))?$", listing, re.MULTILINE):
            if found == "not found":
                raise Refusal(f"{path} needs {name}, which this host lacks")
            # The loader is asked for by its path. Libraries go by name, so it does not matter where the host has them.
            self.copy(Path(found), posixpath.join(LIBRARY_FOLDER, name) if name else found)

    def digests(self) -> dict[str, str]:
        return {place: hashlib.sha256(content).hexdigest() for place, (_, content) in sorted(self.files.items())}

    def write(self, out: BinaryIO, epoch: int) -> None:
        """As an initramfs: a cpio archive in the `newc` format. A folder sorts before what it holds."""
        entries = {place: (stat.S_IFDIR | 0o755, b"") for place in self.folders - {"/"}} | self.files
        for number, (place, (mode, content)) in enumerate([*sorted(entries.items()), ("TRAILER!!!", (0, b""))]):
            name = os.fsencode(place.lstrip("/")) + b"\0"
            fields = (number + 1, mode, 0, 0, 1, epoch, len(content), 0, 0, 0, 0, len(name), 0)
            for piece in (b"070701" + b"".join(b"%08x" % field for field in fields) + name, content):
                out.write(piece)
                out.write(bytes(-len(piece) % 4))
