"""The five functions, against the command."""
import gzip
import json
import subprocess
import sys
import types
import unittest
import zipfile
from pathlib import Path
from unittest import mock
from xml.etree import ElementTree

import numpy
import pandas
import pga
from support import ROOT, SHAPE_FLAGS, SHAPES, InExamples, printed, printed_json

FEW = pga.Settings(levels=[2560, 10240], thresholds=[1.05, 2.05])
FEW_FLAGS = "--levels 2560,10240 --thresholds 1.05,2.05"


class AgainstTheCommand(InExamples):
    def test_results_have_its_json_and_its_text(self):
        for result, command in [
                (pga.sweep("attention.hlo"), "sweep attention.hlo"),
                (pga.sweep(Path("mlp.hlo"), FEW, target="trn2", auto_cast="matmult", schedules=2, parts=True),
                 f"sweep mlp.hlo {FEW_FLAGS} --target trn2 --auto-cast matmult --schedules 2 --parts"),
                (pga.sweep("rows.mlir", rows={"arg0.0": numpy.array([128, 512])}, columns="bandwidth=1x,2x",
                           max_latency="5ms"),
                 "sweep rows.mlir --rows arg0.0=128,512 --columns bandwidth=1x,2x --max-latency 5ms"),
                (pga.sweep("matmul.py", rows={"TILES_M": range(1, 3)}, TILES_K=4, dge=False, **SHAPES),
                 f"sweep matmul.py {SHAPE_FLAGS} --rows TILES_M=1,2 --arg TILES_K=4 --dge off"),
                (pga.profile("rows.mlir", dims={"arg0.0": 256}, hbm_bandwidth="2x", dtype=numpy.float16),
                 "profile rows.mlir --dim arg0.0=256 --set hbm_bandwidth=2x --dtype f16"),
                (pga.inspect("mlp.hlo", FEW), f"inspect mlp.hlo {FEW_FLAGS}"),
                (pga.inspect("mlp.hlo", baseline=True, all=True, remedies=False),
                 "inspect mlp.hlo --baseline --all --no-remedies"),
                (pga.suite(["mlp.hlo", "attention.hlo"], FEW, vary={"target": ["trn1", "trn2"]}),
                 f"suite mlp.hlo attention.hlo {FEW_FLAGS} --vary target=trn1,trn2"),
                (pga.report("mlp.hlo", FEW), f"report mlp.hlo {FEW_FLAGS} -o page.html")]:
            with self.subTest(command):
                self.assertEqual(result, printed_json(command))
                self.assertEqual(f"{result}\n", printed(command).rstrip("\n") + "\n")

    def test_pages_and_records_are_its_bytes(self):
        self.assertEqual(pga.report("mlp.hlo", FEW).html, printed(f"report mlp.hlo {FEW_FLAGS} -o -"))
        earlier = pga.sweep("mlp.hlo", FEW, record=True)
        self.assertEqual(earlier.record.decode(), printed(f"sweep mlp.hlo {FEW_FLAGS} --record -"))
        earlier.save("a.json")
        self.assertEqual(pga.report("mlp.hlo", FEW, target="trn2", against=pga.Input(earlier, "a.json")).html,
                         printed(f"report mlp.hlo {FEW_FLAGS} --target trn2 --against a.json -o -"))

    def test_compiled_programs_and_traces_open_as_bytes_too(self):
        subprocess.run([sys.executable, ROOT / "tests/support/compiled_samples.py", "."], check=True)
        for name in ("scaling.neff", "scaling.ntff"):
            self.assertEqual(pga.profile(pga.Input(Path(name).read_bytes(), name)), printed_json(f"profile {name}"))
            self.assertIn("'bogus'", self.refusal(pga.profile, name, bogus=1).cause)

    def test_every_setting_of_the_table_is_a_keyword(self):
        table = pga.setting_table()
        self.assertEqual(table, printed_json("settings")["settings"])
        for row in (row for row in table if row["usual_values"]):
            value = row["usual_values"].split(",")[-1].split(":")[0]
            self.assertEqual(dict(pga.Settings(**{row["name"].replace("-", "_"): value})), {row["name"]: value})


class Settings(InExamples):
    def test_later_ones_replace_earlier_ones_however_they_are_spelled(self):
        first = pga.Settings({"auto-cast": "all"}, target="trn2", skip=["a", "b"], threshold=1.05 + 0.25 * 3)
        self.assertEqual(dict(pga.Settings(first, auto_cast="matmult", target=None)),
                         {"auto-cast": "matmult", "skip": ("a", "b"), "threshold": "1.8"})

    def test_an_unknown_name_is_refused_by_every_function(self):
        record = pga.sweep("mlp.hlo", FEW, record=True)
        for function, given in [(pga.sweep, "mlp.hlo"), (pga.profile, "mlp.hlo"), (pga.inspect, "mlp.hlo"),
                                (pga.suite, "mlp.hlo"), (pga.report, "mlp.hlo"), (pga.report, record)]:
            for value in (4, "trn2"):
                with self.subTest(function=function.__name__, value=value):
                    self.assertIn("taget. Did you mean target?", str(self.refusal(function, given, taget=value)))
        self.assertIn("TILE_X", self.refusal(pga.profile, "matmul.py", TILE_X=2, **SHAPES).cause)

    def test_a_bad_value_is_refused_with_its_name(self):
        for name, value in [("weights", "int3"), ("level", -1), ("threshold", 1.234), ("levels", []), ("rows", [1, 2]),
                            ("record", "run.json")]:
            self.assertEqual(self.refusal(pga.sweep, "mlp.hlo", **{name: value}).place, name)
        self.assertEqual(self.refusal(pga.sweep, "mlp.hlo", jobs=0).kind, "bad_setting")
        self.assertEqual(self.refusal(pga.profile, "mlp.hlo", rows="target").kind, "bad_setting")


class Inputs(InExamples):
    def test_an_error_has_the_file_and_the_place(self):
        Path("bad.hlo").write_text("HloModule m\nENTRY e {\n  ROOT a = f32[4] negate(nowhere)\n}\n")
        error = self.refusal(pga.sweep, "bad.hlo")
        self.assertEqual(error.file, "bad.hlo")
        self.assertIn("line 3", error.place)
        self.assertEqual(str(error), f"bad.hlo: {error.place}: {error.cause}")
        absent = self.refusal(pga.profile, "absent\udcff.onnx")
        self.assertEqual((absent.kind, absent.file), ("unreadable", "absent\udcff.onnx"))

    def test_a_call_that_has_no_result_raises(self):
        self.assertIn("no cell runs within", str(self.refusal(pga.inspect, "mlp.hlo", FEW, max_latency="1us")))
        self.assertIn("absent.hlo", str(self.refusal(pga.suite, ["absent.hlo"])))

    def test_what_is_assumed_is_a_warning_at_the_callers_line(self):
        with self.assertWarnsRegex(pga.InputWarning, "--dge does not apply") as warned:
            result = pga.profile("mlp.hlo", dge=False)
        self.assertEqual((warned.filename, result["warnings"]), (__file__, [str(warned.warning)]))

    def test_a_suite_takes_bytes_and_resumes_them(self):
        held = {f"../{name}": Path(name).read_bytes() for name in ("mlp.hlo", "attention.hlo")}
        first = pga.suite(held, FEW, records="kept")
        self.assertEqual([row["geometric_mean"] for row in first.rows()],
                         [cell["geometric_mean"] for cell in pga.suite(["mlp.hlo", "attention.hlo"], FEW)["cells"]])
        kept = {file: file.stat().st_mtime_ns for file in Path("kept").glob("*.json")}
        self.assertEqual(pga.suite(held, FEW, records="kept"), first)
        self.assertEqual(len(kept), 2)
        self.assertEqual(kept, {file: file.stat().st_mtime_ns for file in Path("kept").glob("*.json")})
        self.assertEqual([row["name"] for row in pga.suite(held.values(), FEW).rows("modules")], ["bytes", "bytes 2"])

    def test_a_lowered_function_gives_its_text(self):
        lowered = type("Lowered", (), {"__module__": "jax._src.stages",
                                       "as_text": lambda self, debug_info: Path("rows.mlir").read_text()})()
        self.assertEqual(pga.profile(lowered, {"arg0.0": 64}), pga.profile("rows.mlir", {"arg0.0": 64}))

    def test_an_exported_program_is_saved_without_its_weights_and_keeps_them(self):
        class ExportedProgram:
            __module__ = "torch.export.exported_program"
            state_dict = property(lambda self: self._state_dict)
            constants = property(lambda self: self._constants)

        def save(program, file):
            saved.append({name: len(value) for name, value in (program.state_dict | program.constants).items()})
            with zipfile.ZipFile(file, "w") as archive:
                archive.writestr("m/models/model.json", cases[0]["model"])

        cases = json.loads(gzip.decompress((ROOT / "tests/cases/frameworks/torch.json.gz").read_bytes()))["cases"]
        saved, program = [], ExportedProgram()
        program._state_dict, program._constants = {"weight": bytearray(99)}, {"mask": bytes(99)}
        torch = mock.Mock(Tensor=bytes, empty=bytes, nn=mock.Mock(Parameter=bytearray), export=mock.Mock(save=save))
        with mock.patch.dict(sys.modules, torch=torch):
            result = pga.profile(program)
        save(program, "model.pt2")
        self.assertEqual(saved, [{"weight": 1, "mask": 1}, {"weight": 99, "mask": 99}])
        self.assertEqual(result, printed_json("profile model.pt2"))

    def test_what_is_no_input_is_told_how_to_become_one(self):
        for given, hint in [(type("Module", (), {"__module__": "torch.nn"})(), "torch.export.export"),
                            (types.SimpleNamespace(lower=None), ".lower("), (4, "give a path"),
                            (Path("mlp.hlo").read_text(), "encode")]:
            with self.assertRaises(TypeError) as raised:
                pga.sweep(given)
            self.assertIn(hint, str(raised.exception))


class Results(InExamples):
    def test_rows_have_a_column_for_each_axis_and_no_minus_one(self):
        # Blocks of three tiles do not divide eight.
        result = pga.sweep("matmul.py", rows={"TILES_M": [1, 3, 4]}, **SHAPES)
        self.assertEqual(result["cells"][1]["cycles"], -1)
        table = pandas.DataFrame(result.rows()).set_index("TILES_M")
        self.assertEqual(table["cycles"].idxmin(), result["best"]["settings"]["TILES_M"])
        self.assertIn("do not divide", table["reason"][3])
        self.assertEqual(table["module.macs"][4], 1024 * 1024 * 512)
        self.assertEqual(pga.profile("matmul.py", **SHAPES).rows()[0]["cycles"], table["cycles"][1])

    def test_the_picture_has_each_cell_in_its_place(self):
        result = pga.sweep("mlp.hlo", rows={"level": [2560, 5120, 10240]}, columns={"weights": ["none", "int8"]})
        maps = ElementTree.fromstring(result._repr_svg_()).findall("{*}g")
        self.assertEqual(len(maps), 2)
        texts = {(text.get("x"), text.get("y")): text.text for text in maps[1].findall("{*}text")}
        place_of = {text: place for place, text in texts.items()}
        for cell in result["cells"]:
            shown = texts[place_of[cell["settings"]["weights"]][0], place_of[str(cell["level"])][1]]
            self.assertAlmostEqual(float(shown.strip("★◆").replace(",", "")) / cell["time_us"], 1, delta=0.01)
            self.assertEqual("★" in shown, cell == result["best"])

    def test_a_name_stays_text_in_a_notebook(self):
        Path("<b>&.json").write_bytes((ROOT / "resources/targets/trn2.json").read_bytes())
        result = pga.sweep("mlp.hlo", rows={"target": ["trn1", "<b>&.json"]})
        self.assertIn("<b>&.json", "".join(ElementTree.fromstring(result.svg).itertext()))
        named = pga.Input(Path("mlp.hlo").read_bytes(), "<b>&")
        for shown in (result, pga.suite([named], FEW, dge=False), pga.report(named, FEW),
                      pga.profile("mlp.hlo", target="<b>&.json")):
            self.assertNotIn("<b>&", shown._repr_html_())

    def test_saving_replaces_no_input_and_no_record(self):
        sweep, page = pga.sweep("mlp.hlo", FEW, record=True), pga.report("mlp.hlo", FEW)
        sweep.save("run.json")
        for result, path in [(sweep, "mlp.hlo"), (page, "mlp.hlo"), (page, "run.json")]:
            before = Path(path).read_bytes()
            self.assertIn("overwrite", self.refusal(result.save, path).cause)
            self.assertEqual(Path(path).read_bytes(), before)
        self.assertIn("record=True", self.refusal(pga.suite, [pga.sweep("mlp.hlo", FEW)]).cause)


if __name__ == "__main__":
    unittest.main()
