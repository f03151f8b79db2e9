"""Tests do not install the machine, which few changes touch."""
import shutil
import unittest
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
PACKAGING = ROOT / "resources" / "packaging"
PARTS = ROOT / "build" / "machine"
QEMU = shutil.which("qemu-system-x86_64")

needs_machine = unittest.skipUnless(QEMU and (PARTS / "vmlinuz").exists(), "`./run machine true` installs the machine")
