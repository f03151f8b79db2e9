"""What the machine is made of: QEMU with its firmware, a kernel, and BusyBox."""
import hashlib
import platform
import re
import shutil
import subprocess
import sys
import tempfile
from dataclasses import dataclass
from pathlib import Path

from refusal import Refusal

QEMU = "qemu-system-x86_64"
# The firmware that runs before the kernel. Its instructions move the clock too.
FIRMWARE = ("bios-256k.bin", "kvmvapic.bin", "linuxboot_dma.bin")
KERNEL_PACKAGE = "linux-image-cloud-amd64"


@dataclass(frozen=True)
class Parts:
    qemu: Path
    kernel: Path
    busybox: Path

    def digests(self) -> dict[str, str]:
        listed = subprocess.run([self.qemu, "-L", "help"], check=True, capture_output=True, text=True).stdout
        files = {"qemu": self.qemu, "kernel": self.kernel, "busybox": self.busybox}
        for folder in reversed(listed.splitlines()):
            files |= {name: Path(folder, name) for name in FIRMWARE if Path(folder, name).exists()}
        return {name: hashlib.sha256(file.read_bytes()).hexdigest() for name, file in sorted(files.items())}


def download(folder: Path) -> None:
    """Unpacks the kernel and BusyBox. To install either package would rewrite the host's own boot files."""
    print(f"machine: fetching a kernel and BusyBox into {folder}", file=sys.stderr)
    folder.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=folder) as name:
        scratch = Path(name)

        def output_of(*command: str | Path) -> str:
            return subprocess.run(command, cwd=scratch, check=True, capture_output=True, text=True).stdout

        # Package lists of its own are fresh, and need no root.
        (scratch / "partial").mkdir()
        private = ("-o", f"Dir::State::Lists={scratch}", "-o", f"Dir::Cache={scratch}")
        output_of("apt-get", *private, "update")
        about = output_of("apt-cache", *private, "show", "--no-all-versions", KERNEL_PACKAGE)
        kernels = re.findall(r"^Depends: (linux-(?:image|binary)-\S+)", about, re.MULTILINE)
        output_of("apt-get", *private, "download", "busybox-static", *kernels)
        for package in scratch.glob("*.deb"):
            output_of("dpkg-deb", "--extract", package, "root")
        for pattern, part in (("vmlinuz*", "vmlinuz"), ("bin/busybox", "busybox")):
            for file in list((scratch / "root").rglob(pattern))[:1]:
                file.replace(folder / part)


def find_parts(folder: Path) -> Parts:
    """Fetches what `folder` lacks. What it has is kept, so that an upgrade in Debian changes no run."""
    if platform.machine() != "x86_64":
        raise Refusal(f"it runs the host's programs as x86-64, but this host is {platform.machine()}")
    qemu = shutil.which(QEMU)
    if not qemu:
        raise Refusal(f"{QEMU} is not installed")
    parts = Parts(Path(qemu), folder / "vmlinuz", folder / "busybox")
    if parts.kernel.exists() and parts.busybox.exists():
        return parts
    cause = "the packages did not hold them"
    try:
        download(folder)
    except subprocess.CalledProcessError as error:
        cause = error.stderr.strip()
    except OSError as error:
        cause = str(error)
    if parts.kernel.exists() and parts.busybox.exists():
        return parts
    raise Refusal(f"cannot fetch Debian's {KERNEL_PACKAGE} and busybox-static: {cause}\n"
                  f"You can also save a kernel as {parts.kernel}, and a static BusyBox as {parts.busybox}")
