"""Runs the manual's commands. Its argument is the folder of the built programs, and unittest's own may follow.

Each page gets a scratch folder that looks like a built clone. Its `sh` blocks run there in order, each in a shell of
its own, and must succeed. An `output` block quotes lines that the block before it must print, in that order. In
those, … stands for any text, and the number of spaces does not count. A comment right above a block can say more:

    <!-- not run: REASON -->        The block cannot run here.
    <!-- exit status: N -->         Its last command must end with this status.
    <!-- given: NAME is PATH -->    A file of the checkout stands in for the reader's own.
    <!-- file: NAME -->             The reader is told to save the block under this name.
"""
import os
import re
import shutil
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path

from pages import PAGES, ROOT, blocks_in

PROGRAMS = Path(sys.argv.pop(1)).resolve()
MARKS = {"not run", "exit status", "given", "file"}
PAGES_NOT_RUN = {"packaging.md": "its commands build and install packages",
                 "python.md": "its commands install the module, and tests/core/api runs its Python"}

# A window would stay open, so it saves its picture once the sweep is done, and exits.
WINDOW = f'#!/bin/sh\n"{PROGRAMS}/pga-explorer" --screenshot window.png "$@" && test -s window.png && rm window.png\n'


def require_lines(quoted, printed):
    lines = (" ".join(line.split()) for line in printed.splitlines())
    for quote in filter(str.strip, quoted.splitlines()):
        pattern = ".*".join(map(re.escape, " ".join(quote.split()).split("…")))
        if not any(re.fullmatch(pattern, line) for line in lines):
            raise AssertionError(f"this is not printed, or not in this order:\n{quote}\n\nThe output is:\n{printed}")


class Reader:
    """Follows one page in a scratch folder."""

    def __init__(self, folder):
        self.folder = folder
        self.printed = None
        for examples in ("resources/examples", "docs/examples"):
            shutil.copytree(ROOT / examples, folder / examples)
        programs = folder / "build/release/bin"
        programs.mkdir(parents=True)
        (programs / "pga").symlink_to(PROGRAMS / "pga")
        (programs / "pga-explorer").write_text(WINDOW)
        (programs / "pga-explorer").chmod(0o755)
        self.environment = os.environ | {"PATH": f"{programs}:{os.environ['PATH']}", "QT_QPA_PLATFORM": "offscreen",
                                         "XDG_CONFIG_HOME": str(folder), "PARALLEL_HOME": str(folder)}

    def follow(self, block):
        if block.marks.keys() - MARKS or not all(block.marks.values()):
            raise AssertionError(f"a mark is unknown or empty: {block.marks}")
        if "given" in block.marks:
            name, path = block.marks["given"].split(" is ")
            shutil.copy(ROOT / path, self.folder / name)
        if "file" in block.marks:
            (self.folder / block.marks["file"]).write_text(block.text)
        if block.language == "sh":
            self.printed = None if "not run" in block.marks else self.run(block)
        elif block.language == "output":
            if self.printed is None:
                raise AssertionError("output is quoted, but no command was run for it")
            require_lines(block.text, self.printed)
        elif block.language in ("bash", "shell", "console"):
            raise AssertionError("only `sh` blocks are run")

    def run(self, block):
        lines = block.text.replace("\\\n", "").splitlines()
        # An earlier command that fails must not pass for the last one's expected status.
        if "exit status" in block.marks:
            lines.insert(-1, "trap - ERR")
        script = "\n".join(["set -o pipefail", "trap 'exit 99' ERR", *lines])
        result = subprocess.run(["bash", "-c", script], cwd=self.folder, env=self.environment, timeout=300, check=False,
                                stdin=subprocess.DEVNULL, capture_output=True, encoding="utf-8")
        if result.returncode != int(block.marks.get("exit status", 0)):
            raise AssertionError(f"exit status {result.returncode} from:\n{block.text}\n{result.stderr}")
        return result.stdout


def follow(text):
    with tempfile.TemporaryDirectory() as folder:
        reader = Reader(Path(folder))
        for block in blocks_in(text):
            try:
                reader.follow(block)
            except AssertionError as error:
                raise AssertionError(f"line {block.line}: {error}") from None


def help_of(*command):
    return subprocess.check_output([PROGRAMS / command[0], *command[1:], "--help"], encoding="utf-8")


class CommandsTest(unittest.TestCase):
    def test_every_page_can_be_followed(self):
        for page in PAGES:
            if page.name not in PAGES_NOT_RUN:
                with self.subTest(page.name):
                    follow(page.read_text())

    def test_every_command_and_option_is_documented(self):
        commands = re.findall(r"^  (\w+)", help_of("pga").partition("Subcommands:")[2], re.MULTILINE)
        self.assertIn("sweep", commands)
        listed = re.findall(r"^\| `(\w+)", (ROOT / "docs/command-line.md").read_text(), re.MULTILINE)
        self.assertCountEqual(listed, commands)

        helps = "".join([help_of("pga"), help_of("pga-explorer"), *(help_of("pga", command) for command in commands)])
        options = set(re.findall(r"^  (?:-\w,)?(--[\w-]+)", helps, re.MULTILINE))
        self.assertIn("--target", options)
        manual = "".join(page.read_text() for page in PAGES if page.name != "changelog.md")
        self.assertEqual(options - set(re.findall(r"--[\w-]+", manual)), set())

    def test_a_wrong_page_fails(self):
        counts = "```sh\necho one; echo two  three\n```\n"
        follow(counts + "```output\none\nt… three\n```\n<!-- exit status: 1 -->\n```sh\nfalse\n```\n")
        for page in ("```sh\nfalse\ntrue\n```\n",
                     "```sh\nfalse | cat\n```\n",
                     "<!-- exit status: 1 -->\n```sh\ntrue\n```\n",
                     "<!-- exit status: 1 -->\n```sh\nfalse\nfalse\n```\n",
                     "<!-- not run -->\n```sh\ntrue\n```\n",
                     "<!-- skip: why -->\n```sh\ntrue\n```\n",
                     "```sh\npga-explorer missing.hlo\n```\n",
                     "```bash\ntrue\n```\n",
                     counts + "```output\ntwo\n```\n",
                     counts + "```output\ntwo three\none\n```\n",
                     counts + "<!-- not run: why -->\n" + counts + "```output\none\n```\n"):
            with self.subTest(page), self.assertRaises(AssertionError):
                follow(page)


if __name__ == "__main__":
    unittest.main()
