"""Clips as arrays of [frame][y][x][plane], and the programs that work on them."""

import subprocess
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

Codes = NDArray[np.uint8]
Floats = NDArray[np.float32]
Samples = NDArray[Any]

BT601, BT709, BT2020 = (0.299, 0.114), (0.2126, 0.0722), (0.2627, 0.0593)
UNFILTERED, CENTRED, LEFT = (0.0, 1.0, 0.0), (0.25, 0.5, 0.25), (0.0, 0.5, 0.5)
INVERSES = {UNFILTERED: (0, 0, 8, 0, 0), CENTRED: (0, -2, 6, 6, -2), LEFT: (-1, 2, 6, 2, -1)}  # in eighths


@dataclass(frozen=True)
class Format:
    """RGB, or 4:2:0 with each chroma sample repeated over its 2x2 pixels."""

    luma_weights: tuple[float, float] | None = None  # of red and blue
    is_jpeg: bool = False  # full range and centred chroma

    @property
    def zero(self) -> Floats:
        return np.array([0 if self.is_jpeg else 16, 128, 128] if self.luma_weights else [0, 0, 0], np.float32)

    @property
    def to_codes(self) -> Floats:
        """[colour][plane], from colours of 0 to 1."""
        if not self.luma_weights:
            return np.diag(np.full(3, 255, np.float32))
        red, blue = self.luma_weights
        luma = np.array([red, 1 - red - blue, blue])
        planes = np.stack([luma, ([0, 0, 1] - luma) / (2 - 2 * blue), ([1, 0, 0] - luma) / (2 - 2 * red)], 1)
        return np.array(planes * (255 if self.is_jpeg else [219, 224, 224]), np.float32)

    @property
    def to_rgb(self) -> Floats:
        return np.linalg.inv(self.to_codes).astype(np.float32)

    @cached_property
    def coding(self) -> Floats:
        """The fields of a frames.Coding, end to end."""
        down, across = (
            (CENTRED, CENTRED if self.is_jpeg else LEFT) if self.luma_weights else (UNFILTERED,) * 2
        )
        inverses = np.divide([INVERSES[down], INVERSES[across]], 8)
        fields = (self.to_rgb, self.to_codes, self.zero, np.array([down, across]), inverses)
        return np.concatenate([field.ravel() for field in fields], dtype=np.float32)


RGB, JPEG = Format(), Format(BT601, is_jpeg=True)


def run(command: list[str], data: bytes = b"") -> bytes:
    done = subprocess.run(command, input=data, capture_output=True, check=False)
    if done.returncode:
        raise RuntimeError(f"{' '.join(command)}: {done.stderr.decode(errors='replace').strip()}")
    return done.stdout


def ffmpeg(arguments: list[str], data: bytes = b"") -> bytes:
    """On one thread, so that an encoder's output does not depend on the machine."""
    single = ["-filter_threads", "1", "-threads", "1"]
    return run(["ffmpeg", "-v", "error", *single, *arguments, "-threads", "1", "-"], data)


def raw_input(pixel_format: str, width: int, height: int) -> list[str]:
    return ["-f", "rawvideo", "-pix_fmt", pixel_format, "-s", f"{width}x{height}", "-i", "-"]


def raw_output(pixel_format: str) -> list[str]:
    return ["-fps_mode", "passthrough", "-f", "rawvideo", "-pix_fmt", pixel_format]


def to_bytes(values: NDArray[np.floating]) -> Codes:
    return (values + 0.5).clip(0, 255).astype(np.uint8)


def to_planar(clip: Samples) -> bytes:
    planes = [clip[..., 0], clip[:, ::2, ::2, 1], clip[:, ::2, ::2, 2]]
    return np.concatenate([plane.reshape(len(clip), -1) for plane in planes], 1).tobytes()


def from_planar(data: bytes, width: int, height: int, sample: str = "u1") -> Samples:
    frames = np.frombuffer(data, sample).reshape(-1, 6, height * width // 4)
    luma = frames[:, :4].reshape(-1, height, width)
    chroma = frames[:, 4:].reshape(-1, 2, height // 2, width // 2).repeat(2, 3).repeat(2, 2)
    return np.stack([luma, chroma[:, 0], chroma[:, 1]], 3)


def estimate_motion(clip: Samples, form: Format, build: Path) -> NDArray[np.int16]:
    """nrfilter's own vectors, for each frame but the first."""
    _, height, width, _ = clip.shape
    weights = form.to_rgb @ Format(BT709, is_jpeg=True).to_codes[:, 0]
    luma = to_bytes(clip @ weights - form.zero @ weights)
    vectors = run(
        [str(build.absolute() / "obj/tests/tools/motion-flow"), str(width), str(height)], luma.tobytes()
    )
    return np.frombuffer(vectors, np.int16).reshape(-1, height, width, 2)
