"""Kernels in `neuronxcc.nki`. expected.py has their arguments, and what numpy makes of them."""
import numpy as np
import neuronxcc.nki as nki
import neuronxcc.nki.isa as nisa
import neuronxcc.nki.language as nl


@nki.jit
def ragged_softmax(x):
    rows, width = x.shape
    out = nl.ndarray(x.shape, x.dtype, buffer=nl.shared_hbm)
    i, j = nl.arange(128)[:, None], nl.arange(width)[None, :]
    for band in nl.affine_range(-(-rows // 128)):
        inside = band * 128 + i < rows
        tile = nl.load(x[band * 128 + i, j], mask=inside)
        powers = nl.exp(nl.subtract(tile, nl.max(tile, axis=1, mask=inside), mask=inside), mask=inside)
        share = nisa.reciprocal(nl.sum(powers, axis=[1], mask=inside), mask=inside)
        nl.store(out[band * 128 + i, j], nl.multiply(powers, share, mask=inside), mask=inside)
    return out


@nki.jit
def blocked_matmul(a, b):
    """It loads `b` again for each band, and transposes `a` on the way."""
    (m, k), n = a.shape, b.shape[1]
    out = nl.ndarray((m, n), a.dtype, buffer=nl.shared_hbm)
    sums = nl.zeros((m // 64, nl.par_dim(64), n), np.float32, buffer=nl.psum)
    for band in nl.affine_range(m // 64):
        for depth in nl.affine_range(k // 48):
            left = nl.load(a[nl.ds(band * 64, 64), nl.ds(depth * 48, 48)])
            right = nl.load(b[depth * 48:(depth + 1) * 48, :])
            sums[band, :, :] += nl.matmul(left, right)
        nl.store(out[nl.ds(band * 64, 64), :], sums[band])
    return out


@nki.jit
def masked_operands(a, b, TRANSPOSED=False):
    """Only 40 of the sum's 64 steps, 5 rows and 6 columns count. What lies beyond them stays zero."""
    out = nl.ndarray((8, 9), np.float32, buffer=nl.shared_hbm)
    sums = nl.zeros(out.shape, np.float32)
    down, across = nl.arange(16)[:, None], nl.arange(16)[None, :]
    m, n = nl.arange(8), nl.arange(9)[None, :]
    total = nl.zeros(out.shape, np.float32, buffer=nl.psum)
    for depth in nl.affine_range(4):
        right = nl.load(b[16 * depth + down, n])[n < 6][16 * depth + down < 40][depth < 3]
        if TRANSPOSED:
            total += nisa.nc_matmul(nl.load(a[16 * depth + down, m[None, :]])[m[None, :] < 5], right)
        else:
            total += nl.matmul(nl.load(a[m[:, None], 16 * depth + across])[m[:, None] < 5], right)
    sums[:5, :6] = nl.copy(total[:5, :6])
    nl.store(out, sums)
    return out


@nki.jit
def ragged_depth(lhsT, rhs):
    k = lhsT.shape[0]
    out = nl.ndarray((lhsT.shape[1], rhs.shape[1]), np.float32, buffer=nl.shared_hbm)
    total = nl.zeros(out.shape, np.float32, buffer=nl.psum)
    p, m, n = nl.arange(16)[:, None], nl.arange(lhsT.shape[1])[None, :], nl.arange(rhs.shape[1])[None, :]
    for depth in nl.affine_range(4):
        inside = 16 * depth + p < k
        total += nisa.nc_matmul(nl.load(lhsT[16 * depth + p, m], mask=inside),
                                nl.load(rhs[16 * depth + p, n], mask=inside), mask=inside)
    out[...] = total
    return out


@nki.jit
def scaled_rms_norm(x, gain, epsilon=0.5):
    out = nl.ndarray(x.shape, x.dtype, buffer=nl.shared_hbm)
    row = nl.load(gain.reshape((1, x.shape[1])))
    for band in nl.affine_range(x.shape[0] // 8):
        tile = nl.load(x[band * 8:band * 8 + 8])
        scale = nl.rsqrt(nl.mean(tile * tile, axis=1) + epsilon)
        nl.store(out[band * 8:band * 8 + 8], 2 - tile * scale * row.broadcast_to(tile.shape) / 4)
    return out


@nki.jit
def max_pool(x):
    channels, height, width = x.shape
    out = nl.ndarray((channels, height // 2, width // 2), x.dtype, buffer=nl.shared_hbm)
    c, h, dh, w, dw = nl.mgrid[0:channels, 0:height // 2, 0:2, 0:width // 2, 0:2]
    nl.store(out, nl.max(nl.load(x)[c, 2 * h + dh, 2 * w + dw], axis=[2, 4]))
    return out


@nki.jit
def flat_prefix(x, count):
    """Its mask lies across two axes."""
    out = nl.zeros(x.shape, x.dtype, buffer=nl.shared_hbm)
    i, j = nl.mgrid[0:x.shape[0], 0:x.shape[1]]
    nl.store(out[i, j], nl.load(x), mask=i * x.shape[1] + j < count)
    return out


@nki.jit
def _add_one_tile(a, b):
    out = nl.ndarray(a.shape, a.dtype, buffer=nl.shared_hbm)
    i, j = nl.program_id(0) * 4 + nl.arange(4)[:, None], nl.program_id(1) * 5 + nl.arange(5)[None, :]
    nl.store(out[i, j], nl.load(a[i, j]) + nl.load(b[i, j]) * nl.num_programs())
    return out


def launched(a, b):
    return _add_one_tile[a.shape[0] // 4, a.shape[1] // 5](a, b)


@nki.jit
def kept_past_its_assignment(x):
    """`doubled` goes into `tile`, which then changes. It must keep its own values."""
    out = nl.ndarray(x.shape, x.dtype, buffer=nl.shared_hbm)
    tile = nl.ndarray(x.shape, x.dtype)
    doubled = nl.multiply(nl.load(x), 2)
    tile[...] = doubled
    tile[...] = nl.square(tile)
    nl.store(out, tile - doubled)
    return out


@nki.jit
def running_maximum(x):
    out = nl.ndarray((x.shape[1], 2), x.dtype, buffer=nl.shared_hbm)
    most = nl.ndarray(out.shape, x.dtype)
    for step in nl.affine_range(x.shape[0]):
        for half in nl.affine_range(2):
            tile = nl.load(x[step, :, half * 3:half * 3 + 3])
            most[:, half] = nl.loop_reduce(nl.max(tile, axis=1), np.maximum, loop_indices=[step])
    nl.store(out, most)
    return out


@nki.jit
def causal_transpose(x):
    out = nl.ndarray(x.shape[::-1], x.dtype, buffer=nl.shared_hbm)
    i, j = nl.mgrid[0:x.shape[1], 0:x.shape[0]]
    masked = nisa.affine_select(j <= i, nl.load_transpose2d(x), -9.0)
    nl.store(out, masked + nisa.iota(3 * i - j, np.float32))
    return out


@nki.jit
def transposed_on_vector(x):
    out = nl.ndarray(x.shape[::-1], x.dtype, buffer=nl.shared_hbm)
    nl.store(out, nisa.nc_transpose(nl.load(x), engine=nisa.vector_engine))
    return out


@nki.jit
def gathered_rows(table, rows):
    out = nl.ndarray((rows.shape[0], table.shape[1]), table.dtype, buffer=nl.shared_hbm)
    picks = nl.load(rows)
    nl.store(out, nl.load(table[picks[nl.arange(rows.shape[0])[:, None], 0], nl.arange(table.shape[1])[None, :]]))
    return out


@nki.jit
def ring_of_two(x):
    """Block i + 2 lies where block i did, so reading block i after that gives the later values."""
    out = nl.ndarray(x.shape, x.dtype, buffer=nl.shared_hbm)
    ring = nl.ndarray((4, nl.par_dim(x.shape[1]), x.shape[2]), x.dtype,
                      buffer=nki.compiler.sbuf.mod_alloc(base_addr=64, num_free_tiles=(2,)))
    for block in nl.affine_range(4):
        ring[block] = nl.load(x[block])
    for block in nl.affine_range(4):
        nl.store(out[block], ring[block])
    return out
