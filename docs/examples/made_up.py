"""Writes made_up.neff and its graph, made_up.hlo, into the current folder. docs/read-a-neff.md goes through them.

The NEFF is made up: it has the compiler's format, but no compiler made it and no chip has run it. It scales a matrix a
tile at a time, and is slow on purpose. Each load waits until the tile before it is saved, so nothing overlaps.
"""

from pathlib import Path

from neff_writer import (DMA_ENGINES, LOADED, ROW, SAVED, TENSOR_SCALAR, VECTOR, members_of, neff, pointwise, save,
                         static_trigger)

TILES = 8
MATRIX = f"f32[{128 * TILES},512]"
GRAPH = f"""HloModule made_up

ENTRY main {{
  x = {MATRIX} parameter(0)
  factor = f32[] constant(3)
  factors = {MATRIX} broadcast(factor), dimensions={{}}
  ROOT scaled = {MATRIX} multiply(x, factors)
}}
"""


def one_tile_at_a_time() -> bytes:
    """Sync loads each tile, Vector scales it, and GpSimd saves it."""
    tiles = range(TILES)
    return neff(members_of({
        "sp": [static_trigger(tile, wait=(SAVED, DMA_ENGINES * tile) if tile else None) for tile in tiles],
        "dve": [pointwise(TENSOR_SCALAR, 0, ROW, wait=(LOADED, DMA_ENGINES * (tile + 1)), signal=VECTOR)
                for tile in tiles],
        "pool": [save(tile, wait=(VECTOR, tile + 1)) for tile in tiles],
    }), compiler_version="(not really: it is made up)")


if __name__ == "__main__":
    Path("made_up.neff").write_bytes(one_tile_at_a_time())
    Path("made_up.hlo").write_text(GRAPH)
    print("Wrote made_up.neff and made_up.hlo. They are made up: no compiler or chip was involved.")
