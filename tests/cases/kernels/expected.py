"""Prints, as JSON, arguments for the kernels beside it, and the results that numpy gives for them."""
import json

import numpy as np

random = np.random.default_rng(1)
cases = []


def floats(*shape):
    return random.uniform(-1, 1, shape)


def case(file, function, results, **arguments):
    arrays = {name: value for name, value in arguments.items() if isinstance(value, np.ndarray)}
    texts = {name: f"{value.dtype.kind}32{list(value.shape)}" for name, value in arrays.items()}
    results = results if isinstance(results, tuple) else [results]
    cases.append({"file": file, "function": function,
                  "arguments": {name: str(value) for name, value in arguments.items()} | texts,
                  "inputs": {name: value.ravel().tolist() for name, value in arrays.items()},
                  "results": [each.ravel().tolist() for each in results]})


def softmax(x):
    return np.exp(x) / np.exp(x).sum(axis=1, keepdims=True)


OLDER, NEWER = "tests/cases/kernels/older.py", "tests/cases/kernels/newer.py"

x = floats(200, 7)
case(OLDER, "ragged_softmax", softmax(x), x=x)
a, b = floats(128, 96), floats(96, 20)
case(OLDER, "blocked_matmul", a @ b, a=a, b=b)
a, b = floats(8, 64), floats(64, 9)
corner = np.pad(a[:5, :40] @ b[:40, :6], ((0, 3), (0, 3)))
case(OLDER, "masked_operands", corner, a=a, b=b)
case(OLDER, "masked_operands", corner, a=a.T, b=b, TRANSPOSED=True)
a, b = floats(40, 5), floats(40, 9)
case(OLDER, "ragged_depth", a.T @ b, lhsT=a, rhs=b)
for rows in (8, 24):
    x, gain = floats(rows, 10), floats(10)
    case(OLDER, "scaled_rms_norm", 2 - x / np.sqrt((x * x).mean(axis=1, keepdims=True) + 0.125) * gain / 4, x=x,
         gain=gain, epsilon=0.125)
x = floats(3, 4, 6)
case(OLDER, "max_pool", x.reshape(3, 2, 2, 3, 2).max(axis=(2, 4)), x=x)
x = floats(7, 5)
case(OLDER, "flat_prefix", np.where(np.arange(35).reshape(7, 5) < 23, x, 0), x=x, count=23)
a, b = floats(8, 15), floats(8, 15)
case(OLDER, "launched", a + b * 6, a=a, b=b)
case(OLDER, "kept_past_its_assignment", 4 * x * x - 2 * x, x=x)
x = floats(3, 4, 6)
case(OLDER, "running_maximum", x.reshape(3, 4, 2, 3).max(axis=(0, 3)), x=x)
x = floats(140, 40)
i, j = np.indices((40, 140))
case(OLDER, "causal_transpose", np.where(j <= i, x.T, -9) + 3 * i - j, x=x)
x = floats(64, 96)
case(OLDER, "transposed_on_vector", x.T, x=x)
table, rows = floats(9, 4), np.array([[5], [0], [8], [5]])
case(OLDER, "gathered_rows", table[rows[:, 0]], table=table, rows=rows)
x = floats(4, 3, 5)
case(OLDER, "ring_of_two", x[[2, 3, 2, 3]], x=x)

q, k, v = floats(8, 40), floats(8, 40), floats(8, 40)
case(NEWER, "attention", softmax(q.T @ k) @ v.T, q=q, k=k, v=v)
a, b = floats(3, 6, 4), floats(3, 6, 5)
case(NEWER, "halves_of_a_bank", np.hstack([np.einsum("dkm,dkn->mn", a, b), a[0].T @ b[0]]), lhsT=a, rhs=b)
x = floats(4, 24)
blocks = x.reshape(4, 2, 3, 4)
case(NEWER, "views", blocks[:, 1, :, :1] - 3 * blocks[..., 1::2].sum(axis=3).transpose(0, 2, 1), x=x)
a, b = floats(5, 12), floats(5, 12)
states = [np.ones(5)]
for step in range(12):
    states.append(a[:, step] * states[-1] + b[:, step])
halved = np.array(states[1:]).T / 2
case(NEWER, "recurrence", (halved, halved.max(axis=1)), decay=a, drive=b)
extra = floats(4, 4)
case(NEWER, "picked_and_added", table[rows[:, 0]] * [[2], [1], [1], [1]] + extra, table=table, rows=rows, extra=extra)
x = floats(3, 6)
case(NEWER, "overlapping_addresses", np.where(np.isin(np.arange(6), (2, 3)), 7, x), x=x)
x = floats(256, 3)
case(NEWER, "through_scratch", np.where(x * x > 0.25, x * x, -1), x=x)
a, b = floats(256, 256), floats(256, 512)
case("resources/examples/matmul.py", "matmul", a.T @ b, lhsT=a, rhs=b, TILES_M=2, TILES_K=1)

print(json.dumps(cases))
