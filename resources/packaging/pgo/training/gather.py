#!/usr/bin/env python3
"""gather.py FOLDER writes train.sh there, and all that it reads. All of it is the project's own."""
import base64
import gzip
import json
import shutil
import subprocess
import sys
import zipfile
from pathlib import Path

from kernels import write_kernels
from networks import networks

HERE = Path(__file__).resolve().parent
ROOT = HERE.parents[3]
CASES = ROOT / "tests" / "cases"
SEEDS = ROOT / "tests" / "fuzz" / "seeds"


def framework_programs(framework: str) -> list[bytes]:
    cases = json.loads(gzip.decompress((CASES / "frameworks" / f"{framework}.json.gz").read_bytes()))["cases"]
    return [base64.b64decode(case["model"]) if "base64" in case else case["model"].encode() for case in cases]


def encoded(message: str, schema: Path, text: Path) -> bytes:
    return subprocess.run(["protoc", f"--encode={message}", f"--proto_path={schema.parent}", schema],
                          input=text.read_bytes(), stdout=subprocess.PIPE, check=True).stdout


def write_operators(folder: Path) -> None:
    """Small programs that have most operators of each format."""
    for number, program in enumerate(framework_programs("jax")):
        (folder / f"{number}.mlir").write_bytes(program)
    for number, program in enumerate(framework_programs("onnx")):
        (folder / f"{number}.onnx").write_bytes(program)
    for number, program in enumerate(framework_programs("torch")):
        with zipfile.ZipFile(folder / f"{number}.pt2", "w") as archive:
            archive.writestr(zipfile.ZipInfo("m/models/model.json"), program)  # Undated, unlike a plain name.
    (folder / "seed.onnx").write_bytes(
        encoded("onnx.ModelProto", Path("/usr/include/onnx/onnx.proto"), SEEDS / "onnx.textproto"))
    (folder / "seed.pb").write_bytes(
        encoded("pga.hlo.proto.Module", ROOT / "core/readers/hlo/hlo_module.proto", SEEDS / "hlo.textproto"))
    for name in ("located.mlir", "loops.json", "operators.hlo", "hlo.textproto", "onnx.textproto"):
        shutil.copy(SEEDS / name, folder)


def device_profile() -> str:
    """Its times are made up, since only its reading is trained."""
    work = (("Sync", "DMA_DIRECT2D"), ("Tensor", "LDWEIGHTS"), ("Tensor", "MATMUL"), ("Scalar", "ACTIVATE"))
    starts = range(0, 200_000, 1000)
    return json.dumps({
        "summary": [{"instance_type": "trn2.3xlarge", "total_time": 2.2e-4}],
        "metadata": [{"is_simulation": False}],
        "instruction": [{"subgraph": "sg00", "subgroup": engine, "opcode": opcode, "timestamp": start, "duration": 400}
                        for start in starts for engine, opcode in work],
        "dma": [{"timestamp": start, "duration": 700, "aggregated": "no", "queue_type": "hardware_dynamic"}
                for start in starts]})


def main(folder: Path) -> None:
    for name in ("networks", "modules", "operators", "compiled", "kernels"):
        (folder / name).mkdir(parents=True)
    for script in ("train.sh", "replay.sh"):
        shutil.copy(HERE / script, folder)
    shutil.copy(ROOT / "resources" / "targets" / "trn2.json", folder / "target.json")
    shutil.copy(ROOT / "tests" / "release" / "1bbd328" / "rows.mlir", folder / "dynamic.mlir")
    (folder / "device.json").write_text(device_profile())
    for name, text in networks().items():
        (folder / "networks" / f"{name}.hlo").write_text(text)
    for file in (*(ROOT / "resources" / "examples").glob("*.hlo"), *CASES.glob("*.bir.json.gz")):
        shutil.copy(file, folder / "modules")
    write_operators(folder / "operators")
    write_kernels(ROOT, folder / "kernels")
    samples = [sys.executable, str(ROOT / "tests" / "support" / "compiled_samples.py"), str(folder / "compiled")]
    subprocess.run(samples, check=True)
    subprocess.run([*samples, "20000"], check=True)


if __name__ == "__main__":
    main(Path(sys.argv[1]))
