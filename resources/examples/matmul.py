"""A blocked matmul, whose block is worth tuning. docs/tune-a-kernel.md goes through it.

    pga sweep matmul.py --arg 'lhsT=bf16[8192,4096]' --arg 'rhs=bf16[8192,8192]' \\
        --rows TILES_M=1,2,4,8 --columns TILES_N=1,2,4,8

A larger block uses each tile that it loads more often, but its sums and operands must fit in SBUF.
"""
import nki
import nki.isa as nisa
import nki.language as nl

TILE_K = nl.tile_size.pmax
TILE_M = nl.tile_size.gemm_stationary_fmax
TILE_N = nl.tile_size.gemm_moving_fmax


def load_strips(tensor: nl.NkiTensor, top: int, strips: int, left: int, width: int) -> list[nl.NkiTensor]:
    """Tiles of TILE_K rows each, from one below the other."""
    tiles = []
    for k in range(strips):
        tile = nl.ndarray((TILE_K, width), dtype=tensor.dtype, buffer=nl.sbuf)
        nisa.dma_copy(dst=tile, src=tensor[nl.ds(top + k * TILE_K, TILE_K), nl.ds(left, width)])
        tiles.append(tile)
    return tiles


@nki.jit
def matmul(lhsT: nl.NkiTensor, rhs: nl.NkiTensor, TILES_M: int = 1, TILES_N: int = 1, TILES_K: int = 8) -> nl.NkiTensor:
    """lhsT is [K, M] and rhs is [K, N]. A block has TILES_M by TILES_N tiles of the result."""
    (K, M), N = lhsT.shape, rhs.shape[1]
    block_m, block_n, block_k = TILES_M * TILE_M, TILES_N * TILE_N, TILES_K * TILE_K
    assert rhs.shape[0] == K, "the operands differ in K"
    assert M % block_m == 0 and N % block_n == 0 and K % block_k == 0, "the blocks do not divide the shapes"
    result = nl.ndarray((M, N), dtype=lhsT.dtype, buffer=nl.shared_hbm)

    for row in range(0, M, block_m):
        for column in range(0, N, block_n):
            sums = [nl.ndarray((TILE_M, block_n), dtype=nl.float32, buffer=nl.sbuf) for _ in range(TILES_M)]
            for depth in range(0, K, block_k):
                left = load_strips(lhsT, depth, TILES_K, row, block_m)
                right = load_strips(rhs, depth, TILES_K, column, block_n)
                for m in range(TILES_M):
                    for n in range(TILES_N):
                        product = nl.ndarray((TILE_M, TILE_N), dtype=nl.float32, buffer=nl.psum)
                        for k in range(TILES_K):
                            nisa.nc_matmul(product, left[k][:, nl.ds(m * TILE_M, TILE_M)],
                                           right[k][:, nl.ds(n * TILE_N, TILE_N)])
                        total = sums[m][:, nl.ds(n * TILE_N, TILE_N)]
                        if depth == 0:
                            nisa.tensor_copy(dst=total, src=product)
                        else:
                            nisa.tensor_tensor(dst=total, data1=total, data2=product, op=nl.add)
            for m in range(TILES_M):
                nisa.dma_copy(dst=result[nl.ds(row + m * TILE_M, TILE_M), nl.ds(column, block_n)], src=sums[m])
    return result
