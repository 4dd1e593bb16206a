"""The nrfilter program as the judge, and frames to give it."""

import hashlib
import subprocess
from pathlib import Path

import numpy as np

WIDTH, HEIGHT = 96, 64


def pattern(frames, cut=None, depth=8, chroma_shift=0):
    """For each frame, three planes. Another scene begins at the frame `cut`."""
    arguments = [WIDTH, HEIGHT, frames, depth, chroma_shift, frames if cut is None else cut]
    data = subprocess.run(["make-pattern", *map(str, arguments)], check=True, capture_output=True).stdout
    luma, chroma = WIDTH * HEIGHT, WIDTH * HEIGHT >> 2 * chroma_shift
    result = []
    for frame in np.frombuffer(data, "u1" if depth == 8 else "<u2").reshape(frames, -1):
        y, cb, cr = np.split(frame, [luma, luma + chroma])
        rows = HEIGHT >> chroma_shift
        result.append([y.reshape(HEIGHT, -1), cb.reshape(rows, -1), cr.reshape(rows, -1)])
    return result


def frame_bytes(planes):
    return b"".join(np.ascontiguousarray(plane).tobytes() for plane in planes)


def frame_hash(planes):
    return hashlib.sha256(frame_bytes(planes)).hexdigest()


def program_hashes(frames, pixel_format, *options, count=None):
    """`count` says how many there must be, if not one for each frame."""
    Path("in.raw").write_bytes(b"".join(map(frame_bytes, frames)))
    command = [
        "nrfilter",
        "-q",
        "-y",
        "--route",
        "cpu",
        "--raw",
        f"{WIDTH}x{HEIGHT}:{pixel_format}",
        *options,
    ]
    lines = subprocess.check_output([*command, "--hashes", "-", "-f", "raw", "in.raw", "out.raw"], text=True)
    hashes = [line.split()[2] for line in lines.splitlines() if not line.startswith("#")]
    assert len(hashes) == (count or len(frames))
    return hashes
