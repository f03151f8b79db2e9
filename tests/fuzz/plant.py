"""plant.py FRAMEWORK FOLDER writes the programs of tests/cases/frameworks there, as seeds."""

import base64
import gzip
import json
import pathlib
import sys
import zipfile


def single_nodes(model):
    """A program for each node, since a change to a long one mostly breaks it before its later nodes."""
    program = json.loads(model)
    graph = program["graph_module"]["graph"]
    for node in graph["nodes"]:
        def tensors_in(part):
            return [name for name in graph["tensor_values"] if json.dumps({"name": name}) in json.dumps(node[part])]

        used, made = tensors_in("inputs"), tensors_in("outputs")
        types = {name: {key: graph["tensor_values"][name][key] for key in ("dtype", "sizes")} for name in used + made}
        alone = {"inputs": [{"as_tensor": {"name": name}} for name in used], "outputs": node["outputs"],
                 "nodes": [node], "tensor_values": types, "sym_int_values": graph["sym_int_values"]}
        yield json.dumps({"graph_module": {"graph": alone}}, separators=(",", ":"))


framework, folder = sys.argv[1], pathlib.Path(sys.argv[2])
packed = (pathlib.Path(__file__).parents[1] / "cases" / "frameworks" / f"{framework}.json.gz").read_bytes()
for number, case in enumerate(json.loads(gzip.decompress(packed))["cases"]):
    model = case["model"]
    (folder / f"case{number}").write_bytes(base64.b64decode(model) if "base64" in case else model.encode())
    for index, seed in enumerate(single_nodes(model) if framework == "torch" else []):
        (folder / f"case{number}.{index}").write_text(seed)
if framework == "torch":
    for method in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
        with zipfile.ZipFile(folder / f"archive{method}", "w", method) as archive:
            archive.write(pathlib.Path(__file__).parent / "seeds" / "program.pt2.json", "m/models/model.json")
