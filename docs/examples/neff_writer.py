"""Writes small NEFFs for trn2, for the made-up example and for the tests. No chip can run them.

It is made from the layouts in docs/data/neff-layout.csv, and shares no code with the readers.
"""

import gzip
import io
import json
import struct
import tarfile
from collections.abc import Iterable
from typing import Any

Field = tuple[Any, ...]  # An offset, a format of `struct`, and its values.
Wait = tuple[int, int]  # A semaphore, and the count that it must reach.
Code = dict[str, list[bytes]]  # Each engine's instructions.

UUID = bytes(range(16))
ENGINES = {"pe": "PE", "act": "Activation", "pool": "Pool", "dve": "DVE", "sp": "SP"}  # In a trace's order.
PARTITION, PSUM = 1 << 18, 1 << 25
BFLOAT16, FLOAT32 = 6, 10
TENSOR_SCALAR, ACTIVATE = 0x43, 0x21  # Opcodes.
ROW = 2048  # Bytes. A tile is 128 rows of 512 float32s.
TILE = 128 * ROW
SCALAR, TENSOR, VECTOR, LOADED, SAVED = 4, 5, 6, 8, 9  # Semaphores.
DMA_ENGINES = 16  # Each adds one to a transfer's semaphore.


def word(opcode: int, fields: Iterable[Field] = (), wait: Wait | None = None, signal: int | None = None) -> bytes:
    """An instruction."""
    data = bytearray([opcode]) + bytes(63)
    if wait:
        fields = (*fields, (4, "BB", 5, wait[0]), (8, "I", wait[1]))
    if signal:
        fields = (*fields, (6, "BB", 0x13, signal))
    for offset, layout, *values in fields:
        struct.pack_into("<" + layout, data, offset, *values)
    return bytes(data)


def access(offset: int, address: int, elements: int) -> Field:
    return (offset, "I3h3H", address, 1, 0, 0, elements, 1, 1)


def pointwise(opcode: int, source: int, result: int, wait: Wait | None = None, signal: int | None = None) -> bytes:
    fields = (access(16, source, 512), (32, "BBB", FLOAT32, FLOAT32, 128), access(48, result, 512))
    return word(opcode, fields, wait, signal)


def static_trigger(block: int, wait: Wait | None = None) -> bytes:
    """Starts the load that load_block describes."""
    return word(0xC1, ((12, "32s", b"qIn"), (48, "I", block)), wait)


def save(tile: int, wait: Wait) -> bytes:
    """From the address ROW of SBUF to a tile of y."""
    def side(offset: int, start: int, variable: int, step: int) -> Field:
        return (offset, "IHxxiiHHH", start, variable, step, 0, 128, 1, ROW)

    return word(0xD4, ((13, "BB", SAVED, DMA_ENGINES), side(16, ROW, 0, PARTITION), side(40, tile * TILE, 2, ROW),
                       (62, "BB", FLOAT32, FLOAT32)), wait)


def load_block(tile: int) -> dict[str, object]:
    """From a tile of x to the address 0 of SBUF."""
    sides = {"from": ("x", tile * TILE, ROW), "to": ("SB", 0, PARTITION)}
    descriptor: dict[str, object] = {}
    for side, (name, offset, step) in sides.items():
        descriptor |= {side: name, side + "_off": offset, side + "_sizes": [ROW, 128], side + "_steps": [1, step],
                       side + "_dtype": "float32"}
    return {"queue": "qIn", "id": tile, "semaphore": LOADED, "desc": [descriptor]}


def varint(number: int) -> bytes:
    return bytes([number]) if number < 0x80 else bytes([number & 0x7F | 0x80]) + varint(number >> 7)


def message(*fields: tuple[int, int | bytes]) -> bytes:
    """A protobuf. Each field is its number and its value."""
    return b"".join(varint(number << 3) + varint(value) if isinstance(value, int)
                    else varint(number << 3 | 2) + varint(len(value)) + value for number, value in fields)


def debug_level(entries: Iterable[tuple[str, int]]) -> bytes:
    return message(*((3, message((1, number), (2, name.encode()), (3, varint(origin))))
                     for number, (name, origin) in enumerate(entries, 1)))


def members_of(code: Code, name: str = "sg00") -> dict[str, bytes]:
    """All instructions come from the HLO instruction `scaled`."""
    tiles = len(code.get("sp", []))
    definition: dict[str, object] = {"var": {"x": {"type": "input", "size": tiles * TILE, "var_id": 1},
                                             "y": {"type": "output", "size": tiles * TILE, "var_id": 2}},
                                     "dma_queue": {"qIn": {"num_queues": DMA_ENGINES}}}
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


def neff(members: dict[str, bytes], packs: bool = True, claims: tuple[str, int] | None = None,
         compiler_version: str = "2.0+sample") -> bytes:
    """`claims` is a last member that only states its name and size."""
    graphs = [{"definition": path} for path in members if path.endswith("/def.json")]
    members = {"kelf-0.json": json.dumps({"target": "cayman", "graphs": graphs}).encode(),
               "info.json": json.dumps({"tool_version": compiler_version}).encode()} | members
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
