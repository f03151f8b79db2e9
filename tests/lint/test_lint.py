"""The checks that the lint makes itself."""
import shutil
import tempfile
import unittest
from pathlib import Path

from layers import Layers
from sources import ROOT
from unity import overloads_among


class Includes(unittest.TestCase):
    def faults(self, file, included):
        with tempfile.TemporaryDirectory() as scratch:
            root = Path(scratch)
            shutil.copytree(ROOT / "core", root / "core")
            (root / file).parent.mkdir(parents=True, exist_ok=True)
            (root / file).write_text(f"#pragma once\n#include {included}\n")
            return "".join(Layers(root).faults_in([root / file]))

    def test_what_comes_before_may_be_included(self):
        for file, included in [("core/passes/fuse/x.h", '"core/passes/split/split.h"'),
                               ("core/passes/fuse/x.h", '"core/base/ir/module.h"'),
                               ("core/output/report/x.h", '"core/explore/load/load.h"'),
                               ("core/api/x.h", '"core/explore/record/record.h"'),
                               ("core/base/ir/x.h", "<queue>"),
                               ("app/x.h", '"ui/text.h"')]:
            self.assertEqual(self.faults(file, included), "")

    def test_each_wrong_direction_is_named_with_its_line(self):
        for file, included, fault in [
                ("core/base/ir/x.h", '"core/passes/split/split.h"', "core/passes/split comes after core/base/ir"),
                ("core/passes/split/x.h", "<core/passes/fuse/fuse.h>", "core/passes/fuse comes after"),
                ("core/passes/split/x.h", '"../fuse/fuse.h"', "core/passes/fuse comes after"),
                ("core/passes/split/x.h", '"core/graph/ir/graph.h"', "does not link core/graph"),
                ("core/output/report/x.h", "<QString>", "core has no Qt"),
                ("ui/x.h", '"app/options.h"', "app comes after ui")]:
            self.assertRegex(self.faults(file, included), f"^{file}:2: .*{fault}")

    def test_a_folder_outside_the_order_is_refused(self):
        self.assertIn("no stage", self.faults("core/base/new/x.h", "<vector>"))


class JoinedFiles(unittest.TestCase):
    def faults(self, *texts):
        with tempfile.TemporaryDirectory() as scratch:
            files = [Path(scratch) / f"{number}.cpp" for number in range(len(texts))]
            for file, text in zip(files, texts):
                file.write_text(text)
            return "".join(overloads_among(files))

    def test_a_private_function_may_not_share_a_name_with_another_files(self):
        private = "namespace {\n\ntemplate <typename T>\nint value(T a,\n          T b = {})\n{\n}\n\n} // namespace\n"
        public = "int value(long a)\n{\n}\n"
        self.assertIn("0.cpp: rename value, since 1.cpp", self.faults(private, public))
        self.assertEqual(self.faults(public, public, "int Other::value()\n{\n}\n"), "")
        self.assertEqual(self.faults(private, "int Other::value()\n{\n    return value(1);\n}\n"), "")


if __name__ == "__main__":
    unittest.main()
