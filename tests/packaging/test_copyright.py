"""test_copyright.py BUILD BINARY...: the copyright file names all that those link or have compiled in."""
import os
import re
import subprocess
import sys
import unittest
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
BUILD, *BINARIES = sys.argv[1:]
# The words in the tables' second column.
LISTED = {word for line in (ROOT / "resources/packaging/copyright").read_text().splitlines() if line.startswith("  ")
          for word in line[15:55].split()}


def output_of(*command):
    return subprocess.run(command, check=True, stdout=subprocess.PIPE, text=True).stdout


def linked_libraries():
    needed = re.findall(r"\(NEEDED\).*\[(.*?)\.so", output_of("readelf", "--dynamic", *BINARIES))
    return {re.sub(r"^ld-linux.*", "ld-linux", name) for name in needed}


def packages_of_headers():
    headers = set()
    for record in output_of("ninja", "-C", BUILD, "-t", "deps").split("\n\n"):
        if record.startswith(("app/", "core/", "ui/")):
            headers.update(os.path.normpath(line) for line in record.split() if line.startswith("/usr/"))
    return {line.partition(":")[0] for line in output_of("dpkg-query", "--search", *headers).splitlines()}


class Copyright(unittest.TestCase):
    def test_each_linked_library_is_listed_and_no_other(self):
        compiled_in = {"libcli11", "pybind11", "libpython3", "libgl", "linux-libc", "Files"}
        self.assertEqual(linked_libraries(), LISTED - compiled_in)

    def test_each_library_whose_headers_are_used_is_listed(self):
        packages = packages_of_headers()
        self.assertIn("libcli11-dev", packages)
        for package in packages:
            libraries = re.findall(r"/([^/]+)\.so$", output_of("dpkg-query", "--listfiles", package), re.MULTILINE)
            self.assertTrue(LISTED & {*libraries, re.sub(r"(\.\d+)?-dev$", "", package)}, f"{package} is not listed")


if __name__ == "__main__":
    unittest.main(argv=sys.argv[:1])
