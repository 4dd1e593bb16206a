"""What the workers run: each fills a clip for the ring."""

from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

import cv2
import numpy as np
from common.clips import SOURCE, TRUTH, VECTORS, Label
from common.video import BT601, BT709, RGB, Floats, Format, Samples, estimate_motion, from_planar, raw_output
from numpy.random import Generator

from .damage import KINDS, Kind, Pair, small_picture, split_screen, with_headroom
from .material import File, Material, read_frames, read_picture
from .scenes import Stock, clean_clip

PLANES = 8
SPLIT_SHARE, SMALL_SHARE, HEADROOM_SHARE = 0.04, 0.03, 0.1
PAIRS_SHARE = 0.5  # of the clips, where there is clean material too


class Notes(NamedTuple):
    """What the recipe knows of a clip."""

    importance: float = 1
    is_dark: bool = False
    is_clean: bool = False
    is_on_request: bool = False


def store(clip: Samples, pair: Pair, build: Path, notes: Notes, *, is_stills: bool) -> Label:
    clip[..., SOURCE], clip[..., TRUTH], clip[..., VECTORS] = pair.source, pair.truth, 0
    if not is_stills:
        clip[1:, ..., VECTORS] = estimate_motion(pair.source, pair.form, build)
    return Label(pair.form.coding, np.array(notes, np.float32), is_stills)


def corner(random: Generator, file: File, side: int) -> tuple[int, int]:
    """On the grid of a codec's blocks."""
    x, y = (16 * int(random.integers((size - side) // 16 + 1)) for size in (file.width, file.height))
    return x, y


def picture_pair(random: Generator, pairs: list[tuple[File, File]], frames: int, side: int) -> Pair:
    crops: list[list[Floats]] = []
    while len(crops) < frames:
        files = pairs[random.integers(len(pairs))]
        pictures = [read_picture(file.path) for file in files]
        for x, y in (corner(random, files[0], side) for _ in range(4)):
            crops.append([picture[y : y + side, x : x + side].astype(np.float32) for picture in pictures])
    source, truth = np.array(crops[:frames]).swapaxes(0, 1)
    return Pair(source, truth, RGB)


def video_pair(random: Generator, files: tuple[File, File], frames: int, side: int) -> Pair:
    start, (x, y) = (int(random.integers(len(files[0].starts))), corner(random, files[0], side))
    graph = f"crop={side}:{side}:{x}:{y},scale=out_range=tv"
    clips = []
    for file in files:
        data = read_frames(file, start, graph, ["-frames:v", str(frames), *raw_output("yuv420p10le")])
        clips.append((from_planar(data, side, side, "<u2") / 4).astype(np.float32))
        if len(clips[-1]) != frames:
            raise RuntimeError(f"{file.path}: a part of it cannot be decoded")
    return Pair(clips[0], clips[1], Format(BT709 if files[0].height > 576 else BT601))


@dataclass(frozen=True)
class Maker:
    material: Material
    build: Path
    kind: Kind | None = None  # by default any, and the user's pairs

    def from_pairs(self, random: Generator, clip: Samples) -> Label:
        pairs, (frames, side) = self.material.pairs, clip.shape[:2]
        files = pairs[random.integers(len(pairs))]
        if files[0].starts:
            return store(clip, video_pair(random, files, frames, side), self.build, Notes(), is_stills=False)
        pair = picture_pair(random, [files for files in pairs if not files[0].starts], frames, side)
        return store(clip, pair, self.build, Notes(), is_stills=True)

    def simulated(self, random: Generator, clip: Samples) -> Label:
        frequencies = np.array([kind.frequency for kind in KINDS])
        kind = self.kind or KINDS[random.choice(len(KINDS), p=frequencies / frequencies.sum())]
        frames, stock = len(clip), Stock(self.material, clip.shape[1], kind.taste)
        lengths = [1] * frames if kind.is_stills else [frames]
        pair = kind.make(random, np.concatenate([clean_clip(random, stock, length) for length in lengths]))
        notes = Notes(kind.importance, kind.is_dark, pair.source is pair.truth, kind.is_on_request)
        is_video = pair.form in (Format(BT601), Format(BT709)) and not kind.is_dark
        if is_video and random.random() < HEADROOM_SHARE:
            pair = with_headroom(random, pair)
        if not self.kind and random.random() < SPLIT_SHARE:
            pair = split_screen(random, pair)
        elif not self.kind and random.random() < SMALL_SHARE:
            pair = small_picture(random, pair)
        return store(clip, pair, self.build, notes, is_stills=kind.is_stills)

    def __call__(self, clip: Samples, seed: list[int]) -> Label:
        cv2.setNumThreads(0)
        random, (pictures, videos, pairs) = np.random.default_rng(seed), self.material
        if not self.kind and pairs and (not (pictures or videos) or random.random() < PAIRS_SHARE):
            return self.from_pairs(random, clip)
        return self.simulated(random, clip)
