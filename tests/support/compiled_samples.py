"""compiled_samples.py FOLDER writes small NEFFs and NTFFs there, sound and faulty. With a number after it, it writes
only long.neff, of that many instructions.

They are made from the layouts in docs/data/neff-layout.csv, and share no code with the readers.
"""

import pathlib
import struct
import sys

sys.dont_write_bytecode = True
sys.path.insert(0, str(pathlib.Path(__file__).resolve().parents[2] / "docs" / "examples"))

from neff_writer import (ACTIVATE, BFLOAT16, ENGINES, LOADED, PSUM, ROW, SAVED, SCALAR, TENSOR,  # noqa: E402
                         TENSOR_SCALAR, TILE, UUID, VECTOR, access, members_of, message, neff, pointwise, save,
                         static_trigger, word)


def matmul(**sync):
    shape = ((32, "B", BFLOAT16), (38, "BB", 128, 128))
    return [word(0x01, (access(16, 2 * ROW, 128), *shape), wait=sync.pop("wait")),
            word(0x02, (access(16, ROW, 512), *shape, (43, "B", 3), access(48, PSUM, 512)), **sync)]


def scaling():
    """One tile: Sync loads it, Vector scales it, and GpSimd saves it."""
    return {"sp": [static_trigger(0)], "dve": [pointwise(TENSOR_SCALAR, 0, ROW, wait=(LOADED, 16), signal=VECTOR)],
            "pool": [save(0, wait=(VECTOR, 1))]}


def pipeline(tiles):
    """Five instructions for each tile, one on each engine."""
    code = {engine: [] for engine in ENGINES}
    for tile in range(tiles):
        code["sp"].append(static_trigger(tile, wait=(SAVED, 16 * tile)))
        code["dve"].append(pointwise(TENSOR_SCALAR, 0, ROW, wait=(LOADED, 16 * (tile + 1)), signal=VECTOR))
        code["pe"] += matmul(wait=(VECTOR, tile + 1), signal=TENSOR)
        code["act"].append(pointwise(ACTIVATE, PSUM, ROW, wait=(TENSOR, tile + 1), signal=SCALAR))
        code["pool"].append(save(tile, wait=(SCALAR, tile + 1)))
    return code


def ntff(uuid=UUID):
    """A run of scaling(), in made-up nanoseconds from 1000 on. The runtime loads its triggers as other opcodes."""
    runs = {"sp": (0xA5, 1000, 1030), "dve": (TENSOR_SCALAR, 3000, 3500), "pool": (0xB8, 4700, 4740)}
    code, records = [], b""
    for key, (opcode, start, end) in runs.items():
        engine = list(ENGINES).index(key)
        code.append((4, message((1, engine), (2, 0x4000), (3, word(opcode)))))
        for stage, time in enumerate((start, end)):
            records += struct.pack("<IIQ", (4 + 4 * engine + stage) << 24 | 0x4000 // 64, 0, 1000 * time)
    packets = b""
    for start, end in ((1800, 2600), (5400, 6100)):
        for engine in range(16):  # Each also writes four bytes to its semaphore.
            packets += struct.pack("<IIQ", engine << 24, 1, 1000 * start)
            packets += struct.pack("<IIQ", engine << 24 | TILE // 16 + 4, 5, 1000 * end)
    blobs = [(6, message((1, 0), (5, 0), (6, len(records)))),
             (6, message((1, 4), (5, len(records)), (6, len(packets))))]
    subgraph = message((1, b"sg00"), *code, *blobs, (14, 20_000_000))
    head = message((2, uuid), (4, message((4, message((1, subgraph))))), (9, b"trn2.3xlarge"))
    return (b"\6" + len(head).to_bytes(7, "little")).ljust(128, b"\0") + head + records + packets


def samples():
    sound = members_of(scaling())

    def with_vector(*words):
        return neff(members_of(scaling() | {"dve": words}))

    def scale(**sync):
        return pointwise(TENSOR_SCALAR, 0, ROW, signal=VECTOR, **sync)

    flipped = bytearray(neff(sound))
    flipped[-6] ^= 1  # In gzip's checksum.
    return {
        "scaling.neff": neff(sound),
        "with_weights.neff": neff(sound | {"sg00/weights.npy": bytes(range(256)) * 4096}),
        "pipeline.neff": neff(members_of(pipeline(3)), packs=False),
        "unknown_opcode.neff": with_vector(word(0x5A), scale(wait=(LOADED, 16))),
        "two_cores.neff": neff(sound | members_of({"dve": [scale()]}, "sg01")),
        "damaged_debug.neff": neff(sound | {"sg00/bir_DVE.dbg": b"\xff" * 9}),
        "waits_for_nothing.neff": with_vector(scale(wait=(LOADED, 17))),
        "waits_in_a_circle.neff": with_vector(scale(wait=(SAVED, 16))),
        "no_such_block.neff": neff(members_of(scaling() | {"sp": [static_trigger(7)]})),
        "half_an_instruction.neff": neff(sound | {"sg00/DVE.bin": bytes(96)}),
        "bad_json.neff": neff(sound | {"sg00/def.json": b'{"var": '}),
        "no_code.neff": neff({path: content for path, content in sound.items() if path != "sg00/DVE.bin"}),
        "cut_off.neff": neff(sound)[:1200],
        "only_a_header.neff": neff(sound)[:1024],
        "flipped_bit.neff": bytes(flipped),
        "stub.neff": b"failed\n",
        "code_bomb.neff": neff(sound, claims=("sg00/PE.bin", 600 << 20)),
        "weights_bomb.neff": neff(sound, claims=("sg00/weights.npy", 1 << 40)),
        "scaling.ntff": ntff(),
        "of_another.ntff": ntff(bytes(16)),
        "cut_off.ntff": ntff()[:-100],
        "bad_head.ntff": ntff()[:129] + b"\xff" * 2000,
    }


folder = pathlib.Path(sys.argv[1])
files = {"long.neff": neff(members_of(pipeline(int(sys.argv[2]) // 5)))} if len(sys.argv) > 2 else samples()
for file_name, file_content in files.items():
    (folder / file_name).write_bytes(file_content)
