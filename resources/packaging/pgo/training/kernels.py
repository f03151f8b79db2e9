"""Kernels to train on, with the tracer's answers for them.

Only the C++ that reads and rewrites a trace is trained. Python in the machine would be slow, and would make the profile
depend on the files that the host's Python has cached. So the tracer runs here, and replay.sh gives its answers there.
"""
import json
import os
import subprocess
from pathlib import Path

PYTHON = "/usr/bin/python3"
# What pga calls a kernel that comes on standard input. An answer names this file, and so no folder of the host's.
MAIN = "/dev/null/standard input"
LARGE = {"lhsT": "bf16[2048,1024]", "rhs": "bf16[2048,2048]"}


def answer_of(root: Path, text: str, function: str, arguments: dict[str, str]) -> bytes:
    """The request is that of core/readers/nki/kernel.cpp, for trn2."""
    tracer = root / "core/readers/nki"
    target = json.loads((root / "resources/targets/trn2.json").read_text())["constants"]
    request = {"modules": {file.name: file.read_text() for file in (tracer / "pga_tracer").glob("*.py")},
               "main": MAIN, "texts": {MAIN: text}, "function": function, "arguments": arguments, "launch_grid": "",
               "import_folders": [], "dimensions": {}, "generation": 3, "sbuf_bytes": target["sbuf_usable"]["value"],
               "most_instructions": 1_000_000, "seconds": 600, "memory_bytes": 4 << 30}
    # The tracer answers on descriptor 3, and ends its process group if nobody listens.
    return subprocess.run(["sh", "-c", 'exec "$@" 3>&1 >/dev/null', "sh", PYTHON, "-B", "-c",
                           (tracer / "bootstrap.py").read_text()],
                          input=json.dumps(request).encode(), stdout=subprocess.PIPE, check=True,
                          env=os.environ | {"PYTHONHASHSEED": "0", "OPENBLAS_NUM_THREADS": "1"},
                          start_new_session=True).stdout


def write_kernels(root: Path, folder: Path) -> None:
    """The tests' kernels of both interfaces, and the example at a real size."""
    cases = json.loads(subprocess.check_output([PYTHON, "-B", root / "tests/cases/kernels/expected.py"]))
    calls = [("profile", case["file"], case["function"], case["arguments"]) for case in cases]
    calls += [(command, "resources/examples/matmul.py", "matmul", LARGE)
              for command in ("sweep --rows TILES_M=1,2,4", "report --levels 2560 --output page.html", "inspect")]
    outlines: dict[str, bytes] = {}
    commands = []
    for number, (command, file, function, arguments) in enumerate(calls):
        text = (root / file).read_text()
        outlines[file] = outlines.get(file) or answer_of(root, text, "", {})
        own = folder / str(number)
        own.mkdir()
        (own / "kernel.py").write_text(text)
        (own / "outline").write_bytes(outlines[file])
        (own / "trace").write_bytes(answer_of(root, text, function, arguments))
        flags = " ".join(f"--arg {name}={value.replace(' ', '')}" for name, value in arguments.items())
        commands.append(f"{folder.name}/{number} {command} - --target trn2 --function {function} {flags}\n")
    (folder / "commands").write_text("".join(commands))
