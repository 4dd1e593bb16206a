"""Clean clips: the user's footage, or photographs and drawn shapes set in motion."""

import string
from pathlib import Path
from typing import Any

import cv2
import numpy as np
from numpy.random import Generator
from numpy.typing import NDArray
from video import Codes, Floats, ffmpeg, raw_output, run, to_bytes

Image = NDArray[Any]

FRAMES, HEIGHT, WIDTH = 20, 288, 288
ZOOM_SHARES = (0.35, 0.2, 0.45)  # of the layers: at their own size, shrunk, enlarged
PHOTOGRAPHS = (".jpg", ".jpeg", ".png", ".webp", ".tif", ".tiff")
GRID = np.stack(np.meshgrid(np.arange(WIDTH) - WIDTH / 2, np.arange(HEIGHT) - HEIGHT / 2), 2).astype(
    np.float32
)


def log_uniform(random: Generator, low: float, high: float) -> float:
    return float(np.exp(random.uniform(np.log(low), np.log(high))))


def smooth_field(random: Generator, cells: int, channels: int, size: tuple[int, int]) -> Floats:
    coarse = random.standard_normal((cells, cells, channels), np.float32)
    return np.asarray(cv2.resize(coarse, size, interpolation=cv2.INTER_CUBIC), np.float32)


def read_photograph(random: Generator, path: Path) -> Codes:
    """At some scale, and in other colours. Shrinking hides the file's own compression."""
    picture = cv2.imread(str(path))
    if picture is None:
        raise RuntimeError(f"{path}: not a picture")
    side = min(picture.shape[:2])
    scale = min(log_uniform(random, 170, 700) / side, log_uniform(random, 0.6, 0.95))
    picture = cv2.resize(picture, None, fx=scale, fy=scale, interpolation=cv2.INTER_AREA)
    colours = np.eye(3)[::-1] if random.random() < 0.85 else np.eye(3)[random.permutation(3)]
    saturation = random.choice([0, random.uniform(0.4, 1.3), random.uniform(1.3, 3)], p=[0.04, 0.78, 0.18])
    colours = (saturation * colours + (1 - saturation) / 3) * random.normal(1, 0.07, (3, 1))
    gain = random.uniform(0.55, 1.4)
    lift = np.full((3, 1), random.uniform(-15, max(10, 160 * (1 - gain))))
    if random.random() < 0.15:  # as at night: dark, but for its lights
        picture = cv2.LUT(picture, to_bytes(255 * (np.arange(256) / 255) ** random.uniform(1.5, 3.5)))
    return np.asarray(cv2.transform(picture, np.hstack([colours * gain, lift])), np.uint8)


def draw_shapes(random: Generator, palette: Codes) -> Codes:
    """Dead leaves, with the straight edges and the lettering that landscapes lack."""
    side = 1024
    colours = palette.reshape(-1, 3)
    canvas = np.empty((side, side, 3), np.uint8)
    canvas[:] = random.choice(colours)
    for _ in range(int(log_uniform(random, 30, 2000))):
        colour = (random.choice(colours) if random.random() < 0.85 else random.integers(0, 256, 3)).tolist()
        centre, radius = random.integers(0, side, 2), min(12 / random.random() ** 0.8, 400)
        corners = (centre + radius * random.standard_normal((4, 2))).astype(np.int32)
        shape = random.random()
        if shape < 0.35:
            cv2.circle(canvas, centre.tolist(), int(radius), colour, -1)
        elif shape < 0.55:
            cv2.fillConvexPoly(canvas, corners[:3], colour)
        elif shape < 0.75:
            cv2.rectangle(canvas, corners[0].tolist(), corners[1].tolist(), colour, -1)
        elif shape < 0.9:
            cv2.line(
                canvas,
                centre.tolist(),
                (4 * corners[0] - 3 * centre).tolist(),
                colour,
                int(random.integers(1, 8)),
            )
        else:
            text = "".join(random.choice(list(string.ascii_letters + string.digits), 8))
            cv2.putText(
                canvas, text, centre.tolist(), int(random.integers(5)), min(radius / 20, 5), colour, 3
            )
    size = (side * 3 // 8,) * 2
    shading = smooth_field(random, 6, 1, size) * 0.08 + smooth_field(random, 120, 1, size) * random.uniform(
        0, 0.03
    )
    return to_bytes(cv2.resize(canvas, size, interpolation=cv2.INTER_AREA) * (1 + shading[..., None]))


def detail(picture: Codes) -> float:
    return float(cv2.absdiff(picture[4::4], picture[:-4:4]).mean())


def refocus(random: Generator, picture: Codes) -> Codes:
    """Mostly as it is; else blurred, or sharpened as cameras do."""
    strength = random.choice([0, -1, random.uniform(0.3, 1)], p=[0.68, 0.2, 0.12])
    if not strength:
        return picture
    blurred = cv2.GaussianBlur(picture, (0, 0), log_uniform(random, 0.4, 2.5))
    return np.asarray(cv2.addWeighted(picture, 1 + strength, blurred, -strength, 0), np.uint8)


class Layer:
    """A texture that drifts, turns, zooms and bends."""

    def __init__(self, random: Generator, photographs: list[Path], speed: float) -> None:
        # Landscapes are half sky, from which there is little to learn.
        choices = random.integers(len(photographs), size=random.integers(1, 4))
        self.texture = max((read_photograph(random, photographs[i]) for i in choices), key=detail)
        if random.random() < 0.18:
            self.texture = draw_shapes(random, self.texture)
        self.texture = refocus(random, self.texture)
        # Above 1 it aliases, as sharp video does, so that no warp of the past quite fits.
        self.scale = random.choice(
            [1, log_uniform(random, 1, 1.5), log_uniform(random, 0.3, 1)], p=ZOOM_SHARES
        )
        self.mirror = random.choice([-1, 1])
        self.origin = random.uniform(0.25, 0.75, 2) * self.texture.shape[1::-1]
        # Of x, y, angle, zoom and bend.
        paces = speed * np.array([1, 0.7, 0.002, 0.0015, random.choice([0, 0.15])])
        shake = random.choice([0.05, 0.2, 0.6])
        self.velocity = paces * (
            random.standard_normal(5) + shake * random.standard_normal((FRAMES, 5)).cumsum(0) / 2
        )
        self.pose = self.velocity.cumsum(0) - self.velocity.sum(0) / 2
        self.pose[:, 2] += random.uniform(-np.pi, np.pi) if random.random() < 0.25 else 0
        self.bend = smooth_field(random, int(random.integers(3, 8)), 2, (WIDTH, HEIGHT))
        self.shutter = random.choice([0, 0.3, 0.6])
        outline = smooth_field(random, int(random.integers(5, 12)), 1, self.texture.shape[1::-1])
        self.opacity = np.clip((outline - random.uniform(0.3, 1.2)) * log_uniform(random, 8, 60), 0, 1)

    def sample(self, image: Image, frame: int, interpolation: int) -> Image:
        x, y, angle, zoom, bend = self.pose[frame]
        cos, sin = self.scale * np.exp(zoom) * np.array([np.cos(angle), np.sin(angle)])
        turn = np.array([[self.mirror * cos, -sin], [self.mirror * sin, cos]])
        places = cv2.transform(GRID + np.float32(bend) * self.bend, np.c_[turn, self.origin + turn @ (x, y)])
        sharp = cv2.remap(
            image, places[..., 0], places[..., 1], interpolation, borderMode=cv2.BORDER_REFLECT_101
        )
        blur = np.abs(self.velocity[frame, :2]) * self.shutter / 3.5 + 0.01
        return np.asarray(
            cv2.GaussianBlur(sharp, (0, 0), blur[0], sigmaY=blur[1]) if blur.max() > 0.4 else sharp
        )


def animate(random: Generator, photographs: list[Path]) -> Codes:
    camera_speed = 0 if random.random() < 0.3 else log_uniform(random, 0.1, 7)
    background = Layer(random, photographs, camera_speed)
    things = [
        Layer(random, photographs, log_uniform(random, 0.3, 8)) for _ in range(random.choice([0, 1, 1, 2]))
    ]
    light = smooth_field(random, 4, 1, (WIDTH, HEIGHT))[..., None] * random.choice([0, 1]) + 1
    brightness = (
        random.choice([0, 0, 0.002, 0.01]) * random.normal(random.normal(0, 0.5), 1, FRAMES)
    ).cumsum()
    clip = np.empty((FRAMES, HEIGHT, WIDTH, 3), np.uint8)
    for frame in range(FRAMES):
        picture = background.sample(background.texture, frame, cv2.INTER_CUBIC)
        for thing in things:
            opacity = thing.sample(thing.opacity, frame, cv2.INTER_LINEAR)
            picture = cv2.blendLinear(
                thing.sample(thing.texture, frame, cv2.INTER_CUBIC), picture, opacity, 1 - opacity
            )
        clip[frame] = (
            to_bytes(picture * (1 + np.float32(brightness[frame]) * light)) if brightness.any() else picture
        )
    if random.random() < 0.06:  # the bars of a letterbox
        clip[:, : random.integers(8, 64)] = 0
    return clip


def read_footage(random: Generator, path: Path) -> Codes:
    """Some part of some frames, at full size or down to half. A short clip is looped."""
    seconds = run(
        ["ffprobe", "-v", "error", "-show_entries", "format=duration", "-of", "csv=p=0", f"file:{path}"]
    )
    start = random.uniform(0, max(float(seconds.replace(b"N/A", b"0")) - 2, 0))
    scale, x, y = min(random.uniform(0.5, 1.5), 1), random.random(), random.random()
    shape = f"scale='max(iw*{scale},{WIDTH})':'max(ih*{scale},{HEIGHT})',crop={WIDTH}:{HEIGHT}:(iw-ow)*{x}:(ih-oh)*{y}"
    source = ["-stream_loop", "-1", "-ss", str(start), "-i", f"file:{path}"]
    data = ffmpeg([*source, "-vf", shape, "-frames:v", str(FRAMES), *raw_output("rgb24")])
    return np.frombuffer(data, np.uint8).reshape(FRAMES, HEIGHT, WIDTH, 3)


def clean_clip(random: Generator, files: list[Path]) -> Codes:
    path = files[random.integers(len(files))]
    if path.suffix.lower() in PHOTOGRAPHS:
        return animate(random, [file for file in files if file.suffix.lower() in PHOTOGRAPHS])
    return read_footage(random, path)
