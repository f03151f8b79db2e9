"""compiled_samples.py FOLDER writes small NEFFs and NTFFs there, sound and faulty. With a number after it, it writes
only long.neff, of that many instructions.

They are made from the layouts in docs/compiled.md, and share no code with the readers.
"""

import gzip
import io
import json
import pathlib
import struct
import sys
import tarfile

UUID = bytes(range(16))
ENGINES = {"pe": "PE", "act": "Activation", "pool": "Pool", "dve": "DVE", "sp": "SP"}  # In a trace's order.
PARTITION, PSUM = 1 << 18, 1 << 25
BFLOAT16, FLOAT32 = 6, 10
ROW = 2048  # Bytes. A tile is 128 rows of 512 float32s.
TILE = 128 * ROW
SCALAR, TENSOR, VECTOR, LOADED, SAVED = 4, 5, 6, 8, 9  # Semaphores.


def word(opcode, fields=(), wait=None, signal=None):
    """An instruction. Each field is an offset, a format and its values."""
    data = bytearray([opcode]) + bytes(63)
    if wait:
        fields = (*fields, (4, "BB", 5, wait[0]), (8, "I", wait[1]))
    if signal:
        fields = (*fields, (6, "BB", 0x13, signal))
    for offset, layout, *values in fields:
        struct.pack_into("<" + layout, data, offset, *values)
    return bytes(data)


def access(offset, address, elements):
    return (offset, "I3h3H", address, 1, 0, 0, elements, 1, 1)


def pointwise(opcode, source, result, **sync):
    return word(opcode, (access(16, source, 512), (32, "BBB", FLOAT32, FLOAT32, 128), access(48, result, 512)), **sync)


def matmul(**sync):
    shape = ((32, "B", BFLOAT16), (38, "BB", 128, 128))
    return [word(0x01, (access(16, 2 * ROW, 128), *shape), wait=sync.pop("wait")),
            word(0x02, (access(16, ROW, 512), *shape, (43, "B", 3), access(48, PSUM, 512)), **sync)]


def static_trigger(block, **sync):
    return word(0xC1, ((12, "32s", b"qIn"), (48, "I", block)), **sync)


def save(tile, **sync):
    def side(offset, start, variable, step):
        return (offset, "IHxxiiHHH", start, variable, step, 0, 128, 1, ROW)

    return word(0xD4, ((13, "BB", SAVED, 16), side(16, ROW, 0, PARTITION), side(40, tile * TILE, 2, ROW),
                       (62, "BB", FLOAT32, FLOAT32)), **sync)


def load_block(tile):
    sides = {"from": ("x", tile * TILE, ROW), "to": ("SB", 0, PARTITION)}
    descriptor = {}
    for side, (name, offset, step) in sides.items():
        descriptor |= {side: name, side + "_off": offset, side + "_sizes": [ROW, 128], side + "_steps": [1, step],
                       side + "_dtype": "float32"}
    return {"queue": "qIn", "id": tile, "semaphore": LOADED, "desc": [descriptor]}


def scaling():
    """One tile: Sync loads it, Vector scales it, and GpSimd saves it."""
    return {"sp": [static_trigger(0)], "dve": [pointwise(0x43, 0, ROW, wait=(LOADED, 16), signal=VECTOR)],
            "pool": [save(0, wait=(VECTOR, 1))]}


def pipeline(tiles):
    """Five instructions for each tile, one on each engine."""
    code = {engine: [] for engine in ENGINES}
    for tile in range(tiles):
        code["sp"].append(static_trigger(tile, wait=(SAVED, 16 * tile)))
        code["dve"].append(pointwise(0x43, 0, ROW, wait=(LOADED, 16 * (tile + 1)), signal=VECTOR))
        code["pe"] += matmul(wait=(VECTOR, tile + 1), signal=TENSOR)
        code["act"].append(pointwise(0x21, PSUM, ROW, wait=(TENSOR, tile + 1), signal=SCALAR))
        code["pool"].append(save(tile, wait=(SCALAR, tile + 1)))
    return code


def varint(number):
    return bytes([number]) if number < 0x80 else bytes([number & 0x7F | 0x80]) + varint(number >> 7)


def message(*fields):
    """A protobuf. Each field is its number, and an integer or bytes."""
    return b"".join(varint(number << 3) + varint(value) if isinstance(value, int)
                    else varint(number << 3 | 2) + varint(len(value)) + value for number, value in fields)


def debug_level(entries):
    return message(*((3, message((1, number), (2, name.encode()), (3, varint(origin))))
                     for number, (name, origin) in enumerate(entries, 1)))


def members_of(code, name="sg00"):
    """All instructions come from the HLO instruction `scaled`."""
    tiles = len(code.get("sp", []))
    definition = {"var": {"x": {"type": "input", "size": tiles * TILE, "var_id": 1},
                          "y": {"type": "output", "size": tiles * TILE, "var_id": 2}},
                  "dma_queue": {"qIn": {"num_queues": 16}}}
    members = {"debug_info/debug_info_penguin.dbg": debug_level([("statement", 1)]),
               "debug_info/debug_info_hlo.dbg": debug_level([("%scaled = multiply(%x, %x)", 0)])}
    for key, words in code.items():
        engine = ENGINES[key]
        files = {key: f"{engine}.json", key + "_instr": f"{engine}.bin", key + "_asm_dbg": f"asm_{engine}.dbg",
                 key + "_dbg": f"bir_{engine}.dbg"}
        contents = (json.dumps({"dma": [load_block(tile) for tile in range(tiles if key == "sp" else 0)]}).encode(),
                    b"".join(words), debug_level(("", index + 1) for index in range(len(words))),
                    debug_level((f"I-{key}-{index}", 1) for index in range(len(words))))
        definition |= files
        members |= {f"{name}/{file}": content for file, content in zip(files.values(), contents)}
    return members | {f"{name}/def.json": json.dumps(definition).encode()}


def neff(members, packs=True, claims=None):
    """`claims` is a last member that only states its name and size."""
    graphs = [{"definition": path} for path in members if path.endswith("/def.json")]
    members = {"kelf-0.json": json.dumps({"target": "cayman", "graphs": graphs}).encode(),
               "info.json": b'{"tool_version": "2.0+sample"}'} | members
    tar = io.BytesIO()
    with tarfile.open(fileobj=tar, mode="w", format=tarfile.GNU_FORMAT) as archive:
        for path, content in members.items():
            entry = tarfile.TarInfo(path)
            entry.size = len(content)
            archive.addfile(entry, io.BytesIO(content))
        if claims:
            entry = tarfile.TarInfo(claims[0])
            entry.size = claims[1]
            tar.write(entry.tobuf(tarfile.GNU_FORMAT))
    header = struct.pack("<QQ", 2, 1024).ljust(0xCC, b"\0") + UUID
    return header.ljust(1024, b"\0") + (gzip.compress(tar.getvalue(), mtime=0) if packs else tar.getvalue())


def ntff(uuid=UUID):
    """A run of scaling(), in made-up nanoseconds from 1000 on. The runtime loads its triggers as other opcodes."""
    runs = {"sp": (0xA5, 1000, 1030), "dve": (0x43, 3000, 3500), "pool": (0xB8, 4700, 4740)}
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
        return pointwise(0x43, 0, ROW, signal=VECTOR, **sync)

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
