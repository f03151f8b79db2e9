"""test_training.py PGA: the profile-guided build's real training runs, here on the host."""
import shutil
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path

GATHER = Path(__file__).resolve().parents[2] / "resources/packaging/pgo/training/gather.py"
PGA = sys.argv[1]


class Training(unittest.TestCase):
    def test_every_command_succeeds_on_inputs_that_name_no_folder_of_the_host(self):
        folder = Path(self.enterContext(tempfile.TemporaryDirectory()))
        subprocess.run([sys.executable, "-B", GATHER, folder], check=True)
        for file in filter(Path.is_file, folder.rglob("*")):
            for host in (folder, GATHER.parents[4] / "core"):
                self.assertNotIn(bytes(host), file.read_bytes(), file)
        shutil.copy(PGA, folder)
        run = subprocess.run(["./train.sh"], cwd=folder, env={}, capture_output=True, text=True)
        self.assertEqual(run.returncode, 0, run.stderr)
        self.assertIn("--function matmul", run.stderr)


if __name__ == "__main__":
    unittest.main(argv=sys.argv[:1])
