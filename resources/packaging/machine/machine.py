#!/usr/bin/env python3
"""Runs a program in an emulated machine, where its threads, clock and randomness are the same in every run."""
import argparse
import json
import os
import shutil
import signal
import sys
from collections.abc import Callable
from dataclasses import asdict
from datetime import datetime, timezone
from pathlib import Path
from typing import NoReturn

from boot import Hang, Job, Settings, options_of, run
from parts import find_parts
from refusal import Refusal

# As timeout(1) has them, since programs rarely do.
STATUS_HANG = 124
STATUS_REFUSED = 125
LAST_EPOCH = int(datetime(2069, 12, 31, tzinfo=timezone.utc).timestamp())  # The clock chip has two digits for a year.
LAST_SCHEDULE = 7  # Beyond it, the kernel does little but serve its timer.


class Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        self.exit(STATUS_REFUSED, f"{self.format_usage()}machine: {message}\n")


def whole_number(least: int, most: int) -> Callable[[str], int]:
    def parse(text: str) -> int:
        if not (text.isdecimal() and least <= int(text) <= most):
            raise argparse.ArgumentTypeError(f"'{text}' is not a whole number from {least} to {most}")
        return int(text)
    return parse


def epoch(text: str) -> int:
    try:
        if text.removeprefix("@").isdecimal():
            seconds = int(text.removeprefix("@"))
        else:
            date = datetime.fromisoformat(text)
            seconds = int(date.replace(tzinfo=date.tzinfo or timezone.utc).timestamp())
    except ValueError:
        seconds = -1
    if not 0 <= seconds <= LAST_EPOCH:
        raise argparse.ArgumentTypeError(f"'{text}' is not a time from 1970 to 2069, such as 2030-01-31T12:00:00")
    return seconds


def variable(text: str) -> str:
    name, sign, _ = text.partition("=")
    if not (sign and name.isidentifier()):
        raise argparse.ArgumentTypeError(f"'{text}' is not NAME=VALUE")
    return text


def parse_arguments() -> argparse.Namespace:
    parser = Parser(prog="./run machine", usage="%(prog)s [OPTION...] PROGRAM [ARG...]", description=__doc__,
                    epilog="The program's libraries come with it, and so do the files and folders that its arguments "
                           f"name. The exit status is the program's, or {STATUS_HANG} if it was stopped, or "
                           f"{STATUS_REFUSED} if the machine failed.")
    add = parser.add_argument
    add("--epoch", type=epoch, default="2025-01-01", metavar="TIME",
        help="the clock at power-on: a date in UTC, or seconds since 1970 (default: %(default)s)")
    add("--seed", type=whole_number(0, 2 ** 64 - 1), default=1, metavar="N", help="of all randomness (default: 1)")
    add("--schedule", type=whole_number(0, LAST_SCHEDULE), default=0, metavar="N",
        help=f"0 to {LAST_SCHEDULE}; each step halves the instructions in a thread's turn (default: 0)")
    add("--with", dest="files", action="append", default=[], metavar="PATH",
        help="also bring in this file, folder or program; repeatable")
    add("--fetch", action="append", default=[], metavar="PATH",
        help="bring this file or folder back; with a final /, the folder is made first; repeatable")
    add("--env", type=variable, action="append", default=[], metavar="NAME=VALUE", help="set a variable; repeatable")
    add("--stdin", metavar="FILE", help="the program's standard input; - for this one's (default: empty)")
    add("--memory", type=whole_number(256, 1 << 20), default=2048, metavar="MIB",
        help="the machine's, which holds its files too (default: %(default)s)")
    add("--timeout", type=whole_number(1, 10 ** 9), default=600, metavar="SECONDS",
        help="stop the run after this much of the host's time (default: %(default)s)")
    add("--manifest", type=Path, metavar="FILE", help="write the settings and the hashes of all that went in, as JSON")
    add("--parts", type=Path, default=Path(__file__).resolve().parents[3] / "build" / "machine", metavar="FOLDER",
        help="where the kernel and BusyBox are kept (default: build/machine)")
    add("command", nargs=argparse.REMAINDER, help=argparse.SUPPRESS)
    arguments = parser.parse_args()
    if arguments.command[:1] == ["--"]:
        del arguments.command[0]
    if not arguments.command:
        parser.error("name a program")
    return arguments


def read_input(name: str | None) -> bytes:
    if name == "-":
        return sys.stdin.buffer.read()
    return Path(name).read_bytes() if name else b""


def write_whole(file: Path, mode: int, content: bytes) -> None:
    """A file that exists keeps its mode, and a link to it stays a link."""
    if file.exists() and not file.is_file():
        raise Refusal(f"{file}: cannot write the result, since this is not a plain file")
    file = file.resolve()
    file.parent.mkdir(parents=True, exist_ok=True)
    draft = file.with_name(f".machine-{os.getpid()}")
    try:
        draft.touch(mode)
        if file.exists():
            shutil.copymode(file, draft)
        draft.write_bytes(content)
        draft.replace(file)
    finally:
        draft.unlink(missing_ok=True)


def main() -> int:
    arguments = parse_arguments()
    for ending in (signal.SIGHUP, signal.SIGINT, signal.SIGTERM):
        signal.signal(ending, lambda number, _: sys.exit(128 + number))  # Unwinding stops QEMU.
    settings = Settings(arguments.epoch, arguments.seed, arguments.schedule, arguments.memory)
    try:
        parts = find_parts(arguments.parts.resolve())
        job = Job(arguments.command, arguments.files, arguments.fetch, arguments.env, read_input(arguments.stdin))
        outcome = run(job, parts, settings, sys.stdout.buffer, sys.stderr.buffer, arguments.timeout)
        for file, (mode, content) in outcome.files.items():
            write_whole(file, mode, content)
        if arguments.manifest:
            facts = asdict(settings) | parts.digests() | {"options": options_of(settings), "files": outcome.digests}
            write_whole(arguments.manifest, 0o666, json.dumps(facts, indent=1).encode() + b"\n")
    except BrokenPipeError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())  # Or Python complains again as it exits.
        return 128 + signal.SIGPIPE
    except (Refusal, OSError) as error:
        print(f"machine: {error}", file=sys.stderr)
        return STATUS_HANG if isinstance(error, Hang) else STATUS_REFUSED
    if outcome.ran_out_of_memory:
        print(f"machine: a program was killed, since {settings.memory_mib} MiB were too little; see --memory",
              file=sys.stderr)
    for name in outcome.missing:
        print(f"machine: the program did not write {name}", file=sys.stderr)
    return outcome.status or (STATUS_REFUSED if outcome.missing else 0)


if __name__ == "__main__":
    sys.exit(main())
