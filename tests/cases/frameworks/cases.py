"""What the three scripts share: seeded inputs, and the file that they write."""

import gzip
import json
import pathlib

import numpy as np

random = np.random.default_rng(7)


def reals(*shape):
    """Distinct values between -2 and 2, so that no maximum ties."""
    count = int(np.prod(shape))
    return np.round((random.permutation(count) + 0.37) * 4 / count - 2, 3).astype(np.float32).reshape(shape)


def positives(*shape):
    return np.asarray(np.abs(reals(*shape)) + np.float32(0.25))


def integers(limit, *shape, dtype=np.int64):
    return random.integers(0, limit, shape).astype(dtype)


def listed(array):
    return [float(f"{value:.6g}") if isinstance(value, float) else int(value)
            for value in np.asarray(array).ravel().tolist()]


def case(name, model, inputs, outputs, check="values", **more):
    """`check` is "values"; "shapes" for an import that only costs the same; or "approximated"."""
    return {"name": name, "model": model, "check": check, **more,
            "inputs": {key: listed(value) for key, value in inputs.items()},
            "outputs": [{"dims": list(np.shape(output)), "values": listed(output) if check == "values" else []}
                        for output in outputs]}


def save(name, made_with, cases):
    text = json.dumps({"made_with": made_with, "cases": cases}, separators=(",", ":"))
    (pathlib.Path(__file__).parent / f"{name}.json.gz").write_bytes(gzip.compress(text.encode(), mtime=0))
    print(len(cases), "cases")
