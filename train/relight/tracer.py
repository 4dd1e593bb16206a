"""Compiles and calls the tracer in kernel/. The records here are those of kernel/world.h, which explains them."""

import ctypes
import hashlib
import os
import subprocess
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float32]
Records = NDArray[Any]


def record(fields: str, alignment: int = 4, **types: Any) -> np.dtype[Any]:
    """From "name:type ...", where a type is f for a float, i for an int, v for a Vec, or one of `types`."""
    types |= {"f": "f4", "i": "i4", "v": ("f4", 3)}
    names, kinds = zip(*(field.split(":") for field in fields.split()), strict=True)
    formats = [types[kind] for kind in kinds]
    size = sum(np.dtype(form).itemsize for form in formats)
    return np.dtype({"names": names, "formats": formats, "itemsize": size + -size % alignment})


NO_TEXTURE = BOX = -1
NODE = record("bounds:boxes children:pair", 16, boxes=("f4", (2, 2, 3)), pair=("i4", 2))
TRIANGLE = record("corner:v sides:pair", 16, pair=("f4", (2, 3)))
FACE = record("vertices:three texture:i", three=(record("normal:v colour:v uv:pair", pair=("f4", 2)), 3))
MATERIAL = record(
    "tint:v texture:i top_tint:v top_texture:i density:f contrast:f gloss:f glow:f is_pixelated:i is_cutout:i"
)
INSTANCE = record(
    "to_local:rows position:v first_node:i first_triangle:i repeats:v material:material",
    16,
    rows=("f4", (3, 3)),
    material=MATERIAL,
)
VIEW = record(
    "eye:v right:v up:v forward:v focal_length:f left:f top:f texture_bias:f "
    "first_node:i first_instance:i seed:i stain_depth:f stain_density:f blob_centre:v blob_radius:f "
    "source:v colour:v lamp_range:f wrap:f has_shadows:i ambient:v face_shades:v sky_tilt:v reach:f "
    "bounces:i tail:f "
    "horizon:v zenith:v cloud_colour:v cloud_cover:f cloud_sharpness:f has_blocky_clouds:i backdrop:i "
    "nadir:v nadir_steepness:f "
    "fog_colour:v fog_density:f"
)
PIXEL = record(
    "aliased_lit:v aliased_added:v smooth_lit:v added:v contact_lit:v traced_lit:v normal:v "
    "upness:f log_depth:f coverage:f plain_light:f traced_light:f"
)
KERNEL = Path(__file__).with_name("kernel")


def compiled(build: Path, architecture: str) -> Path:
    """The library for "cpu", or for a card such as "sm_90". It is kept under a hash of what made it."""
    if architecture == "cpu":  # without the -f options, each minimum is a call into the C library
        command = [
            "g++",
            "-O2",
            "-ffinite-math-only",
            "-fno-signed-zeros",
            "-fno-math-errno",
            "-fPIC",
            "-Wall",
            "-Wextra",
        ]
    else:
        command = ["nvcc", "-O2", "-Xcompiler=-fPIC", "--x=cu", "--use_fast_math", f"-arch={architecture}"]
    sources = b"".join(path.read_bytes() for path in sorted(KERNEL.glob("[a-z]*")))
    digest = hashlib.sha256(" ".join(command).encode() + sources).hexdigest()
    library = build.absolute() / f"obj/relight/{architecture}-{digest[:16]}.so"
    if not library.exists():
        library.parent.mkdir(parents=True, exist_ok=True)
        partial = library.with_suffix(f".{os.getpid()}")
        subprocess.run([*command, "-std=c++17", "-shared", KERNEL / "tracer.cpp", "-o", partial], check=True)
        partial.replace(library)
    return library


class Tracer:
    def __init__(self, build: Path, architecture: str = "cpu") -> None:
        self.code = ctypes.CDLL(str(compiled(build, architecture)))
        pointer, number = ctypes.c_void_p, ctypes.c_int
        self.code.build_nodes.argtypes = [pointer, number, pointer]
        self.code.render.argtypes = [pointer, pointer, number, number, number, number, pointer, pointer]
        self.code.render.restype = ctypes.c_char_p
        sizes = [kind.itemsize for kind in (NODE, TRIANGLE, FACE, INSTANCE, VIEW, PIXEL)]
        if sizes != list((ctypes.c_size_t * len(sizes)).in_dll(self.code, "record_sizes")):
            raise RuntimeError("the records of tracer.py and kernel/world.h differ")

    def hierarchy(self, low: Floats, high: Floats) -> Records:
        """Over items with these bounds, of which there must be one at least."""
        margin = 1e-5  # gives flat items a thickness
        bounds = np.stack([low - margin, high + margin], 1).astype(np.float32, order="C")
        nodes = np.zeros(max(len(bounds) - 1, 1), NODE)
        self.code.build_nodes(bounds.ctypes.data, len(bounds), nodes.ctypes.data)
        return nodes

    def render(
        self, world: list[int], views: int, shape: tuple[int, ...], rounds: int, pixels: int, stream: int = 0
    ) -> None:
        """Arrays are given by address; `world` has those of a World. `shape` is views, height and width."""
        count, height, width = shape
        addresses = (ctypes.c_void_p * len(world))(*world)
        if error := self.code.render(addresses, views, count, width, height, rounds, pixels, stream):
            raise RuntimeError(f"tracing failed: {error.decode()}")
