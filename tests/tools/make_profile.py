"""Usage: make_profile.py RGB|GRAY|CMYK FILE. Writes a small ICC profile, called WideTest."""

import struct
import sys
from pathlib import Path


def xyz(*values: float) -> bytes:
    return b"XYZ " + bytes(4) + b"".join(struct.pack(">i", round(value * 65536)) for value in values)


def ink_table() -> bytes:
    """Only black ink counts: L* goes from 100 to 0, without any colour."""
    identity = b"".join(struct.pack(">i", 65536 * (place % 4 == 0)) for place in range(9))
    corners = b"".join(bytes([0 if corner % 2 else 255, 128, 128]) for corner in range(16))
    ramp = bytes(range(256))
    return b"mft1" + bytes(4) + bytes([4, 3, 2, 0]) + identity + 4 * ramp + corners + 3 * ramp


def main(space: str, path: str) -> None:
    white = xyz(0.9642, 1, 0.8249)
    curve = b"curv" + struct.pack(">IIHH", 0, 1, 0x233, 0)
    tags = {b"desc": b"desc" + struct.pack(">II", 0, 9) + b"WideTest" + bytes(80), b"wtpt": white}
    if space == "RGB":
        tags |= {
            b"rXYZ": xyz(0.7977, 0.288, 0),
            b"gXYZ": xyz(0.1352, 0.7119, 0),
            b"bXYZ": xyz(0.0313, 0, 0.8249),
        }
        tags |= dict.fromkeys([b"rTRC", b"gTRC", b"bTRC"], curve)
    else:
        tags |= {b"kTRC": curve} if space == "GRAY" else {b"A2B0": ink_table()}
    start = 132 + 12 * len(tags)
    table = data = b""
    for name, body in tags.items():
        table += name + struct.pack(">II", start + len(data), len(body))
        data += body + bytes(-len(body) % 4)
    kind = b"prtrCMYKLab " if space == "CMYK" else b"mntr" + space.ljust(4).encode() + b"XYZ "
    header = (
        struct.pack(">I4xI", start + len(data), 0x02100000)
        + kind
        + bytes(12)
        + b"acsp"
        + bytes(28)
        + white[8:]
    )
    Path(path).write_bytes(header.ljust(128, b"\0") + struct.pack(">I", len(tags)) + table + data)


main(*sys.argv[1:])
