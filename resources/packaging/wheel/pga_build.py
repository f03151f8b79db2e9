"""What pip calls to build the Python module (PEP 517). It needs only the standard library, CMake and a compiler."""
import base64
import hashlib
import os
import re
import shutil
import subprocess
import sys
import sysconfig
import tarfile
import tempfile
import tomllib
import zipfile
from pathlib import Path

ROOT = Path(__file__).resolve().parents[3]
PYPROJECT = tomllib.loads((ROOT / "pyproject.toml").read_text())
PROJECT = PYPROJECT["project"]
VERSION = re.findall(r"^project\(pga VERSION (\S+)", (ROOT / "CMakeLists.txt").read_text(), re.MULTILINE)[0]
STEM = f"{PROJECT['name'].replace('-', '_')}-{VERSION}"
SOURCES = ("pyproject.toml", "CMakeLists.txt", "CMakePresets.json", ".ci/keep_warnings.sh", "core", "resources/targets",
           "resources/packaging/wheel", "resources/packaging/copyright", PROJECT["readme"])


def _metadata() -> str:
    lines = ["Metadata-Version: 2.1", f"Name: {PROJECT['name']}", f"Version: {VERSION}",
             f"Summary: {PROJECT['description']}", f"Requires-Python: {PROJECT['requires-python']}",
             "Description-Content-Type: text/markdown"]
    for extra, names in PROJECT["optional-dependencies"].items():
        lines += [f"Provides-Extra: {extra}", *(f'Requires-Dist: {name}; extra == "{extra}"' for name in names)]
    return "\n".join([*lines, "", (ROOT / PROJECT["readme"]).read_text(encoding="utf-8")])


def _tag() -> str:
    python = f"cp{sys.version_info.major}{sys.version_info.minor}"
    return f"{python}-{python}{sys.abiflags}-{re.sub('[-.]', '_', sysconfig.get_platform())}"


def _files_in(folder: Path) -> list[Path]:
    return sorted(file for file in (folder, *folder.rglob("*")) if file.is_file() and "__pycache__" not in file.parts)


def _compile(folder: Path) -> None:
    # CMake looks for libraries beside each folder of PATH. Those of conda would not fit the system's ONNX.
    path = [entry for entry in os.get_exec_path() if not Path(entry, "..", "conda-meta").exists()]
    environment = os.environ | {"PATH": os.pathsep.join(path)}
    try:
        subprocess.run(["cmake", "--preset=release", "-B", folder, "-DPGA_BUILD_PYTHON=ON", "-DPGA_BUILD_PROGRAMS=OFF",
                        "-DPGA_BUILD_WINDOW=OFF", "-DPGA_BUILD_TESTS=OFF", "-DCMAKE_MODULE_LINKER_FLAGS=-s",
                        f"-DPython_EXECUTABLE={sys.executable}"], cwd=ROOT, env=environment, check=True)
    except (FileNotFoundError, subprocess.CalledProcessError):
        packages = " ".join(PYPROJECT["tool"]["pga"]["debian-packages"].split())
        sys.exit(f"pga: the build lacks a tool or a library. On Debian, this installs them all:\n\n"
                 f"    sudo apt install {packages}\n")
    jobs = os.environ.get("CMAKE_BUILD_PARALLEL_LEVEL") or str(len(os.sched_getaffinity(0)))
    subprocess.run(["cmake", "--build", folder, "--target", "pga_python", "--parallel", jobs], env=environment,
                   check=True)


def _built_package() -> dict[str, bytes]:
    # A folder as deep as the usual build's gets the same relative paths, and so shares ccache's entries with it.
    try:
        (ROOT / "build").mkdir(exist_ok=True)
        folder = Path(tempfile.mkdtemp(prefix="wheel-", dir=ROOT / "build"))
    except OSError:
        folder = Path(tempfile.mkdtemp(prefix="pga-wheel-"))
    try:
        _compile(folder)
        return {str(file.relative_to(folder / "python")): file.read_bytes() for file in _files_in(folder / "python")}
    finally:
        shutil.rmtree(folder)


def prepare_metadata_for_build_wheel(metadata_directory: str, config_settings: object = None) -> str:
    folder = Path(metadata_directory, f"{STEM}.dist-info")
    folder.mkdir(exist_ok=True)
    (folder / "METADATA").write_text(_metadata(), encoding="utf-8")
    return folder.name


def build_wheel(wheel_directory: str, config_settings: object = None, metadata_directory: str | None = None) -> str:
    info = f"{STEM}.dist-info"
    files = _built_package() | {
        f"{info}/METADATA": _metadata().encode(),
        f"{info}/WHEEL": f"Wheel-Version: 1.0\nGenerator: pga_build\nRoot-Is-Purelib: false\nTag: {_tag()}\n".encode(),
        f"{info}/copyright": (ROOT / "resources/packaging/copyright").read_bytes()}
    record = "".join(
        f"{name},sha256={base64.urlsafe_b64encode(hashlib.sha256(content).digest()).decode().rstrip('=')},"
        f"{len(content)}\n" for name, content in files.items())
    files[f"{info}/RECORD"] = f"{record}{info}/RECORD,,\n".encode()
    wheel = Path(wheel_directory, f"{STEM}-{_tag()}.whl")
    with zipfile.ZipFile(wheel, "w") as archive:
        for name, content in files.items():
            entry = zipfile.ZipInfo(name)  # Undated, unlike a plain name.
            entry.external_attr = 0o100644 << 16
            archive.writestr(entry, content, zipfile.ZIP_DEFLATED)
    return wheel.name


def build_sdist(sdist_directory: str, config_settings: object = None) -> str:
    sdist = Path(sdist_directory, f"{STEM}.tar.gz")
    with tarfile.open(sdist, "w:gz") as archive, tempfile.TemporaryDirectory() as scratch:
        archive.add(Path(scratch, prepare_metadata_for_build_wheel(scratch), "METADATA"), f"{STEM}/PKG-INFO")
        for file in (file for source in SOURCES for file in _files_in(ROOT / source)):
            archive.add(file, f"{STEM}/{file.relative_to(ROOT)}")
    return sdist.name
