"""Runs a job in QEMU, so that all it sees follows from what it was given.

There is one emulated core, and its clock counts instructions. So the timer interrupts the same instruction in every
run, and threads take the same turns. All randomness comes from the seed. No disk or network can answer early or late.
"""
import gzip
import io
import posixpath
import shlex
import subprocess
import tarfile
import tempfile
import time
import zlib
from contextlib import ExitStack, suppress
from dataclasses import dataclass
from datetime import datetime, timezone
from pathlib import Path
from typing import BinaryIO

from image import CURRENT_FOLDER, LIBRARY_FOLDER, Image, is_the_machines_own, locate
from parts import Parts
from refusal import Refusal

ENVIRONMENT = ("HOME=/tmp", "LANG=C.UTF-8", f"LD_LIBRARY_PATH={LIBRARY_FOLDER}",
               "PATH=/usr/local/bin:/usr/bin:/bin:/machine/bin")
# A panic reboots at once, which ends QEMU.
KERNEL_OPTIONS = "console=ttyS0 quiet panic=-1 mitigations=off cryptomgr.notests"
PORTS = ("console", "output", "errors", "results")


class Hang(Refusal):
    """The job did not end in time."""


@dataclass(frozen=True)
class Settings:
    epoch: int  # Seconds since 1970, at power-on.
    seed: int
    schedule: int  # An instruction takes 2 ** schedule nanoseconds.
    memory_mib: int


@dataclass(frozen=True)
class Job:
    command: list[str]
    files: list[str]
    results: list[str]
    environment: list[str]
    standard_input: bytes


@dataclass(frozen=True)
class Outcome:
    status: int
    files: dict[Path, tuple[int, bytes]]  # Mode and content, by the host's name.
    missing: list[str]
    ran_out_of_memory: bool
    digests: dict[str, str]  # Of the files that went in, by their place in the machine.


def image_for(job: Job, parts: Parts, settings: Settings) -> Image:
    # The kernel holds the archive and its files at once, and lets files fill half of the memory.
    image = Image(min(settings.memory_mib // 4, 1024) << 20, job.results)
    for name in filter(is_the_machines_own, (*job.files, *job.results)):
        raise Refusal(f"{name}: the machine and the host each keep their own")
    program = locate(job.command[0])
    image.bring(program)
    for name in job.files:
        image.bring(name if Path(name).exists() else locate(name))
    for argument in job.command[1:]:
        image.bring_named_in(argument)
    for name in ("./", *job.results):
        image.add_folder(posixpath.dirname(name))

    def add_script(name: str, *lines: str) -> None:
        image.add_file(name, "\n".join((f"cd {CURRENT_FOLDER}", *lines, "")).encode(errors="surrogateescape"))

    # The inner shell keeps `env` from taking a program with `=` in its name for a variable.
    command = ["/machine/bin/env", "-i", *ENVIRONMENT, *job.environment, "/machine/bin/sh", "-c", 'exec "$0" "$@"',
               program, *job.command[1:]]
    add_script("/machine/job", f"exec {shlex.join(command)} </machine/input")
    add_script("/machine/collect", *(f"cp -RL -- {shlex.quote(name)} /machine/results/{number}"
                                     for number, name in enumerate(job.results)))
    image.add_file("/machine/input", job.standard_input)
    image.add_file("/machine/bin/busybox", parts.busybox.read_bytes(), executable=True)
    image.add_file("/init", Path(__file__).with_name("init.sh").read_bytes(), executable=True)
    return image


def options_of(settings: Settings) -> list[str]:
    date = datetime.fromtimestamp(settings.epoch, timezone.utc).strftime("%Y-%m-%dT%H:%M:%S")
    return ["-accel", "tcg", "-cpu", "max", "-smp", "1", "-m", str(settings.memory_mib),
            "-nodefaults", "-no-user-config", "-nic", "none", "-display", "none", "-no-reboot",
            "-icount", f"shift={settings.schedule},sleep=off", "-rtc", f"base={date},clock=vm",
            "-seed", str(settings.seed), "-initrd", "image", "-append", KERNEL_OPTIONS,
            # A file takes each byte at once. A pipe could keep the machine waiting, and that would show on its clock.
            *(word for port in PORTS for word in ("-serial", f"file:{port}"))]


def watch(command: list[str | Path], folder: Path, streams: dict[str, BinaryIO], timeout_seconds: float) -> None:
    """Runs QEMU to its end, and passes on what the ports named in `streams` say as they say it."""
    deadline = time.monotonic() + timeout_seconds
    with ExitStack() as stack:
        ports = {port: stack.enter_context((folder / port).open("w+b")) for port in (*PORTS, "qemu")}
        qemu = stack.enter_context(subprocess.Popen(command, cwd=folder, stdin=subprocess.DEVNULL,
                                                    stdout=ports["qemu"], stderr=subprocess.STDOUT))
        stack.callback(qemu.kill)
        while qemu.returncode is None:
            if time.monotonic() > deadline:
                raise Hang(f"stopped the program, which had not ended after {timeout_seconds:g} s; see --timeout")
            with suppress(subprocess.TimeoutExpired):
                qemu.wait(0.1)
            for port, stream in streams.items():
                stream.write(ports[port].read())
                stream.flush()


def unpack(archive: bytes, console: str, results: list[str], digests: dict[str, str]) -> Outcome:
    with tarfile.open(fileobj=io.BytesIO(gzip.decompress(archive)), mode="r:") as members:
        names = [Path(member.name) for member in members]
        sent = {Path(member.name): (member.mode & 0o777, content.read()) for member in members
                if member.isfile() and ".." not in Path(member.name).parts and (content := members.extractfile(member))}
    files = {Path(result, name.relative_to(str(number))): file for number, result in enumerate(results)
             for name, file in sent.items() if name.is_relative_to(str(number))}
    missing = [result for number, result in enumerate(results) if Path(str(number)) not in names]
    return Outcome(int(sent[Path("status")][1]), files, missing, "Out of memory" in console, digests)


def run(job: Job, parts: Parts, settings: Settings, output: BinaryIO, errors: BinaryIO,
        timeout_seconds: float) -> Outcome:
    image = image_for(job, parts, settings)
    with tempfile.TemporaryDirectory(prefix="pga-machine-") as name:
        folder = Path(name)
        with (folder / "image").open("wb") as file:
            image.write(file, settings.epoch)
        # setpriv ends QEMU even if this process is killed.
        watch(["setpriv", "--pdeathsig=KILL", parts.qemu, "-kernel", parts.kernel, *options_of(settings)], folder,
              {"output": output, "errors": errors}, timeout_seconds)
        console = "".join((folder / port).read_text(errors="replace") for port in ("console", "qemu"))
        try:
            return unpack((folder / "results").read_bytes(), console, job.results, image.digests())
        except (EOFError, KeyError, ValueError, gzip.BadGzipFile, tarfile.TarError, zlib.error) as error:
            raise Refusal("\n".join(["it stopped without a result", *console.splitlines()[-20:]])) from error
