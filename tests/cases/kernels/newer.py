"""Kernels in `nki`. expected.py has their arguments, and what numpy makes of them."""
import nki
import nki.isa as nisa
import nki.language as nl


def tile_like(tensor, buffer=nl.sbuf, shape=None):
    return nl.ndarray(shape or tensor.shape, tensor.dtype, buffer=buffer)


def loaded(array):
    tile = tile_like(array)
    nisa.dma_copy(tile, array)
    return tile


@nki.jit
def attention(q, k, v):
    """All are [depth, length]. The row sums come from the Scalar engine's accumulator, a half at a time."""
    depth, length = q.shape
    out = tile_like(q, nl.shared_hbm, (length, depth))
    scores, powers = (tile_like(q, buffer, (length, length)) for buffer in (nl.psum, nl.sbuf))
    most, total = (tile_like(q, shape=(length, 1)) for _ in range(2))
    nisa.nc_matmul(scores, loaded(q), loaded(k))
    nisa.tensor_reduce(most, nl.maximum, scores, axis=1, negate=True)
    first, second = nl.ds(0, length // 2), nl.ds(length // 2, length // 2)
    nisa.activation(powers[:, first], nl.exp, scores[:, first], bias=most, reduce_op=nl.add,
                    reduce_cmd=nisa.reduce_cmd.reset_reduce)
    nisa.activation(powers[:, second], nl.exp, scores[:, second], bias=most, reduce_op=nl.add, reduce_res=total,
                    reduce_cmd=nisa.reduce_cmd.reduce)
    nisa.reciprocal(total, total)
    turned, weights = tile_like(powers, nl.psum), tile_like(powers)
    nisa.nc_transpose(turned, powers)
    nisa.tensor_copy(weights, turned, engine=nisa.scalar_engine)
    values, product, result = tile_like(out), tile_like(out, nl.psum), tile_like(out)
    nisa.dma_transpose(values, v)
    nisa.nc_matmul(product, weights, values)
    nisa.tensor_scalar(result, product, nl.multiply, total)
    nisa.dma_copy(out, result)
    return out


@nki.jit
def halves_of_a_bank(lhsT, rhs):
    """Each half is overwritten by its first matmul, and added to by the next. The last one overwrites as it is told."""
    out = tile_like(rhs, nl.shared_hbm, (lhsT.shape[2], 2 * rhs.shape[2]))
    bank, width = tile_like(out, nl.psum), rhs.shape[2]
    for depth in range(lhsT.shape[0]):
        for half in range(2):
            nisa.nc_matmul(bank[:, nl.ds(half * width, width)], loaded(lhsT[depth]), loaded(rhs[depth]))
    nisa.nc_matmul(bank[:, width:], loaded(lhsT[0]), loaded(rhs[0]), accumulate=False)
    nl.store(out, bank)
    return out


@nki.jit
def views(x):
    """x is [4, 24], and is seen as [4, 2, 3, 4]."""
    out = tile_like(x, nl.shared_hbm, (4, 3, 2))
    tile, sums = loaded(x), tile_like(out)
    turned = tile.rearrange(("p", ("a", "b", "c")), ("p", "b", "a", "c"), {"a": 2, "b": 3})
    nisa.tensor_reduce(sums, nl.add, turned.slice(3, 1, 4, 2), axis=3)
    firsts = tile.ap([[24, 4], [4, 3]], offset=12).expand_dim(2).broadcast(2, 2)
    nisa.scalar_tensor_tensor(sums, sums, nl.multiply, 3.0, nl.subtract, firsts, reverse1=True)
    nisa.dma_copy(out, sums)
    return out


@nki.jit
def recurrence(decay, drive):
    out, peaks = tile_like(drive, nl.shared_hbm), tile_like(drive, nl.shared_hbm, (drive.shape[0], 1))
    states, halved, most = tile_like(drive), tile_like(drive), tile_like(peaks)
    a, b, step = loaded(decay), loaded(drive), drive.shape[1] // 3
    for start in range(0, drive.shape[1], step):
        part = nl.ds(start, step)
        nisa.tensor_tensor_scan(states[:, part], a[:, part], b[:, part], states[:, start - 1] if start else 1.0,
                                nl.multiply, nl.add)
    nisa.tensor_scalar_reduce(halved, states, nl.multiply, 0.5, nl.maximum, most)
    nisa.dma_copy(out, halved)
    nisa.dma_copy(peaks, most)
    return out, peaks


@nki.jit
def picked_and_added(table, rows, extra):
    out = tile_like(extra, nl.shared_hbm)
    picks, width = loaded(rows), table.shape[1]
    gathered, chosen = tile_like(extra), tile_like(extra, shape=(1, width))
    nisa.dma_copy(gathered, table.ap([[width, rows.shape[0]], [1, width]], vector_offset=picks))
    nisa.dma_copy(chosen, table.ap([[width, 1], [1, width]], scalar_offset=picks[0:1, 0:1]))
    nisa.tensor_tensor(gathered[0:1, :], gathered[0:1, :], chosen, nl.add)
    nisa.dma_compute(out, [gathered, extra], nl.add)
    return out


@nki.jit
def overlapping_addresses(x):
    """The narrow tile lies on columns 2 and 3 of the wide one."""
    out = tile_like(x, nl.shared_hbm)
    wide = nl.ndarray(x.shape, x.dtype, address=(0, 400))
    narrow = nl.ndarray((x.shape[0], 2), x.dtype, address=(0, 408))
    nisa.dma_copy(wide, x)
    nisa.memset(narrow, 7)
    nisa.dma_copy(out, wide)
    return out


@nki.jit
def through_scratch(x):
    scratch, out = tile_like(x, nl.private_hbm), tile_like(x, nl.shared_hbm)
    bands = [nl.ds(start, 128) for start in range(0, x.shape[0], 128)]
    for band in bands:
        nl.store(scratch[band], nl.square(nl.load(x[band])))
    for band in bands:
        tile = nl.load(scratch[band])
        nl.store(out[band], nl.where(nl.greater(tile, 0.25), tile, -1.0))
    return out
