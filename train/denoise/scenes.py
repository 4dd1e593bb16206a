"""Clean clips: footage, or photographs and drawn textures set in motion."""

from typing import NamedTuple

import cv2
import numpy as np
from common.video import Codes, Samples, raw_output, to_bytes
from numpy.random import Generator

from . import graphics, textures
from .chance import log_uniform, smooth_field
from .material import File, Material, read_frames, read_picture
from .surfaces import surface

FRAMES = 20
DRAWINGS = (graphics.shapes, graphics.grit, graphics.stars, graphics.screen, graphics.pixel_art, surface)
CRISP = (graphics.screen, graphics.pixel_art)  # these move by whole pixels, and are never blurred


class Taste(NamedTuple):
    """Which scenes a kind of damage wants. All but `candidates` are shares."""

    drawings: tuple[float, ...] = (0.1, 0.02, 0.01, 0.02, 0.01, 0.03)  # of the textures, for each of DRAWINGS
    zooms: tuple[float, ...] = (0.35, 0.2, 0.45)  # at their own size, shrunk, enlarged
    still: float = 0.3  # with the camera at rest
    candidates: int = 2  # of up to so many photographs, the most detailed is taken
    footage: float = 0.45  # of the clips, where there are photographs too
    textures: float = 0.03  # of the layers, before any of the above: see textures.py
    mottled: float = 0  # of those


class Stock(NamedTuple):
    material: Material
    side: int
    taste: Taste


def pick_video(random: Generator, videos: list[File]) -> File:
    """A longer one has more to show, up to a point."""
    lengths = np.minimum([video.frames for video in videos], 200)
    return videos[random.choice(len(videos), p=lengths / lengths.sum())]


def read_footage(random: Generator, video: File, side: int, frames: int) -> Codes:
    """Some part of some frames. Shrinking hides the file's own compression."""
    scale = min(log_uniform(random, 270, 850) / min(video.width, video.height), 1)
    scale = max(scale, side / min(video.width, video.height))
    width, height = (max(round(size * scale), side) for size in (video.width, video.height))
    x, y = (int(random.triangular(0, 0.5, 1) * (size - side)) for size in (width, height))
    part = f"iw*{side}/{width}:ih*{side}/{height}:iw*{x}/{width}:ih*{y}/{height}"
    graph = f"crop={part},scale={side}:{side}:flags=bicubic+full_chroma_int"
    output = ["-frames:v", str(frames), *raw_output("rgb24")]
    data = read_frames(video, int(random.integers(len(video.starts))), graph, output)
    if not data:
        raise RuntimeError(f"{video.path}: a part of it cannot be decoded")
    clip = np.resize(np.frombuffer(data, np.uint8), (frames, side, side, 3))
    return clip[::-1].copy() if random.random() < 0.3 else clip


def recoloured(random: Generator, picture: Codes) -> Codes:
    colours = np.eye(3) if random.random() < 0.93 else np.eye(3)[random.permutation(3)]
    saturation = random.choice([0, random.uniform(0.4, 1.3), random.uniform(1.3, 2.5)], p=[0.04, 0.87, 0.09])
    tint = random.normal(1, 0.07, (3, 1)) if saturation else 1
    gain = random.uniform(0.55, 1.4)
    lift = np.full((3, 1), random.uniform(-15, max(10, 160 * (1 - gain))))
    if random.random() < 0.15:  # as at night: dark, but for its lights
        curve = to_bytes(255 * (np.arange(256) / 255) ** random.uniform(1.5, 3))
        picture = np.asarray(cv2.LUT(picture, curve), np.uint8)
    matrix = np.hstack([(saturation * colours + (1 - saturation) / 3) * tint * gain, lift])
    return np.asarray(cv2.transform(picture, matrix), np.uint8)


def detail(picture: Codes) -> float:
    step = max(min(picture.shape[:2]) // 128, 1)
    sparse = picture[::step, :: 4 * step, 1].astype(np.int16)
    return float(np.abs(np.diff(sparse, axis=0)).sum() / sparse.size)


def read_photograph(random: Generator, stock: Stock, candidates: int = 1) -> Codes:
    """At some scale, and in other colours. Without photographs, a frame of footage serves."""
    pictures, videos, _ = stock.material
    if not pictures:
        return recoloured(random, read_footage(random, pick_video(random, videos), 384, 1)[0])
    files = [file for file in pictures if not file.is_texture] or pictures
    # Landscapes are half sky, from which there is little to learn.
    picture = max(
        (read_picture(files[i].path) for i in random.integers(len(files), size=candidates)), key=detail
    )
    shorter = min(picture.shape[:2])
    scale = max(min(log_uniform(random, 220, 900) / shorter, log_uniform(random, 0.65, 1)), 32 / shorter)
    width, height = (round(size * scale) for size in picture.shape[1::-1])
    return recoloured(random, graphics.resized(picture, width, height))


def any_texture(random: Generator, stock: Stock) -> Codes:
    """From a file, or drawn."""
    files = [file for file in stock.material.pictures if file.is_texture]
    photograph, origin = read_photograph(random, stock), random.random()
    if origin < 0.1:
        return textures.speckled(random, textures.plain(random, photograph))
    if origin < 0.5 or not files:
        texture = surface(random, photograph)
    else:
        sides = np.minimum(
            [min(file.width, file.height) for file in files], 512
        )  # a larger one has more to show
        file = files[random.choice(len(files), p=sides / sides.sum())]
        texture = recoloured(random, textures.repeated(random, read_picture(file.path)))
    if random.random() < 0.1 * bool(stock.taste.mottled):
        return textures.speckled(random, texture)
    if random.random() < 0.45:
        texture = textures.dyed(random, texture, photograph)
    return textures.mottled(random, texture) if random.random() < stock.taste.mottled else texture


def refocused(random: Generator, picture: Codes) -> Codes:
    """Mostly as it is; else blurred, or sharpened as cameras do."""
    strength = random.choice([0, -1, random.uniform(0.3, 1.2)], p=[0.62, 0.18, 0.2])
    if not strength:
        return picture
    soft = cv2.GaussianBlur(picture, (0, 0), log_uniform(random, 0.4, 2.5))
    return np.asarray(cv2.addWeighted(picture, 1 + strength, soft, -strength, 0), np.uint8)


class Layer:
    """A texture that drifts, turns, zooms and bends."""

    def __init__(self, random: Generator, stock: Stock, speed: float, frames: int) -> None:
        side, taste = stock.side, stock.taste
        draw = (*DRAWINGS, refocused)[
            random.choice(len(DRAWINGS) + 1, p=[*taste.drawings, 1 - sum(taste.drawings)])
        ]
        if random.random() < taste.textures:
            self.texture, self.is_crisp = (any_texture(random, stock), random.random() < 0.6)
        else:
            photograph = read_photograph(random, stock, 1 + int(random.integers(taste.candidates)))
            self.texture, self.is_crisp = draw(random, photograph), draw in CRISP
        # Above 1 it aliases, as sharp video does, so that no warp of the past quite fits.
        self.scale = random.choice(
            [1, log_uniform(random, 1, 1.5), log_uniform(random, 0.25, 1)], p=taste.zooms
        )
        self.mirror = random.choice([-1, 1])
        self.origin = (random.uniform(0.25, 0.75, 2) * self.texture.shape[1::-1]).round()
        # Of x, y, angle, zoom and bend.
        paces = speed * np.array([1, 0.7, 0.002, 0.0015, random.choice([0, 0.15])])
        shake = random.choice([0.025, 0.1, 0.3]) * random.standard_normal((frames, 5)).cumsum(0)
        self.velocity = paces * (random.standard_normal(5) + shake)
        self.pose = self.velocity.cumsum(0) - self.velocity.sum(0) / 2
        self.pose[:, 2] += random.uniform(-np.pi, np.pi) if random.random() < 0.2 else 0
        self.shutter = random.choice([0, 0.3, 0.6])
        if self.is_crisp:
            self.scale, self.shutter, self.pose = (1, 0, self.pose.round() * [1, 1, 0, 0, 0])
        self.grid = np.dstack(list(np.indices((side, side), np.float32))[::-1]) - side // 2
        self.bend = smooth_field(random, int(random.integers(3, 8)), 2, self.grid.shape)

    def sample(self, image: Samples, frame: int, interpolation: int) -> Samples:
        x, y, angle, zoom, bend = self.pose[frame]
        cos, sin = self.scale * np.exp(zoom) * np.array([np.cos(angle), np.sin(angle)])
        turn = np.array([[self.mirror * cos, -sin], [self.mirror * sin, cos]])
        placing = np.c_[turn, self.origin + turn @ (x, y)]
        places = cv2.transform(self.grid + np.float32(bend) * self.bend, placing)
        sharp = cv2.remap(image, places[..., 0], places[..., 1], interpolation, None, cv2.BORDER_REFLECT_101)
        blur = np.abs(self.velocity[frame, :2]) * self.shutter / 3.5 + 0.01
        return np.asarray(
            cv2.GaussianBlur(sharp, (0, 0), blur[0], sigmaY=blur[1]) if blur.max() > 0.4 else sharp
        )


def cover(random: Generator, clip: Codes, thing: Layer) -> None:
    outline = smooth_field(random, int(random.integers(5, 12)), 1, thing.texture.shape)
    shape = np.clip((outline - random.uniform(0.3, 1.2)) * log_uniform(random, 8, 60), 0, 1)
    for frame, picture in enumerate(clip):
        opacity = thing.sample(shape, frame, cv2.INTER_LINEAR)
        colours = thing.sample(thing.texture, frame, cv2.INTER_CUBIC)
        clip[frame] = cv2.blendLinear(colours, picture, opacity, 1 - opacity)


def animate(random: Generator, stock: Stock, frames: int) -> Codes:
    is_still = frames == 1 or random.random() < stock.taste.still
    background = Layer(random, stock, 0 if is_still else log_uniform(random, 0.1, 7), frames)
    clip = np.stack([background.sample(background.texture, i, cv2.INTER_CUBIC) for i in range(frames)])
    for _ in range(random.choice([0, 0, 1, 1, 2] if frames > 1 else [0, 0, 0, 1])):
        cover(random, clip, Layer(random, stock, log_uniform(random, 0.3, 8), frames))
    if random.random() < 0.3:  # changing light
        light = smooth_field(random, 4, 1, clip.shape[1:]) * int(random.integers(2)) + 1
        change = random.choice([0.002, 0.01]) * random.normal(random.normal(0, 0.5), 1, (frames, 1, 1, 1))
        clip = to_bytes(clip * (1 + change.cumsum(0).astype(np.float32) * light))
    if random.random() < 0.07:  # a letterbox, or a blown sky
        clip[:, : random.integers(stock.side // 2)] = random.choice([0, 0, 255])
    return clip


def clean_clip(random: Generator, stock: Stock, frames: int) -> Codes:
    pictures, videos, _ = stock.material
    share = stock.taste.footage * (1 if frames > 1 else 0.12)
    if videos and random.random() < (share if pictures else 0.8):
        clip = read_footage(random, pick_video(random, videos), stock.side, frames)
        is_changed = random.random() < 0.6
        return recoloured(random, np.concatenate(clip)).reshape(clip.shape) if is_changed else clip
    return animate(random, stock, frames)
