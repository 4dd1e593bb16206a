"""Uncompressed OpenEXR files, without the library that nrfilter uses.

plain_exr.py make FILE DATA DISPLAY NAME:half|float=FORMULA...   a window is LEFT,TOP,RIGHT,BOTTOM
plain_exr.py show FILE NAME [X,Y]                                a channel's type and values, or one value

A formula is a number, or A*x+B*y+C as A,B,C.
"""

import struct
import sys
from pathlib import Path

TYPES = {"half": 1, "float": 2}
LETTERS = {1: "e", 2: "f"}


def attribute(name: str, kind: str, body: bytes) -> bytes:
    return f"{name}\0{kind}\0".encode() + struct.pack("<I", len(body)) + body


def numbers(text: str) -> list[int]:
    return [int(number) for number in text.split(",")]


def make(path: str, data: str, display: str, *recipes: str) -> None:
    channels = []
    for recipe in sorted(recipes, key=lambda recipe: recipe.split(":")[0]):
        name, kind, formula = recipe.replace("=", ":").split(":")
        channels.append((name, TYPES[kind], ([0.0, 0.0] + [float(term) for term in formula.split(",")])[-3:]))
    listed = b"".join(f"{name}\0".encode() + struct.pack("<4I", kind, 0, 1, 1) for name, kind, _ in channels)
    header = struct.pack("<II", 20000630, 2) + attribute("channels", "chlist", listed + b"\0")
    header += attribute("compression", "compression", b"\0") + attribute("lineOrder", "lineOrder", b"\0")
    header += attribute("dataWindow", "box2i", struct.pack("<4i", *numbers(data)))
    header += attribute("displayWindow", "box2i", struct.pack("<4i", *numbers(display)))
    header += attribute("pixelAspectRatio", "float", struct.pack("<f", 1))
    header += attribute("screenWindowCenter", "v2f", bytes(8))
    header += attribute("screenWindowWidth", "float", struct.pack("<f", 1))
    header += attribute("studioNote", "unknownType", b"1234") + b"\0"
    left, top, right, bottom = numbers(data)
    rows = []
    for y in range(top, bottom + 1):
        row = b"".join(
            struct.pack("<" + LETTERS[kind], a * x + b * y + c)
            for _, kind, (a, b, c) in channels
            for x in range(left, right + 1)
        )
        rows.append(struct.pack("<iI", y, len(row)) + row)
    first = len(header) + 8 * len(rows)
    offsets = b"".join(struct.pack("<Q", first + place * len(rows[0])) for place in range(len(rows)))
    Path(path).write_bytes(header + offsets + b"".join(rows))


def show(path: str, wanted: str, place: str = "") -> None:
    rest = Path(path).read_bytes()[8:]
    attributes = {}
    while rest[0]:
        name, _, rest = rest.split(b"\0", 2)
        (size,) = struct.unpack_from("<I", rest)
        attributes[name], rest = rest[4 : 4 + size], rest[4 + size :]
    assert attributes[b"compression"] == b"\0"
    channels = []
    listed = attributes[b"channels"]
    while listed[0]:
        name, listed = listed.split(b"\0", 1)
        channels.append((name.decode(), LETTERS[listed[0]]))
        listed = listed[16:]
    left, top, right, bottom = struct.unpack("<4i", attributes[b"dataWindow"])
    at = 1 + 8 * (bottom - top + 1)
    for y in range(top, bottom + 1):
        at += 8
        for channel, letter in channels:
            layout = f"<{right - left + 1}{letter}"
            row = struct.unpack_from(layout, rest, at)
            at += struct.calcsize(layout)
            if channel == wanted and not place:
                print(letter, left, y, *row)
            elif channel == wanted and y == numbers(place)[1]:
                print(f"{row[numbers(place)[0] - left]:.6f}")


if sys.argv[1] == "make":
    make(*sys.argv[2:])
else:
    show(*sys.argv[2:])
