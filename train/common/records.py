"""Weights as the model's records hold them (docs/models.md).

The live part of a model is the records of its live blocks, end to end, and then blend_scale. Of the fifth
level, it leaves out the records that are all zero.
"""

import functools
import hashlib
import json
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import torch
from numpy.typing import NDArray

from .network import DECODER, ENCODER, HEAD_CHANNELS, HIDDEN, POST, PRE, SIDE, TOKENS, Block, Weights

Shape = tuple[int, ...]
Parts = list[tuple[str, Shape]]
Indices = NDArray[np.int64]

MATRICES = ("w0", "w1", "w2", "w3", "qkv", "proj", "up", "down")
# The blocks that have more than one record.
LAYERS = {9: 4, 10: 5, 20: 4, 21: 4} | dict.fromkeys(range(11, 19), 5)
LARGEST_RECORD = 4096 * 1024 + 2048
SLICED, SLICES = 512, 8  # the fifth level's channels, and the slices of its feed-forward
# With five levels, the ViT's exit only passes the skip on. Its record is zeros and then these scales.
EXIT, EXIT_RECORD = 19, bytes(2 * SLICED**2) + np.ones(SLICED, "<f2").tobytes()
# The first block of the fifth level has no feed-forward, so that the live part is less than 12 MB.
UNUSED = tuple((ENCODER[4][0], name) for name in ("w0", "w1", "w2", "w3"))
PAD: tuple[str, Shape] = ("pad", (8,))
E4M3_MAGNITUDES = np.array([c / 512 if c < 8 else (8 + c % 8) * 2.0 ** (c // 8 - 10) for c in range(127)])


def live_blocks(levels: int) -> dict[int, int]:
    """Their numbers in order, with their channels."""
    inner = {b: HEAD_CHANNELS << level for level in range(levels) for b in ENCODER[level] + DECODER[level]}
    return dict(sorted({PRE: HEAD_CHANNELS, POST: HEAD_CHANNELS, **inner}.items()))


def sliced_records(block: int) -> dict[int, Parts]:
    c, heads, width = SLICED, SLICED // HEAD_CHANNELS, SLICED // SLICES
    records: dict[int, Parts] = {
        0: [("w0", (c, c)), ("w1", (SLICES, width, 4 * width)), ("w2", (SLICES, 4 * width, width))],
        1: [("w3", (c, c)), ("ffn_scale", (c,))],
        2: [("qkv", (c, 3 * c)), ("prior", (heads, TOKENS, TOKENS)), ("temperature", (heads,))],
        3: [("proj", (c, c)), ("attn_scale", (c,))],
    }
    if (block, "w0") in UNUSED:
        del records[0]
    return records


def live_records(block: int) -> dict[int, Parts]:
    """The parts of each, by its layer."""
    channels = live_blocks(len(ENCODER))[block]
    return sliced_records(block) if channels == SLICED else {0: single_record(block, channels)}


def block_parts(block: int) -> Parts:
    return [part for parts in live_records(block).values() for part in parts]


def single_record(block: int, c: int) -> Parts:
    heads = c // HEAD_CHANNELS
    parts: Parts = [("w1", (heads, c, HIDDEN)), ("w2", (heads, HIDDEN, HEAD_CHANNELS))]
    if heads > 1:
        parts.append(("w3", (c, c)))
    if block == PRE:
        parts += [PAD, ("adapter", (16, c)), ("ffn_scale", (c,)), PAD]
    elif block == POST:
        parts += [PAD, ("ffn_scale", (c,)), ("up_scale", (c,)), ("skip_scale", (c,))]
    elif block in [first for first, _ in DECODER]:
        pad = [PAD] if heads == 1 else []
        parts += [("up", (2 * c, c)), *pad, ("ffn_scale", (c,)), *pad, ("skip_scale", (c,))]
    else:
        parts += [PAD, ("ffn_scale", (c,)), PAD]
    parts += [("qkv", (c, 3 * c)), ("prior", (heads, TOKENS, TOKENS)), ("temperature", (heads,))]
    parts += [("proj", (c, c)), ("attn_scale", (c,))]
    parts.append(("down", (c, 2 * c)) if block in [last for _, last in ENCODER] else PAD)
    return [*parts, ("head", (c, 4))] if block == POST else parts


def live_parts(levels: int) -> Iterator[tuple[int, str, Shape]]:
    # These lead to the dead levels and back, so they stay zero.
    dead = ((ENCODER[levels - 1][1], "down"), (DECODER[levels - 1][0], "up"), *UNUSED)
    for block in live_blocks(levels):
        for name, shape in block_parts(block):
            if name != "pad" and (block, name) not in dead:
                yield block, name, shape


def tile_order(token: Indices) -> Indices:
    """From a window's tokens in rows to its four 4x4 tiles."""
    y, x = token // SIDE, token % SIDE
    return y // 4 * 32 + x // 4 * 16 + y % 4 * 4 + x % 4


@functools.cache
def places(name: str, shape: Shape) -> tuple[Indices, int]:
    """Where a part stores each of its values, and for how many it has room."""
    size = int(np.prod(shape))
    if len(shape) == 1:
        return np.arange(size), max(size, 4) if name == "temperature" else size
    rows, columns = shape[-2:]
    matrix, k, n = np.indices((size // (rows * columns), rows, columns))
    if name == "prior":
        i, j = tile_order(k), tile_order(n)
        place = i // 16 * 1024 + j // 16 * 256 + i % 8 * 32 + j % 8 // 2 * 8
        place += j % 16 // 8 * 4 + i % 16 // 8 * 2 + j % 2
    elif name in MATRICES:
        place = k // 32 * 32 * columns + n // 16 * 512 + n % 8 * 64 + k % 8 // 2 * 16
        place += n % 16 // 8 * 8 + k % 32 // 16 * 4 + k % 16 // 8 * 2 + k % 2
    else:
        fragments = -(-columns // 16)
        place = (k // 16 * fragments + n // 16) * 256 + n % 8 * 32 + k % 8 // 2 * 8
        place += n % 16 // 8 * 4 + k % 16 // 8 * 2 + k % 2
        size = rows * fragments * 16
    return (matrix * rows * columns + place).reshape(shape), size


def stored_type(name: str) -> str:
    return "u1" if name in MATRICES else "<f4" if name == "temperature" else "<f2"


def to_e4m3(values: NDArray[np.float32]) -> NDArray[np.uint8]:
    """The codes of values that are rounded already."""
    return (np.searchsorted(E4M3_MAGNITUDES, np.abs(values)) + 0x80 * (values < 0)).astype(np.uint8)


def from_e4m3(codes: NDArray[np.uint8]) -> NDArray[np.float32]:
    return np.asarray(E4M3_MAGNITUDES[codes & 0x7F] * np.where(codes & 0x80, -1, 1), np.float32)


def pack_record(block: Block, parts: Parts) -> bytes:
    record = b""
    for name, shape in parts:
        place, size = places(name, shape)
        stored = np.zeros(size, stored_type(name))
        if name in block:
            values = block[name].detach().float().cpu().numpy()
            stored[place] = to_e4m3(values) if name in MATRICES else values
        record += stored.tobytes()
    return record


def unpack(live: bytes) -> Weights:
    """The length tells how many levels are live."""
    for levels in range(1, len(ENCODER) + 1):
        blocks = live_blocks(levels)
        if sum(len(pack_record({}, block_parts(block))) for block in blocks) + 2 == len(live):
            break
    else:
        raise ValueError(f"{len(live)} bytes are not the live part of a model")
    weights: Weights = {block: {} for block in blocks}
    wanted, offset = set(live_parts(levels)), 0
    for block in blocks:
        for name, shape in block_parts(block):
            place, size = places(name, shape)
            stored = np.frombuffer(live, stored_type(name), size, offset)
            offset += stored.nbytes
            if (block, name, shape) in wanted:
                values = from_e4m3(stored[place]) if name in MATRICES else stored[place].astype(np.float32)
                weights[block][name] = torch.from_numpy(values)
    return weights


def export(weights: Weights, signal: str, directory: Path) -> None:
    """Writes a directory for `nrfilter --model`. Its model/live.bin has the form of the files in models/."""
    blocks = [block for block in live_blocks(len(ENCODER)) if block in weights]
    records = {
        f"block{block}.layer{layer}.layer": pack_record(weights[block], parts)
        for block in blocks
        for layer, parts in live_records(block).items()
    }
    records[f"block{POST}.layer0.blend_scale"] = np.ones(1, "<f2").tobytes()
    stages = {"live": b"".join(records.values()), "zeros": bytes(LARGEST_RECORD)}
    slices, offset = [], 0
    for name, record in records.items():
        slices.append((name, "live", offset, len(record)))
        offset += len(record)
    for block in range(POST):
        for name in (f"block{block}.layer{layer}.layer" for layer in range(LAYERS.get(block, 1))):
            if block == EXIT and EXIT + 1 in weights:
                stages["exit"] = EXIT_RECORD
                slices.append((name, "exit", 0, len(EXIT_RECORD)))
            elif name not in records:
                slices.append((name, "zeros", 0, LARGEST_RECORD))
    manifest = {
        "totals": {"blockCount": POST + 1},
        "signal": signal,
        "stages": [
            {
                "id": name,
                "file": f"{name}.bin",
                "packedByteLength": len(data),
                "sha256": hashlib.sha256(data).hexdigest(),
            }
            for name, data in stages.items()
        ],
        "tensors": [tensor_entry(*entry) for entry in slices],
    }
    (directory / "model").mkdir(parents=True, exist_ok=True)
    for name, data in stages.items():
        (directory / "model" / f"{name}.bin").write_bytes(data)
    (directory / "manifest.json").write_text(json.dumps(manifest, indent=1) + "\n")


def tensor_entry(name: str, stage: str, offset: int, size: int) -> dict[str, str | int]:
    block, layer, parameter = name.split(".")
    return {
        "name": name,
        "block": int(block.removeprefix("block")),
        "layer": int(layer.removeprefix("layer")),
        "parameter": parameter,
        "stage": stage,
        "stageOffset": offset,
        "byteLength": size,
    }
